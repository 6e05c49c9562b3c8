#include "pipeline/job.h"

#include "base/machine.h"
#include "io/inputs.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Chunks, huge pages partly used, stacks and the like. */
#define MEMORY_PER_THREAD (6 * MIB)
#define MEMORY_FOR_PROGRAM (8 * MIB)
/* Below this many bytes of input, starting threads takes longer than the work. */
#define SMALL_INPUT (256 * KIB)

fendex_job *fendex_job_new(void) {
    fendex_job *job = calloc(1, sizeof *job);
    if (job)
        job->options = (job_options){.reading = {.max_ply = UNLIMITED},
                                     .shard = NO_SHARD,
                                     .slice_size = 256 * MIB,
                                     .limit = UNLIMITED};
    return job;
}

void fendex_job_free(fendex_job *job) {
    if (!job)
        return;
    for (size_t i = 0; i < BUFFER_COUNT(output *, &job->outputs); i++) {
        output_close(BUFFER_ITEMS(output *, &job->outputs)[i]);
        free(BUFFER_ITEMS(output *, &job->outputs)[i]);
    }
    buffer_free(&job->outputs);
    target_free(&job->target);
    path_list_free(&job->options.excluded);
    path_list_free(&job->options.only);
    path_list_free(&job->inputs);
    path_list_free(&job->files);
    path_list_free(&job->strings);
    free(job);
}

fendex_status fendex_job_add_input(fendex_job *job, const char *path) {
    if (job->is_prepared)
        fail(&job->error, FENDEX_BAD_USAGE, "add the inputs before the job starts");
    else
        path_list_add(&job->inputs, allocate_text(&job->error, "%s", path), &job->error);
    return job_status(job);
}

const char *job_keep_text(fendex_job *job, const char *text) {
    char *copy = allocate_text(&job->error, "%s", text);
    return path_list_add(&job->strings, copy, &job->error) ? copy : NULL;
}

static bool is_stream(const char *path) {
    struct stat status;
    return path_descriptor(path, 1) >= 0 ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static bool choose_tmp(fendex_job *job) {
    job_options *options = &job->options;
    if (options->tmp)
        return is_folder(options->tmp) ||
               fail(&job->error, FENDEX_BAD_USAGE, "--tmp %s is no folder", options->tmp);
    const char *beside = options->output;
    if (beside && !is_stream(beside)) {
        char *folder = path_folder(beside, &job->error);
        options->tmp = folder;
        return path_list_add(&job->strings, folder, &job->error);
    }
    const char *system = getenv("TMPDIR");
    options->tmp = job_keep_text(job, system && *system ? system : "/tmp");
    return options->tmp != NULL;
}

static bool is_small(const fendex_job *job) {
    uint64_t size = inputs_size(&job->files);
    return size && size < SMALL_INPUT && !job->options.excluded.size && !job->options.only.size;
}

bool job_prepare(fendex_job *job) {
    job_options *options = &job->options;
    if (job->is_prepared || failed(&job->error))
        return !failed(&job->error);
    job->is_prepared = true;
    if (!(options->reading.simd = kernel_choose()))
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "FENDEX_KERNEL=%s names no kernel that this CPU can run; scalar runs anywhere",
                    getenv("FENDEX_KERNEL"));
    if (!options->memory) {
        uint64_t half = machine_memory() / 2;
        options->memory = MAX(half, MEMORY_FLOOR);
    }
    if (!choose_tmp(job) || !inputs_expand(&job->inputs, &job->files, &job->error))
        return false;
    if (!options->threads)
        options->threads = is_small(job) ? 1 : machine_threads();
    options->threads = MIN(options->threads, machine_threads_most());
    options->threads = MIN(options->threads, options->memory / (2 * MEMORY_PER_THREAD));
    return true;
}

size_t job_budget(const fendex_job *job) {
    return job->options.memory - MEMORY_FOR_PROGRAM - job->options.threads * MEMORY_PER_THREAD;
}

