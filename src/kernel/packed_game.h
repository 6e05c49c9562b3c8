/* A packed game is what a kernel makes of a tidy game of PGN: where its tags and notes lie, and two
 * bytes for each move. The moves have been played, and are legal.
 *
 * A game is tidy if it has plain tags, then one line of moves with fitting numbers, closed comments
 * and NAGs, then a result, and then the tag of another game. So the plain lexer would find the same
 * end, and nothing to repair. */
#pragma once

#include "base/buffer.h"
#include "chess/whole_game.h"

/* A longer game is not tidy. */
#define PACKED_PLIES_MAX 2000

typedef struct {
    span name;
    span value; /* still escaped */
} tag_pair;

/* A comment with its braces, a NAG, or a move that ends in a sign. */
typedef struct {
    const char *text;
    uint32_t size;
    uint16_t plies_before;
    bool is_wrapped;
} game_note;

typedef struct {
    span text;      /* up to the next game; of size 0 for a game that is not tidy */
    size_t details; /* where its tags, then its notes and then its moves lie in the details */
    uint32_t tag_count;
    uint32_t note_count;
    uint32_t plies;
    game_result result; /* at the end of its moves */
    board start;
    board end; /* or the position at --max-ply */
} packed_game;

static inline const tag_pair *packed_tags(const packed_game *of, const buffer *details) {
    return (const void *)(details->data + of->details);
}

static inline const game_note *packed_notes(const packed_game *of, const buffer *details) {
    return (const void *)(packed_tags(of, details) + of->tag_count);
}

static inline const move *packed_moves(const packed_game *of, const buffer *details) {
    return (const void *)(packed_notes(of, details) + of->note_count);
}

/* The kinds of move in SAN: one for each kind of piece, and this. */
enum { PAWN_TAKES = NO_KIND, SAN_KINDS };

typedef struct {
    bitboard planes[3]; /* all ones where the piece's code (tidy_moves.h) has that bit */
    bitboard needs_victim, needs_room; /* the same, on its target */
} san_kind;

typedef struct {
    bitboard between[64][65];           /* the last is for no square, and has all */
    bitboard origins[2][SAN_KINDS][64]; /* by the mover and the target, on an empty board */
    bitboard hints[256];                /* the origins that a file or rank leaves; all for 0 */
    uint8_t kinds[256];                 /* by a move's first byte */
    san_kind of_kind[SAN_KINDS];
    struct {
        uint64_t text; /* as in "12." and "12..." */
        uint64_t mask;
    } numbers[PACKED_PLIES_MAX];
} packing_tables;

const packing_tables *packing_tables_get(void);
