#include "io/delta_log.h"

#include "base/text.h"
#include "io/file.h"
#include "io/path.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

#define VERSION_DIGITS 20

/* What a commit says of one file. */
typedef struct {
    char *path;
    uint64_t version;
    bool is_added;
    bool has_deleted_rows;
} action;

static char *log_of(const char *folder, failure *error) {
    return allocate_text(error, "%s/_delta_log", folder);
}

bool is_delta_table(const char *folder, failure *error) {
    char *log = log_of(folder, error);
    bool has_log = log && is_folder(log);
    free(log);
    return has_log;
}

static bool refuse(const char *folder, const char *cause, failure *error) {
    return fail(error, FENDEX_BAD_INPUT,
                "%s is a Delta table %s; have Spark or deltalake write it out as plain Parquet",
                folder, cause);
}

/* The JSON from the value of a member on; empty where there is none. The quotes within a string are
 * escaped, so a name cannot be found there. */
static span member(span json, const char *quoted_name) {
    for (const char *at; (at = memmem(json.data, json.size, quoted_name, strlen(quoted_name)));) {
        json = span_trim(span_between(at + strlen(quoted_name), span_end(json)));
        if (span_starts(json, ":"))
            return span_trim(span_from(json, 1));
    }
    return span_of("");
}

/* The log has a URI, relative to the folder. */
static char *path_of(const char *folder, span string, failure *error) {
    char *path = allocate(strlen(folder) + string.size + 2, 1, error);
    char *to = path ? stpcpy(stpcpy(path, folder), span_ends(span_of(folder), "/") ? "" : "/") : 0;
    for (span left = text_up_to(span_from(string, string.size > 0), "\""); path && left.size;)
        if (span_starts(left, "\\"))
            left = span_from(left, 1);
        else
            *to++ = text_take_url_byte(&left);
    return path;
}

static void take_action(const char *folder, span line, uint64_t version, buffer *actions,
                        failure *error) {
    span mapping = member(member(line, "\"metaData\""), "\"delta.columnMapping.mode\"");
    if (mapping.size && !span_starts(mapping, "\"none\""))
        refuse(folder, "whose columns have other names in its files", error);
    bool is_added = span_starts(member(line, "\"add\""), "{");
    if (!is_added && !span_starts(member(line, "\"remove\""), "{"))
        return;
    if (buffer_reserve(actions, sizeof(action)))
        BUFFER_ADD(action, actions, path_of(folder, member(line, "\"path\""), error), version,
                   is_added, span_starts(member(line, "\"deletionVector\""), "{"));
}

static void read_commit(const char *folder, const char *path, uint64_t version, buffer *actions,
                        failure *error) {
    struct stat status;
    int fd = file_open(path, O_RDONLY | O_NONBLOCK);
    char *text = NULL;
    if (fd < 0 || fstat(fd, &status) != 0)
        fail_errno(error, "read", path);
    else if ((text = allocate((size_t)status.st_size, 1, error)) &&
             file_read(fd, text, (size_t)status.st_size, 0, path, error))
        for (span left = {text, (size_t)status.st_size}; left.size;)
            take_action(folder, text_take_line(&left), version, actions, error);
    free(text);
    if (fd >= 0)
        close(fd);
}

static bool read_log(const char *folder, buffer *actions, failure *error) {
    buffer files = {0};
    char *log = log_of(folder, error);
    if (log)
        folder_list(log, &files, error);
    uint64_t next = 0;
    for (size_t i = 0; i < path_count(&files) && !failed(error); i++) {
        const char *name = strrchr(path_at(&files, i), '/') + 1;
        uint64_t version = 0;
        if (!text_to_count(span_head(span_of(name), VERSION_DIGITS), &version))
            continue;
        bool is_commit = fnmatch("+([0-9]).json", name, FNM_EXTMATCH) == 0;
        if (version > next)
            refuse(folder, "whose log no longer has all its commits", error);
        else if (is_commit)
            read_commit(folder, path_at(&files, i), next++, actions, error);
    }
    path_list_free(&files);
    free(log);
    return buffer_ok(actions, error) && !failed(error);
}

/* A commit that changes only a file's deleted rows both removes and adds it. */
static int by_path_and_time(const void *a, const void *b) {
    const action *one = a;
    const action *other = b;
    int order = strcmp(one->path, other->path);
    if (order || one->version == other->version)
        return order ? order : one->is_added - other->is_added;
    return one->version < other->version ? -1 : 1;
}

bool delta_table_list(const char *folder, buffer *paths, failure *error) {
    buffer actions = {0};
    bool is_read = read_log(folder, &actions, error);
    action *all = BUFFER_ITEMS(action, &actions);
    size_t count = BUFFER_COUNT(action, &actions);
    if (is_read && count)
        qsort(all, count, sizeof *all, by_path_and_time);
    for (size_t i = 0; i < count; i++) {
        bool is_current = is_read && all[i].is_added &&
                          (i + 1 == count || strcmp(all[i].path, all[i + 1].path) != 0);
        if (is_current && all[i].has_deleted_rows)
            refuse(folder, "with deletion vectors", error);
        if (is_current)
            path_list_add(paths, all[i].path, error);
        else
            free(all[i].path);
    }
    buffer_free(&actions);
    return !failed(error);
}
