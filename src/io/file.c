#include "io/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_write(int fd, span data, uint64_t offset, const char *name, failure *error) {
    for (size_t done = 0; done < data.size;) {
        span left = span_from(data, done);
        ssize_t size = offset == AT_CURRENT
                           ? write(fd, left.data, left.size)
                           : pwrite(fd, left.data, left.size, (off_t)(offset + done));
        if (size < 0 && (errno != EINTR || failed(error)))
            return fail_errno(error, "write", name);
        done += (size_t)MAX(size, 0);
    }
    return true;
}

bool file_read(int fd, char *into, size_t size, uint64_t offset, const char *name, failure *error) {
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(fd, into + done, size - done, (off_t)(offset + done));
        if (got < 0 && errno != EINTR)
            return fail_errno(error, "read", name);
        if (got == 0)
            return fail(error, FENDEX_BAD_INPUT, "%s changed while it was being read", name);
        done += (size_t)MAX(got, 0);
    }
    return true;
}

void file_start_sync(int fd, uint64_t offset, uint64_t size) {
    sync_file_range(fd, (off_t)offset, (off_t)size, SYNC_FILE_RANGE_WRITE);
}

int file_create_hidden(const char *folder, char **named, failure *error) {
    *named = NULL;
    int fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    if (fd < 0 && (errno == EOPNOTSUPP || errno == EISDIR)) {
        unsigned long long unique = 0;
        if (getentropy(&unique, sizeof unique) == 0 &&
            (*named = allocate_text(error, "%s/.fendex-%016llx", folder, unique)))
            fd = open(*named, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666);
    }
    if (fd < 0) {
        fail_errno(error, "create a file in", folder);
        free(*named);
        *named = NULL;
    }
    return fd;
}

char *path_folder(const char *path, failure *error) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return allocate_text(error, ".");
    return allocate_text(error, "%.*s", (int)MAX(slash - path, 1), path);
}

bool folder_sync(const char *folder, failure *error) {
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool synced = fd >= 0 && (fsync(fd) == 0 || errno == EINVAL);
    if (!synced)
        fail_errno(error, "sync", folder);
    if (fd >= 0)
        close(fd);
    return synced;
}

bool path_list_add(buffer *paths, char *path, failure *error) {
    if (path && buffer_reserve(paths, sizeof path)) {
        BUFFER_PUSH(paths, &path);
        return true;
    }
    free(path);
    return fail_memory(error);
}

void path_list_free(buffer *paths) {
    for (size_t i = 0; i < BUFFER_COUNT(char *, paths); i++)
        free(BUFFER_ITEMS(char *, paths)[i]);
    buffer_free(paths);
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

bool folder_list(const char *folder, buffer *paths, failure *error) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, by_name);
    if (count < 0)
        return fail_errno(error, "read", folder);
    const char *slash = span_ends(span_of(folder), "/") ? "" : "/";
    for (int i = 0; i < count; i++) {
        path_list_add(paths, allocate_text(error, "%s%s%s", folder, slash, entries[i]->d_name),
                      error);
        free(entries[i]);
    }
    free(entries);
    return !failed(error);
}

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_sqlite_file(const char *path) {
    struct stat status;
    int fd =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    char head[sizeof SQLITE_MAGIC];
    bool matches =
        read(fd, head, sizeof head) == sizeof head && memcmp(head, SQLITE_MAGIC, sizeof head) == 0;
    close(fd);
    return matches;
}
