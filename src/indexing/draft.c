#include "indexing/draft.h"

#include "store/games.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define NAMES_AS_INPUT                                                                             \
    " is a table of opening names, but stands among the inputs; put --names before each table"

/* Enough partitions in a shard that is built alone to keep its workers busy. */
#define LONE_SHARD_PARTS_MIN 32

/* From this size of input, a partition would no longer fit a core's cache. */
#define LARGE_INPUT (256 * MIB)

static size_t parts_per_shard(const fendex_job *job) {
    const job_options *options = &job->options;
    size_t shards = MAX(options->shards, 1);
    size_t all = inputs_size(&job->files) >= LARGE_INPUT ? 4 * PARTITIONS : PARTITIONS;
    size_t parts = (all + shards - 1) / shards;
    return options->shard == NO_SHARD ? parts : MAX(parts, LONE_SHARD_PARTS_MIN);
}

bool draft_init(index_draft *draft, fendex_job *job, memory_use use) {
    *draft = (index_draft){.job = job};
    if (!job_prepare(job))
        return false;
    draft->writes_briefly = !job->options.shards && !job->options.is_part;
    draft->rejects = spill_new(job->options.tmp, &job->error);
    draft->parts_per_shard = parts_per_shard(job);
    size_t parts = draft->parts_per_shard * MAX(job->options.shards, 1);
    bool done = source_list_init(&draft->sources, job, &draft->contents) &&
                grouping_init(&draft->groups, job, parts, job_budget(job, use) / 16 * 15) &&
                grouping_init(&draft->games, job, 1, job_budget(job, use) / 16);
    /* A thinned index is a small part of what it spills. */
    draft->games.scattered.compresses = draft->groups.scattered.compresses =
        job->options.min_count > 1 || job->options.places;
    if (takes_whole_games(&job->options.reading))
        return done;
    /* Keys with one hash get their ids in the order of their texts. */
    draft->groups.keys = board_keys_compare;
    draft->groups.scattered.code_of = code_by_text;
    draft->groups.scattered.code_context = job_kernel(job);
    return done;
}

typedef struct draft_worker {
    int64_t last_game;
    uint16_t rating;
    cache_gap gap;
} draft_worker;

static void add_game(index_draft *draft, scan_worker *worker, const record *first) {
    buffer *tags = &worker->scratch[0];
    buffer *row = &worker->scratch[1];
    buffer *room = &worker->scratch[2];
    draft_worker *own = &draft->workers[worker->number];
    const whole_game *whole = first->game.whole;
    failure *error = &draft->job->error;
    if (first->game.number >> GAME_NUMBER_BITS)
        fail(error, FENDEX_BAD_INPUT, "%s has more than 4 billion games; split it",
             worker->current.from->in.name);
    tags->size = row->size = 0;
    first->cache->details->append_tags(first, tags);
    if (!buffer_ok(tags, error))
        return;
    game_to_store game = {first->line,  first->label,     buffer_span(tags), whole->start,
                          whole->moves, whole->all_plies, whole->result};
    sql_value values[GAME_COLUMNS];
    position_key start;
    game_fill_row(values, &game, room, &start);
    values_append(row, values, GAME_COLUMNS);
    own->rating = game_rating(values);
    if (draft->known.job && buffer_ok(room, error))
        known_games_add(&draft->known, worker->number, own->last_game, values, whole);
    if (buffer_ok(row, error) && buffer_ok(room, error))
        grouping_add(&draft->games, worker->number, own->last_game, worker->current.from->number,
                     span_of(""), buffer_span(row));
}

static void add_record(scan_worker *worker, const record *added) {
    index_draft *draft = scan_context(worker);
    occurrence found;
    occurrence_fill(&found, worker, added);
    if (added->game.whole) {
        draft_worker *own = &draft->workers[worker->number];
        int64_t id = game_id(found.source, found.game);
        if (id != own->last_game) {
            own->last_game = id;
            add_game(draft, worker, added);
        }
        found.counts_move = added->game.has_move;
        found.result = (uint8_t)added->game.result;
        found.next = added->game.next;
        found.rating = own->rating;
        if ((found.is_brief = draft->writes_briefly))
            found.label.size = 0;
    }
    draft_add_record(draft, worker, added, &found);
}

