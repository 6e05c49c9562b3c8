/* A file that appears under its name only when it is complete. Until then it has no name, so even
 * kill -9 leaves nothing behind. */
#pragma once

#include "base/failure.h"

typedef struct {
    char *path; /* with links resolved */
    char *folder;
    char *hidden_name;
    char *old_name; /* of the file that it replaced, while that can still be undone */
    int fd;
    bool replace;
    bool can_withdraw;
} pending_file;

/* Fails with FENDEX_EXISTS where something is at `path` and may not be replaced. Call
 * pending_discard() whatever the result. */
bool pending_open(pending_file *file, const char *path, bool replace, failure *error);

/* A file on the same file system as `path`, to be named by pending_link(). */
bool pending_open_beside(pending_file *file, const char *path, failure *error);

bool pending_sync(pending_file *file, failure *error);

/* Gives the file a new name, which must be free. */
bool pending_link(pending_file *file, const char *path, failure *error);

/* A link cannot replace a file, and SQLite opens only what has a name. */
bool pending_take_hidden_name(pending_file *file, failure *error);

/* With `may_withdraw`, a file that is replaced is kept until pending_discard(). */
bool pending_publish(pending_file *file, bool may_withdraw, failure *error);

/* Puts back what was there before pending_publish(). */
void pending_withdraw(pending_file *file);
void pending_discard(pending_file *file);

/* Gives an open file or folder the owner, group and permissions of `model`, as far as this user
 * may. Does nothing where there is no model. */
void copy_access(const char *model, int fd);

bool fail_exists(failure *error, const char *path);
