/* Marks the records that lose, among positions and among games. */
#include "dedup/second_pass.h"

#include <stdlib.h>

typedef struct {
    dedup_counts counts;
    buffer has_copy; /* a bit for each game that is listed as kept */
    buffer orders;   /* of those, under --fill */
    buffer best_tail;
    joint_offer joint;
    cache_gap gap;
} decider;

typedef struct {
    deferred *later;
    decider *workers;
    game_walk *walks;
} deciding;

/* The records of one position. */
typedef struct {
    uint64_t records;
    uint64_t best;
    merit best_merit;
    bool is_excluded;
    bool is_wanted;
    bool is_in_main_output;
    uint64_t overlapping;
    seen_count earlier; /* how often the chunks that did not wait had it */
} contest;

static bool is_filtered_out(const deferred *later, bool is_excluded, bool is_wanted) {
    return is_excluded || (input_count(&later->job->options.only) && !is_wanted);
}

/* `*offer` is what follows it. */
static ALWAYS_INLINE merit merit_of(const entry *of, span *offer) {
    const char *at = entry_payload(of).data;
    int bits = of->payload_size ? *at++ : 0;
    merit own = {{0}, bits & MERIT_HAS_VALUE, bits & MERIT_IS_SKIPPED};
    if (own.has_value)
        memcpy(&own.value.head, at, sizeof own.value.head);
    at += own.has_value * sizeof own.value.head;
    own.value.tail.size = bits & MERIT_HAS_TAIL ? varint_take(&at) : 0;
    own.value.tail.data = at;
    *offer = span_between(span_end(own.value.tail), span_end(entry_payload(of)));
    return own;
}

static span offer_of(const entry *of) {
    span offer;
    merit_of(of, &offer);
    return offer;
}

static bool beats(merit later, merit best, keep_rule keep) {
    if (later.is_skipped != best.is_skipped)
        return best.is_skipped;
    return keep == KEEP_LAST ||
           (later.has_value &&
            (!best.has_value || (keep == KEEP_MAX ? ranked_compare(later.value, best.value) > 0
                                                  : ranked_compare(later.value, best.value) < 0)));
}

/* Returns false for a record that the holdout loses, whose values must not reach the other side. */
static bool enter_contest(deferred *later, contest *c, const entry *next, buffer *best_tail) {
    if (next->order <= ORDER_ONLY) {
        *(next->order == ORDER_ONLY ? &c->is_wanted : &c->is_excluded) = true;
    } else if (later->compares_games) {
        if (c->is_excluded)
            deferred_mark(later, MARK_EXCLUDED, next->order);
        if (c->is_wanted)
            deferred_mark(later, MARK_WANTED, next->order);
    } else {
        bool is_first = c->records++ == 0;
        if (c->earlier || is_filtered_out(later, c->is_excluded, c->is_wanted)) {
            deferred_mark(later, MARK_LOSES, next->order);
        } else if ((next->order & ORDER_HELD) && c->is_in_main_output) {
            deferred_mark(later, MARK_LOSES, next->order);
            c->overlapping++;
            return false;
        } else if (!later->keeps_repeats) {
            merit own = merit_of(next, &(span){0});
            bool wins = is_first || beats(own, c->best_merit, later->job->options.keep);
            if (!is_first)
                deferred_mark(later, MARK_LOSES, wins ? c->best : next->order);
            c->best = wins ? next->order : c->best;
            if (wins && own.value.tail.size) {
                own.value.tail = buffer_assign(best_tail, own.value.tail);
                buffer_ok(best_tail, &later->job->error);
            }
            c->best_merit = wins ? own : c->best_merit;
        }
        c->is_in_main_output |= !(next->order & ORDER_HELD);
    }
    return true;
}

