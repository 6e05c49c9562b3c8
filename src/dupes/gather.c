#include "dupes/dupes.h"
#include "index/query/conflicts.h"
#include "index/query/index.h"

#include <stdlib.h>

typedef struct {
    index_reader reader;
    conflict_test conflicts;
    tally totals;
    uint64_t conflict_count;
    cache_gap gap;
} gather_worker;

typedef struct {
    dupes *d;
    gather_worker *workers;
    atomic_bool needs_value; /* --conflicts has yet to meet a label or a field */
} gathering;

static void end_group(gathering *g, size_t worker, int64_t id, span key, uint64_t count) {
    gather_worker *own = &g->workers[worker];
    bool wants_conflicts = g->d->job->options.conflicts;
    own->conflict_count += own->conflicts.has_conflict;
    if (count >= g->d->min_count && (!wants_conflicts || own->conflicts.has_conflict))
        ranking_end_group(&g->d->order, worker, id, key, count);
    else
        ranking_drop_group(&g->d->order, worker);
    if (wants_conflicts)
        conflicts_begin(&own->conflicts);
}

static void seek_value(gathering *g, occurrence found) {
    if (found.label.size || conflicts_take_fields(&found).size)
        g->needs_value = false;
}

static void seek_value_in(gathering *g, span packed) {
    occurrence found;
    occurrence_unpack(packed, &found);
    seek_value(g, found);
}

static void add_and_compare(gathering *g, size_t worker, span key, span packed) {
    occurrence found;
    occurrence_unpack(packed, &found);
    span noted_fields = conflicts_take_fields(&found);
    ranking_add(&g->d->order, worker, &found);
    found.source = source_list_ids(&g->d->draft.sources)[found.source];
    conflicts_add(&g->workers[worker].conflicts, g->d->contents, key, &found, noted_fields,
                  &g->d->job->error);
}

/* A group is shown under the last position of the game that dedup would keep. */
static void gather_games(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    gathering *g = context;
    tally *totals = &g->workers[worker].totals;
    position_key key = {0};
    int64_t id = 0;
    uint64_t count = 0;
    for (const entry *next; (next = sorter_next(sorted)); totals->records++) {
        span extra = entry_payload(next);
        span packed = span_from(extra, 1 + (size_t)extra.data[0]);
        if (g->needs_value)
            seek_value_in(g, packed);
        if (next->order == 0) {
            if (count)
                end_group(g, worker, id, key_span(&key), count);
            key.size =
                (size_t)(span_copy(key.text, span_between(extra.data + 1, packed.data)) - key.text);
            id = next->sort_code;
            count = 0;
            totals->positions++;
        }
        totals->groups += ++count == 2;
        if (g->d->job->options.conflicts)
            add_and_compare(g, worker, key_span(&key), packed);
        else
            ranking_add_packed(&g->d->order, worker, packed);
    }
    if (count)
        end_group(g, worker, id, key_span(&key), count);
}

static void gather_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    gathering *g = context;
    tally *totals = &g->workers[worker].totals;
    const uint64_t *source_ids = source_list_ids(&g->d->draft.sources);
    key_tracker group = {0};
    uint64_t count = 0;
    int64_t id = INT64_MIN;
    char room[KEY_ROOM];
    for (const entry *next; (next = sorter_next(sorted));) {
        if (!source_ids[varint_take(&(const char *){entry_payload(next).data})])
            continue;
        totals->records++;
        if (g->needs_value)
            seek_value_in(g, entry_payload(next));
        if (count && !has_tracked_key(&group, next)) {
            end_group(g, worker, id,
                      job_kernel(g->d->job)->key_text((const board_key *)group.key, room), count);
            count = 0;
        }
        if (!count) {
            totals->positions++;
            id = next_position_id(MIN(id, INT64_MAX - 1), next->sort_code);
            if (g->d->min_count > 1 && !sorter_may_repeat(sorted, next))
                continue;
            starts_new_key(&group, next);
        }
        totals->groups += ++count == 2;
        if (g->d->job->options.conflicts)
            add_and_compare(g, worker, board_key_text(entry_board_key(next), room),
                            entry_payload(next));
        else
            ranking_add_packed(&g->d->order, worker, entry_payload(next));
    }
    if (count)
        end_group(g, worker, id,
                  job_kernel(g->d->job)->key_text((const board_key *)group.key, room), count);
}

static void gather_range(void *context, size_t worker, size_t part) {
    gathering *g = context;
    dupes *d = g->d;
    gather_worker *own = &g->workers[worker];
    own->reader.set = &d->index->set;
    index_walk walk;
    walk_begin(&walk, &own->reader, hash_part_range(part, PARTITIONS), WALK_OCCURRENCES);
    for (const stored_position *next; (next = walk_next_position(&walk));) {
        if (next->count < d->min_count && !g->needs_value)
            continue;
        for (const occurrence *found;
             (found = walk_next_occurrence(&walk)) && walk_complete_place(&walk);) {
            if (g->needs_value)
                seek_value(g, *found);
            if (next->count < d->min_count)
                continue;
            ranking_add(&d->order, worker, found);
            if (d->job->options.conflicts)
                conflicts_add(&own->conflicts, d->contents, next->key, found, (span){0},
                              &d->job->error);
        }
        end_group(g, worker, next->id, next->key, next->count);
    }
    walk_end(&walk);
    own->totals.positions += walk.positions;
    if (worker == 0)
        job_progress(d->job, "reading the index", part, PARTITIONS);
}

