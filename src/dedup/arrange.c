#include "dedup/arrange.h"

#include <stdlib.h>

#define DEFAULT_HOLDOUT_SHARE 0.1

enum { FOR_SAMPLE, FOR_SHUFFLE };

typedef struct arranger {
    buffer frames;
    buffer records[DESTINATIONS];
    output_room room;
    cache_gap gap;
} arranger;

static uint64_t draw(const arrangement *all, uint64_t purpose, uint64_t number) {
    return XXH3_64bits((uint64_t[]){all->job->options.seed, purpose, number}, 3 * sizeof(uint64_t));
}

/* Not the key's own hash, which also picks its shard and its id. */
bool is_held_out(const job_options *options, int64_t hash) {
    double share =
        options->holdout_share.is_given ? options->holdout_share.value : DEFAULT_HOLDOUT_SHARE;
    uint64_t drawn = XXH3_64bits((uint64_t[]){options->seed, (uint64_t)hash}, 2 * sizeof(uint64_t));
    return (double)(drawn >> 11) < share * 0x1p53;
}

static int64_t draw_place(const void *all, const entry *of) {
    return (int64_t)draw(all, FOR_SHUFFLE, of->order);
}

bool arrangement_init(arrangement *all, const dedup_plan *plan, size_t memory) {
    fendex_job *job = plan->job;
    const job_options *options = &job->options;
    *all = (arrangement){job, plan, .storing = TURNSTILE_INIT, .numbering = TURNSTILE_INIT,
                         .waiting = chunk_store_new(options->tmp, &job->error)};
    all->outputs[TO_KEPT] = record_output_new(job_open_output(job, options->output));
    all->outputs[TO_HOLDOUT] = record_output_new(job_open_output(job, options->holdout));
    all->workers = WORKER_POOL(arranger, job);
    if (reorders(options) && !failed(&job->error))
        grouping_init(&all->shuffled, job, grouping_parts_for(job, memory), memory);
    all->shuffled.scattered.code_of = options->shuffle ? draw_place : NULL;
    all->shuffled.scattered.code_context = all;
    return !failed(&job->error);
}

static frame_head head_of(span frames) {
    frame_head head;
    memcpy(&head, frames.data, sizeof head);
    return head;
}

/* Sets `*id` under --per. */
static span take_frame(const arrangement *all, span *frames, uint64_t *id) {
    if (all->job->options.per)
        memcpy(id, frames->data, sizeof *id);
    *frames = span_from(*frames, all->plan->frame_ids * sizeof *id);
    span frame = span_head(*frames, sizeof(frame_head) + (head_of(*frames) >> FRAME_BITS));
    *frames = span_from(*frames, frame.size);
    return frame;
}

static bool is_header(span frame) {
    return (head_of(frame) & FRAME_HEADER) == FRAME_HEADER;
}

/* Whether it is a record that counts as kept. */
static bool is_offered(span frame) {
    return !is_header(frame) && !(head_of(frame) & FRAME_MARKED);
}

static void deal(const arrangement *all, arranger *own, span frame) {
    span bytes = span_from(frame, sizeof(frame_head));
    for (size_t to = 0; to < DESTINATIONS; to++)
        if (head_of(frame) >> to & 1)
            (head_of(frame) & FRAME_MARKED ? all->plan->written->writer->append_marked
                                           : buffer_append)(&own->records[to], bytes);
}

static void write_dealt(arrangement *all, arranger *own, uint64_t number, bool has_more) {
    for (size_t to = 0; to < DESTINATIONS; to++) {
        if (buffer_ok(&own->records[to], &all->job->error))
            record_output_write(&all->outputs[to],
                                (output_piece){number, buffer_span(&own->records[to]), 0, has_more},
                                &own->room);
        own->records[to].size = 0;
    }
}

/* A chunk holds whole games, so a game's records can be counted as soon as its first is met. */
static stratum game_at(const arrangement *all, span frames, uint64_t id) {
    stratum game = {id, 1};
    for (uint64_t next = id; frames.size;) {
        span frame = take_frame(all, &frames, &next);
        if (next != id)
            break;
        game.offered += is_offered(frame);
    }
    return game;
}

