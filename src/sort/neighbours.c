#include "sort/neighbours.h"

#include <stdlib.h>

/* So few are compared faster than they are split. */
#define FEW 96
#define SAMPLED 256
#define BUCKETS 1024
/* Each split takes away a square, and adds at most this many sets. */
#define SETS_MAX (64 * NEIGHBOUR_DISTANCE_MAX)

typedef struct {
    int distance;
    neighbour_fn *found;
    void *context;
    bool is_ended;
    /* A pair that agrees on one of these was found when that set had its turn. */
    uint64_t done[SETS_MAX + NEIGHBOUR_DISTANCE_MAX + 1];
    size_t done_count;
} search;

static void report_if_new(search *s, const sketch *a, const sketch *b) {
    for (size_t i = 0; i < s->done_count; i++)
        if (!(sketches_differ(a, b) & s->done[i]))
            return;
    s->is_ended |= !s->found(s->context, a, b);
}

static void compare_all(search *s, const sketch *boards, size_t count) {
    for (size_t i = 1; i < count && !s->is_ended; i++) {
        for (size_t j = 0; j < i; j++) {
            uint64_t differing = sketches_differ(&boards[i], &boards[j]);
            for (int n = 0; n < s->distance; n++)
                differing &= differing - 1;
            if (!differing)
                report_if_new(s, &boards[i], &boards[j]);
        }
    }
}

/* Gives out the squares, the most varied first, each to the set that is least varied so far. */
static bool divide_squares(const search *s, const sketch *boards, size_t count, uint64_t sets[]) {
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= sketches_differ(&boards[0], &boards[i]);
    if (__builtin_popcountll(varying) <= s->distance)
        return false;
    size_t weights[64] = {0};
    for (size_t i = 0; i < SAMPLED; i++)
        for (uint64_t left =
                 sketches_differ(&boards[i * count / SAMPLED],
                                 &boards[(i * count / SAMPLED + count / 2 + i) % count]);
             left; left &= left - 1)
            weights[__builtin_ctzll(left)]++;
    size_t totals[NEIGHBOUR_DISTANCE_MAX + 1] = {0};
    while (varying) {
        int heaviest = __builtin_ctzll(varying);
        for (uint64_t left = varying; left; left &= left - 1)
            heaviest = weights[__builtin_ctzll(left)] > weights[heaviest] ? __builtin_ctzll(left)
                                                                          : heaviest;
        int lightest = 0;
        for (int set = 1; set <= s->distance; set++)
            lightest = totals[set] < totals[lightest] ? set : lightest;
        sets[lightest] |= (uint64_t)1 << heaviest;
        totals[lightest] += weights[heaviest] + 1;
        varying ^= (uint64_t)1 << heaviest;
    }
    return true;
}

static uint64_t hash_on(const sketch *of, uint64_t set) {
    uint64_t hash = 0;
    for (size_t i = 0; i < 4; i++) {
        hash = (hash ^ (of->planes[i] & set)) * 0x9E3779B97F4A7C15;
        hash = (hash ^ hash >> 32) * 0xBF58476D1CE4E5B9;
        hash ^= hash >> 29;
    }
    return hash;
}

/* Where most boards agree on most sets, splitting would only compare them several times. */
static bool saves_work(const search *s, const sketch *boards, size_t count, const uint64_t sets[]) {
    double pairs = 0;
    for (int set = 0; set <= s->distance; set++) {
        uint32_t sizes[BUCKETS] = {0};
        for (size_t i = 0; i < count; i++)
            pairs += sizes[hash_on(&boards[i], sets[set]) % BUCKETS]++;
    }
    return pairs < (double)count * (double)count / 2 * 0.9;
}

static int by_squares(const void *first, const void *second, void *set) {
    const sketch *a = first;
    const sketch *b = second;
    for (size_t i = 0; i < 4; i++) {
        uint64_t mine = a->planes[i] & *(const uint64_t *)set;
        uint64_t theirs = b->planes[i] & *(const uint64_t *)set;
        if (mine != theirs)
            return mine < theirs ? -1 : 1;
    }
    return 0;
}

static void split(search *s, sketch *boards, size_t count) {
    uint64_t sets[NEIGHBOUR_DISTANCE_MAX + 1] = {0};
    if (count <= FEW || !divide_squares(s, boards, count, sets) ||
        !saves_work(s, boards, count, sets)) {
        compare_all(s, boards, count);
        return;
    }
    size_t done_before = s->done_count;
    for (int set = 0; set <= s->distance; set++) {
        qsort_r(boards, count, sizeof *boards, by_squares, &sets[set]);
        for (size_t begin = 0, end = 0; begin < count && !s->is_ended; begin = end) {
            while (end < count && !(sketches_differ(&boards[begin], &boards[end]) & sets[set]))
                end++;
            split(s, boards + begin, end - begin);
        }
        s->done[s->done_count++] = sets[set];
    }
    s->done_count = done_before;
}

void find_neighbours(sketch *boards, size_t count, int distance, neighbour_fn *found,
                     void *context) {
    search s;
    s.distance = distance;
    s.found = found;
    s.context = context;
    s.is_ended = false;
    s.done_count = 0;
    split(&s, boards, count);
}
