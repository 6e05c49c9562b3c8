/* Joins indexes. A large input stays open, and each worker reads from it the range of the hash that
 * it is about to write. Small inputs, and those past a number, are read once and grouped like
 * records. */
#include "index/build/draft.h"
#include "index/store/visit.h"
#include "sort/occurrence_entry.h"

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
    index_walker *walkers; /* where it stays open */
} merge_input;

typedef struct {
    index_draft draft;
    buffer paths;
    merge_input *inputs;
    size_t count;
    size_t streams_left; /* how many more inputs may stay open */
} merge;

typedef struct {
    merge *m;
    size_t worker;
    sorter *into; /* NULL for the partitions */
    int64_t hash;
    uint64_t order;
    span key;
} destination;

static void deliver(destination *to, const occurrence *moved) {
    if (to->into)
        sort_occurrence(to->into, to->hash, to->order++, to->key, moved);
    else
        draft_add(&to->m->draft, to->worker, to->hash, to->order++, (const board_key *)to->key.data,
                  moved);
}

/* Where an input has left places out, its summary has the moves of them all. Returns the number of
 * records. */
static uint64_t copy_position(destination *to, const merge_input *from, index_walk *walk,
                              position_summary *summary) {
    const catalog *contents = &from->set.contents;
    bool has_summary = contents->places && summary_read(walk->db, walk->position.id, summary);
    for (const occurrence *found; (found = walk_next_occurrence(walk));) {
        bool is_brief = to->m->draft.writes_briefly && found->game &&
                        catalog_source(contents, found->source)->stores_games;
        if (!is_brief && !walk_complete_place(walk))
            break;
        occurrence moved = *found;
        moved.source += from->first_source;
        moved.counts_move &= !has_summary;
        if ((moved.is_brief = is_brief))
            moved.label.size = 0;
        deliver(to, &moved);
    }
    if (has_summary)
        deliver(to,
                (occurrence[]){summary_as_unlisted(summary, walk->position.count - walk->records)});
    return has_summary ? walk->position.count : walk->records;
}

/* Copies the positions of an input whose hashes are in a range to a sorter or, where that is NULL,
 * to the partitions. */
static void copy_range(merge *m, size_t number, index_reader *from, hash_range range, size_t worker,
                       sorter *into) {
    merge_input *copied = &m->inputs[number];
    uint64_t records = 0;
    position_summary summary = {0};
    index_walk walk;
    walk_begin(&walk, from, range, WALK_OCCURRENCES | WALK_BY_HASH);
    for (const stored_position *position; (position = walk_next_position(&walk));) {
        int64_t hash = hash_of(position->key);
        if (hash < range.first || hash > range.last)
            continue;
        board_key room = {0};
        char padded[KEY_ROOM + BUFFER_SLACK] = {0};
        bool is_key =
            job_kernel(m->draft.job)
                ->key_from_text(span_between(padded, span_copy(padded, position->key)), &room);
        span key = board_key_span(&room);
        if (!is_key)
            database_damaged(walk.db, "position %016" PRIx64 " has no valid key",
                             (uint64_t)position->id);
        records +=
            copy_position(&(destination){m, worker, into, hash, (uint64_t)number << ROW_BITS, key},
                          copied, &walk, &summary);
    }
    walk_end(&walk);
    buffer_free(&summary.moves);
    copied->records_read += records;
}

static bool load_range(void *context, size_t worker, size_t part, sorter *into) {
    merge *m = context;
    const partitions *scattered = &m->draft.groups.scattered;
    for (size_t i = 0; i < m->count; i++)
        if (m->inputs[i].walkers)
            copy_range(m, i, &m->inputs[i].walkers[worker].reader,
                       hash_part_range(part, scattered->count), worker, into);
    return !failed(into->error) && partitions_load(scattered, part, into);
}

static void copy_games(index_draft *draft, const merge_input *from, row_cursor games) {
    for (uint64_t copied = 0; rows_next(&games); copied++) {
        int64_t id = games.row[GAME_ID].number;
        uint64_t number = from->first_source + game_source(id);
        games.row[GAME_ID].kind = VALUE_NULL;
        open_entry opened;
        char *to = partitions_start_entry(
            &draft->games.scattered, copied / 4096 % draft->job->options.threads,
            game_id(MAX(source_list_ids(&draft->sources)[number], 1), (uint32_t)id), number,
            span_of(""), values_size_most(games.row, GAME_COLUMNS), &opened);
        if (to)
            partitions_end_entry(&opened, values_write(to, games.row, GAME_COLUMNS));
    }
}

