/* The answer to one query of `lookup`, as text or JSON. */
#pragma once

#include "query/index.h"
#include "report/group.h"

/* For a query that the index has just looked up. For JSON, `position` is NULL where it
 * was unreadable. */
void lookup_text(printer *to, fendex_index *index, const fendex_position *position);
void lookup_json(printer *to, fendex_index *index, span query, const fendex_position *position);
