/* --fill and --keep mean. Each record makes an offer: its fields, and under --fill its name and
 * columns, with the fields turned to the key's side. A position's offers are joined in input order
 * into one gift, which the record that stays takes as it is written. A gift is laid out like an
 * offer. */
#pragma once

#include "forms/columns.h"
#include "job/job.h"

/* An offer is this, and under --fill a column list. There a value with bonds ends with a hash of
 * what its record had in their place, and a gift has the first value of each name and hash. */
typedef struct __attribute__((packed, may_alias)) {
    uint8_t has;
    move best;
    int32_t value;   /* the score, or the mate */
    uint32_t points; /* of WHOLE_POINT */
} offer_head;

/* `columns` is the record's list. */
void offer_append(buffer *to, const record *of, span columns, const job_options *options);

/* The offers of one position so far. It starts zeroed. */
typedef struct {
    buffer first; /* the first value of each kind, as an offer. It stops growing past RECORD_MAX */
    buffer slots; /* a hash set of its columns' offsets */
    size_t columns;
    uint64_t count;
    uint64_t scores;
    uint64_t results;
    int64_t score_sum;
    uint64_t points_sum;
} joint_offer;

static inline void joint_clear(joint_offer *cleared) {
    *cleared = (joint_offer){cleared->first, cleared->slots};
    cleared->first.size = cleared->slots.size = 0;
}

static inline void joint_free(joint_offer *freed) {
    buffer_free(&freed->first);
    buffer_free(&freed->slots);
}

void joint_add(joint_offer *to, span offer);

/* Valid until the next change. */
span joint_gift(joint_offer *of, const job_options *options);

/* Changes the record's fields, and its name until the reader's `filled_name` is cleared. Returns
 * the gift's columns. They, like the fields, lie in `room`. `*takes_result` is set too. */
span gift_take(span gift, const record *to, const job_options *options, buffer *room,
               bool *takes_result);
