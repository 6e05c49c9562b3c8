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
    position_key room;
} keyed_fen;

/* Also gives the parsed FEN, with its castling resolved. */
bool key_plainly(span text, const key_rules *rules, keyed_fen *keyed, fen *parsed, problem *found);