/* A hash of the options that select records, for later appends to compare. It is never 0. */
static uint32_t selection_of(const job_options *options) {
    const read_options *reading = &options->reading;
    uint64_t numbers[] = {reading->max_ply, reading->min_elo, reading->take,
                          (uint64_t)hash_of(span_of(options->where ? options->where : ""))};
    return (uint32_t)XXH3_64bits(numbers, sizeof numbers) | 1;
}

/* The same bytes, read with the same options and to the same counts. */
static bool is_read_alike(const source_info *one, const source_info *other) {
    uint64_t numbers[2][SOURCE_NUMBERS];
    source_numbers(one, numbers[0]);
    source_numbers(other, numbers[1]);
    return strcmp(one->digest, other->digest) == 0 &&
           memcmp(numbers[0], numbers[1], sizeof *numbers) == 0;
}

/* For --replace: empties the sources that have the path of a new one, unless they are just as it
 * is. True where one of them is. */
static bool retire_sources(index_draft *draft, const source_info *added, uint64_t old_count) {
    if (strcmp(added->path, "-") == 0) {
        job_notice(draft->job, true,
                   "--replace cannot act on standard input, so it is added as new");
        return false;
    }
    uint64_t records = 0;
    size_t before = draft->replaced.size;
    bool is_held = false;
    for (uint64_t id = old_count + 1;
         (id = source_list_find_path(&draft->sources, added->path, id - 1));) {
        source_info *old = catalog_source(&draft->contents, id);
        records += old->counts.records;
        if (!is_held && is_read_alike(old, added)) {
            is_held = true;
            continue;
        }
        *old = (source_info){.path = old->path};
        old->path[0] = '\0';
        BUFFER_PUSH(&draft->replaced, &id);
    }
    if (!buffer_ok(&draft->replaced, &draft->job->error))
        return false;
    if (draft->replaced.size > before)
        job_notice(draft->job, records > added->counts.records,
                   "%s had %" PRIu64 " records, and now has %" PRIu64, added->path, records,
                   added->counts.records);
    else if (!is_held)
        job_notice(draft->job, true,
                   "--replace found nothing under the path %s, so it is added as new", added->path);
    return is_held;
}

static void retire_changed_sources(index_draft *draft, const chunker *read) {
    uint64_t old_count = draft->sources.up_to_date = catalog_source_count(&draft->contents);
    uint64_t unchanged = 0;
    for (uint64_t number = 1; old_count && number <= chunker_source_count(read); number++)
        unchanged += retire_sources(draft, &chunker_source(read, number)->info, old_count);
    if (unchanged)
        job_notice(draft->job, false, "--replace left %" PRIu64 " unchanged file%s alone",
                   unchanged, unchanged == 1 ? "" : "s");
}

