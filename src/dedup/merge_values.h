/* --fill and --keep mean. A record's values are its fields, turned to the key's side, and under
 * --fill its name and columns. Those of one position are merged in input order, into the same
 * layout, and the record that stays takes the result as it is written. */
#pragma once

#include "forms/columns.h"
#include "job/job.h"

/* Values are this, and under --fill a column list. There a value with bonds ends with a hash of
 * what its record had in their place, and merging keeps the first value of each name and hash. */
typedef struct __attribute__((packed, may_alias)) {
    uint8_t has;
    move best;
    int32_t value;   /* the score, or the mate */
    uint32_t points; /* of WHOLE_POINT */
} values_head;

/* `columns` is the record's list. */
void record_values_append(buffer *to, const record *of, span columns, const job_options *options);

/* The values of one position so far. It starts zeroed. */
typedef struct {
    buffer first; /* the first value of each kind. It stops growing past RECORD_MAX */
    buffer slots; /* a hash set of its columns' offsets */
    size_t columns;
    uint64_t count;
    uint64_t scores;
    uint64_t results;
    int64_t score_sum;
    uint64_t points_sum;
} value_merger;

static inline void merger_clear(value_merger *cleared) {
    *cleared = (value_merger){cleared->first, cleared->slots};
    cleared->first.size = cleared->slots.size = 0;
}

void merger_add(value_merger *to, span values);

/* Valid until the next change. */
span merger_result(value_merger *of, const job_options *options);

/* Changes the record's fields, and its name until the reader's `filled_name` is cleared. Returns
 * the merged columns. They, like the fields, lie in `room`. `*takes_result` is set too. */
span merged_apply(span merged, const record *to, const job_options *options, buffer *room,
                  bool *takes_result);
