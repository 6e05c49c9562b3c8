#include "pipeline/index_draft.h"

#include <inttypes.h>
#include <stdio.h>

/* Enough partitions in a shard that is built alone to keep its workers busy. */
#define LONE_SHARD_PARTS_MIN 32

size_t draft_parts_per_shard(const job_options *options) {
    size_t shards = MAX(options->shards, 1);
    size_t parts = (PARTITIONS + shards - 1) / shards;
    return options->shard == NO_SHARD ? parts : MAX(parts, LONE_SHARD_PARTS_MIN);
}

bool draft_init(index_draft *draft, fendex_job *job, size_t percent) {
    *draft = (index_draft){.job = job};
    if (!job_prepare(job))
        return false;
    draft->rejects = spill_new(job->options.tmp, &job->error);
    size_t parts = draft_parts_per_shard(&job->options) * MAX(job->options.shards, 1);
    return source_list_init(&draft->sources, job, &draft->contents) &&
           grouping_init(&draft->groups, job, parts, job_budget(job) / 100 * percent);
}

static void add_record(scan_worker *worker, const record *added) {
    index_draft *draft = scan_context(worker);
    const game_step *game = &added->game;
    occurrence found = {.source = worker->current.from->number,
                        .line = added->line,
                        .game = game->number,
                        .ply = game->ply,
                        .kind = game->is_branch ? OCCURRENCE_BRANCH : OCCURRENCE_RECORD,
                        .played = added->played};
    if (game->has_move && !draft->is_for_report) {
        found.counts_move = true;
        found.result = (uint8_t)game->result;
        found.next = game->next;
    }
    if (!game->is_branch) {
        found.label = added->label;
        occurrence_spell(&found, added->key, added->spelling);
    }
    char room[PACKED_KEY_ROOM];
    draft_add(draft, worker->number, hash_of(added->key), worker->next_order,
              record_packed_key(added, room), &found);
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

static uint64_t recipe_of(const read_options *reading) {
    char text[1024];
    snprintf(text, sizeof text, "%s\n%s\n%s\n%s\n%" PRIu64 " %" PRIu64 " %" PRIu64 " %d%d%d%d",
             or_empty(reading->from), or_empty(reading->column), or_empty(reading->label),
             or_empty(reading->moves), reading->play, reading->max_ply, reading->min_elo,
             reading->has_play, reading->variations, reading->strict, reading->no_labels);
    return (uint64_t)hash_of(span_of(text));
}

bool draft_read_inputs(index_draft *draft) {
    fendex_job *job = draft->job;
    const read_options *reading = &job->options.reading;
    if (!draft->target || !draft->target->appended.connection)
        draft->contents.rules = reading->rules;
    scan state;
    scan_sink sink = {.accept = add_record,
                      .context = draft,
                      .reject_log = draft->is_for_report ? NULL : &draft->rejects,
                      .wants_branches = !draft->is_for_report};
    bool done = scan_inputs(&state, job, reading, &sink) && scan_check_any_accepted(&state);
    for (uint64_t number = 1; done && number <= chunker_source_count(&state.chunks); number++) {
        source_info *info = &chunker_source(&state.chunks, number)->info;
        info->recipe = recipe_of(reading);
        done = source_list_add(&draft->sources, info);
        if (done && !source_list_ids(&draft->sources)[number])
            job->rejections -= info->counts.rejected;
    }
    if (state.filtered)
        job_notice(job, false, "--min-elo left out %" PRIu64 " game%s", state.filtered,
                   state.filtered == 1 ? "" : "s");
    scan_free(&state);
    return done;
}

void draft_free(index_draft *draft) {
    grouping_free(&draft->groups);
    catalog_free(&draft->contents);
    spill_free(&draft->rejects);
    source_list_free(&draft->sources);
}
