/* Moves as text. One reader takes UCI, SAN and long algebraic.
 *
 * Leniencies: needless or missing `x`, `=`, `+` and `#`; `!` and `?`; over-specified origins;
 * `0-0` and typographic dashes; figurines and look-alike letters; `e.p.`; `--`, `Z0` and `0000` for
 * a null move. */
#pragma once

#include "chess/moves.h"
#include "chess/problem.h"
#include "chess/signs.h"

#define MOVE_TEXT_ROOM 8

bool move_parse(const board *position, span text, move *parsed, problem *found);

/* The same. Where the text had a flaw that allows only this reading, `*flaw` names it. */
bool move_parse_flawed(const board *position, span text, move *parsed, const char **flaw,
                       problem *found);

/* True for text that has the shape of a move, legal or not. */
bool looks_like_move(span text);
bool is_null_move(span text);

/* For a piece's letter or figurine that stands alone, its SAN letter. Else 0. */
char lone_piece_letter(span word);

void move_write_uci(move written, char text[MOVE_TEXT_ROOM]);

/* `written` must be legal. */
void move_write_san(const board *position, move written, char text[MOVE_TEXT_ROOM]);
