/* Walks paths and yields each source of text: a file, standard input, memory or an archive's
 * member, with any compression taken off. */
#pragma once

#include "io/path.h"
#include "io/stream.h"

#include <sys/stat.h>

typedef struct {
    buffer names;    /* a path list */
    buffer contents; /* a span for each, with data only for an input in the caller's memory */
    buffer notes;    /* a path list of the files that inputs_expand() left out */
} input_list;

/* The content of an input that is a table. */
extern const char TABLE_MARK[];

/* Copies the name, and not the content. */
bool input_list_add(input_list *list, const char *name, span content, failure *error);
void input_list_free(input_list *freed);

static inline size_t input_count(const input_list *list) {
    return path_count(&list->names);
}

/* NULL for an input in memory. */
static inline const char *input_path(const input_list *list, size_t number) {
    return BUFFER_ITEMS(span, &list->contents)[number].data ? NULL : path_at(&list->names, number);
}

/* Replaces each folder by the files under it, but for those that only describe its Parquet. */
bool inputs_expand(const input_list *given, input_list *files, failure *error);

/* The bytes that the files hold; 0 where one is a pipe or the like, whose size nobody knows. */
uint64_t inputs_size(const input_list *files);

typedef struct {
    char *name; /* the receiver frees it */
    /* A plain file, which workers read side by side. The receiver closes it. Else -1. */
    int fd;
    struct stat status;
    stream *text;  /* any other bytes; lasts until the next source */
    bool is_table; /* which the receiver opens by its name */
} input;

typedef struct input_ahead input_ahead;

typedef struct {
    const input_list *files;
    failure *error;
    size_t next;
    int fd;
    uint64_t seekable_size; /* of that file, or 0 */
    stream *top;
    stream *zip;
    bool reads_tables;
    size_t threads; /* for unpacking; these two may be 0 */
    size_t memory;
    input_ahead *ahead; /* one for each thread */
    bool is_ahead;      /* it is one of those, and keeps to its one file */
} input_walk;

static inline input_walk inputs_begin(const input_list *files, failure *error) {
    return (input_walk){.files = files, .error = error, .fd = -1};
}

/* False after the last, and on failure. */
bool inputs_next(input_walk *walk, input *next);
void inputs_end(input_walk *walk);

/* Between inputs.c and inputs_ahead.c. Taking is false where the file has yet to be opened. */
void inputs_unpack_ahead(input_walk *walk);
bool inputs_take_ahead(input_walk *walk, size_t number, input *next);
void inputs_drop_ahead(input_walk *walk);

#define SQLITE_MAGIC "SQLite format 3"
#define PARQUET_MAGIC "PAR1\x15"

/* For a database that is given where records are wanted. Returns false. */
bool fail_is_database(failure *error, const char *name);