static void warn_of_other_selection(const index_draft *draft, uint64_t old_count) {
    uint32_t own = selection_of(&draft->job->options);
    for (uint64_t id = 1; id <= old_count && catalog_source_count(&draft->contents) > old_count;
         id++) {
        const source_info *old = catalog_source(&draft->contents, id);
        if (old->selection && old->selection != own) {
            job_notice(draft->job, true,
                       "%s was read with another --max-ply, --min-elo, --where or --take than the "
                       "new input",
                       old->path);
            return;
        }
    }
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static uint64_t recipe_of(const read_options *reading, const char *where_text) {
    char text[1024];
    snprintf(text, sizeof text, "%s\n%s\n%s\n%s\n%" PRIu64 " %" PRIu64 " %" PRIu64 " %d%d%d%d",
             or_empty(reading->from), or_empty(reading->column), or_empty(reading->label),
             or_empty(reading->moves), reading->play, reading->max_ply, reading->min_elo,
             reading->has_play, reading->variations, reading->strict, reading->no_labels);
    uint64_t recipe = (uint64_t)hash_of(span_of(text));
    if (reading->has_take)
        recipe += reading->take + 1;
    return where_text ? recipe ^ (uint64_t)hash_of(span_of(where_text)) : recipe;
}

static void add_lines(scan_worker *worker, size_t count, uint64_t line) {
    draft_add_lines(scan_context(worker), worker, count, line);
}

/* In `--names a.tsv b.tsv`, the second table is an input. */
static bool check_not_names(void *context, const source *next) {
    fendex_job *job = ((index_draft *)context)->job;
    if (!next->shape.has_opening_names || !input_count(&job->options.names))
        return true;
    if (next->shape.cure)
        return fail(&job->error, FENDEX_BAD_USAGE, "%s" NAMES_AS_INPUT, next->in.name);
    job_notice(job, true, "%s" NAMES_AS_INPUT, next->in.name);
    return true;
}

bool draft_read_inputs(index_draft *draft) {
    fendex_job *job = draft->job;
    read_options reading = job->options.reading;
    reading.switches.keeps_all_moves = true;
    reading.switches.field_use = USES_RESULTS_OF_GAMES;
    draft->workers = allocate(job->options.threads, sizeof *draft->workers, &job->error);
    bool done = draft->workers && draft_scan(draft, &reading,
                                             (scan_sink){.accept = add_record,
                                                         .start_source = check_not_names,
                                                         .start_chunk = draft_take_lines,
                                                         .accept_lines = add_lines,
                                                         .context = draft,
                                                         .reject_log = &draft->rejects,
                                                         .wants_branches = true});
    free(draft->workers);
    draft->workers = NULL;
    return done && opening_names_read(&draft->names, job);
}

void draft_take_lines(scan_worker *worker) {
    worker->records.batch = &worker->lines;
    worker->lines.text = worker->current.records.text.data;
    worker->lines.hashes_text = true;
}

void draft_add_lines(index_draft *draft, scan_worker *worker, size_t count, uint64_t line) {
    const batch_place *places = batch_places(&worker->lines);
    const batch_key *keys = batch_keys(&worker->lines);
    bool has_labels = !worker->owner->reading.no_labels;
    for (size_t i = 0; i < count; i++) {
        batch_place place = places[i];
        span text = {worker->lines.text + place.offset, place.size};
        occurrence found = {.source = worker->current.from->number,
                            .line = line + i,
                            .cut = (uint64_t)(place.key_size - place.common_size),
                            .tail =
                                span_from(span_head(text, place.spelling_size), place.common_size)};
        if (place.size > place.spelling_size + 1U || !is_line_end(span_end(text)[-1]))
            found.label =
                has_labels ? span_trim(span_from(text, place.spelling_size)) : found.label;
        draft_add(draft, worker->number, keys[i].hash, worker->next_order + i, &keys[i].key,
                  &found);
    }
    batch_clear(&worker->lines);
}

bool draft_scan(index_draft *draft, const read_options *reading, scan_sink sink) {
    fendex_job *job = draft->job;
    scan state;
    /* Without an index to write, a digest only shows that one file is a copy of another. */
    sink.takes_digests = draft->target || input_count(&job->files) > 1 || !job->command;
    sink.spill_a_record = 40;
    bool done = scan_inputs(&state, job, reading, &sink) && scan_check_any_accepted(&state);
    if (!draft->target || !draft->target->appended.connection)
        draft->contents.rules = state.reading.rules;
    uint64_t old_count = catalog_source_count(&draft->contents);
    for (uint64_t number = 1; done && number <= chunker_source_count(&state.chunks); number++) {
        source_info *info = &chunker_source(&state.chunks, number)->info;
        info->recipe = recipe_of(reading, job->options.where);
        info->selection = selection_of(&job->options);
        info->stores_games = reading->switches.keeps_all_moves &&
                             chunker_source(&state.chunks, number)->shape.has_games;
    }
    if (done && job->options.replace)
        retire_changed_sources(draft, &state.chunks);
    for (uint64_t number = 1; done && number <= chunker_source_count(&state.chunks); number++) {
        const source_info *info = &chunker_source(&state.chunks, number)->info;
        done = source_list_add(&draft->sources, info);
        /* --replace exits alike whether or not a file with rejects has changed. */
        if (done && !source_list_ids(&draft->sources)[number] && !job->options.replace)
            job->rejections -= info->counts.rejected;
        if (done && !source_list_ids(&draft->sources)[number] && !info->stores_games)
            draft->known_records += info->counts.records;
    }
    warn_of_other_selection(draft, old_count);
    if (state.notes.low_rated)
        job_notice(job, false, "--min-elo left out %" PRIu64 " game%s", state.notes.low_rated,
                   state.notes.low_rated == 1 ? "" : "s");
    scan_free(&state);
    return done;
}

void draft_free(index_draft *draft) {
    grouping_free(&draft->groups);
    grouping_free(&draft->games);
    known_games_free(&draft->known);
    opening_names_free(&draft->names);
    buffer_free(&draft->replaced);
    catalog_free(&draft->contents);
    spill_free(&draft->rejects);
    source_list_free(&draft->sources);
}
