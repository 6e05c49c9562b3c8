/* `merge`: each worker reads one range of the hash from every index, and writes it once. */
#include "io/file.h"
#include "pipeline/index_draft.h"

#include <inttypes.h>
#include <stdlib.h>

/* An entry's order is its input's number, then its row within the position. */
#define ROW_BITS 40

typedef struct {
    index_set set;
    uint64_t first_source; /* the draft's number for the source before its first */
    _Atomic uint64_t records_read;
} merge_input;

typedef struct {
    index_draft draft;
    buffer paths;
    merge_input *inputs;
    size_t count;
    index_reader *readers; /* `count` for each worker */
    size_t kept_open;
} merge;

typedef struct {
    const merge_input *from;
    uint64_t number;
    hash_range range;
    sorter *into;
    uint64_t records;
} range_copy;

static bool copy_occurrence(void *context, const stored_position *position, uint64_t row,
                            const occurrence *found) {
    range_copy *copy = context;
    int64_t hash = hash_of(position->key);
    if (hash < copy->range.first || hash > copy->range.last)
        return true;
    occurrence moved = *found;
    moved.source += copy->from->first_source;
    copy->records += moved.line > 0;
    entry *added = (entry *)sorter_take_room(copy->into, sizeof *added + position->key.size +
                                                             occurrence_packed_most(&moved));
    if (!added)
        return false;
    entry_end(added,
              occurrence_pack(
                  entry_start(added, hash, copy->number << ROW_BITS | row, position->key), &moved));
    return sorter_lend(copy->into, entry_bytes(added));
}

static bool load_range(void *context, size_t worker, size_t part, sorter *into) {
    merge *m = context;
    for (size_t i = 0; i < m->count; i++) {
        index_reader *own = &m->readers[worker * m->count + i];
        range_copy copy = {&m->inputs[i], i, hash_part_range(part, m->draft.groups.scattered.count),
                           into, 0};
        own->set = &m->inputs[i].set;
        if (!index_reader_occurrences(own, copy.range, true, copy_occurrence, &copy))
            return false;
        m->inputs[i].records_read += copy.records;
        if (i >= m->kept_open)
            index_reader_close(own);
    }
    return true;
}

typedef struct {
    spill *log;
    const merge_input *from;
    database *db;
} reject_copy;

static bool copy_reject(void *context, const stored_reject *rejected) {
    const reject_copy *copy = context;
    if (rejected->source - 1 >= catalog_source_count(&copy->from->set.contents))
        return database_damaged(copy->db, "a reject names no source");
    stored_reject moved = *rejected;
    moved.source += copy->from->first_source;
    return reject_log_add(copy->log, &moved);
}

static bool add_input(merge *m, size_t number) {
    fendex_job *job = m->draft.job;
    merge_input *added = &m->inputs[number];
    const char *path = path_at(&m->paths, number);
    const catalog *contents = &added->set.contents;
    if (!index_set_open(&added->set, path, &job->error) ||
        !job_adopt_rules(job, &contents->rules, path, true))
        return false;
    if (contents->shards > 1 && !added->set.is_folder)
        return fail(&job->error, FENDEX_BAD_USAGE, "%s is one shard of an index; name its folder",
                    path);
    bool chess960 = contents->rules.chess960 && (number == 0 || m->draft.contents.rules.chess960);
    m->draft.contents.rules = contents->rules;
    m->draft.contents.rules.chess960 = chess960;
    added->first_source = source_list_count(&m->draft.sources);
    for (uint64_t id = 1; id <= catalog_source_count(contents); id++)
        if (!source_list_add(&m->draft.sources, catalog_source(contents, id)))
            return false;
    reject_copy copy = {&m->draft.rejects, added, index_reader_shard(&added->set.reader, 0)};
    bool wants_rejects = job->options.shard == NO_SHARD || job->options.shard == 0;
    if (!copy.db || (wants_rejects && !rows_rejects(copy.db, copy_reject, &copy)))
        return false;
    if (number >= m->kept_open)
        index_reader_close(&added->set.reader);
    return true;
}

/* A folder that is no index stands for the indexes in it. */
static bool list_inputs(merge *m, const buffer *paths, bool is_top) {
    failure *error = &m->draft.job->error;
    for (size_t i = 0; i < path_count(paths) && !failed(error); i++) {
        const char *path = path_at(paths, i);
        buffer entries = {0};
        if (!is_top || !is_folder(path) || is_index(path, error))
            path_list_add(&m->paths, allocate_text(error, "%s", path), error);
        else if (folder_list(path, &entries, error))
            list_inputs(m, &entries, false);
        path_list_free(&entries);
    }
    return !failed(error) && (m->paths.size || !is_top ||
                              fail(error, FENDEX_BAD_USAGE, "there is no index to merge"));
}

static bool check_counts(const merge *m) {
    fendex_job *job = m->draft.job;
    for (size_t i = 0; i < m->count && job->options.shard == NO_SHARD; i++) {
        const merge_input *added = &m->inputs[i];
        if (added->records_read != added->set.contents.totals.records)
            return fail(
                &job->error, FENDEX_BAD_INDEX,
                "%s is damaged: %" PRIu64 " of its %" PRIu64 " records can be read; run verify",
                added->set.path, (uint64_t)added->records_read, added->set.contents.totals.records);
    }
    return true;
}

static bool run(merge *m, fendex_job *job) {
    if (job->options.append)
        return fail(&job->error, FENDEX_BAD_USAGE, "merge writes a new index, and cannot append");
    if (!draft_init(&m->draft, job) || !draft_open_target(&m->draft) ||
        !list_inputs(m, &job->inputs, true))
        return false;
    size_t count = path_count(&m->paths);
    /* A connection takes about half a MiB; they get a quarter of the memory. */
    m->kept_open = MIN(job_budget(job) / (2 * MIB), 512) / (job->options.threads + 1);
    m->draft.groups.memory = job_budget(job) / 4 * 3;
    m->inputs = allocate(count, sizeof *m->inputs, &job->error);
    m->readers = allocate(count * job->options.threads, sizeof *m->readers, &job->error);
    while (!failed(&job->error) && m->count < count)
        add_input(m, m->count++);
    m->draft.groups.load = load_range;
    m->draft.groups.load_context = m;
    return !failed(&job->error) && draft_write(&m->draft) && check_counts(m);
}

fendex_status fendex_merge(fendex_job *job) {
    merge m = {0};
    run(&m, job);
    for (size_t i = 0; i < m.count * job->options.threads; i++)
        index_reader_close(&m.readers[i]);
    for (size_t i = 0; i < m.count; i++)
        index_set_close(&m.inputs[i].set);
    free(m.readers);
    free(m.inputs);
    path_list_free(&m.paths);
    draft_free(&m.draft);
    return job_status(job);
}
