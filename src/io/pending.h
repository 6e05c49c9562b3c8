/* A file that appears under its name only when it is complete. Until then it has no name, so even
 * kill -9 leaves nothing behind. */
#pragma once

#include "base/failure.h"

typedef struct {
    char *path; /* with links resolved */
    char *folder;
    char *hidden_name;
    int fd;
    bool replace;
} pending_file;

/* Fails with FENDEX_EXISTS where something is at `path` and may not be replaced. Call
 * pending_discard() whatever the result. */
bool pending_open(pending_file *file, const char *path, bool replace, failure *error);

/* A file on the same file system as `path`, to be named by pending_link(). */
bool pending_open_beside(pending_file *file, const char *path, failure *error);

bool pending_sync(pending_file *file, failure *error);

/* Gives the file a new name, which must be free. */
bool pending_link(pending_file *file, const char *path, failure *error);

bool pending_publish(pending_file *file, failure *error);
void pending_discard(pending_file *file);

/* An absolute path without links, for a file that need not exist yet. */
char *path_resolve(const char *path, failure *error);

bool fail_exists(failure *error, const char *path);
