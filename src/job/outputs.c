/* A job's files: none may be an input, and all appear at the commit or not at all. */
#include "io/inputs.h"
#include "job/job.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static int stat_path(const char *path, int standard_fd, struct stat *status) {
    return strcmp(path, "-") == 0 ? fstat(standard_fd, status) : stat(path, status);
}

static bool lies_in(const char *path, const struct stat *folder) {
    char resolved[PATH_MAX];
    struct stat parent;
    return realpath(path, resolved) && stat(dirname(resolved), &parent) == 0 &&
           is_same_file(&parent, folder);
}

/* A folder that is written is replaced with all that it holds. */
static bool is_among(const struct stat *wanted, const input_list *inputs) {
    struct stat other;
    for (size_t i = 0; i < input_count(inputs); i++) {
        const char *path = input_path(inputs, i);
        if (path && ((stat_path(path, STDIN_FILENO, &other) == 0 && is_same_file(&other, wanted)) ||
                     (S_ISDIR(wanted->st_mode) && lies_in(path, wanted))))
            return true;
    }
    return false;
}

static bool is_input(fendex_job *job, const char *path) {
    struct stat status;
    if (stat_path(path, STDOUT_FILENO, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        return false;
    input_list others = {0};
    inputs_expand(&job->options.excluded, &others, &job->error);
    inputs_expand(&job->options.only, &others, &job->error);
    inputs_expand(&job->options.names, &others, &job->error);
    input_list index = {0};
    if (job->queried_index && input_list_add(&index, job->queried_index, (span){0}, &job->error))
        inputs_expand(&index, &others, &job->error);
    bool found = is_among(&status, &job->inputs) || is_among(&status, &job->files) ||
                 is_among(&status, &index) || is_among(&status, &others);
    input_list_free(&index);
    input_list_free(&others);
    return found;
}

/* Where an output goes: a name that is to be given, a file that is already there, or both. */
typedef struct {
    const char *resolved;
    bool is_file;
    struct stat file;
} destination;

/* The one at `path`, or where that is NULL, at `fd`. */
static bool is_file_of(const destination *wanted, const char *path, int fd) {
    struct stat other;
    return wanted->is_file && (path ? stat(path, &other) : fstat(fd, &other)) == 0 &&
           is_same_file(&wanted->file, &other);
}

static bool clashes(const destination *wanted, const pending_file *file) {
    if (wanted->resolved)
        return strcmp(wanted->resolved, file->path) == 0;
    return is_file_of(wanted, file->path, -1) || is_file_of(wanted, NULL, file->fd);
}

/* Two descriptors may share a file, as after 2>&1: neither replaces it. */
static bool is_written(fendex_job *job, const char *path) {
    char *resolved =
        path_descriptor(path, STDOUT_FILENO) < 0 ? path_resolve(path, &job->error) : NULL;
    destination wanted = {.resolved = resolved};
    wanted.is_file =
        stat_path(path, STDOUT_FILENO, &wanted.file) == 0 && S_ISREG(wanted.file.st_mode);
    bool found = is_file_of(&wanted, job->target.appended.path, -1) ||
                 (job->target.file_count && job->target.files[0].path &&
                  clashes(&wanted, &job->target.files[0]));
    for (EACH_ITEM(output *, each, &job->outputs)) {
        const output *other = *each;
        found |= other->file.path ? clashes(&wanted, &other->file)
                                  : resolved && is_file_of(&wanted, NULL, other->fd);
    }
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
    if (span_ends(span_of(path), ".parquet") && !job->on_table) {
        fail(&job->error, FENDEX_BAD_USAGE,
             "this program cannot write %s as Parquet; run 'python -m fendex' with the same words",
             path);
        return NULL;
    }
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

fendex_status fendex_job_end_stream(fendex_job *job, const char *path) {
    for (EACH_ITEM(output *, each, &job->outputs)) {
        output *out = *each;
        if (out->file.path || out->is_closed || strcmp(out->name, path) != 0)
            continue;
        if (!failed(&job->error))
            output_finish(out);
        output_close(out);
    }
    return job_status(job);
}

/* Every step but the last must be able to be taken back. */
static bool publish(fendex_job *job) {
    size_t steps_left = job->target.appended.connection != NULL;
    for (EACH_ITEM(output *, each, &job->outputs))
        steps_left += (*each)->file.path != NULL;
    if (!target_publish(&job->target, steps_left > 0))
        return false;
    steps_left += job->target.replaced.connection && job->target.finished.connection;
    for (EACH_ITEM(output *, each, &job->outputs)) {
        pending_file *file = &(*each)->file;
        if (file->path && !pending_publish(file, --steps_left > 0, &job->error))
            return false;
    }
    return target_commit(&job->target);
}

fendex_status fendex_job_commit(fendex_job *job) {
    for (EACH_ITEM(output *, each, &job->outputs))
        if (!failed(&job->error) && !(*each)->is_closed)
            output_finish(*each);
    if (failed(&job->error) || !target_sync(&job->target) || failed(&job->error))
        return job_status(job);
    bool published = publish(job);
    for (EACH_ITEM(output *, each, &job->outputs)) {
        if (!published)
            pending_withdraw(&(*each)->file);
        output_close(*each);
    }
    if (!published)
        target_withdraw(&job->target);
    target_free(&job->target);
    /* A cancellation that came too late did not stop anything. */
    return published ? FENDEX_OK : job_status(job);
}
