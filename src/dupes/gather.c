/* Fills the ranking. The groups of the first partition are a fair sample for it, and so are
 * gathered twice. */
#include "dupes/dupes.h"
#include "index/query/conflicts.h"
#include "index/query/index.h"
#include "index/store/visit.h"

typedef struct {
    conflict_test conflicts;
    tally totals;
    uint64_t conflict_count;
    cache_gap gap;
} gather_worker;

typedef struct {
    dupes *d;
    gather_worker *workers;
    bool wants_conflicts;
    atomic_bool needs_value; /* --conflicts has yet to meet a label or a field */
} gathering;

static void end_group(gathering *g, size_t worker, int64_t id, span key, uint64_t count) {
    gather_worker *own = &g->workers[worker];
    own->conflict_count += own->conflicts.disagrees != 0;
    if (count >= g->d->min_count && (!g->wants_conflicts || own->conflicts.disagrees))
        ranking_end_group(&g->d->order, worker, id, key, count);
    else
        ranking_drop_group(&g->d->order, worker);
    if (g->wants_conflicts)
        conflicts_begin(&own->conflicts);
}

/* For --conflicts. A record that is in no group has no `key`, and is only searched for a value. */
static void add_and_compare(gathering *g, size_t worker, span key, span packed) {
    occurrence found;
    occurrence_unpack(packed, &found);
    if (key.size)
        ranking_add(&g->d->order, worker, &found);
    span noted_fields = conflicts_take_fields(&found);
    if (g->needs_value && (found.label.size || noted_fields.size))
        g->needs_value = false;
    if (!key.size)
        return;
    found.source = source_id_at(g->d, packed.data);
    conflicts_add(&g->workers[worker].conflicts, g->d->contents, key, &found, noted_fields,
                  &g->d->job->error);
}

static ALWAYS_INLINE void add_packed(gathering *g, size_t worker, span key, span packed) {
    if (g->wants_conflicts)
        add_and_compare(g, worker, key, packed);
    else
        ranking_add_packed(&g->d->order, worker, packed);
}

/* A group is shown under the last position of the game that dedup would keep. */
static void gather_games(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    gathering *g = context;
    tally *totals = &g->workers[worker].totals;
    for (const entry *next = sorter_next(sorted); next; totals->positions++) {
        char room[KEY_ROOM];
        span first = entry_payload(next);
        span key =
            span_between(room, span_copy(room, (span){first.data + 1, (size_t)first.data[0]}));
        int64_t id = next->sort_code;
        uint64_t count = 0;
        do {
            span packed = span_from(entry_payload(next), 1 + (size_t)entry_payload(next).data[0]);
            add_packed(g, worker, key, packed);
            count++;
        } while ((next = sorter_next(sorted)) && next->order);
        totals->records += count;
        totals->groups += count > 1;
        end_group(g, worker, id, key, count);
    }
}

static void gather_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    gathering *g = context;
    tally *totals = &g->workers[worker].totals;
    key_tracker group = {0};
    uint64_t count = 0;
    int64_t id = INT64_MIN;
    char room[KEY_ROOM];
    span key = {0};
    for (const entry *next; (next = sorter_next(sorted));) {
        span packed = entry_payload(next);
        if (!source_id_at(g->d, packed.data))
            continue;
        totals->records++;
        if (count && !has_tracked_key(&group, next)) {
            end_group(g, worker, id, key, count);
            count = 0;
        }
        if (!count) {
            totals->positions++;
            id = next_position_id(MIN(id, INT64_MAX - 1), next->sort_code);
            if (g->d->min_count > 1 && !sorter_may_repeat(sorted, next)) {
                if (g->needs_value)
                    add_and_compare(g, worker, (span){0}, packed);
                continue;
            }
            starts_new_key(&group, next);
            key = job_kernel(g->d->job)->key_text(entry_board_key(next), room);
        }
        totals->groups += ++count == 2;
        add_packed(g, worker, key, packed);
    }
    if (count)
        end_group(g, worker, id, key, count);
}

static void gather_position(gathering *g, size_t worker, index_walk *walk, int64_t id, span key,
                            uint64_t count) {
    dupes *d = g->d;
    for (const occurrence *found;
         (found = walk_next_occurrence(walk)) && walk_complete_place(walk);) {
        if (g->needs_value && found->label.size)
            g->needs_value = false;
        if (count < d->min_count)
            continue;
        ranking_add(&d->order, worker, found);
        if (g->wants_conflicts)
            conflicts_add(&g->workers[worker].conflicts, d->contents, key, found, (span){0},
                          &d->job->error);
    }
    end_group(g, worker, id, key, count);
}

