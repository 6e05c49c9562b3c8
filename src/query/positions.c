/* Listing an index's positions, by id or by rank. */
#include "query/index.h"

/* A larger group is looked up when its turn comes, which costs little for each of its records. */
#define CARRIED_MAX (4 * KIB)

typedef struct {
    fendex_position_fn *call;
    void *context;
    uint64_t left;
    uint64_t min_count;
    sorter ranked; /* each payload is a count, and then perhaps the occurrences */
    stored_position gathered;
    char gathered_key[FENDEX_KEY_CAPACITY];
    bool is_too_large;
    buffer occurrences; /* each packed, after its size */
} listing;

static bool list_position(void *context, const stored_position *position) {
    listing *list = context;
    char key[FENDEX_KEY_CAPACITY];
    *span_copy(key, position->key) = '\0';
    return list->left-- > 0 &&
           list->call(list->context, &(fendex_position){position->id, key, position->count});
}

/* The largest count sorts first. Below it go the key's first bytes, which spare most comparisons a
 * look at the key itself. */
static int64_t rank_of_position(const stored_position *position) {
    enum { PREFIX_BYTES = 5, COUNT_BITS = 62 - 8 * PREFIX_BYTES };
    if (position->count >> COUNT_BITS)
        return -(int64_t)(MIN(position->count, INT64_MAX / 2) + ((uint64_t)1 << 62));
    int64_t rank = -(int64_t)position->count;
    for (size_t i = 0; i < PREFIX_BYTES; i++)
        rank = rank * 256 + (i < position->key.size ? (uint8_t)position->key.data[i] : 0);
    return rank;
}

static bool rank_position(void *context, const stored_position *position) {
    listing *list = context;
    span carried = span_head(buffer_span(&list->occurrences), list->is_too_large ? 0 : CARRIED_MAX);
    char *payload = sorter_add(&list->ranked, rank_of_position(position), (uint64_t)position->id,
                               position->key, sizeof position->count + carried.size);
    if (!payload)
        return false;
    memcpy(payload, &position->count, sizeof position->count);
    span_copy(payload + sizeof position->count, carried);
    return true;
}

static bool rank_gathered(listing *list) {
    return !list->gathered.count || rank_position(list, &list->gathered);
}

static bool gather(void *context, const stored_position *position, uint64_t row,
                   const occurrence *found) {
    listing *list = context;
    if (position->count < list->min_count)
        return true;
    if (row == 0) {
        if (!rank_gathered(list))
            return false;
        list->gathered = *position;
        list->gathered.key =
            span_between(list->gathered_key, span_copy(list->gathered_key, position->key));
        list->occurrences.size = 0;
        list->is_too_large = false;
    }
    size_t most = sizeof(uint16_t) + occurrence_packed_most(found);
    list->is_too_large |= list->occurrences.size + most > CARRIED_MAX;
    if (list->is_too_large)
        return true;
    char *room = buffer_reserve(&list->occurrences, most);
    if (!room)
        return fail_memory(list->ranked.error);
    char *packed = room + sizeof(uint16_t);
    uint16_t size = (uint16_t)(occurrence_pack(packed, found) - packed);
    memcpy(room, &size, sizeof size);
    list->occurrences.size += sizeof size + size;
    return true;
}

bool index_occurrences(fendex_index *index, int64_t id, occurrence_fn *call, void *context) {
    if (!index->carried.size || index->listed.id != id)
        return index_reader_occurrences(&index->set.reader, (hash_range){id, id}, false, call,
                                        context);
    span left = index->carried;
    for (uint64_t row = 0; left.size; row++) {
        uint16_t size;
        memcpy(&size, left.data, sizeof size);
        occurrence found = occurrence_unpack((span){left.data + sizeof size, size});
        if (!call(context, &index->listed, row, &found))
            return false;
        left = span_from(left, sizeof size + size);
    }
    return true;
}

/* For a report of many groups, one scan in which each takes its occurrences along is several times
 * faster than a search for each. */
static bool rank_all(fendex_index *index, listing *list) {
    index_reader *from = &index->set.reader;
    bool conflicts = index->job->options.conflicts;
    if (index->is_for_duplicates && !conflicts &&
        list->left >= index->set.contents.totals.groups / 8)
        return index_reader_occurrences(from, ALL_HASHES, false, gather, list) &&
               rank_gathered(list);
    return index_reader_positions(from, ALL_HASHES, list->min_count, conflicts, rank_position,
                                  list);
}

static bool list_entry(fendex_index *index, listing *list, const entry *ranked) {
    stored_position position = {(int64_t)ranked->order, entry_key(ranked), 0};
    memcpy(&position.count, entry_payload(ranked).data, sizeof position.count);
    index->listed = position;
    index->carried = span_from(entry_payload(ranked), sizeof position.count);
    bool goes_on = list_position(list, &position);
    index->carried.size = 0;
    return goes_on && !failed(&index->job->error);
}

static void list_ranked(fendex_index *index, listing *list) {
    fendex_job *job = index->job;
    list->ranked =
        sorter_new(MAX(job_budget(job) / 3, 2 * HUGE_PAGE), job->options.tmp, &job->error);
    if (rank_all(index, list) && sorter_sort(&list->ranked))
        for (const entry *next;
             (next = sorter_next(&list->ranked)) && list_entry(index, list, next);)
            continue;
    sorter_free(&list->ranked);
    buffer_free(&list->occurrences);
}

static void list_largest(const tally *totals, listing *list) {
    for (const ranked_position *next = totals->largest;
         next < totals->largest + totals->largest_count; next++)
        if (next->count < list->min_count ||
            !list_position(list, &(stored_position){next->id, span_of(next->key), next->count}))
            return;
}

fendex_status fendex_index_positions(fendex_index *index, fendex_position_fn *call, void *context) {
    const job_options *options = &index->job->options;
    uint64_t min_count =
        options->min_count ? options->min_count : 1 + (uint64_t)index->is_for_duplicates;
    listing list = {
        .call = call, .context = context, .left = options->limit, .min_count = min_count};
    if (options->order == ORDER_ID && !index->is_for_duplicates)
        index_reader_positions(&index->set.reader, ALL_HASHES, min_count, options->conflicts,
                               list_position, &list);
    else if (options->limit <= LARGEST_KEPT && min_count > 1 && !options->conflicts)
        list_largest(&index->set.contents.totals, &list);
    else
        list_ranked(index, &list);
    return job_status(index->job);
}
