#include "sort/sort.h"

#define INSERTION_MAX 12
#define BUCKET_BITS_MAX 18

typedef struct {
    bool by_entry; /* else by the sort code alone */
    key_order *keys;
} ordering;

#define BY_HASH ((ordering){false, NULL})

static inline bool ref_before(entry_ref a, entry_ref b, ordering by) {
    return by.by_entry ? entry_before(a.target, b.target, by.keys) : a.sort_code < b.sort_code;
}

static ALWAYS_INLINE void insertion_sort(entry_ref *refs, size_t count, ordering by) {
    for (size_t i = 1; i < count; i++) {
        entry_ref moved = refs[i];
        size_t place = i;
        for (; place > 0 && ref_before(moved, refs[place - 1], by); place--)
            refs[place] = refs[place - 1];
        refs[place] = moved;
    }
}

/* Repeats of one key arrive as a few ordered runs, which this passes in linear time. */
static void merge_sort(entry_ref *refs, entry_ref *spare, size_t count, ordering by) {
    if (count <= INSERTION_MAX) {
        insertion_sort(refs, count, by);
        return;
    }
    size_t half = count / 2;
    merge_sort(refs, spare, half, by);
    merge_sort(refs + half, spare, count - half, by);
    if (!ref_before(refs[half], refs[half - 1], by))
        return;
    memcpy(spare, refs, half * sizeof *refs);
    for (size_t left = 0, right = half, to = 0; left < half; to++)
        refs[to] = right < count && ref_before(refs[right], spare[left], by) ? refs[right++]
                                                                             : spare[left++];
}

const entry_ref *sort_ties(entry_ref *first, const entry_ref *end, entry_ref *spare,
                           key_order *keys) {
    size_t count = 1;
    while (first + count < end && first[count].sort_code == first->sort_code)
        count++;
    merge_sort(first, spare, count, (ordering){true, keys});
    return first + count;
}

static unsigned bit_width(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* Hashes are uniform, so one counting pass leaves about one entry in each bucket. */
entry_ref *sort_refs(entry_ref *refs, entry_ref *spare, size_t count, buffer *buckets) {
    if (count <= 4 * INSERTION_MAX) {
        merge_sort(refs, spare, count, BY_HASH);
        return refs;
    }
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, refs[i].sort_code);
        most = MAX(most, refs[i].sort_code);
    }
    uint64_t range = (uint64_t)most - (uint64_t)least;
    unsigned bits = MIN(bit_width(count), BUCKET_BITS_MAX);
    unsigned shift = MAX(bit_width(range), bits) - bits;
    size_t bucket_count = (range >> shift) + 1;
    buckets->size = 0;
    uint32_t *ends = buffer_extend(buckets, bucket_count * sizeof *ends);
    if (!ends)
        return NULL;
    memset(ends, 0, buckets->size);
    for (size_t i = 0; i < count; i++)
        ends[((uint64_t)refs[i].sort_code - (uint64_t)least) >> shift]++;
    uint32_t largest = 0;
    for (uint32_t i = 0, sum = 0; i < bucket_count; i++) {
        uint32_t size = ends[i];
        largest = MAX(largest, size);
        ends[i] = sum;
        sum += size;
    }
    for (size_t i = 0; i < count; i++)
        spare[ends[((uint64_t)refs[i].sort_code - (uint64_t)least) >> shift]++] = refs[i];
    for (size_t i = 0, begin = 0; largest > INSERTION_MAX && i < bucket_count; begin = ends[i++])
        if (ends[i] - begin > INSERTION_MAX)
            merge_sort(spare + begin, refs, ends[i] - begin, BY_HASH);
    insertion_sort(spare, count, BY_HASH);
    return spare;
}
