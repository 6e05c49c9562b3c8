/* `stats`: distinct counts on each rung of the ladder, and the overlap between sources. */
#include "stats/stats.h"
#include "base/text.h"
#include "index/build/source_list.h"
#include "index/store/visit.h"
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
    uint64_t black_to_move;
    histograms spread;
    uint64_t results[4];
    uint64_t distinct[RUNG_COUNT];
    uint64_t groups;
} record_counts;

typedef struct {
    ladder rungs;
    buffer spelling;
    record_counts counts;
    source_tally *sources;
    uint64_t *pairs;
    buffer members; /* the sources of the current position */
    cache_gap gap;
} stats_worker;

typedef struct {
    fendex_job *job;
    grouping groups;
    index_set set; /* for files, it only lists their sources */
    source_list numbered;
    stats_worker *workers;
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
    bool done = source_list_init(&s->numbered, s->job, &s->set.contents) &&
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
    return done;
}

static void read_range(void *context, size_t worker, size_t range, index_walk *walk) {
    (void)range;
    stats *s = context;
    buffer *room = &s->workers[worker].spelling;
    for (const stored_position *position; (position = walk_next_position(walk));) {
        for (uint64_t left = s->set.contents.is_bare ? position->count : 0; left; left--)
            add(s, worker, position->key, position->key, 1, &(fields){0});
        for (const occurrence *found; (found = walk_next_occurrence(walk));) {
            if (!is_record(found))
                continue;
            span spelling = occurrence_spelling(found, position->key, room);
            /* For the figures that follow from the key, the last place stands for the unlisted. */
            uint64_t records =
                1 + (walk->records == s->set.contents.places ? position->count - walk->records : 0);
            if (records > 1)
                s->lacks_places = true;
            for (; records && buffer_ok(room, &s->job->error); records--)
                add(s, worker, position->key, spelling, found->source, &(fields){0});
        }
    }
}

static bool read_index(stats *s, const char *path) {
    bool is_open = index_set_open(&s->set, path, &s->job->error);
    s->lacks_places = s->set.contents.is_bare;
    return is_open && job_adopt_rules(s->job, &s->set.contents.rules, path, false) &&
           index_visit(s->job, &s->set, PARTITIONS, WALK_OCCURRENCES, "reading the index",
                       read_range, s);
}

static void end_position(stats_worker *own, size_t sources) {
    for (EACH_ITEM(uint64_t, member, &own->members)) {
        own->sources[*member].positions++;
        own->sources[*member].shared += BUFFER_COUNT(uint64_t, &own->members) > 1;
        if (own->pairs)
            for (EACH_ITEM(uint64_t, other, &own->members))
                own->pairs[*member * sources + *other]++;
    }
    own->members.size = 0;
}

static void count_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    stats *s = context;
    stats_worker *own = &s->workers[worker];
    size_t sources = catalog_source_count(&s->set.contents);
    record_counts *counts = &own->counts;
    buffer *previous = &own->rungs.key;
    previous->size = 0;
    uint64_t run = 0;
    for (const entry *next; (next = sorter_next(sorted));) {
        const char *buckets = entry_payload(next).data;
        uint64_t noted = varint_take(&buckets);
        uint64_t id = s->set.path ? noted >> 1 : source_list_ids(&s->numbered)[noted >> 1];
        if (!id)
            continue;
        counts->black_to_move += noted & 1;
        for (size_t kind = 0; kind < HISTOGRAMS; kind++)
            counts->spread.counts[kind][(uint8_t)buckets[kind]]++;
        counts->results[(uint8_t)buckets[HISTOGRAMS]]++;
        size_t agreement = ladder_agreement(entry_key(next), buffer_span(previous));
        buffer_assign(previous, entry_key(next));
        for (size_t rung = agreement; rung < RUNG_COUNT; rung++)
            counts->distinct[rung]++;
        run = agreement > RUNG_POSITION ? run + 1 : 1;
        counts->groups += run == 2;
        if (run == 1)
            end_position(own, sources);
        uint64_t member = id - 1;
        if (own->sources[member].last_position != counts->distinct[RUNG_POSITION])
            BUFFER_PUSH(&own->members, &member);
        own->sources[member].last_position = counts->distinct[RUNG_POSITION];
    }
    end_position(own, sources);
    BUFFERS_OK(&s->job->error, previous, &own->members);
}

