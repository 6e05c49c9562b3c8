/* Reads --exclude and --only. */
#include "dedup/second_pass.h"
#include "index/store/walk.h"

typedef struct {
    deferred *later;
    uint64_t order;
} filter;

static void add_record(scan_worker *worker, const record *read) {
    const filter *f = scan_context(worker);
    deferred *later = f->later;
    const whole_game *whole = later->compares_games ? read->game.whole : NULL;
    bool has_lines = whole && is_game_of_lines(read, &later->job->error);
    /* A diagram without moves is a position, as it would be in any other form. */
    bool is_game = whole && !(has_lines && !whole->step_count && read->written.size);
    atomic_bool *has_such = is_game ? &later->has_game_filters : &later->has_position_filters;
    if (!*has_such)
        *has_such = true;
    if (!is_game) {
        batch_key key;
        record_batch_key(read, later->hashes_text, &key);
        deferred_add_position(later, worker->number, f->order, &key, (merit){0}, span_of(""));
        return;
    }
    game_entry_add(&later->games, worker->number, worker->scratch, read,
                   worker->owner->reading.take, 0, f->order, span_of(""));
    if (has_lines && !later->has_line_filters)
        later->has_line_filters = true;
    if (has_lines)
        lines_add_each(&later->games, worker->number, worker->scratch, read, f->order);
}

/* The job's keys match more than those of the index, so each is made again under its options. */
static void add_index_anew(deferred *later, index_set *set, uint64_t order) {
    fendex_job *job = later->job;
    index_walk walk;
    walk_begin(&walk, &set->reader, ALL_HASHES, 0);
    board position;
    for (const stored_position *next;
         (next = walk_next_position(&walk)) &&
         (key_board(next->key, &position) || database_damaged(walk.db, "a key is no FEN"));) {
        position_key key;
        key_make(&position, &job->options.reading.rules, &key);
        batch_key added = {hash_of(key_span(&key))};
        board_key_from_text(key_span(&key), &added.key);
        deferred_add_position(later, walk.positions / 4096 % job->options.threads, order, &added,
                              (merit){0}, span_of(""));
    }
    walk_end(&walk);
    index_set_check_total(set, walk.positions);
}

static unsigned images_of(const key_rules *rules) {
    return rules->symmetry == SYMMETRY_MOVER ? SYMMETRY_FLIP : rules->symmetry;
}

static bool check_index(fendex_job *job, const index_set *set) {
    const catalog *contents = &set->contents;
    const key_rules *own = &job->options.reading.rules;
    const key_rules *theirs = &contents->rules;
    if (contents->min_count > 1)
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "the filter %s was made with --min-count, and lacks its rare positions; name "
                    "the files that it was made from",
                    set->path);
    if ((theirs->ignore & ~own->ignore) || (images_of(theirs) & ~images_of(own)) ||
        (theirs->ep < own->ep && !(own->ignore & IGNORE_EP)))
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "the filter %s tells fewer positions apart than this run; to compare every "
                    "record as it does, give --ep %s --ignore %s --symmetry %s",
                    set->path, rules_get(theirs, RULE_EP), rules_get(theirs, RULE_IGNORE),
                    rules_get(theirs, RULE_SYMMETRY));
    return contents->totals.positions ||
           fail(&job->error, FENDEX_BAD_INPUT, "the filter %s holds no position", set->path);
}

static void add_index(deferred *later, const char *path, uint64_t order) {
    fendex_job *job = later->job;
    key_rules *own = &job->options.reading.rules;
    index_set set = {0};
    later->has_position_filters = later->hashes_text = true;
    if (index_set_open(&set, path, &job->error) && check_index(job, &set)) {
        const key_rules *theirs = &set.contents.rules;
        own->chess960 |= theirs->chess960;
        if (theirs->ep == own->ep && theirs->ignore == own->ignore &&
            theirs->symmetry == own->symmetry)
            index_filters_add(&later->indexes, job, path, order == ORDER_ONLY);
        else
            add_index_anew(later, &set, order);
    }
    index_set_close(&set);
}

/* These files need not be of the inputs' form. */
static read_options reading_of_filters(const deferred *later, bool rows_are_games) {
    read_options reading = later->job->options.reading;
    reading.from = reading.label = reading.score = reading.result = NULL;
    reading.filter = NULL;
    reading.has_take = rows_are_games;
    reading.no_labels = reading.variations = true;
    reading.strict = false;
    reading.min_elo = 0;
    reading.max_ply = reading.take == TAKE_ALL ? UNLIMITED : reading.max_ply;
    reading.switches =
        (read_switches){USES_NO_FIELDS, .keeps_side_lines = reading.take != TAKE_START,
                        .needs_no_text = !later->hashes_text && !has_least_image(&reading.rules)};
    return reading;
}

/* A position that a filter fails to give would get through. */
static void add_files(deferred *later, const input_list *one, const read_options *reading,
                      uint64_t order) {
    fendex_job *job = later->job;
    const char *name = path_at(&one->names, 0);
    input_list files = {0};
    scan state = {0};
    if (inputs_expand(one, &files, &job->error) &&
        scan_side_inputs(&state, job, &files, reading,
                         &(scan_sink){.accept = add_record,
                                      .context = &(filter){later, order},
                                      .takes_whole_games = true}) &&
        (!state.counts.records || (state.counts.rejected && !job->options.skip_bad)))
        fail(&job->error, FENDEX_BAD_INPUT,
             state.counts.records ? "the filter %s has rejected records; mend them, or go on "
                                    "without them by --skip-bad"
                                  : "the filter %s holds no position",
             name);
    scan_free(&state);
    input_list_free(&files);
}

/* Indexes come first, since they decide how all keys are hashed. */
bool deferred_add_filters(deferred *later, bool rows_are_games) {
    fendex_job *job = later->job;
    for (int step = 0; step < 4; step++) {
        uint64_t order = step % 2 ? ORDER_ONLY : ORDER_EXCLUDED;
        const input_list *paths = order == ORDER_ONLY ? &job->options.only : &job->options.excluded;
        read_options reading = reading_of_filters(later, rows_are_games);
        for (size_t i = 0; i < input_count(paths) && !failed(&job->error); i++) {
            bool is_stored = input_path(paths, i) && is_index(input_path(paths, i), &job->error);
            input_list one = {0};
            if (is_stored && step < 2)
                add_index(later, input_path(paths, i), order);
            else if (!is_stored && step >= 2 &&
                     input_list_add(&one, path_at(&paths->names, i),
                                    BUFFER_ITEMS(span, &paths->contents)[i], &job->error))
                add_files(later, &one, &reading, order);
            input_list_free(&one);
        }
    }
    return !failed(&job->error);
}
