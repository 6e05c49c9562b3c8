/* `verify`: the file's structure, every id against its key, every spelling, count and game.
 * Workers check ranges of the ids side by side, and take turns to report their findings in order.
 */
#include "index/store/walk.h"
#include "verify/replay.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define RANGES_PER_FILE 64
#define SMALL_INDEX 100000

typedef struct verifier verifier;

typedef struct {
    verifier *owner;
    /* Damage stops a task's reading, but is a finding and no failure of the job. So each worker has
     * its own view of the index, with its own failure. */
    failure reading;
    index_set view;
    index_reader reader;
    const char *file;
    size_t task;
    buffer spelling;
    replayer replay;
    position_summary summed, stored;
    tally totals;
    source_counts *of_sources;
    cache_gap gap;
} checker;

struct verifier {
    fendex_job *job;
    failure opening;
    index_set set;
    size_t ranges; /* in each file */
    checker *workers;
    read_options reading;
    grouping places; /* of the stored games; unused where there are none */
    turnstile reporting;
    uint64_t errors;
    _Atomic uint64_t summaries_stored, summaries_met;
    bool is_cut_short; /* by damage, so the totals say nothing */
};

/* `code` is a string constant. */
static void announce(verifier *v, const char *file, const char *code, const char *message) {
    v->errors++;
    job_problem(v->job, &(fendex_problem){file, 0, 0, true, code, message,
                                          "restore the index from a copy, or build it again"});
}

