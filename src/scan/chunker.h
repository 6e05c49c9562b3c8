/* Turns inputs into chunks of whole records. Workers claim blocks of a fixed size, read and digest
 * them side by side, and take turns only to join the previous block's leftover and find a cut. So
 * the chunks are the same for any thread count. Of an Arrow table, they claim runs of rows. */
#pragma once

#include "base/workers.h"
#include "job/job.h"
#include "scan/source.h"

#define BLOCK_SIZE (256 * KIB)
#define DENSE_BLOCK_SIZE (16 * KIB)

/* The spans lie back to back. */
typedef struct {
    uint64_t ticket;
    source *from;
    bool starts_source;
    uint64_t offset;
    uint64_t block_size;
    span preamble;
    span oversize;
    bool oversize_starts;
    uint64_t oversize_line;
    chunk records;
} claimed_chunk;

static inline span claimed_text(const claimed_chunk *of) {
    return span_between(of->preamble.data, of->records.text.data + of->records.text.size);
}

/* For text that does not come in blocks. */
void digest_append(running_digest *to, const source *of, span text, bool is_last);
void digest_write(const uint64_t sum[2], char text[DIGEST_DIGITS + 1]);

typedef struct {
    buffer block;
    buffer joined;
    decoded_ahead ahead;
    table_rows rows;
} chunk_room;

void chunk_room_free(chunk_room *freed);

typedef struct {
    fendex_job *job;
    const read_options *reading;
    const char *slice;
    /* Is asked in input order, before any record of the source is read. May be NULL. */
    bool (*start_source)(void *context, const source *next);
    void *context;
    bool skips_digests; /* of plain files; an archive may hold the same member twice */
    failure *error;
    pthread_mutex_t claiming;
    input_walk walk;
    input opened; /* by the preview, if it has a name */
    buffer sources;
    source *first;
    source *current;
    uint64_t next_ticket;
    turnstile cutting;
    bool has_met_content;
    bool starts_with_puzzles;
    buffer leftover;
} chunker;

chunker chunker_new(fendex_job *job, const input_list *files, const read_options *reading,
                    const char *slice);

/* False at the end and on failure. */
bool chunker_next(chunker *from, chunk_room *room, claimed_chunk *next);
void chunker_free(chunker *freed);

static inline size_t chunker_source_count(const chunker *of) {
    return BUFFER_COUNT(source *, &of->sources);
}

static inline source *chunker_source(const chunker *of, uint64_t number) {
    return BUFFER_ITEMS(source *, &of->sources)[number - 1];
}
