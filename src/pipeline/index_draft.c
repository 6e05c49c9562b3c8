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
    occurrence found = occurrence_of(worker, added);
    found.counts_move = added->game.has_move;
    found.result = (uint8_t)added->game.result;
    found.next = added->game.next;
    draft_add_record(scan_context(worker), worker, added, &found);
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

bool draft_read_inputs(index_draft *draft) {
    return draft_scan(draft, &draft->job->options.reading,
                      &(scan_sink){.accept = add_record,
                                   .context = draft,
                                   .reject_log = &draft->rejects,
                                   .wants_branches = true});
}

bool draft_scan(index_draft *draft, const read_options *reading, const scan_sink *sink) {
    fendex_job *job = draft->job;
    scan state;
    bool done = scan_inputs(&state, job, reading, sink) && scan_check_any_accepted(&state);
    if (!draft->target || !draft->target->appended.connection)
        draft->contents.rules = state.reading.rules;
    for (uint64_t number = 1; done && number <= chunker_source_count(&state.chunks); number++) {
        source_info *info = &chunker_source(&state.chunks, number)->info;
        info->recipe = recipe_of(reading, job->options.where);
        done = source_list_add(&draft->sources, info);
        if (done && !source_list_ids(&draft->sources)[number])
            job->rejections -= info->counts.rejected;
    }
    if (state.notes.low_rated)
        job_notice(job, false, "--min-elo left out %" PRIu64 " game%s", state.notes.low_rated,
                   state.notes.low_rated == 1 ? "" : "s");
    scan_free(&state);
    return done;
}

void draft_free(index_draft *draft) {
    grouping_free(&draft->groups);
    catalog_free(&draft->contents);
    spill_free(&draft->rejects);
    source_list_free(&draft->sources);
}
