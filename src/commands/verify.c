/* `verify`: the file's structure, every id against its key, every spelling, and every count. */
#include "pipeline/job.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    fendex_job *job;
    failure reading; /* damage stops the reading, but is a finding and no failure of the job */
    index_set set;
    const char *file;
    hash_range range;
    uint64_t errors;
    uint64_t *source_records;
    uint64_t rejects;
    buffer spelling;
    tally totals;
    bool has_position;
    ranked_position position;
    uint64_t occurrences;
    int64_t run_start; /* where the unbroken run of ids began that ends in this position's */
} verifier;

static PRINTF_LIKE(3) void report(verifier *v, const char *code, const char *format, ...) {
    char message[1200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    v->errors++;
    job_problem(v->job, &(fendex_problem){v->file, 0, 0, true, code, message,
                                          "restore the index from a copy, or build it again"});
}

static void report_file_damage(void *context, span line) {
    report(context, "file", "%.*s", (int)line.size, line.data);
}

static bool has_key(verifier *v, span text, bool chess960, span key) {
    key_rules rules = v->set.contents.rules;
    rules.chess960 = chess960;
    keyed_fen keyed;
    fen parsed;
    problem found;
    return (v->job->options.reading.simd->key_tidy_fen(text, &rules, &keyed) ||
            key_plainly(text, &rules, &keyed, &parsed, &found)) &&
           span_equal(keyed.key, key);
}

static void end_position(verifier *v) {
    const ranked_position *p = &v->position;
    if (!v->has_position)
        return;
    if (p->count != v->occurrences)
        report(v, "count",
               "position %016" PRIx64 " (%s) has the count %" PRIu64 " and %" PRIu64 " occurrences",
               (uint64_t)p->id, p->key, p->count, v->occurrences);
    tally_position(&v->totals, p->id, span_of(p->key), 0, v->occurrences);
}

static void start_position(verifier *v, const stored_position *position) {
    end_position(v);
    if (!v->has_position || position->id <= v->position.id || position->id - 1 != v->position.id)
        v->run_start = position->id;
    v->has_position = true;
    v->occurrences = 0;
    v->position = (ranked_position){.id = position->id, .count = position->count};
    span_copy(v->position.key, position->key);
    int64_t hash = hash_of(position->key);
    if (hash < v->run_start || hash > position->id)
        report(v, "id", "position %016" PRIx64 " has the key %s, whose hash is %016" PRIx64,
               (uint64_t)position->id, v->position.key, (uint64_t)hash);
    else if (hash < v->range.first || hash > v->range.last)
        report(v, "id", "position %016" PRIx64 " belongs in another shard", (uint64_t)position->id);
}

static bool check_occurrence(void *context, const stored_position *position, uint64_t row,
                             const occurrence *found) {
    verifier *v = context;
    if (row == 0)
        start_position(v, position);
    if (!found->line)
        return true;
    v->occurrences++;
    v->source_records[found->source - 1]++;
    const source_info *source = catalog_source(&v->set.contents, found->source);
    span text = occurrence_spelling(found, position->key, &v->spelling);
    if (!buffer_ok(&v->spelling, &v->job->error))
        return false;
    /* A game may be Chess960 by its own tag. */
    if (!has_key(v, text, source->chess960, position->key) &&
        !(found->game && has_key(v, text, true, position->key)))
        report(v, "key",
               "position %016" PRIx64 " (%s) is not the key of its spelling at %s:%" PRIu64,
               (uint64_t)position->id, v->position.key, source->path, found->line);
    return !failed(&v->job->error);
}

static bool count_reject(void *context, const stored_reject *rejected) {
    (void)rejected;
    ((verifier *)context)->rejects++;
    return true;
}

static void compare(verifier *v, const char *what, uint64_t stated, uint64_t counted) {
    if (stated != counted)
        report(v, "total", "%s: it states %" PRIu64 " and holds %" PRIu64, what, stated, counted);
}

static void check_totals(verifier *v) {
    const catalog *contents = &v->set.contents;
    v->file = v->set.path;
    compare(v, "records", contents->totals.records, v->totals.records);
    compare(v, "positions", contents->totals.positions, v->totals.positions);
    compare(v, "groups", contents->totals.groups, v->totals.groups);
    for (size_t i = 0; i < LARGEST_KEPT && !v->errors; i++)
        compare(v, "the largest groups", contents->totals.largest[i].count,
                v->totals.largest[i].count);
    if (contents->shards > v->set.shards)
        return; /* a shard lists the sources of its whole build */
    compare(v, "rejects", catalog_counts(contents).rejected, v->rejects);
    for (uint64_t id = 1; id <= catalog_source_count(contents); id++)
        compare(v, catalog_source(contents, id)->path, catalog_source(contents, id)->counts.records,
                v->source_records[id - 1]);
}

static bool check_shard(verifier *v, size_t shard) {
    const catalog *contents = &v->set.contents;
    database *db = index_reader_shard(&v->set.reader, shard);
    if (!db)
        return false;
    size_t shards = MAX(contents->shards, 1);
    v->file = db->path;
    v->range = hash_part_range(MIN(v->set.is_folder ? shard : contents->shard, shards - 1), shards);
    v->has_position = false;
    job_progress(v->job, "checking", shard, v->set.shards);
    if (!rows_check_file(db, report_file_damage, v) ||
        !rows_occurrences(db, ALL_HASHES, BY_SQL, catalog_source_count(contents), check_occurrence,
                          v))
        return false;
    end_position(v);
    return rows_rejects(db, count_reject, v);
}

static void check_all(verifier *v, const char *path) {
    fendex_job *job = v->job;
    if (!index_set_open(&v->set, path, &v->reading) ||
        !job_adopt_rules(job, &v->set.contents.rules, path, false))
        return;
    source_counts counts = catalog_counts(&v->set.contents);
    job_set_summary(job, &v->set.contents.totals, &counts);
    v->source_records =
        allocate(catalog_source_count(&v->set.contents), sizeof(uint64_t), &job->error);
    for (size_t shard = 0; shard < v->set.shards; shard++)
        if (!v->source_records || !check_shard(v, shard))
            return;
    check_totals(v);
}

fendex_status fendex_verify(fendex_job *job) {
    if (path_count(&job->inputs) != 1)
        fail(&job->error, FENDEX_BAD_USAGE, "verify takes one index");
    if (!job_prepare(job))
        return job_status(job);
    verifier v = {.job = job};
    check_all(&v, path_at(&job->inputs, 0));
    index_set_close(&v.set);
    v.file = path_at(&job->inputs, 0);
    if (v.set.reader.met_damage)
        report(&v, "file", "%s", failure_message(&v.reading));
    else if (failed(&v.reading))
        fail(&job->error, failure_status(&v.reading), "%s", failure_message(&v.reading));
    job_set_total(job, "errors", v.errors);
    free(v.source_records);
    buffer_free(&v.spelling);
    return job_status(job);
}
