/* An open index, with the working memory of its queries. */
#pragma once

#include "engine/job.h"
#include "group/sorter.h"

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
};

/* The occurrences of one position. */
static inline bool index_occurrences(fendex_index *index, int64_t id, occurrence_fn *call,
                                     void *context) {
    return index_reader_occurrences(&index->set.reader, (hash_range){id, id}, false, call, context);
}
