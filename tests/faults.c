/* Makes one call fail, as FENDEX_FAULT says: "alloc:N", "sqlite:N" (SQLite's allocations),
 * "write:N", "full:N" (that write and all later ones that grow a file), "name:N" (a link or rename)
 * or "thread:N" (that thread and all later ones). "signal:N" sends SIGTERM at the Nth write.
 * "unnamed:0" takes away O_TMPFILE, hard links and RENAME_EXCHANGE, and "hurry:0" every sleep. Says
 * on standard error when the fault struck. "watch:0" fails nothing, and says at the end how many
 * bytes went into files that only their owner may read, as temporary files are. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *fault = "";
static long fault_number;
static atomic_long calls;
static atomic_size_t private_bytes;
static sqlite3_mem_methods sqlite_memory;

static bool is_kind(const char *kind) {
    return strncmp(fault, kind, strlen(kind)) == 0;
}

static bool strikes(const char *kind, int cause) {
    if (!is_kind(kind))
        return false;
    long number = ++calls;
    if (number != fault_number &&
        !((is_kind("full") || is_kind("thread")) && number > fault_number))
        return false;
    fputs("fault struck\n", stderr);
    errno = cause;
    return true;
}

static bool write_fails(int fd, size_t size, off_t offset) {
    if (fd == STDERR_FILENO)
        return false;
    struct stat file;
    bool grows = offset < 0 || fstat(fd, &file) != 0 || offset + (off_t)size > file.st_size;
    if (is_kind("watch") && fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && !(file.st_mode & 077))
        private_bytes += size;
    if (strikes("signal", 0))
        raise(SIGTERM);
    return strikes("write", EIO) || (grows && strikes("full", ENOSPC));
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names */
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
void *__real_mmap64(void *at, size_t size, int access, int flags, int fd, off_t offset);
ssize_t __real_write(int fd, const void *data, size_t size);
ssize_t __real_pwrite64(int fd, const void *data, size_t size, off_t offset);
int __real_fsync(int fd);
int __real_open64(const char *path, int flags, ...);
int __real_linkat(int from_folder, const char *from, int to_folder, const char *to, int flags);
int __real_link(const char *from, const char *to);
int __real_rename(const char *from, const char *to);
int __real_renameat2(int from_folder, const char *from, int to_folder, const char *to,
                     unsigned how);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *context);
int __real_sqlite3_sleep(int milliseconds);

int __wrap_linkat(int from_folder, const char *from, int to_folder, const char *to, int flags) {
    return strikes("name", ENOSPC) ? -1 : __real_linkat(from_folder, from, to_folder, to, flags);
}

int __wrap_link(const char *from, const char *to) {
    errno = EPERM;
    return is_kind("unnamed") || strikes("name", ENOSPC) ? -1 : __real_link(from, to);
}

int __wrap_rename(const char *from, const char *to) {
    return strikes("name", ENOSPC) ? -1 : __real_rename(from, to);
}

int __wrap_renameat2(int from_folder, const char *from, int to_folder, const char *to,
                     unsigned how) {
    errno = EINVAL;
    return is_kind("unnamed") || strikes("name", ENOSPC)
               ? -1
               : __real_renameat2(from_folder, from, to_folder, to, how);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *context) {
    return strikes("thread", EAGAIN) ? EAGAIN
                                     : __real_pthread_create(thread, attributes, run, context);
}

int __wrap_sqlite3_sleep(int milliseconds) {
    return is_kind("hurry") ? milliseconds : __real_sqlite3_sleep(milliseconds);
}

void *__wrap_calloc(size_t count, size_t size) {
    return strikes("alloc", ENOMEM) ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size) {
    return strikes("alloc", ENOMEM) ? NULL : __real_realloc(old, size);
}

void *__wrap_mmap64(void *at, size_t size, int access, int flags, int fd, off_t offset) {
    return strikes("alloc", ENOMEM) ? MAP_FAILED
                                    : __real_mmap64(at, size, access, flags, fd, offset);
}

ssize_t __wrap_write(int fd, const void *data, size_t size) {
    return write_fails(fd, size, -1) ? -1 : __real_write(fd, data, size);
}

ssize_t __wrap_pwrite64(int fd, const void *data, size_t size, off_t offset) {
    return write_fails(fd, size, offset) ? -1 : __real_pwrite64(fd, data, size, offset);
}

int __wrap_fsync(int fd) {
    return strikes("write", EIO) ? -1 : __real_fsync(fd);
}

int __wrap_open64(const char *path, int flags, ...) {
    if (is_kind("unnamed") && (flags & O_TMPFILE) == O_TMPFILE) {
        fputs("fault struck\n", stderr);
        errno = EOPNOTSUPP;
        return -1;
    }
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return __real_open64(path, flags, mode);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void *sqlite_allocate(int size) {
    return strikes("sqlite", ENOMEM) ? NULL : sqlite_memory.xMalloc(size);
}

static void *sqlite_reallocate(void *old, int size) {
    return strikes("sqlite", ENOMEM) ? NULL : sqlite_memory.xRealloc(old, size);
}

__attribute__((destructor)) static void report(void) {
    if (is_kind("watch"))
        fprintf(stderr, "private bytes: %zu\n", private_bytes);
}

__attribute__((constructor)) static void arm_fault(void) {
    const char *setting = getenv("FENDEX_FAULT");
    if (!setting || !strchr(setting, ':'))
        return;
    fault_number = strtol(strchr(setting, ':') + 1, NULL, 10);
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_memory);
    sqlite3_mem_methods failing = sqlite_memory;
    failing.xMalloc = sqlite_allocate;
    failing.xRealloc = sqlite_reallocate;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &failing);
    sqlite3_vfs *files = sqlite3_vfs_find(NULL);
    files->xSetSystemCall(files, "write", (sqlite3_syscall_ptr)__wrap_write);
    files->xSetSystemCall(files, "pwrite64", (sqlite3_syscall_ptr)__wrap_pwrite64);
    fault = setting;
}
