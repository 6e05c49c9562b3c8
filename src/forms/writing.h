/* What the writers of text forms share. */
#pragma once

#include "forms/columns.h"
#include "record/move_tree.h"

void print_fen(printer *to, const record *of, const write_options *options);
void print_uci(printer *to, const board *position, move played);
void print_san(printer *to, const board *position, move played);

/* Legal moves from a position, with spaces between them. */
void print_line(printer *to, board position, const buffer *moves,
                void (*print_move)(printer *to, const board *position, move played));

/* The legal start of the record's solution, as an array that lasts as long as the record. */
const buffer *solution_of(const record *of);

/* The label, unless it only repeats the fields. */
span name_of(const record *of);

/* Where all columns are carried, a label that only joins them would say nothing more. */
span label_to_write(const record *of, const write_options *options);

/* As 1.0, 0.5 or 0.62; nothing where there is none. */
void print_points(printer *to, const fields *known);

/* Stockfish's forms cannot say Chess960 castling. As its own generator does, this clears such
 * rights, and leaves out a record whose move uses one. */
static inline write_outcome drop_chess960(board *position, move played) {
    if (!position->castling || !castling_has_file_letter(position))
        return WRITTEN;
    position->castling = 0;
    return move_is_castling(position, played) ? LEFT_FOR_CASTLING : LOST_RIGHTS;
}

#define PIECES_MAX 32

/* Whether every binary form can hold these pieces; if not, why. */
static inline const char *why_pieces_are_unfit(const board *position) {
    if (!is_single(pieces(position, WHITE, KING)) || !is_single(pieces(position, BLACK, KING)))
        return "there is not one king a side";
    return position->kinds[PAWN] & (rank_squares(0) | rank_squares(7))
               ? "a pawn stands on rank 1 or 8"
               : NULL;
}

static inline bool fits_binary_forms(const board *position) {
    return !why_pieces_are_unfit(position) && count_squares(occupied(position)) <= PIECES_MAX;
}

/* A score as the trainers' forms hold it. */
static inline int32_t in_16_bits(int32_t score, write_outcome *losses) {
    int32_t fitted = MAX(MIN(score, INT16_MAX), INT16_MIN);
    *losses |= fitted != score ? LOST_SCORE : 0;
    return fitted;
}

/* A game as PGN. `tags` are as append_tags() gives them. `comment` may be NULL. */
void print_game(printer *to, span tags, const whole_game *whole, castling_style style,
                const char *comment);

/* What stands before its moves. */
void print_heading(printer *to, span tags, const board *start, game_result result,
                   castling_style style);

/* These two go on from a column of the line. */
void print_wrapped(printer *to, size_t *column, span word);
void print_main_line(printer *to, size_t *column, board position, const move *moves, size_t count);

/* Appends the script of the game that is being handed over. */
void game_append_script(const record *of, buffer *to);

/* Zero it, and set the first four as needed. */
typedef struct tree_writer {
    printer *to;
    const move_tree *tree;
    /* May add comments to a node, whose move has led to `position`. */
    void (*annotate)(struct tree_writer *w, uint32_t node, const board *position);
    void *context;
    uint64_t moves; /* so far */
    board start;
    size_t column;
    bool needs_number;
    bool is_in_comment;
    buffer held;
    buffer path;
    buffer text;
} tree_writer;

/* The moves of one game, which follow its heading. */
void tree_write_moves(tree_writer *w, const tree_start *first, game_result result);
void tree_write_comment(tree_writer *w, span text);

/* Of such tags; empty where there is none. */
span tag_value(span tags, const char *name);

/* Adds one to such tags, unless it has no value. */
void append_tag(buffer *to, span name, span value);