static void end_contest(deferred *later, size_t worker, const contest *c, decider *own) {
    dedup_counts *counts = &own->counts;
    if (own->joint.count > 1 && !is_filtered_out(later, c->is_excluded, c->is_wanted) &&
        buffer_ok(&own->joint.first, &later->job->error))
        gifts_add(&later->gifts, worker, c->best & ~ORDER_HELD, 0, c->records - c->overlapping,
                  joint_gift(&own->joint, &later->job->options));
    if (own->joint.count)
        joint_clear(&own->joint);
    counts->groups += c->earlier == SEEN_ONCE;
    if (c->earlier)
        return;
    counts->positions += c->records > 0;
    counts->groups += c->records > 1;
    counts->overlapping += c->overlapping;
    if (is_filtered_out(later, c->is_excluded, c->is_wanted))
        counts->excluded += c->records;
    else
        counts->kept += later->keeps_repeats ? c->records - c->overlapping : c->records > 0;
}

static void decide_positions(void *context, size_t worker, size_t part, sorter *sorted) {
    const deciding *plan = context;
    deferred *later = plan->later;
    key_tracker last = {0};
    contest current = {0};
    decider *own = &plan->workers[worker];
    bool joins = later->gifts.job && !later->compares_games;
    index_filters_enter(&later->indexes, worker,
                        hash_part_range(part, later->positions.scattered.count));
    for (const entry *next; (next = sorter_next(sorted));) {
        if (starts_new_key(&last, next)) {
            end_contest(later, worker, &current, own);
            unsigned found =
                index_filters_find(&later->indexes, worker, next->sort_code, entry_key(next));
            current = (contest){.is_excluded = found & IN_EXCLUDED,
                                .is_wanted = found & IN_ONLY,
                                .earlier =
                                    seen_find(later->seen, next->sort_code, entry_board_key(next))};
        }
        if (enter_contest(later, &current, next, &own->best_tail) && joins &&
            next->order > ORDER_ONLY && (own->joint.count || sorter_may_repeat(sorted, next)))
            joint_add(&own->joint, offer_of(next));
    }
    end_contest(later, worker, &current, own);
    index_filters_leave(&later->indexes, worker);
}

/* The filters' games are listed by their order. */
enum { INPUT_GAMES = ORDER_ONLY + 1 };

typedef struct {
    deferred *later;
    int mark;
} marking;

static bool mark_game(void *context, uint64_t order, const pairing *game) {
    (void)game;
    const marking *how = context;
    deferred_mark(how->later, how->mark, order);
    return false;
}

/* The games that start with a line follow it, so only the shortest line that goes on matters. */
static void filter_by_line(deferred *later, buffer lines[2], const entry *next) {
    for (uint64_t kind = ORDER_EXCLUDED; kind <= ORDER_ONLY; kind++) {
        span line = buffer_span(&lines[kind]);
        bool goes_on = line.size && span_equal(line, span_head(entry_key(next), line.size));
        if (next->order == kind && !goes_on)
            buffer_assign(&lines[kind], entry_key(next));
        else if (next->order > ORDER_ONLY && goes_on)
            deferred_mark(later, MARK_EXCLUDED + (int)kind, next->order);
    }
}

/* A filter's game matches its copies, and the games that it is a cut copy of. */
static void filter_games(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    const deciding *plan = context;
    game_walk *walk = &plan->walks[worker];
    buffer lines[2] = {{0}}; /* of each kind of filter */
    game_walk_restart(walk);
    for (const entry *next; (next = sorter_next(sorted));) {
        if (is_line_entry(next)) {
            filter_by_line(plan->later, lines, next);
            continue;
        }
        game_walk_step(walk, next);
        if (next->order <= ORDER_ONLY)
            game_walk_search(walk, INPUT_GAMES, mark_game,
                             &(marking){plan->later, MARK_EXCLUDED + (int)next->order});
        for (int list = ORDER_EXCLUDED; next->order > ORDER_ONLY && list <= ORDER_ONLY; list++)
            if (game_walk_find(walk, (size_t)list).count)
                deferred_mark(plan->later, MARK_EXCLUDED + list, next->order);
        game_walk_list(walk, MIN(next->order, INPUT_GAMES), next->order);
    }
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        buffer_ok(&lines[i], &plan->later->job->error);
        buffer_free(&lines[i]);
    }
}

