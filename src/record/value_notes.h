/* What reading the fields has shown, for the summary and the warnings at the end. A value that is
 * there but does not get into its record is "unread". */
#pragma once

#include "record/evidence.h"

typedef enum {
    UNREAD_SCORE,
    UNREAD_RESULT,
    UNREAD_MOVE,
    /* These two could be read in more than one way, which stops a job that uses them. */
    DOUBTFUL_SCORE,
    DOUBTFUL_RESULT,
    DOUBT_KINDS
} doubt_kind;

/* The causes that need more to be said than that a value cannot be read. */
typedef enum {
    FOR_NO_CAUSE,
    FOR_WHOLE_COLUMN,
    FOR_RIVAL,
    FOR_NO_NAME,
    FOR_PARITY,
    FOR_DECIMALS,
    FOR_POINT,
    FOR_COMMA,
    FOR_UNIT,
    FOR_CHANCES,
    FOR_ROLE,
    FOR_NO_CLOCK,
    FOR_SIDE,
    FOR_SCALE,
    FOR_ORDER
} doubt_cause;

typedef struct {
    uint64_t count;
    uint64_t first_line;
    doubt_cause first_cause;
    excerpt first_value;
} doubt;

typedef struct {
    uint64_t asked; /* records whose fields were wanted */
    unsigned found; /* the fields that any of them had */
    uint64_t assumed;
    doubt doubts[DOUBT_KINDS];
    evidence found_by_boards;
} value_notes;

void value_notes_doubt(value_notes *notes, doubt_kind kind, doubt_cause cause, uint64_t line,
                       span value);
void value_notes_add(value_notes *to, const value_notes *more);

static inline uint64_t value_notes_unread(const value_notes *notes) {
    uint64_t count = 0;
    for (doubt_kind kind = 0; kind < DOUBT_KINDS; kind++)
        count += notes->doubts[kind].count;
    return count;
}
