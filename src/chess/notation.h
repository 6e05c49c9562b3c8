/* Moves as text. One reader takes UCI, SAN and long algebraic.
 *
 * Leniencies: needless or missing `x`, `=`, `+` and `#`; `!` and `?`; over-specified origins;
 * `0-0` and typographic dashes; figurines; `e.p.`; `--`, `Z0` and `0000` for a null move. */
#pragma once

#include "chess/moves.h"
#include "chess/problem.h"

#define MOVE_TEXT_ROOM 8

typedef enum { RESULT_UNKNOWN, RESULT_WHITE, RESULT_DRAW, RESULT_BLACK } game_result;

bool move_parse(const board *position, span text, move *parsed, problem *found);

/* False for text that is no result. */
bool result_parse(span text, game_result *result);

/* Strips a move number from the front of a word. Empty when no move is left: a number, an
 * annotation or an evaluation sign. */
span move_in_word(span word);

/* Takes the next move off a list, which may have numbers, comments and a result. Empty at its end.
 */
span moves_take_word(span *list);

/* Plays up to `most` moves of such a list. */
bool moves_play(board *position, span list, uint64_t most, uint64_t *played, problem *found);

void move_write_uci(move written, char text[MOVE_TEXT_ROOM]);

/* `written` must be legal. */
void move_write_san(const board *position, move written, char text[MOVE_TEXT_ROOM]);
