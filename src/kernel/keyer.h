/* From text to key. A tidy FEN never becomes a board: a kernel checks its placement, which is then
 * copied. Anything unusual goes to the plain parser, which also words the errors. */
#pragma once

#include "chess/fen.h"
#include "chess/key.h"
#include "kernel/kernel.h"

enum { DROPPED_EP = 1, DROPPED_CASTLING = 2, DROPPED_CHESS960 = 4 };

typedef struct {
    span key; /* in the text, or in `room` */
    span spelling;
    span rest;
    unsigned dropped;
    position_key room;
} keyed_fen;

/* False when the plain path must decide. BUFFER_SLACK bytes past `text` must be readable. */
bool key_quickly(const kernel *simd, span text, const key_rules *rules, keyed_fen *keyed);

/* Also gives the parsed FEN, with its castling resolved. */
bool key_plainly(span text, const key_rules *rules, keyed_fen *keyed, fen *parsed, problem *found);
