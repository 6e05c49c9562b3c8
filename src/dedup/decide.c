/* Marks the records that lose, among positions and among games. */
#include "dedup/second_pass.h"

typedef struct {
    run_tally counts;
    buffer has_copy; /* a bit for each game that is listed as kept */
    buffer orders;   /* of those, under --fill */
    buffer best_tail;
    buffer lines[2]; /* of each kind of filter */
    value_merger merger;
    cache_gap gap;
} decider;

typedef struct {
    second_pass *second;
    decider *workers;
    game_walk *walks;
} deciding;

/* The records of one position. */
typedef struct {
    uint64_t records;
    uint64_t best;
    keep_rank best_rank;
    bool is_excluded;
    bool is_wanted;
    bool is_in_main_output;
    uint64_t overlapping;
    seen_count earlier; /* how often the chunks that did not wait had it */
} key_group;

static bool compares_games(const second_pass *second) {
    return second->plan->decide == DECIDE_GROUP_GAMES;
}

static bool is_filtered_out(const second_pass *second, bool is_excluded, bool is_wanted) {
    return is_excluded || (input_count(&second->job->options.only) && !is_wanted);
}

/* `*values` is what follows it. */
static ALWAYS_INLINE keep_rank keep_rank_of(const entry *of, span *values) {
    const char *at = entry_payload(of).data;
    int bits = of->payload_size ? *at++ : 0;
    keep_rank own = {{0}, bits & RANK_HAS_VALUE, bits & RANK_IS_SKIPPED};
    if (own.has_value)
        memcpy(&own.value.head, at, sizeof own.value.head);
    at += own.has_value * sizeof own.value.head;
    own.value.tail.size = bits & RANK_HAS_TAIL ? varint_take(&at) : 0;
    own.value.tail.data = at;
    *values = span_between(span_end(own.value.tail), span_end(entry_payload(of)));
    return own;
}

static span values_of(const entry *of) {
    span values;
    keep_rank_of(of, &values);
    return values;
}

static bool beats(keep_rank later, keep_rank best, keep_rule keep) {
    if (later.is_skipped != best.is_skipped)
        return best.is_skipped;
    return keep == KEEP_LAST ||
           (later.has_value &&
            (!best.has_value || (keep == KEEP_MAX ? ranked_compare(later.value, best.value) > 0
                                                  : ranked_compare(later.value, best.value) < 0)));
}

/* Returns false for a record that the holdout loses, whose values must not reach the other side. */
static bool add_to_group(second_pass *second, key_group *c, const entry *next, buffer *best_tail) {
    if (next->order <= ORDER_ONLY) {
        *(next->order == ORDER_ONLY ? &c->is_wanted : &c->is_excluded) = true;
    } else if (compares_games(second)) {
        if (c->is_excluded)
            second_mark(second, MARK_EXCLUDED, next->order);
        if (c->is_wanted)
            second_mark(second, MARK_WANTED, next->order);
    } else {
        bool is_first = c->records++ == 0;
        if (c->earlier || is_filtered_out(second, c->is_excluded, c->is_wanted)) {
            second_mark(second, MARK_LOSES, next->order);
        } else if ((next->order & ORDER_HELD) && c->is_in_main_output) {
            second_mark(second, MARK_LOSES, next->order);
            c->overlapping++;
            return false;
        } else if (!second->plan->keeps_repeats) {
            keep_rank own = keep_rank_of(next, &(span){0});
            bool wins = is_first || beats(own, c->best_rank, second->job->options.keep);
            if (!is_first)
                second_mark(second, MARK_LOSES, wins ? c->best : next->order);
            c->best = wins ? next->order : c->best;
            if (wins && own.value.tail.size)
                own.value.tail = buffer_assign(best_tail, own.value.tail);
            c->best_rank = wins ? own : c->best_rank;
        }
        c->is_in_main_output |= !(next->order & ORDER_HELD);
    }
    return true;
}

static void end_group(second_pass *second, size_t worker, const key_group *c, decider *own) {
    run_tally *counts = &own->counts;
    if (own->merger.count > 1 && !is_filtered_out(second, c->is_excluded, c->is_wanted) &&
        buffer_ok(&own->merger.first, &second->job->error))
        merged_add(&second->merged, worker, c->best & ~ORDER_HELD, 0, c->records - c->overlapping,
                   merger_result(&own->merger, &second->job->options));
    if (own->merger.count)
        merger_clear(&own->merger);
    counts->groups += c->earlier == SEEN_ONCE;
    if (c->earlier)
        return;
    counts->positions += c->records > 0;
    counts->groups += c->records > 1;
    counts->overlapping += c->overlapping;
    if (is_filtered_out(second, c->is_excluded, c->is_wanted))
        counts->excluded += c->records;
    else
        counts->kept += second->plan->keeps_repeats ? c->records - c->overlapping : c->records > 0;
}

static void decide_positions(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    const deciding *all = context;
    second_pass *second = all->second;
    key_tracker last = {0};
    key_group current = {0};
    decider *own = &all->workers[worker];
    bool joins = joins_repeats(&second->job->options) && !compares_games(second);
    for (const entry *next; (next = sorter_next(sorted));) {
        if (!has_tracked_key(&last, next)) {
            end_group(second, worker, &current, own);
            /* Under --by, a filter holds for all the groups of its position. */
            bool goes_on = second->job->options.by &&
                           span_equal(board_key_span(entry_board_key(next)),
                                      span_head((span){last.key, last.size},
                                                board_key_span(entry_board_key(next)).size));
            starts_new_key(&last, next);
            current = (key_group){
                .is_excluded = goes_on && current.is_excluded,
                .is_wanted = goes_on && current.is_wanted,
                .earlier = seen_find(&second->seen, next->sort_code, entry_board_key(next))};
        }
        if (add_to_group(second, &current, next, &own->best_tail) && joins &&
            next->order > ORDER_ONLY && (own->merger.count || sorter_may_repeat(sorted, next)))
            merger_add(&own->merger, values_of(next));
    }
    end_group(second, worker, &current, own);
}

