/* scan/ is the flow that every command which reads records shares:
 *
 *     sources -> chunks -> records -> the command's sink -> grouping -> the command's visit
 *
 * The chunker cuts sources into chunks, and gives each a ticket, its number in input order
 * (chunker.h). A scan has workers read the chunks side by side and hand each record to a sink,
 * which is the command's set of callbacks. A sink's `commit` runs in the chunk's turn, so one
 * chunk after another. The scan itself counts records, and reports problems and rejections, in
 * input order. A command that must bring equal keys together adds entries to a grouping
 * (sort/grouping.h).
 *
 * Whatever the thread count and the memory, the chunks are the same, and so is every result. */
#pragma once

#include "forms/reader.h"
#include "io/ordered.h"
#include "scan/chunker.h"
#include "scan/occurrence.h"

/* How far workers may get ahead of the oldest unfinished chunk. */
#define CHUNKS_AHEAD 1024

/* A chunk has under 2^24 records. */
#define NUMBER_BITS 24

/* Rises through the inputs. */
static inline uint64_t record_order(uint64_t ticket, size_t number) {
    return (ticket + 1) << NUMBER_BITS | number;
}

typedef struct scan scan;

typedef struct {
    scan *owner;
    size_t number;
    claimed_chunk current;
    uint64_t next_order; /* rises through the inputs */
    buffer out;          /* goes to the sink's output in input order */
    buffer packed;
    buffer scratch[3]; /* the sink's; the scan frees them, and fails if one has */
    chunk_room room;
    reader records;
    record_batch lines; /* for a sink that takes tidy lines as they come */
    source_counts counts;
    reading_notes notes;
    size_t names_to_note; /* of how many more records */
    bool looks_closer;    /* at every record, for names or for castling rights */
    buffer problems;
    buffer rejected_bytes;
    cache_gap gap;
} scan_worker;

/* Any of the functions may be NULL. */
typedef struct {
    void (*accept)(scan_worker *worker, const record *accepted);
    void (*reject)(scan_worker *worker, const rejection *rejected);
    void (*set_aside)(scan_worker *worker, const record *of, aside_kind kind);
    void (*end_chunk)(scan_worker *worker); /* side by side with other workers */
    void (*commit)(scan_worker *worker);    /* in input order */
    void *context;
    bool (*start_source)(void *context, const source *next); /* as the chunker's */
    void (*start_chunk)(scan_worker *worker);
    /* For the last `count` of the reader's batch, where start_chunk() has given it one. */
    void (*accept_lines)(scan_worker *worker, const tidy_row *rows, size_t count, uint64_t line);
    bool (*end)(void *context, const scan *state); /* after the last chunk; it may fail the job */
    output *out;
    void (*log_reject)(void *context, const stored_reject *rejected); /* in input order */
    /* The least bytes of --tmp that a distinct record takes, once memory is full. */
    size_t spill_a_record;
    uint64_t first_order; /* is added to that of every record */
    bool takes_digests;
    bool reads_values_later; /* and then calls scan_conclude_values() itself */
    size_t chunks_a_step;    /* for scan_step(), where that is more than one */
    bool wants_branches;
    bool takes_whole_games;
    bool shows_readings; /* so a doubt about one is a warning, and stops nothing */
    bool lists_remarks;  /* as problems, and not in one warning */
    bool skips_records;  /* only the chunks matter */
} scan_sink;

struct scan {
    fendex_job *job;
    read_options reading;
    scan_sink sink;
    chunker chunks;
    scan_worker *workers;
    turnstile committing;
    pthread_mutex_t finishing;
    bool is_finished[CHUNKS_AHEAD];
    ordered_writer out;
    ordered_writer rejects;
    source_counts counts;
    reading_notes notes;
    bool is_of_filters;
    const source *last_with_content;
    char cell_names[1024]; /* of the first records, each with a terminator */
    size_t cell_names_size;
    uint64_t by_code[PROBLEM_CODES];
    _Atomic uint64_t bytes_read;
    uint64_t bytes_total;
};

/* Scans the job's inputs. Call scan_free() whatever the result. */
bool scan_inputs(scan *state, fendex_job *job, const read_options *reading, const scan_sink *sink);

/* The same in steps. Each takes its chunks on the caller's thread, and reads them side by side,
 * with a scan_worker for each. It is false at the end. */
bool scan_begin(scan *state, fendex_job *job, const read_options *reading, const scan_sink *sink);
bool scan_step(scan *state);

/* Scans other files: their rejections are reported, but go to no --rejects file. */
bool scan_side_inputs(scan *state, fendex_job *job, const input_list *files,
                      const read_options *reading, const scan_sink *sink);

/* Fails if -o names a file and every record was rejected, unless the input is only a part of a
 * build. */
bool scan_check_any_accepted(const scan *state);
void scan_free(scan *state);

/* Reports a problem of a record that is not rejected. */
void scan_report(scan_worker *worker, const record *of, const problem *found);

/* Waits for the chunk's turn and writes what the worker holds, if that has grown large. */
void scan_relieve(scan_worker *worker);

/* The records that --min-elo and --where left out. */
static inline uint64_t scan_filtered(const scan *state) {
    return state->notes.low_rated + state->notes.unwanted;
}

/* By the first chunk, warns where the whole input will not fit into --tmp. */
void scan_warn_of_space(const scan *state, uint64_t records, uint64_t bytes);

/* At the end of a scan: one warning for each kind of doubt. */
void scan_warn(const scan *state);

/* In idle_options.c. The first is for each source in its turn, and the second for the first
 * records. The checks are for the end, that of the fields once those have been read. */
bool scan_match_options(scan *state, const source *next);
void scan_note_names(scan_worker *worker, const record *of);
bool scan_check_options(const scan *state);
bool scan_check_fields(const scan *state);

/* Fails the job for an option that names a cell which no record has. Returns false. */
bool scan_refuse_name(const scan *state, const char *option, span name);

/* For a message: the one input's name, or words for all. */
const char *scan_inputs_name(const scan *state);

static inline span scan_cell_names(const scan *state) {
    return (span){state->cell_names, state->cell_names_size};
}

/* Notes what any thread has found on reading a source's records again. */
void scan_add_values(scan *state, source *from, const value_notes *more);

/* These fail the job for a value that is in doubt, and for evidence against a source's reading. */
bool scan_check_values(const scan *state, const source *from, const value_notes *notes);
bool scan_check_reading(const scan *state, const source *from, const evidence *found);

/* Says where the boards have overruled a convention. */
void scan_tell_reading(const scan *state, const source *from);

/* The totals and warnings on scores, results and moves. */
void scan_conclude_values(const scan *state);

/* How each source's fields were read, for people. */
void scan_describe_readings(const scan *state, printer *to);

/* For a sink's `start_source`, where only games will do. */
bool job_check_has_games(fendex_job *job, const source *next);

/* The record's value for --by, and its sort code for --sort. */
static inline uint64_t scan_by_value(scan_worker *worker, const record *of) {
    return where_group(worker->owner->job->terms[TERM_OF_BY], of, record_image(of),
                       &worker->notes.other_terms[TERM_OF_BY]);
}

static inline int64_t scan_rank(scan_worker *worker, const record *of) {
    const fendex_job *job = worker->owner->job;
    return where_rank(job->terms[TERM_OF_SORT], of, job->options.reverse,
                      &worker->notes.other_terms[TERM_OF_SORT]);
}

static inline void *scan_context(const scan_worker *worker) {
    return worker->owner->sink.context;
}
