/* The terms of --where: each is a name for a number that a record has. */
#pragma once

#include "record/player_names.h"
#include "record/record.h"

/* What a term has between its brackets. */
typedef struct {
    const char *name;
    union {
        char player[PLAYER_MAX + 1]; /* as player_words() gives it */
        board pattern;
    };
} term_argument;

typedef struct {
    const char *name;
    /* NAN where the record has no such field. NULL for field(), whose value is text. */
    double (*value)(const record *of, const term_argument *argument);
    /* Reads the text between the brackets; NULL for a term that has none. */
    bool (*read_argument)(span text, term_argument *into);
    const char *example; /* of the term with that text */
    bool is_of_game;
    bool is_sided; /* its value changes where the board is flipped or mirrored */
} term;

static inline const char *term_as_written(const term *of) {
    return of->example ? of->example : of->name;
}

/* NULL past the last. */
const term *term_at(size_t number);
