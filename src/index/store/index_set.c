#include "index/store/index_set.h"

#include "io/path.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define OPEN_SHARDS_MAX 64

bool is_index(const char *path, failure *error) {
    bool is_found = database_kind_of(path, error) != NO_DATABASE;
    for (int shard = 0; shard < 2 && !is_found; shard++) {
        char name[PATH_MAX];
        snprintf(name, sizeof name, "%s/shard-%05d.db", path, shard);
        is_found = access(name, F_OK) == 0;
    }
    return is_found;
}

static void close_idle_shards(index_reader *reader) {
    for (size_t i = 0; reader->shards && i < reader->set->shards; i++) {
        database *db = reader->shards[i];
        if (!db || db->walks)
            continue;
        reader->met_damage |= db->is_damaged;
        database_close(db);
        free(db);
        reader->shards[i] = NULL;
        reader->open_count--;
    }
}

void index_reader_close(index_reader *reader) {
    close_idle_shards(reader);
    free(reader->shards);
    reader->shards = NULL;
}

void index_reader_pause(index_reader *reader) {
    for (size_t i = 0; reader->shards && i < reader->set->shards; i++)
        if (reader->shards[i])
            database_pause(reader->shards[i]);
}

static bool take_stamp(const index_set *set, struct stat *stamp) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", set->path, set->is_folder ? "/" MANIFEST_NAME : "");
    return stat(path, stamp) == 0;
}

/* A connection that is opened later must find what the first one found. */
static bool check_is_same(const index_set *set) {
    struct stat now;
    return !set->stamp.st_ino || (take_stamp(set, &now) && is_unchanged(&set->stamp, &now)) ||
           fail(set->error, FENDEX_BAD_INPUT, "%s changed while it was being read", set->path);
}

static bool open_shard(const index_set *set, size_t shard, database *db) {
    if (!set->is_folder)
        return database_open(db, set->path, FOR_READING, set->error) && check_is_same(set);
    char *path = shard_path(set->path, shard, set->error);
    if (path && access(path, F_OK) == 0)
        database_open(db, path, FOR_READING, set->error);
    else if (path && check_is_same(set))
        fail(set->error, FENDEX_BAD_INDEX, "the shard %s is missing", path);
    free(path);
    return !failed(set->error) && check_is_same(set);
}

database *index_reader_shard(index_reader *reader, size_t shard) {
    const index_set *set = reader->set;
    if (failed(set->error))
        return NULL;
    if (reader->shards && reader->shards[shard])
        return database_resume(reader->shards[shard]) ? reader->shards[shard] : NULL;
    if (reader->open_count >= (reader->cache ? OPEN_SHARDS_MAX : 1))
        close_idle_shards(reader);
    if (!reader->shards &&
        !(reader->shards = allocate(set->shards, sizeof(database *), set->error)))
        return NULL;
    database *db = reader->shards[shard] = allocate(1, sizeof *db, set->error);
    reader->open_count += db != NULL;
    if (!db || !open_shard(set, shard, db)) {
        close_idle_shards(reader);
        return NULL;
    }
    if (reader->cache)
        database_limit_cache(db, reader->cache);
    return db;
}

static int64_t data_version(index_set *set) {
    int64_t version = -1;
    database *db = index_reader_shard(&set->reader, 0);
    if (db)
        database_number(db, "PRAGMA data_version", &version);
    return version;
}

bool index_set_is_current(index_set *set) {
    struct stat now;
    /* The name comes first: a connection to a file that was replaced must not take a lock again. */
    return take_stamp(set, &now) && is_unchanged(&set->stamp, &now) &&
           (set->is_folder || data_version(set) == set->data_version);
}

bool index_set_check_total(const index_set *set, uint64_t positions) {
    return positions == set->contents.totals.positions ||
           fail(set->error, FENDEX_BAD_INDEX,
                "%s is damaged: %" PRIu64 " of its %" PRIu64 " positions can be read; run verify",
                set->path, positions, set->contents.totals.positions);
}

bool index_set_stores_games(const index_set *set) {
    const catalog *contents = &set->contents;
    if (contents->shards > set->shards && contents->shard)
        return false;
    for (size_t id = 1; id <= catalog_source_count(contents); id++)
        if (catalog_source(contents, id)->stores_games)
            return true;
    return false;
}

static bool add_shard(index_set *set, size_t shard) {
    database *db = index_reader_shard(&set->reader, shard);
    catalog other = {0};
    catalog *read = shard ? &other : &set->contents;
    if (db && (shard ? catalog_read_totals : catalog_read)(read, db) && set->is_folder &&
        (read->shard != shard || read->shards != set->shards || read->build != set->contents.build))
        fail(set->error, FENDEX_BAD_INDEX,
             "%s is not shard %zu of the same build as the rest of %s", db->path, shard, set->path);
    tally_add(&set->contents.totals, &other.totals);
    catalog_free(&other);
    return !failed(set->error);
}

bool index_set_open_shards(index_set *set, const char *path, size_t shards, failure *error) {
    *set = (index_set){.path = path,
                       .is_folder = shards > 0,
                       .shards = MAX(shards, 1),
                       .reader = {.set = set},
                       .error = error};
    for (size_t shard = 0; shard < set->shards; shard++)
        if (!add_shard(set, shard))
            return false;
    take_stamp(set, &set->stamp);
    if (set->is_folder)
        return true;
    set->data_version = data_version(set);
    return !failed(error) &&
           (!database_has_moved(set->reader.shards[0]) ||
            fail(error, FENDEX_BAD_INPUT, "%s changed while it was being read", path));
}

bool index_set_open_any(index_set *set, const char *path, failure *error) {
    if (!is_folder(path))
        return index_set_open_shards(set, path, 0, error);
    *set = (index_set){0};
    manifest stated;
    if (!manifest_parse(path, &stated, error))
        return fail(error, FENDEX_BAD_INDEX,
                    "%s has no readable " MANIFEST_NAME
                    ": it is no folder of shards, or its build did not finish",
                    path);
    if (stated.version > (uint64_t)NEWEST_VERSION)
        return fail(error, FENDEX_BAD_INDEX, "%s has a newer format version; upgrade fendex", path);
    return index_set_open_shards(set, path, stated.shards, error) &&
           (stated.build == set->contents.build ||
            fail(error, FENDEX_BAD_INDEX,
                 "the shards in %s are from another build than its manifest", path));
}

bool index_set_open(index_set *set, const char *path, failure *error) {
    if (!index_set_open_any(set, path, error) || set->contents.shards <= set->shards)
        return !failed(error);
    char *folder = path_folder(path, error);
    if (folder)
        fail(error, FENDEX_BAD_USAGE, "%s is one shard of an index; name its folder, %s", path,
             folder);
    free(folder);
    return false;
}

void index_set_close(index_set *set) {
    index_reader_close(&set->reader);
    catalog_free(&set->contents);
}
