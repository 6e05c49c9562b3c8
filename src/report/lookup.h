/* The answer to one query of `lookup`, as text or JSON. */
#pragma once

#include "query/index.h"
#include "report/group.h"

/* For a query that the index has just looked up, with at most `places` of its places. For JSON,
 * `position` is NULL where it was unreadable. */
void lookup_text(printer *to, fendex_index *index, const fendex_position *position,
                 uint64_t places);
void lookup_json(printer *to, fendex_index *index, span query, const fendex_position *position,
                 uint64_t places);

/* The members of a JSON object, without its braces. */
void json_game_members(printer *to, const fendex_game *game);
