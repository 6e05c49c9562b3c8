/* Which of a position's places a report for people shows: the first few, and later ones that bring
 * news. News is the first label that disagrees, or the first place in another source. */
#pragma once

#include "index/query/place_list.h"

/* Zero it, and set the first two. */
typedef struct {
    uint64_t spellings_most;
    uint64_t places_most; /* for each spelling */
    uint64_t spellings_shown;
    bool shows_spelling;
    uint64_t places_shown; /* of the current spelling */
    const char *source;
    size_t first_label_size;
    int64_t first_label_hash;
    bool has_disagreed;
} abridgement;

typedef struct {
    bool spelling;
    bool place;
} to_show;

/* Call it for each place in turn. */
to_show abridge(abridgement *of, const place_list *places);
