/* `index`: records become occurrences. */
#include "pipeline/index_draft.h"

#include <inttypes.h>
#include <stdio.h>

static uint64_t step_of(const record *of) {
    const game_step *game = &of->game;
    uint64_t step = of->played ? STEP_PLAYED : 0;
    if (game->has_move)
        step |= STEP_COUNTS_MOVE | (uint64_t)game->result << STEP_RESULT_SHIFT |
                (uint64_t)game->next << STEP_MOVE_SHIFT;
    return step;
}

static void add_record(scan_worker *worker, const record *added) {
    index_draft *draft = scan_context(worker);
    occurrence found = {.source = worker->current.from->number,
                        .line = added->line,
                        .label = added->label,
                        .step = step_of(added),
                        .game = added->game.number,
                        .ply = added->game.ply};
    if (added->game.is_branch)
        found.line = found.label.size = 0;
    else
        occurrence_spell(&found, added->key, added->spelling);
    open_entry opened;
    char *payload = partitions_start_entry(&draft->groups.scattered, worker->number,
                                           hash_of(added->key), worker->next_order, added->key,
                                           occurrence_packed_most(&found), &opened);
    if (payload)
        partitions_end_entry(&opened, occurrence_pack(payload, &found));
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
    if (!job->target.appended.connection)
        draft->contents.rules = reading->rules;
    scan state;
    scan_sink sink = {.accept = add_record,
                      .context = draft,
                      .reject_log = &draft->rejects,
                      .wants_branches = true};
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

fendex_status fendex_build_index(fendex_job *job) {
    index_draft draft;
    if (draft_init(&draft, job) && draft_open_target(&draft) && draft_read_inputs(&draft))
        draft_write(&draft);
    draft_free(&draft);
    return job_status(job);
}