/* The filters' games are listed by their order. */
enum { INPUT_GAMES = ORDER_ONLY + 1 };

typedef struct {
    second_pass *second;
    int mark;
} marking;

static bool mark_game(void *context, uint64_t order, const pairing *game) {
    (void)game;
    const marking *how = context;
    second_mark(how->second, how->mark, order);
    return false;
}

/* The games that start with a line follow it, so only the shortest line that goes on matters. */
static void filter_by_line(second_pass *second, buffer lines[2], const entry *next) {
    for (uint64_t kind = ORDER_EXCLUDED; kind <= ORDER_ONLY; kind++) {
        span line = buffer_span(&lines[kind]);
        bool goes_on = line.size && span_equal(line, span_head(entry_key(next), line.size));
        if (next->order == kind && !goes_on)
            buffer_assign(&lines[kind], entry_key(next));
        else if (next->order > ORDER_ONLY && goes_on)
            second_mark(second, MARK_EXCLUDED + (int)kind, next->order);
    }
}

/* A filter's game matches its copies, and the games that it is a cut copy of. */
static void filter_games(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    const deciding *all = context;
    game_walk *walk = &all->walks[worker];
    buffer *lines = all->workers[worker].lines;
    lines[0].size = lines[1].size = 0;
    game_walk_restart(walk);
    for (const entry *next; (next = sorter_next(sorted));) {
        if (is_line_entry(next)) {
            filter_by_line(all->second, lines, next);
            continue;
        }
        game_walk_step(walk, next);
        if (next->order <= ORDER_ONLY)
            game_walk_search(walk, INPUT_GAMES, mark_game,
                             &(marking){all->second, MARK_EXCLUDED + (int)next->order});
        for (int list = ORDER_EXCLUDED; next->order > ORDER_ONLY && list <= ORDER_ONLY; list++)
            if (game_walk_find(walk, (size_t)list).count)
                second_mark(all->second, MARK_EXCLUDED + list, next->order);
        game_walk_list(walk, MIN(next->order, INPUT_GAMES), next->order);
    }
}

static void decide_games(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)part;
    const deciding *all = context;
    second_pass *second = all->second;
    decider *own = &all->workers[worker];
    game_walk *walk = &all->walks[worker];
    game_walk_restart(walk);
    for (const entry *next; (next = sorter_next(sorted));) {
        if (next->order <= ORDER_ONLY || is_line_entry(next))
            continue;
        game_walk_step(walk, next);
        if (is_filtered_out(second, second_is_marked(second, MARK_EXCLUDED, next->order),
                            second_is_marked(second, MARK_WANTED, next->order))) {
            second_mark(second, MARK_LOSES, next->order);
            own->counts.excluded++;
            own->counts.positions++;
            continue;
        }
        if (second->plan->keeps_repeats) {
            own->counts.kept++;
            continue;
        }
        original found = game_walk_find(walk, INPUT_GAMES);
        if (found.count && (found.has_notes || second->plan->merges_notes ||
                            second->job->options.keep != KEEP_NOTES)) {
            char *bits = &own->has_copy.data[found.id / 8];
            own->counts.groups += !(*bits >> found.id % 8 & 1);
            *bits = (char)(*bits | 1 << found.id % 8);
            game_walk_join(walk, INPUT_GAMES, found);
            if (joins_repeats(&second->job->options))
                merged_add(&second->merged, worker, BUFFER_ITEMS(uint64_t, &own->orders)[found.id],
                           next->order, 0, game_entry_extra(next));
            second_mark(second, MARK_LOSES, next->order);
        } else {
            uint64_t number = walk->lists[INPUT_GAMES].count;
            own->has_copy.size = (number + 7) / 8;
            if (number % 8 == 0)
                buffer_append_byte(&own->has_copy, 0);
            own->orders.size = joins_repeats(&second->job->options) ? number * sizeof(uint64_t) : 0;
            BUFFER_ADD(uint64_t, &own->orders, next->order);
            if (!buffer_ok(&own->has_copy, &second->job->error) ||
                !buffer_ok(&own->orders, &second->job->error))
                return;
            game_walk_list(walk, INPUT_GAMES, number);
            own->counts.kept++;
            own->counts.positions++;
        }
    }
}

void second_mark_losers(second_pass *second, size_t memory, run_tally *counts) {
    fendex_job *job = second->job;
    grouping *games = &second->games;
    decider *workers = WORKER_POOL(decider, job);
    deciding all = {second, workers};
    second->positions.memory = compares_games(second) ? memory / 2 : memory;
    if (!compares_games(second) || second->has_position_filters)
        grouping_run(&second->positions, decide_positions, &all);
    grouping_free(&second->positions);
    if (compares_games(second) &&
        (all.walks = game_walks_new(job, memory / 4, second->has_game_filters ? GAME_LISTS : 1))) {
        games->memory = memory / 4 * 3;
        if ((games->keeps_parts = second->has_game_filters))
            grouping_run(games, filter_games, &all);
        games->keeps_parts = false;
        grouping_run(games, decide_games, &all);
    }
    game_walks_free(all.walks);
    for (EACH_WORKER(decider, own, workers))
        run_tally_move(counts, &own->counts);
    WORKER_POOL_FREE(workers, &workers->has_copy, &workers->orders, &workers->best_tail,
                     &workers->merger.first, &workers->merger.slots, &workers->lines[0],
                     &workers->lines[1]);
}
