/* Names of files: lists of them, and what one leads to. */
#pragma once

#include "base/failure.h"

#include <sys/stat.h>

char *path_folder(const char *path, failure *error);

static inline const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* An absolute path without links, for a file that need not exist yet. */
char *path_resolve(const char *path, failure *error);

/* The open descriptor that a name such as /dev/stdout or /dev/fd/3 stands for, or -1. "-" stands
 * for `standard`. */
int path_descriptor(const char *path, int standard);

/* $TMPDIR, or /tmp. */
const char *system_tmp(void);

/* Also what macOS adds to a zip archive, and Spark's unfinished work and its mark of success. */
bool is_hidden_name(span name);

bool is_folder(const char *path);

static inline bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static inline bool is_unchanged(const struct stat *before, const struct stat *now) {
    return is_same_file(before, now) && before->st_size == now->st_size &&
           before->st_mtim.tv_sec == now->st_mtim.tv_sec &&
           before->st_mtim.tv_nsec == now->st_mtim.tv_nsec;
}

/* The entries of a folder in byte order, as a path list. The first leaves out hidden ones. */
bool folder_list(const char *folder, buffer *paths, failure *error);
bool folder_list_all(const char *folder, buffer *paths, failure *error);

/* A path list is a buffer of `char *` that it owns. A NULL `path` is a failure already reported. */
bool path_list_add(buffer *paths, char *path, failure *error);
void path_list_free(buffer *paths);

static inline size_t path_count(const buffer *paths) {
    return BUFFER_COUNT(char *, paths);
}

static inline const char *path_at(const buffer *paths, size_t number) {
    return BUFFER_ITEMS(char *, paths)[number];
}
