/* libfendex: canonical keys for chess positions, and indexes of where they occur.
 *
 * For one FEN, call fendex_key(). For files, make a job, give it options and inputs, run one
 * pipeline, and commit:
 *
 *     fendex_job *job = fendex_job_new();
 *     fendex_job_add_input(job, "book.epd");
 *     fendex_job_set(job, "output", "book.db");
 *     fendex_build_index(job);
 *     if (fendex_job_commit(job) != FENDEX_OK)
 *         puts(fendex_job_error(job));
 *     fendex_job_free(job);
 *
 * A job's first failure sticks: every later call returns it. No file changes before the commit.
 * A job, and the indexes opened with it, belong to one thread at a time. Callbacks may come from
 * worker threads, one at a time; what they are handed lasts until they return. Structs that the
 * library hands out by pointer may gain members at their end.
 */
#ifndef FENDEX_FENDEX_H
#define FENDEX_FENDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FENDEX_API __attribute__((visibility("default")))

typedef enum fendex_status {
    FENDEX_OK = 0,
    FENDEX_NOT_FOUND = 1,  /* a lookup missed; the job goes on */
    FENDEX_UNREADABLE = 2, /* a FEN or query was rejected; the job goes on */
    FENDEX_BAD_USAGE = 3,
    FENDEX_BAD_INPUT = 4,
    FENDEX_BAD_INDEX = 5,
    FENDEX_EXISTS = 6,
    FENDEX_BUSY = 7,
    FENDEX_IO_ERROR = 8,
    FENDEX_CLOSED_PIPE = 9,
    FENDEX_NO_MEMORY = 10,
    FENDEX_CANCELLED = 11
} fendex_status;

/* Bytes from an input: not terminated, and not always UTF-8. */
typedef struct fendex_text {
    const char *data;
    size_t size;
} fendex_text;

FENDEX_API const char *fendex_version(void);

/* The kernel in use, or NULL when FENDEX_KERNEL names one that this CPU cannot run. */
FENDEX_API const char *fendex_kernel(void);

/* ---- One position ---- */

#define FENDEX_KEY_CAPACITY 96

typedef struct fendex_key_result {
    char key[FENDEX_KEY_CAPACITY];
    int64_t hash;      /* the position's id, unless it collides with another in an index */
    const char *code;  /* why the text was rejected, or NULL */
    char message[256]; /* the same in words */
} fendex_key_result;

/* `options` is NULL, or key options as on the command line: "--ep pseudo --symmetry flip".
 * Returns FENDEX_OK, FENDEX_UNREADABLE or FENDEX_BAD_USAGE. Safe from any thread. */
FENDEX_API fendex_status fendex_key(const char *fen, size_t size, const char *options,
                                    fendex_key_result *result);

/* ---- Jobs ---- */

typedef struct fendex_job fendex_job;

/* NULL when out of memory. */
FENDEX_API fendex_job *fendex_job_new(void);

/* Discards whatever was not committed. Close the job's indexes first. */
FENDEX_API void fendex_job_free(fendex_job *job);

/* Sets an option by its command-line name, without dashes. A flag's value is NULL. */
FENDEX_API fendex_status fendex_job_set(fendex_job *job, const char *name, const char *value);

/* A file, a directory, or "-" for standard input. */
FENDEX_API fendex_status fendex_job_add_input(fendex_job *job, const char *path);

/* Syncs the job's output files, then puts them in place. */
FENDEX_API fendex_status fendex_job_commit(fendex_job *job);

/* Makes the job fail soon with FENDEX_CANCELLED. Safe from any thread and in a signal handler. */
FENDEX_API void fendex_job_cancel(fendex_job *job);

FENDEX_API fendex_status fendex_job_status(const fendex_job *job);
FENDEX_API const char *fendex_job_error(const fendex_job *job);

/* Totals are named as in the summary. An unknown name gives 0; past the last, the name is NULL. */
FENDEX_API uint64_t fendex_job_total(const fendex_job *job, const char *name);
FENDEX_API const char *fendex_job_total_name(const fendex_job *job, size_t number);

/* How many records this job rejected, apart from those that an index already held. */
FENDEX_API uint64_t fendex_job_rejections(const fendex_job *job);

typedef struct fendex_problem {
    const char *source;
    uint64_t line;   /* from 1; 0 where there is none */
    uint64_t column; /* in bytes, from 1 */
    bool is_error;   /* else a warning */
    const char *code;
    const char *message;
    const char *hint;
} fendex_problem;

typedef void fendex_problem_fn(void *context, const fendex_problem *problem);
typedef void fendex_notice_fn(void *context, bool is_warning, const char *message);
/* `total` is 0 where it is not known. */
typedef void fendex_progress_fn(void *context, const char *stage, uint64_t done, uint64_t total);

/* Rejected records, and the findings of fendex_check() and fendex_verify(), in order. */
FENDEX_API void fendex_job_on_problem(fendex_job *job, fendex_problem_fn *call, void *context);
FENDEX_API void fendex_job_on_notice(fendex_job *job, fendex_notice_fn *call, void *context);
FENDEX_API void fendex_job_on_progress(fendex_job *job, fendex_progress_fn *call, void *context);

