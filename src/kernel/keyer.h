/* From text to key by way of a board: the reference for the kernels, and the path that words
 * errors. */
#pragma once

#include "chess/fen.h"
#include "chess/key.h"

enum { DROPPED_EP = 1, DROPPED_CASTLING = 2, DROPPED_CHESS960 = 4 };

typedef struct {
    span key; /* in the text, or in `room` */
    span spelling;
    span rest;
    unsigned dropped;
    size_t placement_size; /* of a tidy FEN */
    position_key room;
} keyed_fen;

/* The rules of a run that reads or writes bullet, unless it has others too. */
static inline bool is_by_mover(const key_rules *rules) {
    return rules->symmetry == SYMMETRY_MOVER && rules->ep == EP_LEGAL &&
           rules->ignore == (IGNORE_CASTLING | IGNORE_EP);
}

/* Also gives the parsed FEN, with its castling resolved. */
bool key_plainly(span text, const key_rules *rules, keyed_fen *keyed, fen *parsed, problem *found);
