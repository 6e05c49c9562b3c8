#include "index/build/draft.h"

#include <inttypes.h>
#include <stdlib.h>

/* Enough partitions in a shard that is built alone to keep its workers busy. */
#define LONE_SHARD_PARTS_MIN 32

/* From this size of input, a partition would no longer fit a core's cache. */
#define LARGE_INPUT (256 * MIB)

static size_t parts_per_shard(const fendex_job *job) {
    const job_options *options = &job->options;
    size_t shards = MAX(options->shards, 1);
    struct stat held = {0};
    if (options->append && options->output)
        stat(options->output, &held);
    size_t all = inputs_size(&job->files) + (uint64_t)held.st_size >= LARGE_INPUT ? 4 * PARTITIONS
                                                                                  : PARTITIONS;
    size_t parts = (all + shards - 1) / shards;
    return options->shard == NO_SHARD ? parts : MAX(parts, LONE_SHARD_PARTS_MIN);
}

bool draft_init(index_draft *draft, fendex_job *job, memory_use use) {
    *draft = (index_draft){{&draft->sources}, job};
    if (!job_prepare(job))
        return false;
    draft->writes_briefly = !job->options.shards && !job->options.is_part;
    draft->rejects = draft->held_rejects = spill_new(job->options.tmp, &job->error);
    draft->parts_per_shard = parts_per_shard(job);
    size_t parts = draft->parts_per_shard * MAX(job->options.shards, 1);
    bool done = source_list_init(&draft->sources, job, &draft->contents) &&
                grouping_init(&draft->groups, job, parts, job_budget(job, use));
    /* A thinned index is a small part of what it spills. */
    draft->groups.scattered.compresses =
        job->options.min_count > 1 || job->options.places != UNLIMITED;
    if (takes_whole_games(&job->options.reading))
        return done;
    /* Keys with one hash get their ids in the order of their texts. */
    draft->groups.keys = board_keys_compare;
    draft->groups.scattered.code_of = code_by_text;
    draft->groups.scattered.code_context = job_kernel(job);
    return done;
}

bool draft_start_games(index_draft *draft) {
    fendex_job *job = draft->job;
    if (draft->workers)
        return true;
    draft->workers = WORKER_POOL(draft_worker, job);
    for (EACH_WORKER(draft_worker, own, draft->workers))
        player_init(&own->player, &job->options.reading, &job->error);
    return draft->workers && game_store_init(&draft->games, job);
}

/* Under --min-count, all positions that can should wait for the replay, which sifts them. */
static bool replays_all_games(const index_draft *draft) {
    const where *filter = draft->job->options.reading.filter;
    return draft->contents.min_count && (!filter || where_is_of_game(filter));
}

static void add_game(index_draft *draft, scan_worker *worker, const record *first, int64_t id) {
    buffer *tags = &worker->scratch[0];
    buffer *room = &worker->scratch[1];
    failure *error = &draft->job->error;
    if (first->game.number >> GAME_NUMBER_BITS)
        fail(error, FENDEX_BAD_INPUT, "%s has more than 4 billion games; split it",
             worker->current.from->in.name);
    tags->size = 0;
    first->cache->details->append_tags(first, tags);
    if (!buffer_ok(tags, error))
        return;
    sql_value row[GAME_COLUMNS];
    position_key start;
    game_fill_row(row, first, buffer_span(tags), room, &start);
    draft->workers[worker->number].rating = game_rating(row);
    bool waits = first->game.later || replays_all_games(draft);
    if (buffer_ok(room, error))
        game_store_add(&draft->games, worker->number,
                       (game_head){id, worker->next_order,
                                   .arrival = waits ? READ_FOR_REPLAY : READ_WITH_POSITIONS},
                       row);
}

static void add_record(scan_worker *worker, const record *added) {
    index_draft *draft = scan_context(worker);
    occurrence found;
    occurrence_fill(&found, worker->current.from->number, added);
    if (added->game.whole) {
        int64_t id = game_id(found.source, found.game);
        game_head *game = game_store_last(&draft->games, worker->number);
        if (!game || game->id != id)
            add_game(draft, worker, added, id);
        if (!(game = game_store_last(&draft->games, worker->number)))
            return;
        game->records += is_record(&found) + added->game.later;
        if (game->arrival == READ_FOR_REPLAY)
            return;
        occurrence_add_move(&found, added, draft->workers[worker->number].rating,
                            draft->writes_briefly);
    }
    draft_add_record(draft, worker->number, worker->next_order, added, &found);
}

static void end_chunk(scan_worker *worker) {
    game_store_end_piece(&((index_draft *)scan_context(worker))->games, worker->number);
}

static void add_lines(scan_worker *worker, const tidy_row *rows, size_t count, uint64_t line) {
    (void)rows;
    draft_add_lines(scan_context(worker), worker, count, line);
}

static void log_reject(void *draft, const stored_reject *rejected) {
    reject_log_add(&((index_draft *)draft)->rejects, rejected);
}

