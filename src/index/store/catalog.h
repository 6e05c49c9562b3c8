/* index/store/ reads and writes an index, whose tables docs/index-format.md describes. A position
 * is a key with an id and a count. An occurrence is one place where it was found
 * (scan/occurrence.h): the first lies in the position's row, and the others are its repeats. A
 * shard is an index of one range of ids, and an index set is one index or a folder of shards
 * (index_set.h).
 *
 * A new index is written as finished pages (bulk.h), and a few rows are added to an existing one
 * through SQL (sql_writer.h). A walk reads the positions in the order of their ids (walk.h).
 *
 * The catalog is the small tables of an index: its key options, sources and totals. */
#pragma once

#include "index/store/values.h"
#include "scan/source_info.h"

typedef struct {
    key_rules rules;
    buffer sources;
    tally totals;
    uint64_t shard;
    uint64_t shards; /* 0 for a whole index */
    uint64_t build;
    uint64_t min_count; /* this and the next are 0 where nothing was left out */
    uint64_t places;
    bool is_bare; /* by --places 0: it has no occurrences and no games */
} catalog;

static inline size_t catalog_source_count(const catalog *of) {
    return BUFFER_COUNT(source_info, &of->sources);
}

/* Ids count from 1. */
static inline source_info *catalog_source(const catalog *of, uint64_t id) {
    return &BUFFER_ITEMS(source_info, &of->sources)[id - 1];
}

/* Whether a position may lack the rows of some records. */
static inline bool catalog_caps_places(const catalog *of) {
    return of->places || of->is_bare;
}

static inline bool catalog_is_thinned(const catalog *of) {
    return of->min_count || catalog_caps_places(of);
}

/* Copies the path and the recipe. */
bool catalog_add_source(catalog *to, const source_info *added, failure *error);

source_counts catalog_counts(const catalog *of);

/* Sets the summary's totals to those of an index. */
void job_summarize_index(fendex_job *job, const catalog *contents);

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
