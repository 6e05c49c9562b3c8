/* Walks paths and yields each source of text: a file, standard input, or an archive's member, with
 * any compression taken off. */
#pragma once

#include "io/stream.h"

#include <sys/stat.h>

/* Replaces each folder by the files under it. `files` is a path list. */
bool inputs_expand(const buffer *paths, buffer *files, failure *error);

/* The bytes that the files hold; 0 where one is a pipe or the like, whose size nobody knows. */
uint64_t inputs_size(const buffer *files);

typedef struct {
    char *name; /* the receiver frees it */
    /* A plain file, which workers read side by side. The receiver closes it. Else -1. */
    int fd;
    struct stat status;
    stream *text; /* everything else; lasts until the next source */
} input;

typedef struct {
    const buffer *files;
    failure *error;
    size_t next;
    int fd;
    uint64_t seekable_size; /* of that file, or 0 */
    stream *top;
    stream *zip;
} input_walk;

static inline input_walk inputs_begin(const buffer *files, failure *error) {
    return (input_walk){.files = files, .error = error, .fd = -1};
}

/* False after the last, and on failure. */
bool inputs_next(input_walk *walk, input *next);
void inputs_end(input_walk *walk);

#define SQLITE_MAGIC "SQLite format 3"

/* For a database that is given where records are wanted. Returns false. */
bool fail_is_database(failure *error, const char *name);
