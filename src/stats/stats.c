/* `stats`: distinct counts on each rung of the ladder, and the overlap between sources. */
#include "stats/stats.h"
#include "base/text.h"
#include "index/build/source_list.h"
#include "index/store/walk.h"
#include "job/report_sink.h"
#include "sort/grouping.h"
#include "stats/ladder.h"

#include <stdlib.h>

#define PAIRED_SOURCES_MAX 64

typedef struct {
    uint64_t positions;
    uint64_t shared;
    uint64_t last_position; /* the number of the last one that this source was seen in */
} source_tally;

typedef struct {
    ladder rungs;
    buffer spelling;
    index_reader reader;
    uint64_t black_to_move;
    histograms spread;
    uint64_t results[4];
    uint64_t distinct[RUNG_COUNT];
    uint64_t groups;
    source_tally *sources;
    uint64_t *pairs;
    buffer members; /* the sources of the current position */
    cache_gap gap;
} stats_worker;

typedef struct {
    fendex_job *job;
    grouping groups;
    index_set set;
    catalog read; /* the sources, when they are files */
    source_list numbered;
    const catalog *contents;
    stats_worker *workers;
    _Atomic uint64_t positions_walked;
    atomic_bool lacks_places; /* and so the spellings, plies and sources of some records */
} stats;

/* 0 for a FEN without its two clocks. */
static uint64_t move_number_in(span spelling) {
    uint64_t clocks[2] = {0};
    for (size_t i = 0; i < 2; i++) {
        size_t size = spelling.size;
        while (spelling.size && is_digit(spelling.data[spelling.size - 1]))
            spelling.size--;
        if (!text_to_count((span){spelling.data + spelling.size, size - spelling.size},
                           &clocks[i]) ||
            !spelling.size || !is_space(spelling.data[--spelling.size]))
            return 0;
    }
    return MIN(clocks[0], INT32_MAX);
}

static int64_t pieces_in(span key) {
    int64_t count = 0;
    for (size_t i = 0, size = (size_t)(span_find(key, ' ') - key.data); i < size; i++)
        count += key.data[i] > '9';
    return count;
}

/* A payload is the source and the side to move, then a bucket of each histogram, and the result. */
static void add(stats *s, size_t worker, span key, span spelling, uint64_t source_id,
                const fields *known) {
    stats_worker *own = &s->workers[worker];
    ladder_make(&own->rungs, key, spelling, &s->job->options.reading.rules);
    char payload[VARINT_MAX + HISTOGRAMS + 1];
    char *to = varint_put(payload, source_id << 1 | own->rungs.black_to_move);
    int64_t number = (int64_t)move_number_in(spelling);
    int64_t ply = known->has & HAS_PLY ? known->ply : 2 * (number - 1) + own->rungs.black_to_move;
    *to++ = (char)(span_find(key, ' ') ? histogram_bucket(BY_PIECES, MIN(pieces_in(key), 64)) : 0);
    *to++ = (char)(ply >= 0 && !(known->has & LACKS_CLOCKS) ? histogram_bucket(BY_PLY, ply) : 0);
    *to++ = (char)(known->has & (HAS_SCORE | HAS_MATE)
                       ? histogram_bucket(BY_SCORE,
                                          fields_number(known, WHITE, own->rungs.black_to_move))
                       : 0);
    *to++ = (char)known->result;
    if (buffer_ok(&own->rungs.key, &s->job->error))
        grouping_add(&s->groups, worker, own->rungs.hash, 0, buffer_span(&own->rungs.key),
                     span_between(payload, to));
}

static void add_record(scan_worker *worker, const record *read) {
    add(scan_context(worker), worker->number, read->key, read->spelling,
        worker->current.from->number, record_fields(read));
}

static bool read_files(stats *s) {
    read_options reading = s->job->options.reading;
    reading.no_labels = true;
    reading.label = NULL;
    scan state = {0};
    bool done = source_list_init(&s->numbered, s->job, &s->read) &&
                scan_inputs(&state, s->job, &reading,
                            &(scan_sink){.accept = add_record,
                                         .context = s,
                                         .takes_digests = true,
                                         .shows_readings = true}) &&
                scan_check_any_accepted(&state);
    for (uint64_t number = 1; done && number <= chunker_source_count(&state.chunks); number++) {
        const source_info *info = &chunker_source(&state.chunks, number)->info;
        done = source_list_add(&s->numbered, info);
        if (done && !source_list_ids(&s->numbered)[number])
            s->job->rejections -= info->counts.rejected;
    }
    if (done) {
        scan_describe_readings(&state, &s->job->readings);
        job_set_total(s->job, "unread", value_notes_unread(&state.notes.values));
        done = buffer_ok(&s->job->readings.text, &s->job->error);
    }
    scan_free(&state);
    s->contents = &s->read;
    return done;
}

