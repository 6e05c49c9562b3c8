/* Whole reads and writes, and files without a name. */
#pragma once

#include "base/failure.h"

#define AT_CURRENT UINT64_MAX
/* How often a wait for another process looks whether the job was cancelled. */
#define CANCEL_POLL_MS 50

/* As open() and dup(), but never descriptor 0, 1 or 2: were one of those closed, text meant for it
 * would land in the file. A file that this creates is for its owner alone. */
int file_open(const char *path, int flags);
int file_duplicate(int fd);

/* Waits for POLLIN or POLLOUT. False once the job has failed. */
bool file_wait(int fd, short event, failure *error);

/* `offset` may be AT_CURRENT. `name` is for the message. */
bool file_write(int fd, span data, uint64_t offset, const char *name, failure *error);

/* A short read is a failure. */
bool file_read(int fd, char *into, size_t size, uint64_t offset, const char *name, failure *error);

/* Starts the disk on a range now, so that the final fsync has little left to wait for. */
void file_start_sync(int fd, uint64_t offset, uint64_t size);

/* A random hidden name in `folder`. Process ids would clash between containers. */
char *hidden_path(const char *folder, failure *error);

/* A new file in `folder` that vanishes with the process. Where the file system has no such files
 * it gets a hidden name, which `*named` receives; the caller unlinks and frees it. -1 on failure.
 */
int file_create_hidden(const char *folder, char **named, failure *error);

/* The same for a file that will never get a name, and that only its owner may read. */
int file_create_unnamed(const char *folder, failure *error);

bool folder_sync(const char *folder, failure *error);
