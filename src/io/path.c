#include "io/path.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Linux's own limit. */
#define LINKS_MAX 40

char *path_folder(const char *path, failure *error) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return allocate_text(error, ".");
    return allocate_text(error, "%.*s", (int)MAX(slash - path, 1), path);
}

static bool put_path(char to[PATH_MAX], const char *folder, const char *name) {
    errno = ENAMETOOLONG;
    return snprintf(to, PATH_MAX, "%s%s%s", folder, span_ends(span_of(folder), "/") ? "" : "/",
                    name) < PATH_MAX;
}

static bool is_descriptor_folder(const char *folder) {
    char own[PATH_MAX];
    return span_ends(span_of(folder), "/fd") && realpath("/proc/self/fd", own) &&
           strcmp(folder, own) == 0;
}

/* Follows links one by one, because realpath() gives up at one that dangles, and goes on past one
 * that names a descriptor. Sets errno on failure. */
static bool follow_links(const char *path, char resolved[PATH_MAX], int *descriptor) {
    char next[PATH_MAX];
    char folder[PATH_MAX];
    *descriptor = -1;
    if (!put_path(next, path[0] == '/' ? "/" : ".", path))
        return false;
    for (int links = 0; links < LINKS_MAX; links++) {
        char *slash = strrchr(next, '/');
        *slash = '\0';
        if (!realpath(slash == next ? "/" : next, folder) || !put_path(resolved, folder, slash + 1))
            return false;
        uint64_t number = 0;
        if (is_descriptor_folder(folder) && text_to_count(span_of(slash + 1), &number)) {
            *descriptor = (int)MIN(number, INT_MAX);
            return true;
        }
        char target[PATH_MAX] = {0};
        if (readlink(resolved, target, sizeof target - 1) < 0)
            return errno == EINVAL || errno == ENOENT;
        if (!put_path(next, target[0] == '/' ? "/" : folder, target))
            return false;
    }
    errno = ELOOP;
    return false;
}

char *path_resolve(const char *path, failure *error) {
    char resolved[PATH_MAX];
    struct stat status;
    int descriptor;
    /* stat() also applies the system's rules on whose links may be followed. */
    if (stat(path, &status) == 0 ? realpath(path, resolved) != NULL
                                 : errno == ENOENT && follow_links(path, resolved, &descriptor))
        return allocate_text(error, "%s", resolved);
    fail_errno(error, "create", path);
    return NULL;
}

int path_descriptor(const char *path, int standard) {
    char resolved[PATH_MAX];
    int descriptor = standard;
    if (strcmp(path, "-") != 0)
        follow_links(path, resolved, &descriptor);
    return descriptor;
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

bool is_hidden_name(span name) {
    return span_starts(name, ".") ||
           (span_starts(name, "_") && text_is_any(name, "__MACOSX _temporary _SUCCESS"));
}

static int is_visible(const struct dirent *entry) {
    return !is_hidden_name(span_of(entry->d_name));
}

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static int is_child(const struct dirent *entry) {
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static bool list_wanted(const char *folder, int (*is_wanted)(const struct dirent *entry),
                        buffer *paths, failure *error) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_wanted, by_name);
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

bool folder_list(const char *folder, buffer *paths, failure *error) {
    return list_wanted(folder, is_visible, paths, error);
}

bool folder_list_all(const char *folder, buffer *paths, failure *error) {
    return list_wanted(folder, is_child, paths, error);
}

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *system_tmp(void) {
    const char *named = getenv("TMPDIR");
    return named && *named ? named : "/tmp";
}
