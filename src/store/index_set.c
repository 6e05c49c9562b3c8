#include "store/index_set.h"

#include "io/path.h"
#include "store/schema.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define OPEN_SHARDS_MAX 64

bool is_index(const char *path, failure *error) {
    char first_shard[PATH_MAX];
    char second_shard[PATH_MAX];
    snprintf(first_shard, sizeof first_shard, "%s/shard-00000.db", path);
    snprintf(second_shard, sizeof second_shard, "%s/shard-00001.db", path);
    return database_kind_of(path, error) != NO_DATABASE || access(first_shard, F_OK) == 0 ||
           access(second_shard, F_OK) == 0;
}

void index_reader_close(index_reader *reader) {
    for (size_t i = 0; reader->shards && i < reader->set->shards; i++) {
        if (reader->shards[i]) {
            reader->met_damage |= reader->shards[i]->is_damaged;
            database_close(reader->shards[i]);
        }
        free(reader->shards[i]);
    }
    free(reader->shards);
    reader->shards = NULL;
    reader->open_count = 0;
}

static bool open_shard(const index_set *set, size_t shard, database *db) {
    if (!set->is_folder)
        return database_open(db, set->path, FOR_READING, set->error);
    char *path = shard_path(set->path, shard, set->error);
    if (path && access(path, F_OK) != 0)
        fail(set->error, FENDEX_BAD_INDEX, "the shard %s is missing", path);
    else if (path)
        database_open(db, path, FOR_READING, set->error);
    free(path);
    return !failed(set->error);
}

database *index_reader_shard(index_reader *reader, size_t shard) {
    const index_set *set = reader->set;
    if (failed(set->error))
        return NULL;
    if (reader->shards && reader->shards[shard])
        return reader->shards[shard];
    if (reader->open_count >= (reader->cache ? OPEN_SHARDS_MAX : 1))
        index_reader_close(reader);
    if (!reader->shards &&
        !(reader->shards = allocate(set->shards, sizeof(database *), set->error)))
        return NULL;
    database *db = reader->shards[shard] = allocate(1, sizeof *db, set->error);
    reader->open_count++;
    if (db && open_shard(set, shard, db) && reader->cache)
        database_limit_cache(db, reader->cache);
    return failed(set->error) ? NULL : db;
}

bool index_reader_occurrences(index_reader *reader, hash_range range, bool by_hash,
                              occurrence_fn *call, void *context) {
    const index_set *set = reader->set;
    read_route route = range.first == range.last ? BY_SQL : BY_PAGES;
    for (size_t i = hash_part(range.first, set->shards); i <= hash_part(range.last, set->shards);
         i++) {
        database *db = index_reader_shard(reader, i);
        hash_range ids = range;
        if (!db || (by_hash && !rows_id_range(db, &ids)) ||
            !rows_occurrences(db, ids, route, catalog_source_count(&set->contents), call, context))
            return false;
    }
    return true;
}

bool index_reader_positions(index_reader *reader, hash_range ids, uint64_t min_count,
                            bool conflicts, position_fn *call, void *context) {
    const index_set *set = reader->set;
    for (size_t i = hash_part(ids.first, set->shards); i <= hash_part(ids.last, set->shards); i++) {
        database *db = index_reader_shard(reader, i);
        if (!db || !rows_positions(db, ids, min_count, conflicts, call, context))
            return false;
    }
    return true;
}

static bool add_shard(index_set *set, size_t shard) {
    database *db = index_reader_shard(&set->reader, shard);
    catalog other = {0};
    catalog *read = shard ? &other : &set->contents;
    if (db && catalog_read(read, db) && set->is_folder &&
        (read->shard != shard || read->shards != set->shards || read->build != set->contents.build))
        fail(set->error, FENDEX_BAD_INDEX,
             "%s is not shard %zu of the same build as the rest of %s", db->path, shard, set->path);
    tally_add(&set->contents.totals, &other.totals);
    catalog_free(&other);
    return !failed(set->error);
}

static bool open_all(index_set *set, const char *path, size_t shards, failure *error) {
    *set = (index_set){.path = path,
                       .is_folder = shards > 0,
                       .shards = MAX(shards, 1),
                       .reader = {.set = set},
                       .error = error};
    for (size_t shard = 0; shard < set->shards; shard++)
        if (!add_shard(set, shard))
            return false;
    return true;
}

bool index_set_open_unsealed(index_set *set, const char *path, size_t shards, failure *error) {
    return open_all(set, path, shards, error);
}

bool index_set_open(index_set *set, const char *path, failure *error) {
    if (!is_folder(path))
        return open_all(set, path, 0, error);
    *set = (index_set){0};
    manifest stated;
    if (!manifest_read(path, &stated))
        return fail(error, FENDEX_BAD_INDEX,
                    "%s has no readable " MANIFEST_NAME
                    ": it is no folder of shards, or its build did not finish",
                    path);
    if (stated.version > FORMAT_VERSION)
        return fail(error, FENDEX_BAD_INDEX, "%s has a newer format version; upgrade fendex", path);
    return open_all(set, path, stated.shards, error) &&
           (stated.build == set->contents.build ||
            fail(error, FENDEX_BAD_INDEX,
                 "the shards in %s are from another build than its manifest", path));
}

bool index_set_adopt(index_set *set, database *db) {
    *set = (index_set){.path = db->path, .shards = 1, .reader = {.set = set}, .error = db->error};
    set->reader.shards = allocate(1, sizeof(database *), db->error);
    if (!set->reader.shards) {
        database_close(db);
        free(db);
        return false;
    }
    set->reader.shards[0] = db;
    return database_run(db, "BEGIN") && catalog_read(&set->contents, db);
}

void index_set_close(index_set *set) {
    index_reader_close(&set->reader);
    catalog_free(&set->contents);
}
