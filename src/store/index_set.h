/* An index as its readers see it: one file, or a folder of shards with a manifest. */
#pragma once

#include "store/manifest.h"
#include "store/rows.h"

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
    size_t shards; /* 1 for a file */
    catalog contents;
    index_reader reader; /* for the opening thread; it keeps a file from changing meanwhile */
    failure *error;
};

/* True for any SQLite file, and for a folder with shards, complete or not. */
bool is_index(const char *path, failure *error);

/* `path` must outlive the set, which must not move. Call index_set_close() whatever the result. */
bool index_set_open(index_set *set, const char *path, failure *error);

/* Opens a folder that has `shards` shards and no manifest yet. */
bool index_set_open_unsealed(index_set *set, const char *path, size_t shards, failure *error);

/* Takes over an open connection, allocated with allocate(). */
bool index_set_adopt(index_set *set, database *db);
void index_set_close(index_set *set);

/* NULL on failure. Valid until the reader is asked for another shard. */
database *index_reader_shard(index_reader *reader, size_t shard);

/* The occurrences of the positions whose ids are in a range. With `by_hash`, also of those whose
 * hashes are, and perhaps a few more. */
bool index_reader_occurrences(index_reader *reader, hash_range range, bool by_hash,
                              occurrence_fn *call, void *context);
bool index_reader_positions(index_reader *reader, hash_range ids, uint64_t min_count,
                            bool conflicts, position_fn *call, void *context);
void index_reader_close(index_reader *reader);
