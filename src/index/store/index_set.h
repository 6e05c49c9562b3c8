/* An index as its readers see it: one file, or a folder of shards with a manifest. */
#pragma once

#include "index/store/rows.h"
#include "io/database/shard_folder.h"

#include <sys/stat.h>

typedef struct index_set index_set;

/* One thread's connections. */
typedef struct {
    const index_set *set;
    database **shards;
    size_t open_count;
    size_t cache; /* bytes for each connection, or 0 for the least */
    bool met_damage;
} index_reader;

struct index_set {
    const char *path;
    bool is_folder;
    size_t shards;     /* 1 for a file */
    struct stat stamp; /* of the file, or of the manifest */
    int64_t data_version;
    catalog contents;
    index_reader reader; /* for the opening thread; until paused, it keeps a file from changing */
    failure *error;
};

/* True for any SQLite file, and for a folder with shards, complete or not. */
bool is_index(const char *path, failure *error);

/* `path` must outlive the set, which must not move. Call index_set_close() whatever the result. */
bool index_set_open(index_set *set, const char *path, failure *error);

/* The same, but it takes one shard of a larger index too. */
bool index_set_open_any(index_set *set, const char *path, failure *error);

/* Opens a folder of so many shards, without its manifest; or a file, where `shards` is 0. */
bool index_set_open_shards(index_set *set, const char *path, size_t shards, failure *error);

void index_set_close(index_set *set);

/* False where the path now leads to another index, or the index has changed, since it was opened.
 * While that is so, the set must not be read. */
bool index_set_is_current(index_set *set);

/* Fails unless the walks that covered all ids met as many positions as the index states. */
bool index_set_check_total(const index_set *set, uint64_t positions);

/* False in format 1, where no source had games, and for a later shard that is opened alone. */
bool index_set_stores_games(const index_set *set);

/* In a transaction; NULL on failure. Valid until the reader is asked for another shard, or for as
 * long as a walk is in it. */
database *index_reader_shard(index_reader *reader, size_t shard);

/* Gives up the reader's locks. */
void index_reader_pause(index_reader *reader);
void index_reader_close(index_reader *reader);
