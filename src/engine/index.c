/* Opening an index, and listing its positions. */
#include "engine/index.h"

#include "engine/index_writing.h"

#include <stdlib.h>
#include <unistd.h>

static fendex_index *new_index(fendex_job *job) {
    fendex_index *index = job_prepare(job) ? allocate(1, sizeof *index, &job->error) : NULL;
    if (!index)
        return NULL;
    index->job = job;
    size_t limit = MAX(job_budget(job) / 5, 2 * HUGE_PAGE);
    index->by_spelling = sorter_new(limit, job->options.tmp, &job->error);
    index->by_first_place = sorter_new(limit, job->options.tmp, &job->error);
    return index;
}

static fendex_index *finish_opening(fendex_index *index) {
    fendex_job *job = index->job;
    if (!failed(&job->error)) {
        source_counts counts = catalog_counts(&index->set.contents);
        job_set_summary(job, &index->set.contents.totals, &counts);
        /* Enough for the interior pages; leaves come faster from the system's cache than from
         * fresh memory. */
        index->set.reader.cache = MIN(job_budget(job) / 8, 8 * MIB) / MIN(index->set.shards, 64);
        database *db = index_reader_shard(&index->set.reader, index->set.shards - 1);
        if (db)
            database_limit_cache(db, index->set.reader.cache);
    }
    if (!failed(&job->error))
        return index;
    fendex_index_close(index);
    return NULL;
}

static fendex_index *open_path(fendex_job *job, const char *path, bool reads_text) {
    fendex_index *index = new_index(job);
    if (!index)
        return NULL;
    if ((path = job_keep_text(job, path)) && index_set_open(&index->set, path, &job->error))
        job_adopt_rules(job, &index->set.contents.rules, path, reads_text);
    if (!failed(&job->error) && index->set.contents.shards > index->set.shards)
        job_notice(job, true, "%s is one shard of an index; name its folder for all of it", path);
    return finish_opening(index);
}

fendex_index *fendex_index_open(fendex_job *job, const char *path) {
    return open_path(job, path, true);
}

static void build_duplicates(fendex_index *index) {
    fendex_job *job = index->job;
    database *db = allocate(1, sizeof *db, &job->error);
    if (!db)
        return;
    int fd = -1;
    index_draft draft = {0};
    bool built = database_open_scratch(db, job->options.tmp, &fd, &job->error) &&
                 draft_init(&draft, job) && draft_read_inputs(&draft) &&
                 draft_write_scratch(&draft, fd, job->options.min_count != 1);
    draft_free(&draft);
    if (fd >= 0)
        close(fd);
    if (built) {
        index_set_adopt(&index->set, db);
    } else {
        database_close(db);
        free(db);
    }
}

fendex_index *fendex_index_open_duplicates(fendex_job *job) {
    const char *path = job_index_input(job);
    fendex_index *index = path ? open_path(job, path, false) : new_index(job);
    if (index && !path) {
        build_duplicates(index);
        index = finish_opening(index);
    }
    if (index)
        index->is_for_duplicates = true;
    return index;
}

void fendex_index_close(fendex_index *index) {
    if (!index)
        return;
    index_set_close(&index->set);
    reader_free(&index->queries);
    sorter_free(&index->by_spelling);
    sorter_free(&index->by_first_place);
    buffer_free(&index->query_text);
    buffer_free(&index->spelling);
    buffer_free(&index->first_spelling);
    buffer_free(&index->moves);
    free(index);
}

typedef struct {
    fendex_position_fn *call;
    void *context;
    uint64_t left;
    sorter ranked;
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
    char *payload = sorter_add(&list->ranked, rank_of_position(position), (uint64_t)position->id,
                               position->key, sizeof position->count);
    if (payload)
        memcpy(payload, &position->count, sizeof position->count);
    return payload != NULL;
}

static void list_ranked(fendex_index *index, uint64_t min_count, listing *list) {
    fendex_job *job = index->job;
    list->ranked =
        sorter_new(MAX(job_budget(job) / 3, 2 * HUGE_PAGE), job->options.tmp, &job->error);
    if (index_reader_positions(&index->set.reader, ALL_HASHES, min_count, job->options.conflicts,
                               rank_position, list) &&
        sorter_sort(&list->ranked)) {
        for (const entry *next; (next = sorter_next(&list->ranked));) {
            stored_position position = {(int64_t)next->order, entry_key(next), 0};
            memcpy(&position.count, entry_payload(next).data, sizeof position.count);
            if (!list_position(list, &position) || failed(&job->error))
                break;
        }
    }
    sorter_free(&list->ranked);
}

static void list_largest(const tally *totals, uint64_t min_count, listing *list) {
    for (const ranked_position *next = totals->largest;
         next < totals->largest + totals->largest_count; next++)
        if (next->count < min_count ||
            !list_position(list, &(stored_position){next->id, span_of(next->key), next->count}))
            return;
}

fendex_status fendex_index_positions(fendex_index *index, fendex_position_fn *call, void *context) {
    const job_options *options = &index->job->options;
    uint64_t min_count =
        options->min_count ? options->min_count : 1 + (uint64_t)index->is_for_duplicates;
    listing list = {.call = call, .context = context, .left = options->limit};
    if (options->order == ORDER_ID && !index->is_for_duplicates)
        index_reader_positions(&index->set.reader, ALL_HASHES, min_count, options->conflicts,
                               list_position, &list);
    else if (options->limit <= LARGEST_KEPT && min_count > 1 && !options->conflicts)
        list_largest(&index->set.contents.totals, min_count, &list);
    else
        list_ranked(index, min_count, &list);
    return job_status(index->job);
}
