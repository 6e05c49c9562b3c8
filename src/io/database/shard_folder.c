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

char *shard_path(const char *folder, size_t shard, failure *error) {
    return allocate_text(error, "%s/shard-%05zu.db", folder, shard);
}

span manifest_text(const manifest *stated, char room[MANIFEST_ROOM]) {
    snprintf(room, MANIFEST_ROOM,
             "{\"format\":\"fendex-shards\",\"version\":%d,\"shards\":%" PRIu64
             ",\"build\":\"%" PRIu64 "\"}\n",
             NEWEST_VERSION, stated->shards, stated->build);
    return span_of(room);
}

/* A member's value without its quotes. The values are single words, so spacing and order are all
 * that a JSON tool can have changed. */
static span member(const char *text, const char *quoted_name) {
    const char *at = strstr(text, quoted_name);
    at = at ? at + strlen(quoted_name) : "";
    at += strspn(at, " \t\r\n:\"");
    return (span){at, strcspn(at, " \t\r\n,}\"")};
}

bool manifest_read(const char *folder, manifest *into) {
    char path[PATH_MAX];
    char text[4 * KIB] = {0};
    snprintf(path, sizeof path, "%s/" MANIFEST_NAME, folder);
    int fd = file_open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool has_text = read(fd, text, sizeof text - 1) > 0;
    close(fd);
    span whole = span_trim(span_of(text));
    return has_text && span_starts(whole, "{") && span_ends(whole, "}") &&
           span_is(member(text, "\"format\""), "fendex-shards") &&
           text_to_count(member(text, "\"version\""), &into->version) &&
           text_to_count(member(text, "\"shards\""), &into->shards) &&
           text_to_count(member(text, "\"build\""), &into->build) && into->shards - 1 < SHARDS_MAX;
}

static bool has_our_name(const char *path, uint64_t shards) {
    span name = span_of(path_name(path));
    uint64_t number = 0;
    return span_equal(name, span_of(MANIFEST_NAME)) ||
           (name.size == strlen("shard-00000.db") && span_starts(name, "shard-") &&
            span_ends(name, ".db") && text_to_count((span){name.data + 6, 5}, &number) &&
            number < shards);
}

static bool is_ours(const char *path, uint64_t shards, failure *error) {
    struct stat status;
    return shards && has_our_name(path, shards) && lstat(path, &status) == 0 &&
           S_ISREG(status.st_mode) &&
           (span_ends(span_of(path), MANIFEST_NAME) ||
            database_kind_of(path, error) == OUR_DATABASE);
}

static uint64_t stated_shards(const char *path) {
    manifest stated;
    return manifest_read(path, &stated) ? stated.shards : 0;
}

static bool check_replaceable(const char *path, bool replace, failure *error) {
    if (access(path, F_OK) != 0)
        return true;
    if (!is_folder(path))
        return fail(error, FENDEX_BAD_USAGE, "%s is a file, and --shards writes a folder", path);
    buffer entries = {0};
    uint64_t shards = stated_shards(path);
    folder_list_all(path, &entries, error);
    for (size_t i = 0; i < path_count(&entries) && !failed(error); i++)
        if (!is_ours(path_at(&entries, i), shards, error))
            fail(error, FENDEX_BAD_USAGE,
                 "%s holds other files than a finished index, such as %s; name a new folder", path,
                 path_name(path_at(&entries, i)));
    if (entries.size && !replace)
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
    if (trimmed && check_replaceable(trimmed, replace, error))
        folder->path = path_resolve(trimmed, error);
    free(trimmed);
    return folder->path != NULL;
}

/* Allocates nothing, so that it cannot fail for want of memory. */
static void remove_folder(const char *path, uint64_t shards) {
    int fd = file_open(path, O_RDONLY | O_DIRECTORY);
    for (size_t i = 0; fd >= 0 && i <= shards && shards; i++) {
        char name[32];
        snprintf(name, sizeof name, "shard-%05zu.db", i);
        unlinkat(fd, i < shards ? name : MANIFEST_NAME, 0);
    }
    if (fd >= 0)
        close(fd);
    rmdir(path);
}

static bool assemble(const shard_folder *folder, const char *staging, pending_file *files,
                     failure *error) {
    char *model = allocate_text(error, "%s/" MANIFEST_NAME, folder->path);
    for (size_t i = 0; i <= folder->shards && !failed(error); i++) {
        char *path = i < folder->shards ? shard_path(staging, i, error)
                                        : allocate_text(error, "%s/" MANIFEST_NAME, staging);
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
    if (assemble(folder, staging, files, error) &&
        check_replaceable(folder->path, folder->replace, error)) {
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
        remove_folder(folder->old_path, stated_shards(folder->old_path));
    free(folder->old_path);
    free(folder->path);
    *folder = (shard_folder){0};
}
