#include "store/target.h"

#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_ours(const char *path) {
    span name = span_of(strrchr(path, '/') + 1);
    return span_is(name, MANIFEST_NAME) || span_starts(name, "shard-");
}

/* --force replaces a folder of shards, never one that holds anything else. */
static bool check_folder(const char *path, bool replace, failure *error) {
    if (access(path, F_OK) != 0)
        return true;
    if (!is_folder(path))
        return fail(error, FENDEX_BAD_USAGE, "%s is a file, and --shards writes a folder", path);
    buffer entries = {0};
    folder_list(path, &entries, error);
    for (size_t i = 0; i < BUFFER_COUNT(char *, &entries); i++)
        if (!is_ours(BUFFER_ITEMS(char *, &entries)[i]))
            fail(error, FENDEX_BAD_USAGE, "%s holds other files than shards; name a new folder",
                 path);
    if (entries.size && !replace)
        fail_exists(error, path);
    path_list_free(&entries);
    return !failed(error);
}

static bool create_folder_files(index_target *target, const char *path, size_t shards) {
    size_t size = strlen(path);
    while (size > 1 && path[size - 1] == '/')
        size--;
    char *trimmed = allocate_text(target->error, "%.*s", (int)size, path);
    if (trimmed && check_folder(trimmed, target->replace, target->error))
        target->folder = path_resolve(trimmed, target->error);
    free(trimmed);
    while (!failed(target->error) && target->file_count <= shards)
        pending_open_beside(&target->files[target->file_count++], target->folder, target->error);
    return !failed(target->error);
}

bool target_create(index_target *target, const char *path, size_t shards, bool replace,
                   failure *error) {
    *target = (index_target){.replace = replace, .error = error};
    target->files = allocate(shards + 1, sizeof *target->files, error);
    if (!target->files)
        return false;
    if (shards)
        return create_folder_files(target, path, shards);
    return pending_open(&target->files[target->file_count++], path, replace, error);
}

bool target_append(index_target *target, const char *path, failure *error) {
    *target = (index_target){.error = error};
    if (is_folder(path))
        return fail(error, FENDEX_BAD_USAGE,
                    "--append cannot add to shards; index the new input alone, and merge the two");
    return database_open(&target->appended, path, FOR_WRITING, error);
}

bool target_write_manifest(index_target *target, const catalog *contents) {
    char room[MANIFEST_ROOM];
    return !target->folder ||
           file_write(target->files[target->file_count - 1].fd, manifest_text(contents, room), 0,
                      target->folder, target->error);
}

bool target_sync(index_target *target) {
    for (size_t i = 0; i < target->file_count; i++)
        if (!pending_sync(&target->files[i], target->error))
            return false;
    return true;
}

static void remove_shards(const char *folder) {
    buffer entries = {0};
    folder_list(folder, &entries, &(failure){0});
    for (size_t i = 0; i < BUFFER_COUNT(char *, &entries); i++)
        if (is_ours(BUFFER_ITEMS(char *, &entries)[i]))
            unlink(BUFFER_ITEMS(char *, &entries)[i]);
    path_list_free(&entries);
    rmdir(folder);
}

static bool fill_folder(index_target *target, const char *folder) {
    for (size_t i = 0; i < target->file_count && !failed(target->error); i++) {
        char *path = i + 1 < target->file_count
                         ? shard_path(folder, i, target->error)
                         : allocate_text(target->error, "%s/" MANIFEST_NAME, folder);
        if (path)
            pending_link(&target->files[i], path, target->error);
        free(path);
    }
    return !failed(target->error) && folder_sync(folder, target->error);
}

/* The new folder is put together under a hidden name, and swapped with the old one in one step. */
static bool publish_folder(index_target *target) {
    const char *parent = target->files[0].folder;
    char *staging = allocate_text(target->error, "%s/.fendex-%d-shards", parent, (int)getpid());
    if (staging)
        remove_shards(staging);
    if (!staging || mkdir(staging, 0777) != 0) {
        free(staging);
        return fail_errno(target->error, "create a folder in", parent);
    }
    bool done = fill_folder(target, staging);
    if (done && rename(staging, target->folder) != 0) {
        bool is_taken = errno == ENOTEMPTY || errno == EEXIST;
        if (is_taken && !target->replace)
            done = fail_exists(target->error, target->folder);
        else if (!is_taken ||
                 renameat2(AT_FDCWD, staging, AT_FDCWD, target->folder, RENAME_EXCHANGE) != 0)
            done = fail_errno(target->error, "replace", target->folder);
    }
    remove_shards(staging);
    folder_sync(parent, &(failure){0});
    free(staging);
    return done;
}

bool target_publish(index_target *target) {
    if (target->appended.connection)
        return database_run(&target->appended, "COMMIT");
    if (target->folder)
        return publish_folder(target);
    if (!target->file_count)
        return true;
    pending_file *file = &target->files[0];
    if (!target->replace && access(file->path, F_OK) == 0)
        return fail_exists(target->error, file->path);
    database old;
    bool done =
        database_retire(&old, file->path, target->error) && pending_publish(file, target->error);
    database_close(&old);
    return done;
}

void target_free(index_target *target) {
    for (size_t i = 0; i < target->file_count; i++)
        pending_discard(&target->files[i]);
    database_close(&target->appended);
    free(target->files);
    free(target->folder);
    *target = (index_target){0};
}
