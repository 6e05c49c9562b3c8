/* Polyglot opening books: entries of 16 bytes, sorted by a key of the format's own. */
#pragma once

#include "base/printer.h"
#include "chess/moves.h"

#define POLYGLOT_WEIGHT_MAX UINT16_MAX

extern const uint64_t POLYGLOT_NUMBERS[781];

/* False where an inner rook holds a castling right, which a key cannot say. */
bool polyglot_can_hold(const board *position);

/* An en passant square counts wherever a pawn stands ready to capture, legally or not. */
uint64_t polyglot_key(const board *position);

/* `played` is a legal move, with castling as the king taking its rook. */
void polyglot_print_entry(printer *to, uint64_t key, move played, uint16_t weight);
