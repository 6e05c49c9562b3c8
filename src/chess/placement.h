/* The first field of a FEN. Adjacent digits add up, and a trailing slash is allowed. */
#pragma once

#include "chess/board.h"
#include "chess/problem.h"

/* True when `text` starts with something meant as a placement, even a mistyped one. Dates, results,
 * paths and URLs are not. */
bool starts_like_placement(span text);

/* Fills the pieces of an empty board. */
bool placement_parse(span field, board *position, problem *found);
