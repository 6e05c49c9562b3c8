#include "io/pending.h"

#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool fail_exists(failure *error, const char *path) {
    return fail(error, FENDEX_EXISTS, "%s exists; use --force to replace it", path);
}

char *path_resolve(const char *path, failure *error) {
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        return allocate_text(error, "%s", resolved);
    char *folder = path_folder(path, error);
    const char *slash = strrchr(path, '/');
    char *joined = NULL;
    if (folder && realpath(folder, resolved))
        joined = allocate_text(error, "%s/%s", resolved, slash ? slash + 1 : path);
    else
        fail_errno(error, "create", path);
    free(folder);
    return joined;
}

bool pending_open_beside(pending_file *file, const char *path, failure *error) {
    *file = (pending_file){.fd = -1, .path = path_resolve(path, error)};
    if (file->path && (file->folder = path_folder(file->path, error)))
        file->fd = file_create_hidden(file->folder, &file->hidden_name, error);
    return file->fd >= 0;
}

bool pending_open(pending_file *file, const char *path, bool replace, failure *error) {
    *file = (pending_file){.fd = -1};
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return fail(error, FENDEX_BAD_USAGE, "%s is %s", path,
                    S_ISDIR(old.st_mode) ? "a folder" : "no regular file");
    if (exists && !replace)
        return fail_exists(error, path);
    if (!pending_open_beside(file, path, error))
        return false;
    file->replace = replace;
    if (exists)
        fchmod(file->fd, old.st_mode & 0777);
    return true;
}

bool pending_sync(pending_file *file, failure *error) {
    return fsync(file->fd) == 0 || fail_errno(error, "write", file->path);
}

static bool link_descriptor(int fd, const char *path) {
    char self[64];
    snprintf(self, sizeof self, "/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

static bool rename_hidden(pending_file *file, const char *path, failure *error) {
    if (rename(file->hidden_name, path) != 0)
        return fail_errno(error, "create", path);
    free(file->hidden_name);
    file->hidden_name = NULL;
    return true;
}

bool pending_link(pending_file *file, const char *path, failure *error) {
    if (file->hidden_name)
        return access(path, F_OK) == 0 ? fail_exists(error, path)
                                       : rename_hidden(file, path, error);
    return link_descriptor(file->fd, path) ||
           (errno == EEXIST ? fail_exists(error, path) : fail_errno(error, "create", path));
}

/* A link cannot replace a file, so the new one gets a hidden name first. */
static bool replace_old(pending_file *file, failure *error) {
    if (!file->hidden_name) {
        char *name =
            allocate_text(error, "%s/.fendex-%d-%d", file->folder, (int)getpid(), file->fd);
        if (name)
            unlink(name);
        if (!name || !pending_link(file, name, error)) {
            free(name);
            return false;
        }
        file->hidden_name = name;
    }
    return rename_hidden(file, file->path, error);
}

bool pending_publish(pending_file *file, failure *error) {
    struct stat old;
    bool placed = file->replace && lstat(file->path, &old) == 0
                      ? replace_old(file, error)
                      : pending_link(file, file->path, error);
    /* The file is in place: a folder that cannot be synced does not undo that. */
    if (placed)
        folder_sync(file->folder, &(failure){0});
    return placed;
}

void pending_discard(pending_file *file) {
    if (file->hidden_name)
        unlink(file->hidden_name);
    if (file->path && file->fd >= 0)
        close(file->fd);
    free(file->hidden_name);
    free(file->folder);
    free(file->path);
    *file = (pending_file){.fd = -1};
}