static void decide_games(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    const deciding *plan = context;
    deferred *later = plan->later;
    decider *own = &plan->workers[worker];
    game_walk *walk = &plan->walks[worker];
    game_walk_restart(walk);
    for (const entry *next; (next = sorter_next(sorted));) {
        if (next->order <= ORDER_ONLY || is_line_entry(next))
            continue;
        game_walk_step(walk, next);
        if (is_filtered_out(later, deferred_is_marked(later, MARK_EXCLUDED, next->order),
                            deferred_is_marked(later, MARK_WANTED, next->order))) {
            deferred_mark(later, MARK_LOSES, next->order);
            own->counts.excluded++;
            own->counts.positions++;
            continue;
        }
        if (later->keeps_repeats) {
            own->counts.kept++;
            continue;
        }
        original found = game_walk_find(walk, INPUT_GAMES);
        if (found.count && (found.has_notes || later->job->options.keep != KEEP_NOTES)) {
            char *bits = &own->has_copy.data[found.id / 8];
            own->counts.groups += !(*bits >> found.id % 8 & 1);
            *bits = (char)(*bits | 1 << found.id % 8);
            game_walk_join(walk, INPUT_GAMES, found);
            if (later->gifts.job)
                gifts_add(&later->gifts, worker, BUFFER_ITEMS(uint64_t, &own->orders)[found.id],
                          next->order, 0, game_entry_extra(next));
            deferred_mark(later, MARK_LOSES, next->order);
        } else {
            uint64_t number = walk->lists[INPUT_GAMES].count;
            own->has_copy.size = (number + 7) / 8;
            if (number % 8 == 0)
                buffer_append_byte(&own->has_copy, 0);
            own->orders.size = later->gifts.job ? number * sizeof(uint64_t) : 0;
            BUFFER_ADD(uint64_t, &own->orders, next->order);
            if (!buffer_ok(&own->has_copy, &later->job->error) ||
                !buffer_ok(&own->orders, &later->job->error))
                return;
            game_walk_list(walk, INPUT_GAMES, number);
            own->counts.kept++;
            own->counts.positions++;
        }
    }
}

static void decide_all_games(deciding *plan, size_t memory) {
    deferred *later = plan->later;
    fendex_job *job = later->job;
    grouping *games = &later->games;
    games->memory = memory / 4 * 3;
    if (!(plan->walks = game_walks_new(job, memory / 4)) || !grouping_close(games))
        return;
    games->keeps_parts = true;
    if (later->has_game_filters)
        grouping_visit(games, 0, PARTITIONS, job->options.threads, filter_games, plan);
    games->keeps_parts = false;
    grouping_visit(games, 0, PARTITIONS, job->options.threads, decide_games, plan);
}

void deferred_mark_losers(deferred *later, size_t memory, dedup_counts *counts) {
    fendex_job *job = later->job;
    deciding plan = {later, allocate(job->options.threads, sizeof(decider), &job->error)};
    later->positions.memory = later->compares_games ? memory / 2 : memory;
    if (plan.workers && (!later->compares_games || later->has_position_filters) &&
        grouping_close(&later->positions))
        grouping_visit(&later->positions, 0, later->positions.scattered.count, job->options.threads,
                       decide_positions, &plan);
    index_filters_check(&later->indexes);
    grouping_free(&later->positions);
    if (later->compares_games && !failed(&job->error))
        decide_all_games(&plan, memory);
    grouping_free(&later->games);
    game_walks_free(job, plan.walks);
    for (size_t i = 0; plan.workers && i < job->options.threads; i++) {
        dedup_counts_add(counts, &plan.workers[i].counts);
        buffer_free(&plan.workers[i].has_copy);
        buffer_free(&plan.workers[i].orders);
        buffer_free(&plan.workers[i].best_tail);
        joint_free(&plan.workers[i].joint);
    }
    free(plan.workers);
}