static PRINTF_LIKE(3) void report(checker *own, const char *code, const char *format, ...) {
    char message[1200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (turnstile_enter(&own->owner->reporting, own->task, &own->owner->job->error))
        announce(own->owner, own->file, code, message);
}

static void report_file_damage(void *context, span line) {
    report(context, "file", "%.*s", (int)line.size, line.data);
}

static bool has_key(const checker *own, span text, bool chess960, span key) {
    key_rules rules = own->view.contents.rules;
    rules.chess960 = chess960;
    keyed_fen keyed;
    fen parsed;
    problem found;
    return (own->owner->reading.simd->key_tidy_fen(text, &rules, &keyed, NULL) ||
            key_plainly(text, &rules, &keyed, &parsed, &found)) &&
           span_equal(keyed.key, key);
}

#define POSITION_NAMED "position %016" PRIx64 " (%.*s) "
#define NAME_OF(position) (uint64_t)(position)->id, (int)(position)->key.size, (position)->key.data

/* A key whose hash was taken has the next free id, so no id between the two is free. */
static void check_id(checker *own, index_walk *walk, hash_range of_shard) {
    const stored_position *position = &walk->position;
    int64_t hash = hash_of(position->key);
    hash_range taken = {hash, hash};
    if (hash < position->id)
        rows_id_range(walk->db, &taken);
    if (hash > position->id || taken.last < position->id ||
        (hash < position->id && !rows_find_id(walk->db, hash, &(ranked_position){0})))
        report(own, "id", "position %016" PRIx64 " has the key %.*s, whose hash is %016" PRIx64,
               NAME_OF(position), (uint64_t)hash);
    else if (hash < of_shard.first || hash > of_shard.last)
        report(own, "id", "position %016" PRIx64 " belongs in another shard",
               (uint64_t)position->id);
}

static bool has_all_of(const move_total *stored, const move_total *shown) {
    for (size_t result = 0; result < 4; result++)
        if ((int64_t)stored->results[result] < (int64_t)shown->results[result])
            return false;
    return stored->move == shown->move && stored->rated >= shown->rated &&
           stored->ratings >= shown->ratings;
}

/* Whether the stored totals have every game that the rows show. Both are in the order of the moves.
 */
static bool covers(const buffer *stored, const buffer *summed) {
    size_t count = BUFFER_COUNT(move_total, summed);
    size_t covered = 0;
    for (EACH_ITEM(move_total, own, stored))
        covered += covered < count && has_all_of(own, &BUFFER_ITEMS(move_total, summed)[covered]);
    return covered == count;
}

static void check_summary(checker *own, index_walk *walk) {
    const catalog *contents = &own->view.contents;
    const position_summary *summed = &own->summed;
    const position_summary *stored = &own->stored;
    bool has_unlisted = walk->position.count > walk->records;
    if (!may_have_summary(contents, walk->rows))
        return;
    bool is_stored = summary_read(walk->db, walk->position.id, &own->stored);
    if (is_stored)
        own->owner->summaries_met++;
    bool fits = stored->top_count == summed->top_count &&
                memcmp(stored->top, summed->top, stored->top_count * sizeof *stored->top) == 0 &&
                (catalog_caps_places(contents)
                     ? covers(&stored->moves, &summed->moves)
                     : span_equal(buffer_span(&stored->moves), buffer_span(&summed->moves)));
    if (buffer_ok(&summed->moves, &own->reading) && !failed(&own->reading) &&
        (is_stored ? !fits : has_unlisted && contents->places))
        report(own, "count", POSITION_NAMED "has other totals than its occurrences",
               NAME_OF(&walk->position));
}

static void check_occurrences(checker *own, index_walk *walk) {
    const stored_position *position = &walk->position;
    const catalog *contents = &own->view.contents;
    verifier *v = own->owner;
    summary_reset(&own->summed);
    for (const occurrence *found; (found = walk_next_occurrence(walk));) {
        if (found->game)
            summary_add(&own->summed, contents, found);
        if (!is_record(found))
            continue;
        if (v->places.job && is_in_stored_game(contents, found))
            replay_note(&v->places, (size_t)(own - v->workers), position->key, found);
        own->of_sources[found->source - 1].records++;
        const source_info *origin = catalog_source(contents, found->source);
        span text = occurrence_spelling(found, position->key, &own->spelling);
        /* A record may be Chess960 by its own tag. */
        if (buffer_ok(&own->spelling, &own->reading) &&
            !has_key(own, text, origin->chess960, position->key) &&
            !has_key(own, text, true, position->key) && walk_complete_place(walk))
            report(own, "key", POSITION_NAMED "is not the key of its spelling at %s:%" PRIu64,
                   NAME_OF(position), origin->path, found->line);
    }
    check_summary(own, walk);
    if (listed_count(contents, position->count) != walk->records && !failed(&own->reading))
        report(own, "count", POSITION_NAMED "has the count %" PRIu64 " and %" PRIu64 " occurrences",
               NAME_OF(position), position->count, walk->records);
    tally_position(&own->totals, position->id, position->key, 0,
                   catalog_caps_places(contents) ? position->count : walk->records);
}

static hash_range range_of_shard(const index_set *set, size_t shard) {
    size_t shards = MAX(set->contents.shards, 1);
    return hash_part_range(MIN(set->is_folder ? shard : set->contents.shard, shards - 1), shards);
}

static void check_range(checker *own, size_t shard, size_t range) {
    hash_range of_shard = range_of_shard(&own->view, shard);
    index_walk walk;
    walk_begin(&walk, &own->reader, hash_part_range(range, own->owner->ranges),
               WALK_OCCURRENCES | WALK_ANY_COUNTS);
    walk.next_shard = walk.last_shard = shard; /* whichever the range belongs in */
    while (!failed(&own->owner->job->error) && walk_next_position(&walk)) {
        check_id(own, &walk, of_shard);
        check_occurrences(own, &walk);
    }
    walk_end(&walk);
}

static void check_file(checker *own, database *db) {
    const catalog *contents = &own->view.contents;
    rows_check_file(db, report_file_damage, own);
    for (row_cursor rejects = rows_of(db, contents, REJECT_ROWS); rows_next(&rejects);)
        own->of_sources[rejects.row[REJECT_SOURCE].number - 1].rejected++;
    for (row_cursor names = rows_of(db, contents, NAME_ROWS); rows_next(&names);)
        continue;
    for (other_table table = GAME_ROWS; table <= COPY_ROWS; table++)
        for (row_cursor games = rows_of(db, contents, table); rows_next(&games);)
            game_read_moves(db, games.row, &(board){0}, &own->replay.moves);
    if (!failed(db->error) && catalog_check_meta(contents, db))
        own->owner->summaries_stored += summary_count(db);
}

static size_t file_tasks(const verifier *v) {
    return v->set.shards * (1 + v->ranges);
}

static void end_task(checker *own) {
    verifier *v = own->owner;
    if (!turnstile_enter(&v->reporting, own->task, &v->job->error))
        return;
    fendex_status status = failure_status(&own->reading);
    if (status == FENDEX_BAD_INDEX && !v->is_cut_short)
        announce(v, v->set.path, "file", failure_message(&own->reading));
    else if (status != FENDEX_OK && status != FENDEX_BAD_INDEX)
        fail(&v->job->error, status, "%s", failure_message(&own->reading));
    v->is_cut_short |= status != FENDEX_OK;
    own->reading.status = FENDEX_OK;
    job_progress(v->job, "checking", own->task, file_tasks(v) + v->places.scattered.count);
    turnstile_leave(&v->reporting);
}

static database *begin_task(checker *own, size_t task, size_t shard) {
    database *db = index_reader_shard(&own->reader, shard);
    own->task = task;
    own->file = db ? db->path : own->view.path;
    return db;
}

/* A file's first task is its structure and its small tables, and the others are its ranges. */
static void do_task(void *context, size_t worker, size_t task) {
    verifier *v = context;
    checker *own = &v->workers[worker];
    size_t shard = task / (1 + v->ranges);
    size_t step = task % (1 + v->ranges);
    database *db = begin_task(own, task, shard);
    if (db && step)
        check_range(own, shard, step - 1);
    else if (db)
        check_file(own, db);
    end_task(own);
}

static void replay_games(void *context, size_t worker, size_t part, sorter *places) {
    verifier *v = context;
    checker *own = &v->workers[worker];
    database *db = begin_task(own, file_tasks(v) + part, 0);
    for (const char *misfit; db && (misfit = replay_next_misfit(&own->replay, db, places));)
        report(own, "game",
               "game %" PRId64 " and its occurrence at ply %" PRIu64 " differ in the %s",
               own->replay.game, own->replay.ply, misfit);
    end_task(own);
}

static void compare(verifier *v, const char *what, uint64_t stated, uint64_t counted) {
    char message[1200];
    snprintf(message, sizeof message, "%s: it states %" PRIu64 " and holds %" PRIu64, what, stated,
             counted);
    if (stated != counted)
        announce(v, v->set.path, "total", message);
}

static void check_totals(verifier *v) {
    const catalog *contents = &v->set.contents;
    checker *all = &v->workers[0];
    for (const checker *other = all + 1; other != worker_pool_end(all); other++) {
        tally_add(&all->totals, &other->totals);
        for (size_t i = 0; i < catalog_source_count(contents); i++)
            source_counts_add(&all->of_sources[i], &other->of_sources[i]);
    }
    compare(v, "records", contents->totals.records, all->totals.records);
    compare(v, "positions", contents->totals.positions, all->totals.positions);
    compare(v, "groups", contents->totals.groups, all->totals.groups);
    compare(v, "positions with stored move totals", v->summaries_stored, v->summaries_met);
    for (size_t i = 0; i < LARGEST_KEPT && !v->errors; i++)
        compare(v, "the largest groups", contents->totals.largest[i].count,
                all->totals.largest[i].count);
    if (contents->shards > v->set.shards)
        return; /* a shard's sources have the counts of its whole build */
    for (uint64_t id = 1; id <= catalog_source_count(contents); id++) {
        const source_info *origin = catalog_source(contents, id);
        char rejects[1024];
        snprintf(rejects, sizeof rejects, "rejects of %s", origin->path);
        compare(v, rejects, origin->counts.rejected, all->of_sources[id - 1].rejected);
        if (!catalog_is_thinned(contents))
            compare(v, origin->path, origin->counts.records, all->of_sources[id - 1].records);
    }
}

static void check_all(verifier *v) {
    fendex_job *job = v->job;
    job_summarize_index(job, &v->set.contents);
    v->ranges =
        v->set.is_folder || v->set.contents.totals.records < SMALL_INDEX ? 1 : RANGES_PER_FILE;
    v->reading = (read_options){v->set.contents.rules, job_kernel(job)};
    if ((index_set_stores_games(&v->set) &&
         !grouping_init(&v->places, job, PARTITIONS, job_budget(job, FOR_BESIDE_INDEX))) ||
        !(v->workers = WORKER_POOL(checker, job)))
        return;
    for (EACH_WORKER(checker, own, v->workers)) {
        own->owner = v;
        own->view = v->set;
        own->view.error = &own->reading;
        own->reader.set = &own->view;
        reader_init(&own->replay.in, &v->reading, (record_sink){0});
        own->of_sources =
            allocate(catalog_source_count(&v->set.contents), sizeof *own->of_sources, &job->error);
    }
    v->places.is_quiet = true;
    if (workers_for(job->options.threads, file_tasks(v), do_task, v, &job->error) &&
        !v->is_cut_short && v->places.job)
        grouping_run(&v->places, replay_games, v);
    if (!failed(&job->error) && !v->is_cut_short)
        check_totals(v);
    for (EACH_WORKER(checker, own, v->workers)) {
        index_reader_close(&own->reader);
        reader_free(&own->replay.in);
        BUFFERS_FREE(&own->spelling, &own->replay.moves, &own->summed.moves, &own->stored.moves);
        free(own->of_sources);
    }
    worker_pool_free(v->workers);
}

fendex_status fendex_verify(fendex_job *job) {
    if (input_count(&job->inputs) != 1)
        fail(&job->error, FENDEX_BAD_USAGE, "verify takes one index");
    const char *path = job_prepare(job) ? job_input_path(job, 0) : NULL;
    if (!path)
        return job_status(job);
    verifier v = {.job = job, .reporting = TURNSTILE_INIT};
    if (index_set_open_any(&v.set, path, &v.opening) &&
        job_adopt_rules(job, &v.set.contents.rules, path, false))
        check_all(&v);
    grouping_free(&v.places);
    index_set_close(&v.set);
    if (v.set.reader.met_damage)
        announce(&v, path, "file", failure_message(&v.opening));
    else if (failed(&v.opening))
        fail(&job->error, failure_status(&v.opening), "%s", failure_message(&v.opening));
    job_set_total(job, "errors", v.errors);
    return job_status(job);
}