static void read_range(void *context, size_t worker, size_t part) {
    stats *s = context;
    stats_worker *own = &s->workers[worker];
    own->reader.set = &s->set;
    index_walk walk;
    walk_begin(&walk, &own->reader, hash_part_range(part, PARTITIONS), WALK_OCCURRENCES);
    for (const stored_position *position; (position = walk_next_position(&walk));) {
        for (const occurrence *found; (found = walk_next_occurrence(&walk));) {
            span spelling = occurrence_spelling(found, position->key, &own->spelling);
            /* For the figures that follow from the key, the last place stands for the unlisted. */
            uint64_t records =
                is_record(found)
                    ? 1 + (walk.records == s->contents->places ? position->count - walk.records : 0)
                    : 0;
            if (records > 1)
                s->lacks_places = true;
            for (; records && buffer_ok(&own->spelling, &s->job->error); records--)
                add(s, worker, position->key, spelling, found->source, &(fields){0});
        }
    }
    walk_end(&walk);
    s->positions_walked += walk.positions;
    if (worker == 0)
        job_progress(s->job, "reading the index", part, PARTITIONS);
}

static bool read_index(stats *s, const char *path) {
    fendex_job *job = s->job;
    s->contents = &s->set.contents;
    if (!index_set_open(&s->set, path, &job->error))
        return false;
    return job_adopt_rules(job, &s->contents->rules, path, false) &&
           workers_for(job->options.threads, PARTITIONS, read_range, s, &job->error) &&
           index_set_check_total(&s->set, s->positions_walked);
}

static void end_position(stats_worker *own, size_t sources) {
    const uint64_t *members = BUFFER_ITEMS(uint64_t, &own->members);
    size_t count = BUFFER_COUNT(uint64_t, &own->members);
    for (size_t i = 0; i < count; i++) {
        own->sources[members[i]].positions++;
        own->sources[members[i]].shared += count > 1;
        for (size_t other = 0; own->pairs && other < count; other++)
            own->pairs[members[i] * sources + members[other]]++;
    }
    own->members.size = 0;
}

static void count_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    stats *s = context;
    stats_worker *own = &s->workers[worker];
    size_t sources = catalog_source_count(s->contents);
    buffer *previous = &own->rungs.key;
    previous->size = 0;
    uint64_t run = 0;
    for (const entry *next; (next = sorter_next(sorted));) {
        const char *buckets = entry_payload(next).data;
        uint64_t noted = varint_take(&buckets);
        uint64_t id = s->set.path ? noted >> 1 : source_list_ids(&s->numbered)[noted >> 1];
        if (!id)
            continue;
        own->black_to_move += noted & 1;
        for (size_t kind = 0; kind < HISTOGRAMS; kind++)
            own->spread.counts[kind][(uint8_t)buckets[kind]]++;
        own->results[(uint8_t)buckets[HISTOGRAMS]]++;
        size_t agreement = ladder_agreement(entry_key(next), buffer_span(previous));
        buffer_assign(previous, entry_key(next));
        for (size_t rung = agreement; rung < RUNG_COUNT; rung++)
            own->distinct[rung]++;
        run = agreement > RUNG_POSITION ? run + 1 : 1;
        own->groups += run == 2;
        if (run == 1)
            end_position(own, sources);
        uint64_t member = id - 1;
        if (own->sources[member].last_position != own->distinct[RUNG_POSITION])
            BUFFER_PUSH(&own->members, &member);
        own->sources[member].last_position = own->distinct[RUNG_POSITION];
    }
    end_position(own, sources);
    buffer_ok(previous, &s->job->error);
    buffer_ok(&own->members, &s->job->error);
}

static void add_worker(stats_worker *to, const stats_worker *other, size_t sources) {
    to->black_to_move += other->black_to_move;
    to->groups += other->groups;
    for (size_t kind = 0; kind < HISTOGRAMS; kind++)
        for (size_t i = 0; i < BUCKETS_MAX; i++)
            to->spread.counts[kind][i] += other->spread.counts[kind][i];
    for (size_t result = 0; result < COUNT_OF(to->results); result++)
        to->results[result] += other->results[result];
    for (size_t rung = 0; rung < RUNG_COUNT; rung++)
        to->distinct[rung] += other->distinct[rung];
    for (size_t i = 0; i < sources; i++) {
        to->sources[i].positions += other->sources[i].positions;
        to->sources[i].shared += other->sources[i].shared;
    }
    for (size_t i = 0; to->pairs && i < sources * sources; i++)
        to->pairs[i] += other->pairs[i];
}