/* A file of the caller's own that is committed with the job, which owns the handle. "-" is
 * standard output; a name ending in .gz or .zst is compressed. NULL on failure. */
typedef struct fendex_output fendex_output;
FENDEX_API fendex_output *fendex_output_open(fendex_job *job, const char *path);
FENDEX_API fendex_status fendex_output_write(fendex_output *output, const char *data, size_t size);
FENDEX_API fendex_status fendex_output_flush(fendex_output *output);

/* ---- Pipelines: each reads the job's inputs, and writes to its "output" if that is set ---- */

FENDEX_API fendex_status fendex_build_index(fendex_job *job);
FENDEX_API fendex_status fendex_merge(fendex_job *job);
FENDEX_API fendex_status fendex_canon(fendex_job *job);
FENDEX_API fendex_status fendex_dedup(fendex_job *job);
FENDEX_API fendex_status fendex_check(fendex_job *job);

typedef struct fendex_source_stats {
    const char *path;
    uint64_t records;
    uint64_t positions;
    uint64_t shared; /* positions that another source has too */
    /* Positions in common with each source, by its number; NULL past 64 sources. */
    const uint64_t *overlap;
    size_t source_count;
} fendex_source_stats;

typedef void fendex_source_fn(void *context, const fendex_source_stats *source);

/* The inputs are files, or one index. The totals are set before the first call. */
FENDEX_API fendex_status fendex_stats(fendex_job *job, fendex_source_fn *call, void *context);

/* For cluster builds. fendex_split() writes values for the "slice" option, one a line;
 * fendex_seal() checks a folder of separately merged shards and writes its manifest. */
FENDEX_API fendex_status fendex_split(fendex_job *job);
FENDEX_API fendex_status fendex_seal(fendex_job *job);

/* ---- Reading an index ---- */

typedef struct fendex_index fendex_index;

/* An index file or a folder of shards. Sets the job's key options and totals. NULL on failure. */
FENDEX_API fendex_index *fendex_index_open(fendex_job *job, const char *path);

/* The job's one input if that is an index, else a temporary index of its inputs' duplicates. */
FENDEX_API fendex_index *fendex_index_open_duplicates(fendex_job *job);
FENDEX_API void fendex_index_close(fendex_index *index);

typedef struct fendex_position {
    int64_t id;
    const char *key;
    uint64_t count;
} fendex_position;

/* How a spelling differs from a position's first. */
enum {
    FENDEX_DIFFERS_CLOCKS = 1 << 0,
    FENDEX_DIFFERS_EN_PASSANT = 1 << 1,
    FENDEX_DIFFERS_CASTLING = 1 << 2,
    FENDEX_DIFFERS_TURN = 1 << 3,
    FENDEX_DIFFERS_SYMMETRY = 1 << 4,
    FENDEX_DIFFERS_MOVES = 1 << 5,
    FENDEX_DIFFERS_NOTATION = 1 << 6
};

/* The name of the difference 1 << bit, or NULL past the last. */
FENDEX_API const char *fendex_difference_name(unsigned bit);

typedef struct fendex_spelling {
    fendex_text fen;
    uint64_t count;
    unsigned differs;
} fendex_spelling;

typedef struct fendex_place {
    const char *source;
    uint64_t line;
    fendex_text label; /* empty where there is none */
    uint64_t game;     /* from 1; 0 outside PGN */
    uint64_t ply;
    bool played; /* reached by playing moves */
} fendex_place;

typedef struct fendex_move {
    char uci[8];
    char san[8];
    uint64_t games, white, draws, black;
} fendex_move;

/* A callback returns false to stop. */
typedef bool fendex_position_fn(void *context, const fendex_position *position);
typedef bool fendex_place_fn(void *context, const fendex_spelling *spelling,
                             const fendex_place *place, uint64_t number);
typedef bool fendex_move_fn(void *context, const fendex_move *move);

/* Positions as the options "min-count", "limit", "conflicts" and "order" select them. */
FENDEX_API fendex_status fendex_index_positions(fendex_index *index, fendex_position_fn *call,
                                                void *context);

/* `query` is a FEN in any spelling, or moves from the start. On FENDEX_NOT_FOUND the position has
 * its key and a count of 0; on FENDEX_UNREADABLE the problem callback says why. The position
 * lasts until the next lookup. */
FENDEX_API fendex_status fendex_index_lookup(fendex_index *index, const char *query, size_t size,
                                             const fendex_position **position);

/* Every place of a position, spelling by spelling in order of first occurrence. `number` counts
 * a spelling's places from 0. */
FENDEX_API fendex_status fendex_index_places(fendex_index *index, const fendex_position *position,
                                             fendex_place_fn *call, void *context);

/* The moves played from a position, the most played first. */
FENDEX_API fendex_status fendex_index_moves(fendex_index *index, const fendex_position *position,
                                            fendex_move_fn *call, void *context);

/* Checks the job's one input, an index. Damage goes to the problem callback and the total
 * "errors"; it is no failure of the job. */
FENDEX_API fendex_status fendex_verify(fendex_job *job);

#ifdef __cplusplus
}
#endif

#endif