/* For structs and arrays of nothing but counts. */
static void add_counts(void *to, const void *more, size_t size) {
    for (size_t i = 0; to && i < size / sizeof(uint64_t); i++)
        ((uint64_t *)to)[i] += ((const uint64_t *)more)[i];
}

/* Leaves the sums with the first worker. */
static bool count(stats *s) {
    size_t sources = catalog_source_count(&s->set.contents);
    stats_worker *all = s->workers;
    for (EACH_WORKER(stats_worker, own, all)) {
        own->sources = allocate(sources, sizeof(source_tally), &s->job->error);
        if (sources <= PAIRED_SOURCES_MAX)
            own->pairs = allocate(sources * sources, sizeof(uint64_t), &s->job->error);
    }
    if (!grouping_run(&s->groups, count_partition, s))
        return false;
    for (stats_worker *own = all + 1; own != worker_pool_end(all); own++) {
        add_counts(&all->counts, &own->counts, sizeof own->counts);
        add_counts(all->sources, own->sources, sources * sizeof *own->sources);
        add_counts(all->pairs, own->pairs, sources * sources * sizeof *own->pairs);
    }
    return true;
}

static void set_totals(const stats *s) {
    static const char *const NAMES[RUNG_COUNT] = {"boards",    "without_castling", "without_ep",
                                                  "positions", "without_clocks",   "strings"};
    const record_counts *all = &s->workers->counts;
    source_counts counts = catalog_counts(&s->set.contents);
    tally totals = {.records = s->set.path ? s->set.contents.totals.records : counts.records,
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
    size_t sources = catalog_source_count(&s->set.contents);
    size_t shown = 0; /* the others were replaced */
    for (size_t i = 0; i < sources; i++)
        shown += catalog_source(&s->set.contents, i + 1)->path[0] != '\0';
    for (size_t i = 0; call && !s->lacks_places && i < sources; i++) {
        const source_info *info = catalog_source(&s->set.contents, i + 1);
        uint64_t overlap[PAIRED_SOURCES_MAX];
        for (size_t other = 0, filled = 0; all->pairs && other < sources; other++)
            if (catalog_source(&s->set.contents, other + 1)->path[0])
                overlap[filled++] = all->pairs[i * sources + other];
        if (info->path[0])
            call(context, &(fendex_source_stats){info->path, info->counts.records,
                                                 all->sources[i].positions, all->sources[i].shared,
                                                 all->pairs ? overlap : NULL, shown});
    }
}

fendex_status take_stats(fendex_job *job, const char *index_path, stats_report *report,
                         fendex_source_fn *call, void *context) {
    stats s = {.job = job};
    if (!(s.workers = WORKER_POOL(stats_worker, job)))
        return job_status(job);
    if (grouping_init(&s.groups, job, PARTITIONS, job_budget(job, FOR_ONLY_PART)) &&
        (index_path ? read_index(&s, index_path) : read_files(&s)) && count(&s)) {
        histograms *spread = &s.workers->counts.spread;
        set_totals(&s);
        if (s.lacks_places) {
            memset(spread->counts[BY_PLY], 0, sizeof spread->counts[BY_PLY]);
            job_notice(job, false,
                       "%s was made with --places, so spellings, plies and sources are not counted",
                       index_path);
        }
        if (report) {
            start_report(job);
            stats_begin(report, buffer_span(&job->readings.text), &job->totals, spread);
        }
        hand_over(&s, call, context);
    }
    for (EACH_WORKER(stats_worker, own, s.workers)) {
        BUFFERS_FREE(&own->rungs.key, &own->spelling, &own->members);
        free(own->sources);
        free(own->pairs);
    }
    worker_pool_free(s.workers);
    grouping_free(&s.groups);
    source_list_free(&s.numbered);
    index_set_close(&s.set);
    return job_status(job);
}
