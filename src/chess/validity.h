/* What is wrong with a readable FEN: errors where no game can reach the position, and warnings
 * where it was probably mistyped. */
#pragma once

#include "chess/fen.h"

typedef struct {
    problem items[PROBLEM_CODES - PROBLEM_KINGS];
    size_t count;
} findings;

/* Both add to `list`. The FEN's castling must be resolved. */
void find_errors(const fen *parsed, findings *list);
void find_warnings(const fen *parsed, bool chess960, findings *list);
