/* Reads --exclude and --only. */
#include "dedup/second_pass.h"
#include "forms/record_maker.h"
#include "index/store/visit.h"

typedef struct {
    second_pass *second;
    uint64_t order;
    record_maker *makers; /* for an index, one for each worker */
} filter;

static void add_position(const filter *f, size_t worker, const record *of) {
    batch_key key;
    record_batch_key(of, f->second->job->options.holdout, &key);
    second_add_position(f->second, worker, f->order, key.hash, board_key_span(&key.key),
                        (keep_rank){0}, span_of(""));
}

static void add_record(scan_worker *worker, const record *read) {
    const filter *f = scan_context(worker);
    second_pass *second = f->second;
    const whole_game *whole = second->plan->decide == DECIDE_GROUP_GAMES ? read->game.whole : NULL;
    bool has_lines = whole && is_game_of_lines(read, &second->job->error);
    /* A diagram without moves is a position, as it would be in any other form. */
    bool is_game = whole && !(has_lines && !whole->step_count && read->written.size);
    atomic_bool *has_such = is_game ? &second->has_game_filters : &second->has_position_filters;
    if (!*has_such)
        *has_such = true;
    if (!is_game) {
        add_position(f, worker->number, read);
        return;
    }
    game_entry_add(&second->games, worker->number, worker->scratch, read,
                   worker->owner->reading.take, 0, f->order, span_of(""));
    if (has_lines && !second->has_line_filters)
        second->has_line_filters = true;
    if (has_lines)
        lines_add_each(&second->games, worker->number, worker->scratch, read, f->order);
}

/* Each key is made again, since the job's keys may match more than those of the index. */
static void add_range(void *context, size_t worker, size_t range, index_walk *walk) {
    (void)range;
    const filter *f = context;
    for (const stored_position *next; (next = walk_next_position(walk));) {
        const record *made = record_of_key(&f->makers[worker], next->key);
        if (!made) {
            database_damaged(walk->db, "a key is no FEN");
            return;
        }
        add_position(f, worker, made);
    }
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

/* These files need not be of the inputs' form. */
static read_options reading_of_filters(const second_pass *second) {
    read_options reading = second->job->options.reading;
    reading.from = reading.label = reading.score = reading.result = NULL;
    reading.filter = NULL;
    reading.has_take = second->plan->reading.has_take;
    reading.no_labels = reading.variations = true;
    reading.strict = false;
    reading.min_elo = 0;
    reading.max_ply = reading.take == TAKE_ALL ? UNLIMITED : reading.max_ply;
    reading.switches = (read_switches){
        USES_NO_FIELDS, .keeps_side_lines = reading.take != TAKE_START,
        .needs_no_text = !second->job->options.holdout && !has_least_image(&reading.rules)};
    return reading;
}

static void add_index(second_pass *second, const char *path, uint64_t order) {
    fendex_job *job = second->job;
    index_set set = {0};
    second->has_position_filters = true;
    if (index_set_open(&set, path, &job->error) && check_index(job, &set)) {
        job->options.reading.rules.chess960 |= set.contents.rules.chess960;
        read_options reading = reading_of_filters(second);
        filter keys = {second, order, WORKER_POOL(record_maker, job)};
        for (EACH_WORKER(record_maker, own, keys.makers))
            record_maker_init(own, &reading);
        if (keys.makers)
            index_visit(job, &set, PARTITIONS, 0, "reading a filter", add_range, &keys);
        for (EACH_WORKER(record_maker, own, keys.makers))
            reader_free(&own->in);
        worker_pool_free(keys.makers);
    }
    index_set_close(&set);
}

/* A position that a filter fails to give would get through. */
static void add_files(second_pass *second, const input_list *one, const read_options *reading,
                      uint64_t order) {
    fendex_job *job = second->job;
    const char *name = path_at(&one->names, 0);
    input_list files = {0};
    scan state = {0};
    if (inputs_expand(one, &files, &job->error) &&
        scan_side_inputs(&state, job, &files, reading,
                         &(scan_sink){.accept = add_record,
                                      .context = &(filter){second, order},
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

/* Indexes come first, since one of Chess960 says how the files are read. */
bool second_add_filters(second_pass *second) {
    fendex_job *job = second->job;
    for (int step = 0; step < 4; step++) {
        uint64_t order = step % 2 ? ORDER_ONLY : ORDER_EXCLUDED;
        const input_list *paths = order == ORDER_ONLY ? &job->options.only : &job->options.excluded;
        read_options reading = reading_of_filters(second);
        for (size_t i = 0; i < input_count(paths) && !failed(&job->error); i++) {
            bool is_stored = input_path(paths, i) && is_index(input_path(paths, i), &job->error);
            input_list one = {0};
            if (is_stored && step < 2)
                add_index(second, input_path(paths, i), order);
            else if (!is_stored && step >= 2 &&
                     input_list_add(&one, path_at(&paths->names, i),
                                    BUFFER_ITEMS(span, &paths->contents)[i], &job->error))
                add_files(second, &one, &reading, order);
            input_list_free(&one);
        }
    }
    return !failed(&job->error);
}
