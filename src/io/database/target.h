/* Where a job's index goes, held back until the commit: a new file, a new folder of shards, or an
 * open transaction on an existing index.
 *
 * A new index does not take the name of an old one, but is copied into it. A client that still had
 * the old file open would take the journal of a later append for its own ("How To Corrupt An SQLite
 * Database File", 2.4). */
#pragma once

#include "io/database/shard_folder.h"

/* Zero it, and set the first two. Call target_free() whatever the result. */
typedef struct {
    failure *error;
    bool is_intermediate; /* a part or shard of a build, to which nobody appends */
    pending_file *files;  /* for a folder, the last is the manifest */
    size_t file_count;
    shard_folder folder;
    bool has_claim;
    int claim;
    database appended;
    database replaced;
    database finished; /* the new file, while it is copied into one of those two */
    size_t cache;      /* bytes for the writes of an append */
} index_target;

/* Waits for the other jobs that create or append to the index: for as long as it takes if it does
 * not exist yet, and else while they get on with it. */
bool target_wait_turn(index_target *target, const char *path);

/* `shards` is 0 for a single file. */
bool target_create(index_target *target, const char *path, size_t shards, bool replace);

bool target_sync(index_target *target);

/* For a new file or folder; as pending_publish() and pending_withdraw(). */
bool target_publish(index_target *target, bool may_withdraw);
void target_withdraw(index_target *target);

/* For a transaction. It cannot be undone, so it is a job's last step. */
bool target_commit(index_target *target);
void target_free(index_target *target);
