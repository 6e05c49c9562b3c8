#include "commands/dedup/arrange.h"

#define DEFAULT_HOLDOUT_SHARE 0.1
/* The records go to each worker's share of the memory in turn, in runs of this many. */
#define RUN_LENGTH 4096

enum { FOR_SAMPLE, FOR_SHUFFLE };

static uint64_t draw(const arrangement *all, uint64_t purpose, uint64_t number) {
    return XXH3_64bits((uint64_t[]){all->job->options.seed, purpose, number}, 3 * sizeof(uint64_t));
}

/* Not the key's own hash, which also picks its shard and its id. */
bool is_held_out(const job_options *options, span key) {
    double share =
        options->holdout_share.is_given ? options->holdout_share.value : DEFAULT_HOLDOUT_SHARE;
    uint64_t drawn =
        XXH3_64bits((uint64_t[]){options->seed, (uint64_t)hash_of(key)}, 2 * sizeof(uint64_t));
    return (double)(drawn >> 11) < share * 0x1p53;
}

bool arrangement_init(arrangement *all, fendex_job *job, size_t memory) {
    const job_options *options = &job->options;
    *all = (arrangement){job, .waiting = spill_new(options->tmp, &job->error),
                         .writing = TURNSTILE_INIT};
    if (options->holdout_share.is_given && !options->holdout)
        return fail(&job->error, FENDEX_BAD_USAGE, "--holdout-share needs --holdout FILE");
    all->kept.bytes.out = job_open_output(job, options->output);
    all->holdout.bytes.out = job_open_output(job, options->holdout);
    return !failed(&job->error) &&
           (!options->shuffle || grouping_init(&all->shuffled, job, PARTITIONS, memory));
}

static frame_head head_at(const char *at) {
    frame_head head;
    memcpy(&head, at, sizeof head);
    return head;
}

static size_t frame_size(const char *at) {
    return sizeof(frame_head) + (head_at(at) >> FRAME_SHIFT);
}

static void write_frame(arrangement *all, span frame) {
    if (head_at(frame.data) & TO_KEPT)
        record_output_add(&all->kept, span_from(frame, sizeof(frame_head)));
    if (head_at(frame.data) & TO_HOLDOUT)
        record_output_add(&all->holdout, span_from(frame, sizeof(frame_head)));
}

static void choose(arrangement *all, span frame) {
    const job_options *options = &all->job->options;
    uint64_t number = all->chosen++;
    all->held_out += (head_at(frame.data) & TO_HOLDOUT) != 0;
    if (options->shuffle)
        grouping_add(&all->shuffled, number / RUN_LENGTH % options->threads,
                     (int64_t)draw(all, FOR_SHUFFLE, number), number, span_of(""), frame);
    else
        write_frame(all, frame);
}

void arrangement_add(arrangement *all, span frames) {
    while (frames.size && !failed(&all->job->error)) {
        span frame = span_head(frames, frame_size(frames.data));
        frames = span_from(frames, frame.size);
        bool is_header = !(~head_at(frame.data) & (TO_KEPT | TO_HOLDOUT));
        all->offered += !is_header;
        if (is_header)
            write_frame(all, frame);
        else if (all->job->options.sample.is_given)
            spill_append(&all->waiting, frame);
        else
            choose(all, frame);
    }
}

/* Each record is chosen with the chance that the places left have among the records left. */
static void take_sample(arrangement *all) {
    amount size = all->job->options.sample;
    double asked = size.is_share ? size.value * (double)all->offered + 0.5 : size.value;
    uint64_t wanted = (uint64_t)MIN(asked, (double)all->offered);
    spill_cursor cursor = spill_cursor_at(&all->waiting, 0, spill_size(&all->waiting), 256 * KIB);
    const char *at;
    for (uint64_t left = all->offered; all->chosen < wanted && !failed(&all->job->error) &&
                                       (at = spill_peek(&cursor, sizeof(frame_head)));
         left--) {
        span frame = {NULL, frame_size(at)};
        if (!(frame.data = spill_peek(&cursor, frame.size)))
            break;
        if ((uint64_t)((uint128)draw(all, FOR_SAMPLE, all->offered - left) * left >> 64) <
            wanted - all->chosen)
            choose(all, frame);
        spill_skip(&cursor, frame.size);
    }
    spill_cursor_discard(&cursor);
}

static void write_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)worker;
    arrangement *all = context;
    if (!turnstile_enter(&all->writing, part, &all->job->error))
        return;
    for (const entry *next; !failed(&all->job->error) && (next = sorter_next(sorted));)
        write_frame(all, entry_payload(next));
    turnstile_leave(&all->writing);
}

void arrangement_finish(arrangement *all) {
    const job_options *options = &all->job->options;
    if (options->sample.is_given)
        take_sample(all);
    if (options->shuffle && grouping_close(&all->shuffled))
        grouping_visit(&all->shuffled, 0, PARTITIONS, options->threads, write_partition, all);
    record_output_end(&all->kept);
    record_output_end(&all->holdout);
}

void arrangement_free(arrangement *freed) {
    if (freed->job)
        spill_free(&freed->waiting);
    grouping_free(&freed->shuffled);
    record_output_free(&freed->kept);
    record_output_free(&freed->holdout);
}