static bool count(stats *s) {
    fendex_job *job = s->job;
    size_t sources = catalog_source_count(s->contents);
    for (size_t i = 0; i < job->options.threads; i++) {
        s->workers[i].sources = allocate(sources, sizeof(source_tally), &job->error);
        if (sources <= PAIRED_SOURCES_MAX)
            s->workers[i].pairs = allocate(sources * sources, sizeof(uint64_t), &job->error);
    }
    if (!grouping_close(&s->groups) ||
        !grouping_visit(&s->groups, 0, PARTITIONS, job->options.threads, count_partition, s))
        return false;
    for (size_t i = 1; i < job->options.threads; i++)
        add_worker(&s->workers[0], &s->workers[i], sources);
    return true;
}

static void set_totals(const stats *s) {
    static const char *const NAMES[RUNG_COUNT] = {"boards",    "without_castling", "without_ep",
                                                  "positions", "without_clocks",   "strings"};
    const stats_worker *all = &s->workers[0];
    source_counts counts = catalog_counts(s->contents);
    tally totals = {.records = s->set.path ? s->contents->totals.records : counts.records,
                    .positions = all->distinct[RUNG_POSITION],
                    .groups = all->groups};
    summarize(&s->job->totals, &totals, &counts);
    for (size_t rung = s->lacks_places ? RUNG_POSITION + 1 : RUNG_COUNT; rung-- > 0;)
        job_set_total(s->job, NAMES[rung], all->distinct[rung]);
    job_set_total(s->job, "white_to_move", totals.records - all->black_to_move);
    job_set_total(s->job, "black_to_move", all->black_to_move);
    if (!s->set.path) {
        job_set_total(s->job, "white_wins", all->results[RESULT_WHITE]);
        job_set_total(s->job, "draws", all->results[RESULT_DRAW]);
        job_set_total(s->job, "black_wins", all->results[RESULT_BLACK]);
    }
}

static void hand_over(const stats *s, fendex_source_fn *call, void *context) {
    const stats_worker *all = &s->workers[0];
    size_t sources = catalog_source_count(s->contents);
    size_t shown = 0; /* the others were replaced */
    for (size_t i = 0; i < sources; i++)
        shown += catalog_source(s->contents, i + 1)->path[0] != '\0';
    for (size_t i = 0; call && !s->lacks_places && i < sources; i++) {
        const source_info *info = catalog_source(s->contents, i + 1);
        uint64_t overlap[PAIRED_SOURCES_MAX];
        for (size_t other = 0, filled = 0; all->pairs && other < sources; other++)
            if (catalog_source(s->contents, other + 1)->path[0])
                overlap[filled++] = all->pairs[i * sources + other];
        if (info->path[0])
            call(context, &(fendex_source_stats){info->path, info->counts.records,
                                                 all->sources[i].positions, all->sources[i].shared,
                                                 all->pairs ? overlap : NULL, shown});
    }
}

fendex_status take_stats(fendex_job *job, stats_report *report, fendex_source_fn *call,
                         void *context) {
    stats s = {.job = job};
    if (!job_prepare(job) ||
        !(s.workers = allocate(job->options.threads, sizeof *s.workers, &job->error)))
        return job_status(job);
    const char *index_path = job_index_input(job, false);
    if (grouping_init(&s.groups, job, PARTITIONS, job_budget(job, FOR_ONLY_PART)) &&
        (index_path ? read_index(&s, index_path) : read_files(&s)) && count(&s)) {
        set_totals(&s);
        if (s.lacks_places) {
            memset(s.workers[0].spread.counts[BY_PLY], 0,
                   sizeof s.workers[0].spread.counts[BY_PLY]);
            job_notice(job, false,
                       "%s was made with --places, so spellings, plies and sources are not counted",
                       index_path);
        }
        if (report) {
            start_report(job);
            stats_begin(report, buffer_span(&job->readings.text), &job->totals,
                        &s.workers[0].spread);
        }
        hand_over(&s, call, context);
    }
    for (stats_worker *own = s.workers; own < s.workers + job->options.threads; own++) {
        buffer_free(&own->rungs.key);
        buffer_free(&own->spelling);
        buffer_free(&own->members);
        index_reader_close(&own->reader);
        free(own->sources);
        free(own->pairs);
    }
    free(s.workers);
    grouping_free(&s.groups);
    index_set_close(&s.set);
    source_list_free(&s.numbered);
    catalog_free(&s.read);
    return job_status(job);
}

fendex_status fendex_stats(fendex_job *job, fendex_source_fn *call, void *context) {
    return take_stats(job, NULL, call, context);
}