const char *job_index_input(fendex_job *job) {
    if (path_count(&job->inputs) != 1 || !is_index(path_at(&job->inputs, 0), &job->error))
        return NULL;
    const read_options *r = &job->options.reading;
    if (r->from || r->column || r->label || r->no_labels || r->moves || r->has_play ||
        r->variations || r->strict || r->min_elo || r->max_ply != UNLIMITED || job->options.rejects)
        fail(
            &job->error, FENDEX_BAD_USAGE,
            "%s is an index, whose records and labels were fixed when it was made; options such as "
            "--label and --strict need the original files",
            path_at(&job->inputs, 0));
    return path_at(&job->inputs, 0);
}

bool job_adopt_rules(fendex_job *job, const key_rules *rules, const char *path, bool reads_text) {
    key_rules *own = &job->options.reading.rules;
    for (rule which = 0; which < RULE_COUNT; which++) {
        const char *theirs = rules_get(rules, which);
        const char *ours = rules_get(own, which);
        if (!(job->options.rules_given >> which & 1) || strcmp(theirs, ours) == 0)
            continue;
        if (which != RULE_CHESS960)
            return fail(&job->error, FENDEX_BAD_USAGE, "%s was made with --%s %s, not --%s %s",
                        path, rule_name(which), theirs, rule_name(which), ours);
        if (!reads_text)
            return fail(&job->error, FENDEX_BAD_USAGE, "%s was made without --chess960", path);
    }
    bool chess960 = own->chess960 || rules->chess960;
    *own = *rules;
    own->chess960 = chess960;
    job->options.rules_given |= (1U << RULE_CHESS960) - 1;
    return true;
}

void fendex_job_cancel(fendex_job *job) {
    failure_cancel(&job->error);
}

fendex_status fendex_job_status(const fendex_job *job) {
    return job_status(job);
}

const char *fendex_job_error(const fendex_job *job) {
    return failure_message(&job->error);
}

static size_t total_number(const fendex_job *job, const char *name) {
    size_t number = 0;
    while (number < job->total_count && strcmp(job->totals[number].name, name) != 0)
        number++;
    return number;
}

void job_set_total(fendex_job *job, const char *name, uint64_t value) {
    size_t number = MIN(total_number(job, name), TOTALS_MAX - 1);
    job->totals[number].name = name;
    job->totals[number].value = value;
    job->total_count = MAX(job->total_count, number + 1);
}

void job_set_summary(fendex_job *job, const tally *totals, const source_counts *counts) {
    job_set_total(job, "records", totals ? totals->records : counts->records);
    if (totals) {
        job_set_total(job, "positions", totals->positions);
        job_set_total(job, "duplicates", totals->records - totals->positions);
        job_set_total(job, "groups", totals->groups);
    }
    job_set_total(job, "rejected", counts->rejected);
    job_set_total(job, "ep_dropped", counts->ep_dropped);
    job_set_total(job, "castling_dropped", counts->castling_dropped);
}

uint64_t fendex_job_total(const fendex_job *job, const char *name) {
    size_t number = total_number(job, name);
    return number < job->total_count ? job->totals[number].value : 0;
}

const char *fendex_job_total_name(const fendex_job *job, size_t number) {
    return number < job->total_count ? job->totals[number].name : NULL;
}

uint64_t fendex_job_rejections(const fendex_job *job) {
    return job->rejections;
}

void fendex_job_on_problem(fendex_job *job, fendex_problem_fn *call, void *context) {
    job->on_problem = call;
    job->problem_context = context;
}

void fendex_job_on_notice(fendex_job *job, fendex_notice_fn *call, void *context) {
    job->on_notice = call;
    job->notice_context = context;
}

void fendex_job_on_progress(fendex_job *job, fendex_progress_fn *call, void *context) {
    job->on_progress = call;
    job->progress_context = context;
}

void job_notice(fendex_job *job, bool is_warning, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (job->on_notice)
        job->on_notice(job->notice_context, is_warning, message);
}

void job_problem(fendex_job *job, const fendex_problem *found) {
    if (job->on_problem)
        job->on_problem(job->problem_context, found);
}

void job_progress(fendex_job *job, const char *stage, uint64_t done, uint64_t total) {
    if (job->on_progress)
        job->on_progress(job->progress_context, stage, done, total);
}
