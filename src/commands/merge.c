/* `merge`. A large input stays open, and each worker reads from it the range of the hash that it is
 * about to write. Small inputs, and those past a number, are read once and grouped like records. */
#include "commands/command.h"
#include "pipeline/index_draft.h"

#include <inttypes.h>
#include <stdlib.h>

/* An entry's order is its input's number, then its row within the position. */
#define ROW_BITS 40
/* With fewer records to write, finding a range costs more than reading it. */
#define STREAMED_RECORDS_MIN 50000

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
    size_t *streamed; /* the numbers of the inputs that stay open */
    size_t streamed_count;
    size_t streamed_most;
    index_reader *readers; /* `streamed_most` for each worker */
} merge;

static bool add_entry(sorter *into, int64_t hash, uint64_t order, span key,
                      const occurrence *moved) {
    entry *added =
        (entry *)sorter_take_room(into, sizeof *added + key.size + occurrence_packed_most(moved));
    if (!added)
        return false;
    entry_end(added, occurrence_pack(entry_start(added, hash, order, key), moved));
    return sorter_lend(into, entry_bytes(added));
}

/* Copies the positions of an input whose hashes are in a range to a sorter or, where that is NULL,
 * to the partitions. */
static void copy_range(merge *m, size_t number, index_reader *from, hash_range range, size_t worker,
                       sorter *into) {
    merge_input *copied = &m->inputs[number];
    uint64_t records = 0;
    index_walk walk;
    walk_begin(&walk, from, range, WALK_OCCURRENCES | WALK_BY_HASH);
    for (const stored_position *position; (position = walk_next_position(&walk));) {
        int64_t hash = hash_of(position->key);
        if (hash < range.first || hash > range.last)
            continue;
        char room[PACKED_KEY_ROOM];
        char padded[KEY_ROOM] = {0};
        span key = job_kernel(m->draft.job)
                       ->pack_key(span_between(padded, span_copy(padded, position->key)), room);
        if (!key.size)
            database_damaged(walk.db, "position %016" PRIx64 " has no valid key",
                             (uint64_t)position->id);
        for (const occurrence *found; (found = walk_next_occurrence(&walk));) {
            occurrence moved = *found;
            moved.source += copied->first_source;
            records += is_record(found);
            uint64_t order = (uint64_t)number << ROW_BITS | walk.rows;
            if (into)
                add_entry(into, hash, order, key, &moved);
            else
                draft_add(&m->draft, worker, hash, order, key, &moved);
        }
    }
    walk_end(&walk);
    copied->records_read += records;
}

static bool load_range(void *context, size_t worker, size_t part, sorter *into) {
    merge *m = context;
    const partitions *scattered = &m->draft.groups.scattered;
    for (size_t i = 0; i < m->streamed_count; i++) {
        index_reader *own = &m->readers[worker * m->streamed_most + i];
        own->set = &m->inputs[m->streamed[i]].set;
        copy_range(m, m->streamed[i], own, hash_part_range(part, scattered->count), worker, into);
    }
    return !failed(into->error) && partitions_load(scattered, part, into);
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
    size_t shards = job->options.shard == NO_SHARD ? 1 : job->options.shards;
    if (m->streamed_count < m->streamed_most &&
        contents->totals.records / shards >= STREAMED_RECORDS_MIN) {
        m->streamed[m->streamed_count++] = number;
        return true;
    }
    copy_range(m, number, &added->set.reader,
               hash_part_range(shards > 1 ? job->options.shard : 0, shards),
               number % job->options.threads, NULL);
    index_reader_close(&added->set.reader);
    return !failed(&job->error);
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
    for (size_t i = 0; i < input_count(&job->inputs); i++)
        job_input_path(job, i);
    if (job->options.append)
        return fail(&job->error, FENDEX_BAD_USAGE, "merge writes a new index, and cannot append");
    if (!draft_init(&m->draft, job, 75) || !draft_open_target(&m->draft) ||
        !list_inputs(m, &job->inputs.names, true))
        return false;
    size_t count = path_count(&m->paths);
    /* A connection takes about half a MiB; they get a quarter of the memory. */
    m->streamed_most = MIN(job_budget(job) / (2 * MIB), 512) / (job->options.threads + 1);
    m->inputs = allocate(count, sizeof *m->inputs, &job->error);
    m->streamed = allocate(m->streamed_most, sizeof *m->streamed, &job->error);
    m->readers = allocate(m->streamed_most * job->options.threads, sizeof *m->readers, &job->error);
    while (!failed(&job->error) && m->count < count)
        add_input(m, m->count++);
    m->draft.groups.load = load_range;
    m->draft.groups.load_context = m;
    return !failed(&job->error) && draft_write(&m->draft) && check_counts(m);
}

fendex_status fendex_merge(fendex_job *job) {
    merge m = {0};
    run(&m, job);
    for (size_t i = 0; m.readers && i < m.streamed_most * job->options.threads; i++)
        index_reader_close(&m.readers[i]);
    for (size_t i = 0; i < m.count; i++)
        index_set_close(&m.inputs[i].set);
    free(m.readers);
    free(m.streamed);
    free(m.inputs);
    path_list_free(&m.paths);
    draft_free(&m.draft);
    return job_status(job);
}

const command MERGE_COMMAND = {
    .about =
        {
            .name = "merge",
            .purpose = "join indexes into a new one",
            .usage =
                "DB... -o DB\n\n"
                "Joins indexes that were made with the same key options. An input may be a folder\n"
                "of shards, or a folder of indexes.\n",
            .writes_index = true,
        },
    .options = "output shards shard",
    .write = fendex_merge,
    .describe = describe_index,
};
