/* What reading the fields has shown, for the summary and the warnings at the end. A value that is
 * there but does not get into its record is "unread". */
#pragma once

#include "chess/problem.h"

typedef enum {
    UNREAD_SCORE,
    UNREAD_RESULT,
    UNREAD_MOVE,
    /* These are read, but perhaps wrongly. */
    DOUBT_OF_UNIT,
    DOUBT_OF_ROLE,
    DOUBT_KINDS
} doubt_kind;

/* The causes that need more to be said than that a value cannot be read. */
enum {
    FOR_DECIMALS = 1,
    FOR_COMMA = 2,
    FOR_SCALE = 4,
    FOR_WHOLE_COLUMN = 8,
    FOR_RIVAL = 16,
    FOR_NO_NAME = 32,
    FOR_UNIT = 64
};

typedef struct {
    uint64_t count;
    uint64_t first_line;
    unsigned causes;
    excerpt first_value;
} doubt;

/* How the comments of games give their scores. */
enum { COMMENT_EVAL = 1, COMMENT_ENGINE = 2, COMMENT_ARENA = 4, COMMENT_WHITE_VALUE = 8 };

/* How often neighbouring positions of a game bear the reading of its comments out. */
typedef struct {
    uint64_t agreeing;
    uint64_t contradicting;
} evidence;

typedef struct {
    uint64_t asked; /* records whose fields were wanted */
    unsigned found; /* the fields that any of them had */
    uint64_t assumed;
    doubt doubts[DOUBT_KINDS];
    unsigned comment_kinds;
    evidence of_sides;
    evidence of_mates;
} value_notes;

void value_notes_doubt(value_notes *notes, doubt_kind kind, unsigned cause, uint64_t line,
                       span value);
void value_notes_add(value_notes *to, const value_notes *more);

static inline uint64_t value_notes_unread(const value_notes *notes) {
    return notes->doubts[UNREAD_SCORE].count + notes->doubts[UNREAD_RESULT].count +
           notes->doubts[UNREAD_MOVE].count;
}
