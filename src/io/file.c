#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

#define OWNER_ONLY 0600

bool file_wait(int fd, short event, failure *error) {
    while (!failed(error))
        if (poll(&(struct pollfd){.fd = fd, .events = event}, 1, CANCEL_POLL_MS) > 0)
            return true;
    return false;
}

bool file_write(int fd, span data, uint64_t offset, const char *name, failure *error) {
    for (size_t done = 0; done < data.size;) {
        span left = span_from(data, done);
        ssize_t size = offset == AT_CURRENT
                           ? write(fd, left.data, left.size)
                           : pwrite(fd, left.data, left.size, (off_t)(offset + done));
        if (size < 0 && errno != EINTR && errno != EAGAIN)
            return fail_errno(error, "write", name);
        if (size < 0 && !file_wait(fd, POLLOUT, error))
            return false;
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

int file_duplicate(int fd) {
    return fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static int open_with_mode(const char *path, int flags, mode_t mode) {
    int fd = open(path, flags | O_CLOEXEC | O_NOCTTY, mode);
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    int moved = file_duplicate(fd);
    close(fd);
    return moved;
}

int file_open(const char *path, int flags) {
    return open_with_mode(path, flags, OWNER_ONLY);
}

char *hidden_path(const char *folder, failure *error) {
    uint64_t unique = 0;
    if (getentropy(&unique, sizeof unique) == 0)
        return allocate_text(error, "%s/.fendex-%016" PRIx64, folder, unique);
    fail_errno(error, "name a file in", folder);
    return NULL;
}

static int create(const char *folder, mode_t mode, char **named, failure *error) {
    *named = NULL;
    int fd = open_with_mode(folder, O_TMPFILE | O_RDWR, mode);
    if (fd < 0 && (errno == EOPNOTSUPP || errno == EISDIR) && (*named = hidden_path(folder, error)))
        fd = open_with_mode(*named, O_CREAT | O_EXCL | O_RDWR, mode);
    if (fd < 0) {
        fail_errno(error, "create a file in", folder);
        free(*named);
        *named = NULL;
    }
    return fd;
}

int file_create_hidden(const char *folder, char **named, failure *error) {
    return create(folder, 0666, named, error);
}

int file_create_unnamed(const char *folder, failure *error) {
    char *named;
    int fd = create(folder, OWNER_ONLY, &named, error);
    if (named)
        unlink(named);
    free(named);
    return fd;
}

bool folder_sync(const char *folder, failure *error) {
    int fd = file_open(folder, O_RDONLY | O_DIRECTORY);
    bool synced = fd >= 0 && (fsync(fd) == 0 || errno == EINVAL);
    if (!synced)
        fail_errno(error, "sync", folder);
    if (fd >= 0)
        close(fd);
    return synced;
}
