/* What a table's row and a JSON object share: a FEN, moves, or both, as a position or as a game. */
#pragma once

#include "forms/tidy_rows.h"

/* A row's game is numbered by its line, unless the form gives it a number, or says by this one that
 * a row without moves is none. */
#define NO_GAME UINT64_MAX

/* For the slower kinds: a row with moves, or one of a source that names variants. */
void row_read_slowly(reader *in, record *read, span fen_text, span moves);

/* The record has its raw bytes, line and label, and the form's named_field() works. */
static inline void row_read(reader *in, record *read, span fen_text, span moves) {
    span rest;
    if (in->layout->has_games || in->layout->has_variants ||
        (moves.data && !in->layout->has_puzzles))
        row_read_slowly(in, read, fen_text, moves);
    else if (reader_identify(in, read, fen_text, moves, &rest))
        reader_accept(in, read);
}

/* ---- What the rows are, in row_kinds.c ---- */

/* The `settle_rows` of every form with columns. */
bool rows_settle(layout *shape, chunk start, const read_options *options, const char *name,
                 failure *error);
void row_survey_add(reader *in, const record *row, span fen_text, span moves);

/* True where a game's moves play from the usual start, and its FEN is only a column beside them. */
bool row_starts_as_usual(const reader *in, const board *written, span moves);

/* ---- Tags ---- */

#define VARIANT_NAMES "variant rules"

/* Adds those that the row's cells stand for to the reader's `tags`, where it lacks them. */
void row_add_tags(reader *in, const record *row);

/* The `append_tags` of a form with each_cell(). */
void row_append_tags(const record *of, buffer *to);
