/* Puts groups in the order of a report, the largest first and then by key, on all threads. A sample
 * of the groups cuts that order into ranges, and each range is then sorted by one worker. A group
 * takes its occurrences along, so that nothing is searched for afterwards. */
#pragma once

#include "sort/grouping.h"

#define RANK_RANGES PARTITIONS

typedef struct {
    buffer carried; /* the occurrences of the group being added */
    spill large;    /* those of groups that are too large to carry */
    uint64_t large_begin;
    uint64_t in_range[RANK_RANGES];
    cache_gap gap;
} ranking_worker;

typedef struct {
    fendex_job *job;
    grouping ranked;
    bool is_sampling;
    buffer bounds; /* the sample, and then the first group of each range but the first */
    uint64_t bound_ranks[RANK_RANGES]; /* their report_rank(); past the last, the greatest */
    /* Where all keys of a range have one count, 1 + the size of the start that they share. */
    uint8_t shared[RANK_RANGES];
    ranking_worker *workers;
    uint64_t first_ranks[RANK_RANGES + 1];
} ranking;

/* It starts by sampling, on one thread: the groups added are only looked at. Call ranking_free()
 * whatever the result. */
bool ranking_init(ranking *order, fendex_job *job, size_t memory);
void ranking_end_sample(ranking *order);

/* A group's occurrences come first, and then it is either ended or dropped. */
void ranking_add_packed(ranking *order, size_t worker, span packed);
void ranking_add(ranking *order, size_t worker, const occurrence *added);
void ranking_end_group(ranking *order, size_t worker, int64_t id, span key, uint64_t count);
void ranking_drop_group(ranking *order, size_t worker);

/* Ends the adding. Afterwards grouping_visit() on `ranked` gives the ranges in order. */
bool ranking_close(ranking *order);
void ranking_free(ranking *freed);

static inline uint64_t ranking_count(const ranking *order) {
    return order->first_ranks[RANK_RANGES];
}

typedef struct {
    char key[FENDEX_KEY_CAPACITY];
    fendex_position position;
    span carried;
    spill_cursor large;
} ranked_group;

/* For an entry of a range. Take all its occurrences, or the cursor's window is never freed. */
void ranked_group_open(const ranking *order, const entry *ranked, ranked_group *group);
/* A packed occurrence, valid until the next call. Empty at the end. */
span ranked_group_next(ranked_group *group);
