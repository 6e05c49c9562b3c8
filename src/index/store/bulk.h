/* Writes a new index as finished pages, from many threads. SQLite itself makes the schema and the
 * totals, in memory. sql_writer.h is the reference for this writer. */
#pragma once

#include "index/store/codec.h"
#include "index/store/pages/btree.h"
#include "index/store/reject_log.h"
#include "index/store/summary.h"

enum {
    TREE_POSITIONS,
    TREE_REPEATS,
    TREE_SUMMARIES,
    TREE_GAMES,
    TREE_COPIES,
    SEGMENT_TREES, /* those so far are written side by side */
    TREE_REJECTS = SEGMENT_TREES,
    TREE_SOURCES,
    TREE_NAMES,
    TREE_COUNT
};

typedef struct {
    page_file file;
    database image;
    size_t image_size;
    btree trees[TREE_COUNT];
    catalog *contents;
    atomic_bool *uses_source; /* by id, in a shard that lists only the sources that it uses */
    uint64_t entries_most;
    int64_t next_id; /* no lower id is free */
    bool ids_exhausted;
} bulk_writer;

/* One worker's share of the rows: a range of the hash, or of the games. Reused from range to range.
 */
typedef struct {
    bulk_writer *writer;
    page_run run;
    leaf_run leaves[SEGMENT_TREES];
    tally totals;
    hash_range range;
    /* The position being written: */
    uint64_t count;
    uint64_t rows;
    int64_t hash;
    int64_t id;
    bool holds_position; /* until its count is known */
    size_t key_size;
    occurrence first;
    position_summary summary; /* once it has more than that */
    buffer first_text;        /* its key, tail and label */
    cache_gap gap;
} bulk_segment;

/* `contents` has its sources and receives the totals. Call bulk_free() whatever the result. */
bool bulk_begin(bulk_writer *writer, int fd, const char *name, catalog *contents, failure *error);

/* Segments are numbered from 0 in hash order. `run.limit` says how many bytes one may hold. */
void bulk_segment_begin(bulk_segment *segment, bulk_writer *writer, uint64_t number,
                        hash_range range);

/* In the order of hash, key and occurrence. `may_repeat` is false where the next key is known to
 * differ. */
bool bulk_segment_add(bulk_segment *segment, int64_t hash, span key, const occurrence *added,
                      bool may_repeat);

/* In the order of their ids. `record` is as values_write() made it. */
bool bulk_segment_add_game(bulk_segment *segment, bool is_copy, int64_t id, span record);
bool bulk_segment_end(bulk_segment *segment);
void bulk_segment_free(bulk_segment *segment);

bool bulk_finish(bulk_writer *writer, const other_rows *others);
void bulk_free(bulk_writer *writer);

bool fail_ids_exhausted(failure *error);