static bool begin(gathering *g, dupes *d) {
    *g = (gathering){d, allocate(d->job->options.threads, sizeof *g->workers, &d->job->error),
                     d->job->options.conflicts};
    return g->workers &&
           ranking_init(&d->order, d->job,
                        job_budget(d->job, d->job->options.near ? FOR_NEAR_REPORT_RANKING
                                                                : FOR_REPORT_RANKING));
}

/* The first partition is a fair sample of the groups. */
static void end_sample(gathering *g) {
    ranking_end_sample(&g->d->order);
    g->workers[0].totals = (tally){0};
    g->workers[0].conflict_count = 0;
}

static tally end(gathering *g) {
    fendex_job *job = g->d->job;
    tally totals = {0};
    uint64_t conflicts = 0;
    for (size_t i = 0; g->workers && i < job->options.threads; i++) {
        tally_add(&totals, &g->workers[i].totals);
        conflicts += g->workers[i].conflict_count;
        conflicts_free(&g->workers[i].conflicts);
        index_reader_close(&g->workers[i].reader);
    }
    free(g->workers);
    if (g->needs_value && totals.positions)
        fail(&job->error, FENDEX_BAD_INPUT,
             "--conflicts compares labels, scores, results and moves, and no record has one; pick "
             "a label with --label");
    g->d->conflicts = conflicts;
    return totals;
}

bool gather_from_files(dupes *d) {
    fendex_job *job = d->job;
    bool groups_are_games = takes_whole_games(&job->options.reading);
    grouping copies = {0};
    grouping *groups = groups_are_games ? &copies : &d->draft.groups;
    partition_fn *gather = groups_are_games ? gather_games : gather_partition;
    d->contents = &d->draft.contents;
    if (!draft_init(&d->draft, job,
                    groups_are_games    ? FOR_GAMES_REPORT_PART
                    : job->options.near ? FOR_NEAR_DRAFT
                                        : FOR_REPORT_DRAFT) ||
        (job->options.near &&
         !grouping_init(&d->puzzles, job, PARTITIONS, job_budget(job, FOR_NEAR_PUZZLES))))
        return false;
    gathering g = {.d = d};
    if (read_for_report(d) && (!groups_are_games || group_copies(d, &copies)) &&
        grouping_close(groups) && begin(&g, d)) {
        groups->keeps_parts = true;
        grouping_visit(groups, 0, groups->scattered.count / PARTITIONS, 1, gather, &g);
        groups->keeps_parts = false;
        end_sample(&g);
        grouping_visit(groups, 0, groups->scattered.count, job->options.threads, gather, &g);
    }
    grouping_free(groups);
    d->draft.contents.totals = end(&g);
    job_summarize_index(job, d->contents);
    return !failed(&job->error) && (!job->options.near || near_find_pairs(d));
}

/* The index lists its few largest groups, so those need no walk through all of it. */
static void gather_largest(dupes *d) {
    const tally *totals = &d->contents->totals;
    for (size_t i = 0; i < totals->largest_count && totals->largest[i].count >= d->min_count; i++) {
        const ranked_position *large = &totals->largest[i];
        index_walk walk;
        if (index_walk_position(d->index, &(fendex_position){large->id, large->key, large->count},
                                &walk))
            for (const occurrence *found;
                 (found = walk_next_occurrence(&walk)) && walk_complete_place(&walk);)
                ranking_add(&d->order, 0, found);
        walk_end(&walk);
        ranking_end_group(&d->order, 0, large->id, span_of(large->key), large->count);
    }
}

bool gather_from_index(dupes *d) {
    fendex_job *job = d->job;
    const job_options *options = &job->options;
    d->contents = &d->index->set.contents;
    if (!index_enter(d->index))
        return false;
    job_summarize_index(job, d->contents);
    bool takes_largest = options->limit <= LARGEST_KEPT && d->min_count > 1 &&
                         !options->conflicts && options->format != FORMAT_HTML;
    gathering g;
    if (begin(&g, d)) {
        if (!takes_largest)
            gather_range(&g, 0, 0);
        end_sample(&g);
        if (takes_largest)
            gather_largest(d);
        else
            workers_for(options->threads, PARTITIONS, gather_range, &g, &job->error);
    }
    uint64_t positions = end(&g).positions;
    fendex_index_release(d->index);
    return !failed(&job->error) &&
           (takes_largest || index_set_check_total(&d->index->set, positions));
}
