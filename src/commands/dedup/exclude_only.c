/* Reads --exclude and --only. */
#include "commands/dedup/deferred.h"
#include "store/walk.h"

typedef struct {
    deferred *later;
    uint64_t order;
} filter;

static void add_record(scan_worker *worker, const record *read) {
    const filter *f = scan_context(worker);
    deferred *later = f->later;
    bool is_game = later->compares_games && read->game.whole;
    atomic_bool *has_such = is_game ? &later->has_game_filters : &later->has_position_filters;
    if (!*has_such)
        *has_such = true;
    batch_key key;
    if (is_game) {
        game_entry_add(&later->games, worker->number, worker->scratch, read,
                       worker->owner->reading.take, 0, f->order, span_of(""));
    } else {
        record_batch_key(read, later->hashes_text, &key);
        deferred_add_position(later, worker->number, f->order, &key, (merit){0}, span_of(""));
    }
}

/* A form such as bullet has changed the job's key options, so each key of the index is made again
 * under those. */
static void add_index_anew(deferred *later, const char *path, uint64_t order) {
    fendex_job *job = later->job;
    const key_rules *own = &job->options.reading.rules;
    index_set set = {0};
    if (index_set_open(&set, path, &job->error)) {
        const key_rules *theirs = &set.contents.rules;
        if ((theirs->ignore & ~own->ignore) ||
            (theirs->symmetry & ~own->symmetry & SYMMETRY_MIRROR))
            fail(&job->error, FENDEX_BAD_USAGE,
                 "%s was made with --ignore %s --symmetry %s; give those options here too", path,
                 rules_get(theirs, RULE_IGNORE), rules_get(theirs, RULE_SYMMETRY));
        index_walk walk;
        walk_begin(&walk, &set.reader, ALL_HASHES, 0);
        board position;
        for (const stored_position *next;
             (next = walk_next_position(&walk)) &&
             (key_board(next->key, &position) || database_damaged(walk.db, "a key is no FEN"));) {
            position_key key;
            key_make(&position, own, &key);
            batch_key added = {hash_of(key_span(&key))};
            board_key_from_text(key_span(&key), &added.key);
            deferred_add_position(later, walk.positions / 4096 % job->options.threads, order,
                                  &added, (merit){0}, span_of(""));
        }
        walk_end(&walk);
    }
    index_set_close(&set);
}

static void add_indexes(deferred *later, const input_list *paths, uint64_t order,
                        input_list *others) {
    failure *error = &later->job->error;
    for (size_t i = 0; i < input_count(paths) && !failed(error); i++) {
        const char *path = input_path(paths, i);
        if (!path || !is_index(path, error)) {
            input_list_add(others, path_at(&paths->names, i),
                           BUFFER_ITEMS(span, &paths->contents)[i], error);
            continue;
        }
        later->has_position_filters = later->hashes_text = true;
        if (later->job->compares_by_mover)
            add_index_anew(later, path, order);
        else
            index_filters_add(&later->indexes, later->job, path, order == ORDER_ONLY);
    }
}

/* These files need not be of the inputs' form. Without --take, every position of their games
 * counts. */
static void add_files(deferred *later, const input_list *paths, uint64_t order) {
    fendex_job *job = later->job;
    read_options reading = job->options.reading;
    reading.from = reading.label = reading.score = reading.result = NULL;
    reading.filter = NULL;
    reading.switches.field_use = USES_NO_FIELDS;
    reading.no_labels = true;
    reading.switches.needs_no_text = !later->hashes_text && !has_least_image(&reading.rules);
    reading.strict = false;
    reading.min_elo = 0;
    reading.max_ply = reading.take == TAKE_ALL ? UNLIMITED : reading.max_ply;
    filter f = {later, order};
    input_list files = {0};
    scan state = {0};
    if (input_count(paths) && inputs_expand(paths, &files, &job->error) &&
        scan_side_inputs(
            &state, job, &files, &reading,
            &(scan_sink){.accept = add_record, .context = &f, .takes_whole_games = true}) &&
        state.counts.rejected && !state.counts.records)
        fail(&job->error, FENDEX_BAD_INPUT, "every record of --%s was rejected",
             order == ORDER_ONLY ? "only" : "exclude");
    scan_free(&state);
    input_list_free(&files);
}

bool deferred_add_filters(deferred *later) {
    input_list excluded = {0};
    input_list only = {0};
    add_indexes(later, &later->job->options.excluded, ORDER_EXCLUDED, &excluded);
    add_indexes(later, &later->job->options.only, ORDER_ONLY, &only);
    add_files(later, &excluded, ORDER_EXCLUDED);
    add_files(later, &only, ORDER_ONLY);
    input_list_free(&excluded);
    input_list_free(&only);
    return !failed(&later->job->error);
}