static void gather_range(void *context, size_t worker, size_t range, index_walk *walk) {
    (void)range;
    gathering *g = context;
    for (const stored_position *next; (next = walk_next_position(walk));)
        if (next->count >= g->d->min_count || g->needs_value)
            gather_position(g, worker, walk, next->id, next->key, next->count);
}

static bool begin(gathering *g, dupes *d) {
    const job_options *options = &d->job->options;
    *g = (gathering){d, WORKER_POOL(gather_worker, d->job), options->conflicts, options->conflicts};
    return g->workers && ranking_init(&d->order, d->job,
                                      job_budget(d->job, options->near ? FOR_NEAR_REPORT_RANKING
                                                                       : FOR_REPORT_RANKING));
}

static void end_sample(gathering *g) {
    ranking_end_sample(&g->d->order);
    g->workers[0].totals = (tally){0};
    g->workers[0].conflict_count = 0;
}

/* The totals of an index are its own. */
static void end(gathering *g) {
    dupes *d = g->d;
    for (EACH_WORKER(gather_worker, own, g->workers)) {
        tally_add(&d->draft.contents.totals, &own->totals);
        d->conflicts += own->conflict_count;
        conflicts_free(&own->conflicts);
    }
    worker_pool_free(g->workers);
    if (g->needs_value && d->contents->totals.positions)
        fail(&d->job->error, FENDEX_BAD_INPUT,
             "--conflicts compares labels, scores, results and moves, and no record has one; pick "
             "a label with --label");
    job_summarize_index(d->job, d->contents);
}

void gather_from_files(dupes *d) {
    fendex_job *job = d->job;
    bool are_games = d->style.groups_are_games;
    grouping copies = {0};
    grouping *groups = are_games ? &copies : &d->draft.groups;
    partition_fn *gather = are_games ? gather_games : gather_partition;
    d->contents = &d->draft.contents;
    if (!draft_init(&d->draft, job,
                    are_games           ? FOR_GAMES_REPORT_PART
                    : job->options.near ? FOR_NEAR_DRAFT
                                        : FOR_REPORT_DRAFT) ||
        (job->options.near &&
         !grouping_init(&d->puzzles, job, PARTITIONS, job_budget(job, FOR_NEAR_PUZZLES))))
        return;
    gathering g = {.d = d};
    if (read_for_report(d) && (!are_games || group_copies(d, &copies)) && grouping_close(groups) &&
        begin(&g, d)) {
        groups->keeps_parts = true;
        grouping_visit(groups, 0, groups->scattered.count / PARTITIONS, 1, gather, &g);
        groups->keeps_parts = false;
        end_sample(&g);
        grouping_run(groups, gather, &g);
    }
    grouping_free(&copies);
    end(&g);
    if (job->options.near && !failed(&job->error))
        near_find_pairs(d);
}

/* The index lists its few largest groups, so those need no walk through all of it. */
static void gather_largest(gathering *g) {
    const tally *totals = &g->d->contents->totals;
    end_sample(g);
    for (size_t i = 0; i < totals->largest_count && totals->largest[i].count >= g->d->min_count;
         i++) {
        const ranked_position *large = &totals->largest[i];
        index_walk walk;
        if (index_walk_position(
                g->d->index, &(fendex_position){large->id, large->key, large->count}, false, &walk))
            gather_position(g, 0, &walk, large->id, span_of(large->key), large->count);
        walk_end(&walk);
    }
}

static void gather_all(gathering *g) {
    index_set *set = &g->d->index->set;
    index_walk sample;
    walk_begin(&sample, &set->reader, hash_part_range(0, PARTITIONS), WALK_OCCURRENCES);
    gather_range(g, 0, 0, &sample);
    walk_end(&sample);
    end_sample(g);
    index_visit(g->d->job, set, PARTITIONS, WALK_OCCURRENCES, "reading the index", gather_range, g);
}

void gather_from_index(dupes *d) {
    const job_options *options = &d->job->options;
    d->contents = &d->index->set.contents;
    if (!index_enter(d->index))
        return;
    bool takes_largest = options->limit <= LARGEST_KEPT && d->min_count > 1 &&
                         !options->conflicts && options->format != FORMAT_HTML;
    gathering g;
    if (begin(&g, d))
        (takes_largest ? gather_largest : gather_all)(&g);
    end(&g);
    fendex_index_release(d->index);
}
