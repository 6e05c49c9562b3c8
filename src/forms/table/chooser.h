/* Which of a table's columns, or of an object's members, make its records. Names and options decide
 * that here. Where they leave it open, a form looks at its values. */
#pragma once

#include "forms/field_map.h"

/* What the names say. It starts zeroed. */
typedef struct {
    size_t count;
    size_t fens; /* how many of them are FEN_NAMES, and START_NAMES */
    size_t starts;
    size_t first_start;
    bool has_fen, has_moves, has_variant;
    const char *puzzle_id;
} seen_names;

void names_note(seen_names *seen, span name);

static inline bool names_puzzles(const seen_names *seen) {
    return seen->puzzle_id && seen->has_fen && seen->has_moves;
}

/* A table need not have these. */
typedef struct {
    const char *fen;
    const char *variant;
    const char *moves; /* these two may be NULL */
    const char *label;
    size_t start; /* of a game's first position, beside its FEN; or NO_COLUMN */
} chosen_columns;

/* `moves` is NULL where none are played but those of puzzles. */
chosen_columns choose_columns(const seen_names *seen, const char *moves,
                              const read_options *options);
