#include "io/database/shard_folder.h"

#include "base/text.h"
#include "io/file.h"
#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define SHARD_NAME "shard-%05zu.db"
#define NAME_ROOM 32

char *shard_path(const char *folder, size_t shard, failure *error) {
    return allocate_text(error, "%s/" SHARD_NAME, folder, shard);
}

/* The manifest follows the shards. */
static const char *file_name(size_t number, size_t shards, char room[NAME_ROOM]) {
    snprintf(room, NAME_ROOM, SHARD_NAME, number);
    return number < shards ? room : MANIFEST_NAME;
}

span manifest_text(uint64_t shards, uint64_t build, char room[MANIFEST_ROOM]) {
    snprintf(room, MANIFEST_ROOM,
             "{\"format\":\"fendex-shards\",\"version\":%d,\"shards\":%" PRIu64
             ",\"build\":\"%" PRIu64 "\"}\n",
             NEWEST_VERSION, shards, build);
    return span_of(room);
}

bool manifest_parse(const char *folder, manifest *into, failure *error) {
    char path[PATH_MAX];
    char text[4 * KIB];
    snprintf(path, sizeof path, "%s/" MANIFEST_NAME, folder);
    int fd = file_open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return false;
    ssize_t size = read(fd, text, sizeof text);
    close(fd);
    database db;
    database_open_memory(&db, error);
    sqlite3_stmt *row = database_statement(
        &db,
        "SELECT json_extract(?1, '$.version'), json_extract(?1, '$.shards'), json_extract(?1, "
        "'$.build')"
        " WHERE CASE WHEN json_valid(?1) THEN json_extract(?1, '$.format') END = 'fendex-shards'");
    if (row)
        sqlite3_bind_text(row, 1, text, (int)MAX(size, 0), SQLITE_STATIC);
    bool is_ours = database_step(&db, row) && text_to_count(column_bytes(row, 0), &into->version) &&
                   text_to_count(column_bytes(row, 1), &into->shards) &&
                   text_to_count(column_bytes(row, 2), &into->build) &&
                   into->shards - 1 < SHARDS_MAX;
    database_close(&db);
    return is_ours;
}

static bool is_of_index(const char *path, uint64_t shards, failure *error) {
    const char *name = path_name(path);
    size_t number = span_starts(span_of(name), "shard-") ? strtoul(name + 6, NULL, 10) : shards;
    struct stat status;
    return shards && strcmp(name, file_name(number, shards, (char[NAME_ROOM]){0})) == 0 &&
           lstat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (number == shards || database_kind_of(path, error) == OUR_DATABASE);
}

static bool check_replaceable(shard_folder *folder, const char *path, failure *error) {
    if (access(path, F_OK) != 0)
        return true;
    if (!is_folder(path))
        return fail(error, FENDEX_BAD_USAGE, "%s is a file, and --shards writes a folder", path);
    buffer entries = {0};
    manifest stated;
    folder->old_shards = manifest_parse(path, &stated, error) ? stated.shards : 0;
    folder_list_all(path, &entries, error);
    for (size_t i = 0; i < path_count(&entries) && !failed(error); i++)
        if (!is_of_index(path_at(&entries, i), folder->old_shards, error))
            fail(error, FENDEX_BAD_USAGE,
                 "%s holds other files than a finished index, such as %s; name a new folder", path,
                 path_name(path_at(&entries, i)));
    if (entries.size && !folder->replace)
        fail_exists(error, path);
    path_list_free(&entries);
    return !failed(error);
}

bool shard_folder_open(shard_folder *folder, const char *path, size_t shards, bool replace,
                       failure *error) {
    *folder = (shard_folder){.replace = replace, .shards = shards};
    size_t size = strlen(path);
    while (size > 1 && path[size - 1] == '/')
        size--;
    char *trimmed = allocate_text(error, "%.*s", (int)size, path);
    if (trimmed && check_replaceable(folder, trimmed, error))
        folder->path = path_resolve(trimmed, error);
    free(trimmed);
    return folder->path != NULL;
}

/* Allocates nothing, so that it cannot fail for want of memory. */
static void remove_folder(const char *path, uint64_t shards) {
    int fd = file_open(path, O_RDONLY | O_DIRECTORY);
    for (size_t i = 0; fd >= 0 && i <= shards && shards; i++)
        unlinkat(fd, file_name(i, shards, (char[NAME_ROOM]){0}), 0);
    if (fd >= 0)
        close(fd);
    rmdir(path);
}

static bool assemble(const shard_folder *folder, const char *staging, pending_file *files,
                     failure *error) {
    char *model = allocate_text(error, "%s/" MANIFEST_NAME, folder->path);
    for (size_t i = 0; i <= folder->shards && !failed(error); i++) {
        char *path = allocate_text(error, "%s/%s", staging,
                                   file_name(i, folder->shards, (char[NAME_ROOM]){0}));
        if (path && pending_link(&files[i], path, error))
            copy_access(model, files[i].fd);
        free(path);
    }
    free(model);
    int fd = file_open(staging, O_RDONLY | O_DIRECTORY);
    if (fd >= 0) {
        copy_access(folder->path, fd);
        close(fd);
    }
    return !failed(error) && folder_sync(staging, error);
}

/* Where the file system cannot swap in one step, `path` is missing for an instant. */
static bool swap_folders(const char *hidden, const char *path) {
    if (renameat2(AT_FDCWD, hidden, AT_FDCWD, path, RENAME_EXCHANGE) == 0)
        return true;
    char aside[PATH_MAX];
    snprintf(aside, sizeof aside, "%s-old", hidden);
    if ((errno != EINVAL && errno != ENOSYS && errno != EOPNOTSUPP) || rename(path, aside) != 0)
        return false;
    bool swapped = rename(hidden, path) == 0;
    int cause = errno;
    rename(aside, swapped ? hidden : path);
    errno = cause;
    return swapped;
}

bool shard_folder_publish(shard_folder *folder, pending_file *files, failure *error) {
    const char *parent = files[0].folder;
    char *staging = hidden_path(parent, error);
    if (!staging || mkdir(staging, 0777) != 0) {
        free(staging);
        return fail_errno(error, "create a folder in", parent);
    }
    /* Files may have come into the folder since it was opened. */
    if (assemble(folder, staging, files, error) && check_replaceable(folder, folder->path, error)) {
        bool has_old = is_folder(folder->path);
        folder->is_published =
            (has_old ? swap_folders(staging, folder->path) : rename(staging, folder->path) == 0) ||
            fail_errno(error, "replace", folder->path);
        folder->old_path = folder->is_published && has_old ? staging : NULL;
    }
    if (!folder->is_published)
        remove_folder(staging, folder->shards);
    if (!folder->old_path)
        free(staging);
    folder_sync(parent, &(failure){0});
    return folder->is_published;
}

void shard_folder_withdraw(shard_folder *folder) {
    if (folder->is_published && !folder->old_path) {
        remove_folder(folder->path, folder->shards);
    } else if (folder->is_published && !swap_folders(folder->old_path, folder->path)) {
        free(folder->old_path); /* it is the only copy, and stays */
        folder->old_path = NULL;
    }
    folder->is_published = false;
}

void shard_folder_discard(shard_folder *folder) {
    if (folder->old_path)
        remove_folder(folder->old_path, folder->old_shards);
    free(folder->old_path);
    free(folder->path);
    *folder = (shard_folder){0};
}
