/* The cursor over a position's places, as the library's own reports see it. */
#pragma once

#include "query/index.h"
#include "query/place_list.h"

struct fendex_place_cursor {
    fendex_index *index;
    fendex_status status;
    place_list list;
};