/* In turn. A record that the sample leaves out loses its destination, or under --mark is marked. */
static void choose(arrangement *all, buffer *frames) {
    const job_options *options = &all->job->options;
    bool is_per_game = is_per_game_asked(options);
    stratum game = {0};
    uint64_t id = 0;
    for (span left = buffer_span(frames); left.size;) {
        span frame = take_frame(all, &left, &id);
        for (size_t to = 0; is_header(frame) && reorders(options) && to < DESTINATIONS; to++)
            if (all->outputs[to].bytes.out)
                output_write(all->outputs[to].bytes.out, span_from(frame, sizeof(frame_head)));
        all->marked += (head_of(frame) & FRAME_MARKED) != 0;
        if (!is_offered(frame))
            continue;
        if (is_per_game && options->sample.is_given && game.passed == game.offered)
            game = game_at(all, left, id);
        if (!options->sample.is_given ||
            stratum_chooses(is_per_game ? &game : strata_find(&all->strata, id), options->sample,
                            draw(all, FOR_SAMPLE, all->passed++))) {
            all->chosen++;
            all->held_out += (head_of(frame) & FRAME_HELD_OUT) != 0;
            continue;
        }
        frame_head head = options->mark ? head_of(frame) | FRAME_MARKED
                                        : head_of(frame) & ~(unsigned)FRAME_HEADER;
        memcpy(frames->data + (frame.data - frames->data), &head, sizeof head);
        all->marked += options->mark;
    }
}

/* Takes the turn to choose and number the records, and then sends them on side by side. */
static void pass_on(arrangement *all, size_t worker, uint64_t number, buffer *frames,
                    bool has_more) {
    const job_options *options = &all->job->options;
    arranger *own = &all->workers[worker];
    if (!turnstile_enter(&all->numbering, number, &all->job->error))
        return;
    uint64_t next = all->chosen;
    choose(all, frames);
    if (!has_more)
        turnstile_leave(&all->numbering);
    for (span left = buffer_span(frames); left.size;) {
        span frame = take_frame(all, &left, &(uint64_t){0});
        if (!reorders(options)) {
            deal(all, own, frame);
        } else if (!is_header(frame) && (head_of(frame) & FRAME_HEADER)) {
            int64_t code = (int64_t)draw(all, FOR_SHUFFLE, next);
            if (options->sort)
                memcpy(&code, frame.data - sizeof code, sizeof code);
            grouping_add(&all->shuffled, worker, code, next++, span_of(""), frame);
        }
    }
    if (!reorders(options))
        write_dealt(all, own, number, has_more);
}

void arrangement_add(arrangement *all, size_t worker, uint64_t ticket, uint64_t source_number,
                     buffer *records, bool has_more) {
    const job_options *options = &all->job->options;
    if (!all->plan->arranges) {
        record_output_write(&all->outputs[TO_KEPT],
                            (output_piece){ticket, buffer_span(records), source_number, has_more},
                            &all->workers[worker].room);
    } else if (!options->sample.is_given || is_per_game_asked(options)) {
        pass_on(all, worker, ticket, records, has_more);
    } else if (turnstile_enter(&all->storing, ticket, &all->job->error)) {
        uint64_t id = 0;
        for (span left = buffer_span(records); left.size;)
            if (is_offered(take_frame(all, &left, &id)) &&
                !strata_offer(&all->strata, id, all->job))
                break;
        chunk_store_put(&all->waiting, chunk_store_count(&all->waiting), records);
        if (!has_more)
            turnstile_leave(&all->storing);
    }
}

static void sample_part(void *context, size_t worker, size_t number) {
    arrangement *all = context;
    buffer *frames = &all->workers[worker].frames;
    if (chunk_store_get(&all->waiting, number, frames))
        pass_on(all, worker, number, frames, false);
}

static void write_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    arrangement *all = context;
    arranger *own = &all->workers[worker];
    for (const entry *next; !failed(&all->job->error) && (next = sorter_next(sorted));) {
        deal(all, own, entry_payload(next));
        if (own->records[TO_KEPT].size + own->records[TO_HOLDOUT].size >
            all->shuffled.worker_memory / 2)
            write_dealt(all, own, part, true);
    }
    write_dealt(all, own, part, false);
}

void arrangement_finish(arrangement *all) {
    const job_options *options = &all->job->options;
    workers_for(options->threads, chunk_store_count(&all->waiting), sample_part, all,
                &all->job->error);
    spill_clear(&all->waiting.file);
    if (reorders(options))
        grouping_run(&all->shuffled, write_partition, all);
    for (size_t to = 0; to < DESTINATIONS; to++)
        record_output_end(&all->outputs[to]);
}

void arrangement_free(arrangement *freed) {
    arranger *own = freed->workers;
    WORKER_POOL_FREE(own, &own->frames, &own->records[TO_KEPT], &own->records[TO_HOLDOUT],
                     &own->room.joined, &own->room.packed);
    free(freed->strata.slots);
    chunk_store_free(&freed->waiting);
    grouping_free(&freed->shuffled);
    for (size_t to = 0; to < DESTINATIONS; to++)
        record_output_free(&freed->outputs[to]);
}
