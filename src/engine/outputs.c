/* A job's files: none may be an input, and all appear at the commit or not at all. */
#include "engine/job.h"
#include "io/file.h"
#include "io/inputs.h"

#include <stdlib.h>
#include <unistd.h>

static size_t output_count(const fendex_job *job) {
    return BUFFER_COUNT(output *, &job->outputs);
}

static output *output_at(const fendex_job *job, size_t number) {
    return BUFFER_ITEMS(output *, &job->outputs)[number];
}

static int stat_path(const char *path, int standard_fd, struct stat *status) {
    return strcmp(path, "-") == 0 ? fstat(standard_fd, status) : stat(path, status);
}

static bool is_among(const struct stat *wanted, const buffer *paths) {
    struct stat other;
    for (size_t i = 0; i < path_count(paths); i++)
        if (stat_path(path_at(paths, i), STDIN_FILENO, &other) == 0 &&
            other.st_dev == wanted->st_dev && other.st_ino == wanted->st_ino)
            return true;
    return false;
}

static bool is_input(fendex_job *job, const char *path) {
    struct stat status;
    if (stat_path(path, STDOUT_FILENO, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return false;
    buffer others = {0};
    inputs_expand(&job->options.excluded, &others, &job->error);
    inputs_expand(&job->options.only, &others, &job->error);
    bool found = is_among(&status, &job->inputs) || is_among(&status, &job->files) ||
                 is_among(&status, &others);
    path_list_free(&others);
    return found;
}

static bool is_same_path(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

static bool is_written(fendex_job *job, const char *path) {
    char *resolved = path_resolve(path, &(failure){0});
    char *appended =
        job->target.appended.path ? path_resolve(job->target.appended.path, &job->error) : NULL;
    bool found = is_same_path(resolved, appended) ||
                 (job->target.file_count && is_same_path(resolved, job->target.files[0].path));
    for (size_t i = 0; i < output_count(job); i++)
        found |= is_same_path(resolved, output_at(job, i)->file.path);
    free(appended);
    free(resolved);
    return found;
}

bool job_check_output(fendex_job *job, const char *path) {
    if (!job_prepare(job))
        return false;
    if (is_input(job, path))
        return fail(&job->error, FENDEX_BAD_USAGE, "%s is also an input; write to another file",
                    strcmp(path, "-") == 0 ? "standard output" : path);
    if (is_written(job, path))
        return fail(&job->error, FENDEX_BAD_USAGE, "%s is named for two outputs", path);
    return !failed(&job->error);
}

output *job_open_output(fendex_job *job, const char *path) {
    if (!path || !job_check_output(job, path) || !(path = job_keep_text(job, path)))
        return NULL;
    output *opened = buffer_reserve(&job->outputs, sizeof(output *))
                         ? allocate(1, sizeof *opened, &job->error)
                         : NULL;
    if (!opened) {
        fail_memory(&job->error);
        return NULL;
    }
    BUFFER_ADD(output *, &job->outputs, opened);
    return output_open(opened, path, job->options.force, &job->error) ? opened : NULL;
}

fendex_output *fendex_output_open(fendex_job *job, const char *path) {
    return job_open_output(job, path);
}

fendex_status fendex_output_write(fendex_output *out, const char *data, size_t size) {
    output_write(out, (span){data, size});
    return failure_status(out->error);
}

fendex_status fendex_output_flush(fendex_output *out) {
    output_flush(out);
    return failure_status(out->error);
}

fendex_status fendex_job_commit(fendex_job *job) {
    for (size_t i = 0; i < output_count(job) && !failed(&job->error); i++)
        output_finish(output_at(job, i));
    if (failed(&job->error) || !target_sync(&job->target) || failed(&job->error))
        return job_status(job);
    /* The index goes first, because a lock can still stop it. */
    bool published = target_publish(&job->target);
    for (size_t i = 0; published && i < output_count(job); i++)
        published = output_publish(output_at(job, i));
    target_free(&job->target);
    /* A cancellation that came too late did not stop anything. */
    return published ? FENDEX_OK : job_status(job);
}
