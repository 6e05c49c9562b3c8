/* Whole reads and writes, and files without a name. */
#pragma once

#include "base/failure.h"

#define AT_CURRENT UINT64_MAX

/* `offset` may be AT_CURRENT. `name` is for the message. */
bool file_write(int fd, span data, uint64_t offset, const char *name, failure *error);

/* A short read is a failure. */
bool file_read(int fd, char *into, size_t size, uint64_t offset, const char *name, failure *error);

/* Starts the disk on a range now, so that the final fsync has little left to wait for. */
void file_start_sync(int fd, uint64_t offset, uint64_t size);

/* A new file in `folder` that vanishes with the process. Where the file system has no such files
 * it gets a hidden name, which `*named` receives; the caller unlinks and frees it. -1 on failure.
 */
int file_create_hidden(const char *folder, char **named, failure *error);

char *path_folder(const char *path, failure *error);
bool folder_sync(const char *folder, failure *error);

/* The entries of a folder in byte order, hidden ones left out. Free with path_list_free(). */
bool folder_list(const char *folder, buffer *paths, failure *error);

/* A path list is a buffer of `char *` that it owns. A NULL `path` is a failure already reported. */
bool path_list_add(buffer *paths, char *path, failure *error);
void path_list_free(buffer *paths);

static inline size_t path_count(const buffer *paths) {
    return BUFFER_COUNT(char *, paths);
}

static inline const char *path_at(const buffer *paths, size_t number) {
    return BUFFER_ITEMS(char *, paths)[number];
}

bool is_folder(const char *path);
bool is_sqlite_file(const char *path);

#define SQLITE_MAGIC "SQLite format 3"