static bool copy_other_rows(index_draft *draft, merge_input *added) {
    uint64_t own_shard = draft->job->options.shard;
    const catalog *contents = &added->set.contents;
    database *db;
    for (size_t shard = 0;
         shard < added->set.shards && (db = index_reader_shard(&added->set.reader, shard));
         shard++) {
        for (row_cursor names = rows_of(db, contents, NAME_ROWS); rows_next(&names);)
            opening_names_add(&draft->names, draft->job, draft->names.directory.size, names.row);
        if (shard > 0 || (own_shard != NO_SHARD && own_shard > 0))
            continue;
        for (row_cursor rejects = rows_of(db, contents, REJECT_ROWS); rows_next(&rejects);)
            reject_log_add(
                &draft->rejects,
                &(stored_reject){(uint64_t)rejects.row[REJECT_SOURCE].number + added->first_source,
                                 (uint64_t)rejects.row[REJECT_LINE].number,
                                 rejects.row[REJECT_CODE].bytes, rejects.row[REJECT_MESSAGE].bytes,
                                 rejects.row[REJECT_TEXT].bytes});
        copy_games(draft, added, rows_of(db, contents, GAME_ROWS));
    }
    return !failed(&draft->job->error);
}

static bool add_sources(merge *m, merge_input *added) {
    const catalog *contents = &added->set.contents;
    catalog *merged = &m->draft.contents;
    failure *error = &m->draft.job->error;
    if (contents->min_count)
        return fail_has_min_count(error, added->set.path);
    if (contents->places)
        merged->places = merged->places ? MIN(merged->places, contents->places) : contents->places;
    added->first_source = source_list_count(&m->draft.sources);
    uint64_t earlier = catalog_source_count(merged);
    for (uint64_t id = 1; id <= catalog_source_count(contents); id++) {
        if (!draft_check_selection(&m->draft, earlier, catalog_source(contents, id)) ||
            !source_list_add(&m->draft.sources, catalog_source(contents, id)))
            return false;
        if (contents->places && catalog_source(contents, id)->counts.records &&
            !source_list_ids(&m->draft.sources)[added->first_source + id])
            return fail(error, FENDEX_BAD_USAGE,
                        "%s was made with --places, so %s cannot be left out of it",
                        added->set.path, catalog_source(contents, id)->path);
    }
    return true;
}

static bool add_input(merge *m, size_t number) {
    fendex_job *job = m->draft.job;
    merge_input *added = &m->inputs[number];
    const char *path = path_at(&m->paths, number);
    const catalog *contents = &added->set.contents;
    if (!index_set_open(&added->set, path, &job->error) ||
        !job_adopt_rules(job, &contents->rules, path, true))
        return false;
    bool chess960 = contents->rules.chess960 && (number == 0 || m->draft.contents.rules.chess960);
    m->draft.contents.rules = contents->rules;
    m->draft.contents.rules.chess960 = chess960;
    if (!add_sources(m, added) || !copy_other_rows(&m->draft, added))
        return false;
    size_t shards = job->options.shard == NO_SHARD ? 1 : job->options.shards;
    if (m->streams_left && contents->totals.records / shards >= STREAMED_RECORDS_MIN) {
        m->streams_left--;
        return (added->walkers = index_walkers_new(job, &added->set));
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
    if (!draft_init(&m->draft, job, FOR_MERGED_DRAFT) || !draft_open_target(&m->draft) ||
        !list_inputs(m, &job->inputs.names, true))
        return false;
    size_t count = path_count(&m->paths);
    /* A connection takes about half a MiB; they get a quarter of the memory. */
    m->streams_left =
        MIN(job_budget(job, FOR_ONLY_PART) / (2 * MIB), 512) / (job->options.threads + 1);
    m->inputs = allocate(count, sizeof *m->inputs, &job->error);
    while (!failed(&job->error) && m->count < count)
        add_input(m, m->count++);
    m->draft.groups.load = load_range;
    m->draft.groups.load_context = m;
    return !failed(&job->error) && draft_write(&m->draft) && check_counts(m);
}

fendex_status fendex_merge(fendex_job *job) {
    merge m = {0};
    run(&m, job);
    for (size_t i = 0; i < m.count; i++) {
        index_walkers_free(m.inputs[i].walkers);
        index_set_close(&m.inputs[i].set);
    }
    free(m.inputs);
    path_list_free(&m.paths);
    draft_free(&m.draft);
    return job_status(job);
}
