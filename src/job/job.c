#include "job/job.h"

#include "base/machine.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Below this many bytes of input, starting threads takes longer than the work. */
#define SMALL_INPUT (256 * KIB)

fendex_job *fendex_job_new(void) {
    fendex_job *job = calloc(1, sizeof *job);
    if (job)
        job->options = DEFAULT_OPTIONS;
    return job;
}

void fendex_job_free(fendex_job *job) {
    if (!job)
        return;
    for (EACH_ITEM(output *, each, &job->outputs)) {
        output_close(*each);
        free(*each);
    }
    target_free(&job->target);
    pending_discard(&job->selection);
    if (job->first.in.name) {
        inputs_end(&job->first.walk);
        if (job->first.in.fd >= 0)
            close(job->first.in.fd);
        free(job->first.in.name);
    }
    table_close(job->first.table);
    input_list_free(&job->options.excluded);
    input_list_free(&job->options.only);
    input_list_free(&job->options.names);
    input_list_free(&job->inputs);
    input_list_free(&job->files);
    where_free(job->filter);
    for (size_t i = 0; i < JOB_TERMS; i++)
        where_free(job->terms[i]);
    BUFFERS_FREE(&job->outputs, &job->given, &job->description, &job->readings.text);
    path_list_free(&job->queries);
    path_list_free(&job->strings);
    free(job);
}

fendex_status job_add_input(fendex_job *job, const char *name, span content) {
    if (job->is_prepared)
        fail(&job->error, FENDEX_BAD_USAGE, "add the inputs before the job starts");
    else
        input_list_add(&job->inputs, name, content, &job->error);
    return job_status(job);
}

fendex_status fendex_job_add_input(fendex_job *job, const char *path) {
    return job_add_input(job, path, (span){0});
}

fendex_status fendex_job_add_memory(fendex_job *job, const char *name, const void *data,
                                    size_t size) {
    return job_add_input(job, name, size ? (span){data, size} : span_of(""));
}

fendex_status fendex_job_add_query(fendex_job *job, const char *query) {
    path_list_add(&job->queries, allocate_text(&job->error, "%s", query), &job->error);
    return job_status(job);
}

void job_take_queries_as_inputs(fendex_job *job, size_t dropped) {
    input_list all = {0};
    for (size_t i = dropped; i < input_count(&job->inputs); i++)
        input_list_add(&all, path_at(&job->inputs.names, i),
                       BUFFER_ITEMS(span, &job->inputs.contents)[i], &job->error);
    for (size_t i = 0; i < path_count(&job->queries); i++)
        input_list_add(&all, path_at(&job->queries, i), (span){0}, &job->error);
    input_list_free(&job->inputs);
    path_list_free(&job->queries);
    job->inputs = all;
    if (job->is_prepared) {
        input_list_free(&job->files);
        inputs_expand(&job->inputs, &job->files, &job->error);
    }
}

const char *job_input_path(fendex_job *job, size_t number) {
    const char *path = input_path(&job->inputs, number);
    if (!path)
        fail(&job->error, FENDEX_BAD_USAGE, "an index cannot be read from memory");
    return path;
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
    char *folder = beside && !is_stream(beside) ? path_folder(beside, &job->error)
                                                : allocate_text(&job->error, "%s", system_tmp());
    options->tmp = folder;
    return path_list_add(&job->strings, folder, &job->error);
}

static bool is_small(const fendex_job *job) {
    uint64_t size = inputs_size(&job->files);
    return size && size < SMALL_INPUT && !job_has_filters(job);
}

/* That of --per is left to `dedup`, since it need not be a term. */
static bool parse_terms(fendex_job *job) {
    job_options *options = &job->options;
    if (options->reverse && !options->sort)
        return fail(&job->error, FENDEX_BAD_USAGE, "--reverse needs --sort");
    job->terms[TERM_OF_SORT] =
        options->sort ? where_parse(options->sort, "sort", &job->error) : NULL;
    job->terms[TERM_OF_BY] = options->by ? where_parse(options->by, "by", &job->error) : NULL;
    for (size_t i = 0; i < JOB_TERMS; i++)
        options->reading.switches.keeps_all_moves |= where_has_term(job->terms[i], "plies");
    return !failed(&job->error);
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
    if (!parse_terms(job) || !choose_tmp(job) ||
        !inputs_expand(&job->inputs, &job->files, &job->error))
        return false;
    for (size_t i = 0; i < path_count(&job->files.notes); i++)
        job_notice(job, false, "%s only describes its folder's Parquet files, and is not read",
                   path_at(&job->files.notes, i));
    if (!options->threads)
        options->threads = is_small(job) ? 1 : machine_threads();
    options->threads = MIN(options->threads, machine_threads_most());
    options->threads = MIN(options->threads, threads_within(options->memory));
    return true;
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

uint64_t fendex_job_total(const fendex_job *job, const char *name) {
    return total_of(&job->totals, name);
}

const char *fendex_job_total_name(const fendex_job *job, size_t number) {
    return number < job->totals.count ? job->totals.items[number].name : NULL;
}

bool fendex_job_has_findings(const fendex_job *job) {
    return job->has_findings || (job->rejections && !job->options.skip_bad);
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

const char *fendex_job_file(fendex_job *job, size_t number) {
    return job_prepare(job) && number < input_count(&job->files)
               ? path_at(&job->files.names, number)
               : NULL;
}

void fendex_job_fail(fendex_job *job, fendex_status status, const char *message) {
    fail(&job->error, status == FENDEX_OK ? FENDEX_BAD_USAGE : status, "%s", message);
}
