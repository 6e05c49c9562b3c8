/* An open index, with the working memory of its queries. */
#pragma once

#include "group/sorter.h"
#include "pipeline/job.h"

struct fendex_index {
    fendex_job *job;
    index_set set;
    bool is_for_duplicates;
    reader queries;
    buffer query_text;
    ranked_position found;
    fendex_position position;
    sorter by_spelling;
    sorter by_first_place;
    buffer spelling;
    buffer first_spelling;
    buffer moves;
    stored_position listed; /* while a listing calls back with it */
    span carried;           /* its occurrences, if the listing has them */
};

/* The occurrences of one position. */
bool index_occurrences(fendex_index *index, int64_t id, occurrence_fn *call, void *context);
