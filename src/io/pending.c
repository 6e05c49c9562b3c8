#include "io/pending.h"

#include "io/file.h"
#include "io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

bool fail_exists(failure *error, const char *path) {
    return fail(error, FENDEX_EXISTS, "%s exists; use --force to replace it", path);
}

void copy_access(const char *model, int fd) {
    struct stat old;
    if (stat(model, &old) != 0)
        return;
    mode_t mode = old.st_mode & (S_ISDIR(old.st_mode) ? 07777 : 0777);
    if (fchown(fd, old.st_uid, old.st_gid) != 0 && fchown(fd, (uid_t)-1, old.st_gid) != 0) {
        /* Our own group must not gain what the old one had. */
        fchmod(fd, (mode & ~(mode_t)S_IRWXG) | (mode & S_IRWXO) << 3);
        return;
    }
    fchmod(fd, mode);
    char list[4 * KIB];
    ssize_t size = getxattr(model, ACCESS_LIST, list, sizeof list);
    if (size > 0)
        fsetxattr(fd, ACCESS_LIST, list, (size_t)size, 0);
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
    copy_access(path, file->fd);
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

bool pending_take_hidden_name(pending_file *file, failure *error) {
    if (file->hidden_name)
        return true;
    char *name = hidden_path(file->folder, error);
    if (name && pending_link(file, name, error))
        file->hidden_name = name;
    else
        free(name);
    return file->hidden_name != NULL;
}

/* Only a file system without hard links leaves the name empty for an instant. */
static bool keep_old(pending_file *file, failure *error) {
    char *name = hidden_path(file->folder, error);
    if (name && (link(file->path, name) == 0 || rename(file->path, name) == 0 ||
                 fail_errno(error, "replace", file->path)))
        file->old_name = name;
    else
        free(name);
    return file->can_withdraw = file->old_name != NULL;
}

bool pending_publish(pending_file *file, bool may_withdraw, failure *error) {
    struct stat old;
    bool placed;
    if (file->replace && lstat(file->path, &old) == 0 && S_ISREG(old.st_mode))
        placed = pending_take_hidden_name(file, error) &&
                 (!may_withdraw || keep_old(file, error)) && rename_hidden(file, file->path, error);
    else
        placed = file->can_withdraw = pending_link(file, file->path, error);
    /* The file is in place: a folder that cannot be synced does not undo that. */
    if (placed)
        folder_sync(file->folder, &(failure){0});
    return placed;
}

void pending_withdraw(pending_file *file) {
    if (file->can_withdraw && !file->old_name) {
        unlink(file->path);
    } else if (file->can_withdraw && rename(file->old_name, file->path) != 0) {
        free(file->old_name); /* it is the only copy, and stays */
        file->old_name = NULL;
    }
    file->can_withdraw = false;
}

void pending_discard(pending_file *file) {
    if (file->hidden_name)
        unlink(file->hidden_name);
    if (file->old_name)
        unlink(file->old_name);
    if (file->path && file->fd >= 0)
        close(file->fd);
    free(file->hidden_name);
    free(file->old_name);
    free(file->folder);
    free(file->path);
    *file = (pending_file){.fd = -1};
}
