/* The key: a four-field FEN that is equal exactly for equal positions. */
#pragma once

#include "chess/rules.h"

/* With room for two clocks, and for the wide stores of the fast path. */
#define KEY_ROOM 128
#define KEY_MAX (PLACEMENT_MAX + sizeof " w KQkq e3" - 1)

typedef struct {
    char text[KEY_ROOM];
    size_t size;
    int image; /* the symmetry that takes the position to the key */
} position_key;

static inline span key_span(const position_key *key) {
    return (span){key->text, key->size};
}

/* The board's castling rights must be resolved. */
void key_make(const board *position, const key_rules *rules, position_key *key);

/* The key without the looser matches, whose placement is written already up to `end`. */
void key_finish_exact(char *end, const board *position, ep_mode mode, position_key *key);

/* Writes the three fields after a placement; returns their end. */
char *key_write_fields(char *to, const board *position, int ep);

/* That key whole, with the castling letters of any style. */
void clean_fen_of(const board *position, ep_mode mode, castling_style style, position_key *into);

/* Turns an exact key into the spelling of a position reached by moves. Leaves `size` alone. */
span key_with_clocks(position_key *exact, const board *position);

/* All six fields, for other programs to read: the move number is at least 1. */
span whole_fen_of(board position, ep_mode mode, castling_style style, position_key *room);

/* The board of a key; false for text that is no FEN. */
bool key_board(span key, board *position);
