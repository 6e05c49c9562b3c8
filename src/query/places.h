/* The cursor over a position's places, as the library's own reports see it. */
#pragma once

#include "query/index.h"
#include "query/place_list.h"

struct fendex_place_cursor {
    fendex_index *index;
    fendex_status status;
    place_list list;
};

/* Reads only the first `limit` of them. */
fendex_status places_open(fendex_index *index, const fendex_position *position, uint64_t limit,
                          fendex_place_cursor **cursor);