static bool is_listed(const input_list *list, const char *name) {
    for (size_t i = 0; i < input_count(list); i++)
        if (strcmp(path_at(&list->names, i), name) == 0)
            return true;
    return false;
}

static bool check_source(void *context, const source *next) {
    index_draft *draft = context;
    const input_list *names = &draft->job->options.names;
    /* In `--names a.tsv b.tsv`, the second table is an input. */
    if (next->shape.has_opening_names && input_count(names) &&
        (next->shape.cure || !is_listed(names, next->in.name)))
        return fail(&draft->job->error, FENDEX_BAD_USAGE,
                    "%s is a table of opening names, but stands among the inputs; put --names "
                    "before each table",
                    next->in.name);
    return draft_check_source(draft, next);
}

static bool read_inputs(index_draft *draft) {
    fendex_job *job = draft->job;
    read_options reading = job->options.reading;
    reading.switches.keeps_all_moves = reading.switches.leaves_replay = true;
    reading.switches.field_use = USES_RESULTS_OF_GAMES;
    scan_sink sink = {.accept = add_record,
                      .start_source = check_source,
                      .start_chunk = draft_take_lines,
                      .end_chunk = end_chunk,
                      .accept_lines = add_lines,
                      .context = draft,
                      .log_reject = log_reject,
                      .wants_branches = true};
    if (draft->grown.workers)
        growth_watch(&draft->grown, &sink);
    if (!draft_start_games(draft) || !draft_scan(draft, &reading, sink))
        return false;
    for (EACH_WORKER(draft_worker, own, draft->workers))
        own->player.reading.rules = draft->contents.rules;
    /* Those with a --where on positions have them all already. */
    for (size_t number = 1; number <= source_list_count(&draft->sources); number++)
        BUFFER_ADD(game_origin, &draft->origins, {reading.max_ply, reading.take},
                   .is_replayed = replays_all_games(draft));
    return buffer_ok(&draft->origins, &job->error) && opening_names_read(&draft->names, job);
}

void draft_take_lines(scan_worker *worker) {
    worker->records.batch = &worker->lines;
    worker->lines.text = worker->current.records.text.data;
    worker->lines.hashes_text = worker->lines.keeps_spellings = true;
}

void draft_add_lines(index_draft *draft, scan_worker *worker, size_t count, uint64_t line) {
    const batch_spelling *spellings = BUFFER_ITEMS(batch_spelling, &worker->lines.spellings);
    const batch_key *keys = batch_keys(&worker->lines);
    bool has_labels = !worker->owner->reading.no_labels;
    for (size_t i = 0; i < count; i++) {
        occurrence found = {
            .source = worker->current.from->number,
            .line = line + i,
            .cut = spellings[i].cut,
            .tail = spellings[i].tail,
            .label = {spellings[i].label.data, has_labels ? spellings[i].label.size : 0}};
        draft_add(draft, worker->number, keys[i].hash, worker->next_order + i, &keys[i].key,
                  &found);
    }
    batch_clear(&worker->lines);
}

bool draft_scan(index_draft *draft, const read_options *reading, scan_sink sink) {
    fendex_job *job = draft->job;
    scan state;
    /* Without an index to write, a digest only shows that one file is a copy of another. */
    sink.takes_digests = job->target.error || input_count(&job->files) > 1;
    sink.spill_a_record = draft->contents.min_count ? 20 : 40;
    sink.first_order = job->target.appended.connection ? APPENDED_ORDER : 0;
    bool done = scan_inputs(&state, job, reading, &sink) && scan_check_any_accepted(&state);
    if (!job->target.appended.connection)
        draft->contents.rules = state.reading.rules;
    done = done && draft_admit_sources(draft, &state.chunks);
    if (state.notes.low_rated)
        job_notice(job, false, "--min-elo left out %" PRIu64 " game%s", state.notes.low_rated,
                   state.notes.low_rated == 1 ? "" : "s");
    scan_free(&state);
    return done;
}

fendex_status fendex_build_index(fendex_job *job) {
    index_draft draft;
    if (draft_init(&draft, job, FOR_INDEX_DRAFT) && draft_open_target(&draft) &&
        read_inputs(&draft))
        (job->target.appended.connection ? draft_append : draft_write_new)(&draft);
    draft_free(&draft);
    return job_status(job);
}

void draft_free(index_draft *draft) {
    draft_worker *all = draft->workers;
    held_close(draft);
    grouping_free(&draft->groups);
    for (EACH_WORKER(draft_worker, own, all))
        player_free(&own->player);
    WORKER_POOL_FREE(all, &all->room, &all->hashes, &all->verdicts);
    game_store_free(&draft->games);
    for (EACH_ITEM(game_origin, each, &draft->origins))
        where_free(each->rule.filter);
    BUFFERS_FREE(&draft->origins, &draft->verdicts);
    growth_free(&draft->grown);
    opening_names_free(&draft->names);
    catalog_free(&draft->contents);
    spill_free(&draft->rejects);
    spill_free(&draft->held_rejects);
    source_list_free(&draft->sources);
}
