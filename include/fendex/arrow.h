/* Tables, through Arrow's C stream interface. Nothing of Arrow's is linked. */
#ifndef FENDEX_ARROW_H
#define FENDEX_ARROW_H

#include <fendex/job.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Arrow's specification fixes these structs, and the guards that let other headers have them too.
 */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format, *name, *metadata;
    int64_t flags, n_children;
    struct ArrowSchema **children, *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length, null_count, offset, n_buffers, n_children;
    const void **buffers;
    struct ArrowArray **children, *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

/* Opens a table, or a single column of FENs, which the job then releases. `name` is the path of a
 * Parquet file, or was given to fendex_job_add_table(). On failure, call fendex_job_fail(). */
typedef void fendex_table_fn(void *context, const char *name, struct ArrowArrayStream *table);

/* From now on the job reads Parquet, wherever it reads records. */
FENDEX_API void fendex_job_on_table(fendex_job *job, fendex_table_fn *call, void *context);

/* `option_name` is NULL for an input, or else one that names files to read, such as "exclude". */
FENDEX_API fendex_status fendex_job_add_table(fendex_job *job, const char *option_name,
                                              const char *name);

/* False for a column that the job would not look at, so that it need not be read. With NULL for
 * a name, it says whether the job would look for FENs in all the text of a table that has no column
 * `fen`, `epd` or `movetext`.
 *
 * With the option "row-numbers", `dedup` writes each row of its input tables as 8 bytes, in the
 * machine's order: its input's number times FENDEX_ROWS_MAX, plus its own. Both count from 0. It
 * then opens a table with moves twice, since only its names show that it needs every column. */
FENDEX_API bool fendex_job_needs_column(const fendex_job *job, const char *name);
#define FENDEX_ROWS_MAX ((uint64_t)1 << 40)

/* Fills `boards` with this many numbers for each of a column's FENs: the squares of PNBRQKpnbrqk,
 * with a1 as bit 0, or zeros where the FEN is unreadable. It has room for `rows`, and more are an
 * error. It takes `fens` over, also on failure. */
#define FENDEX_BITBOARDS 12
FENDEX_API fendex_status fendex_bitboards(fendex_job *job, struct ArrowArrayStream *fens,
                                          uint64_t *boards, size_t rows);

/* These two make streams that work as they are read, and report failures through the job, which
 * must outlast them. They work on the job's threads, but open and read tables only on the thread
 * that asks for a batch. */

/* The key of each FEN in a column, or null. It takes `fens` over, also on failure. */
FENDEX_API fendex_status fendex_keys_stream(fendex_job *job, struct ArrowArrayStream *fens,
                                            struct ArrowArrayStream *keys);

/* The job's records, with the columns fen, score, mate, result, move, label and ply. With the
 * option "batch-size", each batch but the last has that many. At its end it commits the job. */
FENDEX_API fendex_status fendex_records_stream(fendex_job *job, struct ArrowArrayStream *records);

#ifdef __cplusplus
}
#endif

#endif
