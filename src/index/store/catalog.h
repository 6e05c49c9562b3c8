/* store/ reads and writes an index, whose tables docs/index-format.md describes. A position is a
 * key with an id and a count. An occurrence is one place where it was found (occurrence.h): the
 * first lies in the position's row, and the others are its repeats. A shard is an index of one
 * range of ids, and an index set is one index or a folder of shards (index_set.h).
 *
 * A new index is written as finished pages (pages/bulk.h), and an existing one is changed
 * through SQL (sql_writer.h). A walk reads the positions in the order of their ids (walk.h).
 *
 * The catalog is the small tables of an index: its key options, sources and totals. */
#pragma once

#include "base/totals.h"
#include "chess/rules.h"
#include "index/store/values.h"

#define DIGEST_DIGITS 32

/* Totals over positions, and the few largest groups, which are kept so that reporting them needs no
 * scan of the index. */
#define LARGEST_KEPT 10

typedef struct {
    int64_t id;
    uint64_t count;
    char key[FENDEX_KEY_CAPACITY];
} ranked_position;

typedef struct {
    uint64_t records;
    uint64_t positions;
    uint64_t groups;
    size_t largest_count;
    ranked_position largest[LARGEST_KEPT]; /* by count, then key */
} tally;

/* Offers a group; an id that is already listed gets the new count. */
void tally_rank(tally *to, int64_t id, span key, uint64_t count);

/* Notes that a position's count went from `before`, which may be 0, to `after`. */
static inline void tally_position(tally *to, int64_t id, span key, uint64_t before,
                                  uint64_t after) {
    to->records += after - before;
    to->positions += before == 0;
    to->groups += before < 2 && after >= 2;
    if (after >= MAX(to->largest[LARGEST_KEPT - 1].count, 2))
        tally_rank(to, id, key, after);
}

/* The two must have no position in common. */
void tally_add(tally *to, const tally *other);

typedef struct {
    uint64_t records;
    uint64_t rejected;
    uint64_t ep_dropped;
    uint64_t castling_dropped;
} source_counts;

typedef struct {
    char *path; /* empty for one that was replaced */
    char digest[DIGEST_DIGITS + 1];
    source_counts counts;
    bool chess960;
    bool stores_games; /* the index holds the tags and moves of its games */
    label_shape labels;
    uint32_t selection; /* a hash of the options that selected its records; 0 if unknown or empty */
    uint64_t slice;     /* 1 + the offset of the part that was read, or 0 for all of it */
    char *recipe;       /* how it was read (index/build/recipe.h); NULL from an earlier release */
    uint64_t recipe_hash; /* which that has in its place */
} source_info;

typedef struct {
    key_rules rules;
    buffer sources;
    tally totals;
    uint64_t shard;
    uint64_t shards; /* 0 for a whole index */
    uint64_t build;
    uint64_t min_count; /* this and the next are 0 where nothing was left out */
    uint64_t places;
} catalog;

static inline size_t catalog_source_count(const catalog *of) {
    return BUFFER_COUNT(source_info, &of->sources);
}

/* Ids count from 1. */
static inline source_info *catalog_source(const catalog *of, uint64_t id) {
    return &BUFFER_ITEMS(source_info, &of->sources)[id - 1];
}

/* Whether some records have no row. */
static inline bool catalog_is_thinned(const catalog *of) {
    return of->min_count || of->places;
}

/* Copies the path and the recipe. */
bool catalog_add_source(catalog *to, const source_info *added, failure *error);

void source_counts_add(source_counts *to, const source_counts *more);
source_counts catalog_counts(const catalog *of);

/* Sets the members that every summary has. `totals` is NULL where positions were not counted. */
void summarize(total_list *into, const tally *totals, const source_counts *counts);

/* Equal for the shards of one build, wherever each was made. */
uint64_t catalog_build_id(const catalog *of);

bool catalog_read(catalog *into, database *db);

/* Offers each id, key and count that a query gives to the largest groups. */
bool catalog_rank(catalog *into, database *db, const char *sql);

/* All but the sources. */
bool catalog_read_totals(catalog *into, database *db);

/* Calls it damage where one of a file's totals does not fit the others, or the index's sources. */
bool catalog_check_meta(const catalog *whole, database *db);

enum { SOURCE_COLUMNS = 10 };

/* The row has NULL in the place of its id. */
void source_row(const source_info *source, sql_value row[SOURCE_COLUMNS]);

/* Writes the sources from id `first` on. */
bool catalog_write_sources(const catalog *from, uint64_t first, database *db);
bool catalog_write_totals(const catalog *from, database *db);
void catalog_free(catalog *freed);
