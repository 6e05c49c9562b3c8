/* What running any command involves. */
#include "commands/command.h"
#include "index/build/merge.h"
#include "job/option_table.h"
#include "report/totals.h"

#include <fnmatch.h>
#include <stdio.h>

static const char *const FORMAT_NAMES[] = {"text", "json", "csv", "html"};

static bool settle_format(fendex_job *job, const command *chosen) {
    job_options *options = &job->options;
    if (options->format != NO_FORMAT)
        return options->format <= chosen->last_format ||
               fail(&job->error, FENDEX_BAD_USAGE, "--format cannot be %s for %s",
                    FORMAT_NAMES[options->format], chosen->about.name);
    options->format = FORMAT_TEXT;
    for (report_format format = FORMAT_JSON;
         options->output && format <= MIN(chosen->last_format, FORMAT_HTML); format++) {
        char pattern[32];
        snprintf(pattern, sizeof pattern, "*.%s?(l)?(.gz|.zst)", FORMAT_NAMES[format]);
        if (fnmatch(pattern, options->output, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            options->format = format;
    }
    return true;
}

const char *job_index_input(fendex_job *job) {
    const char *path = input_count(&job->inputs) == 1 ? input_path(&job->inputs, 0) : NULL;
    if (!path || !is_index(path, &job->error))
        return NULL;
    bool has_reading_option = job->options.rejects;
    for (const option_row *each = OPTIONS; each->about.name; each++)
        has_reading_option |=
            reading_is_given(each, job, &job->options.reading) && each->kind != EXPRESSION;
    if (job->options.near || job->options.by)
        fail(
            &job->error, FENDEX_BAD_USAGE,
            "--%s needs the original files: %s is an index, which keeps no solutions and no fields",
            job->options.by ? "by" : "near", path);
    if (has_reading_option)
        fail(
            &job->error, FENDEX_BAD_USAGE,
            "%s is an index, whose records and labels were fixed when it was made; options such as "
            "--label and --strict need the original files",
            path);
    return path;
}

const char *job_selected_index(fendex_job *job) {
    const char *path = job_index_input(job);
    if (path && job->filter && !where_is_of_game(job->filter))
        fail(&job->error, FENDEX_BAD_USAGE,
             "%s is an index, where --where selects games by their tags; one on positions needs "
             "the original files",
             path);
    const char *selected = path && job->filter ? select_from_index(job, path, true, true) : NULL;
    return selected ? selected : path;
}

static void drain_to_output(printer *self) {
    const report_sink *sink = self->context;
    if (buffer_ok(&self->text, &sink->job->error) && sink->out)
        output_write(sink->out, buffer_span(&self->text));
    buffer_reset(&self->text);
}

static void run_report(fendex_job *job, output *out, void (*report)(fendex_job *job, printer *to)) {
    printer to = {
        .drain = drain_to_output, .limit = 256 * KIB, .context = &(report_sink){job, out}};
    if (!failed(&job->error))
        report(job, &to);
    printer_flush(&to);
    buffer_free(&to.text);
}

static void report_summary(fendex_job *job, printer *to) {
    print(to, "{");
    print_total_members(to, &job->totals);
    print(to, "}\n");
}

static void run(fendex_job *job, const command *chosen) {
    job->command = &chosen->about;
    job->switches.count_positions |= job->options.summary != NULL;
    if (chosen->settle_operands)
        chosen->settle_operands(job);
    if (!input_count(&job->inputs) && !chosen->about.reads_records)
        fail(&job->error, FENDEX_BAD_USAGE, "name an index");
    if (!settle_format(job, chosen) || !job_prepare(job))
        return;
    output *summary = job_open_output(job, job->options.summary);
    if (chosen->write)
        chosen->write(job);
    else
        run_report(job, job_open_output(job, job->options.output), chosen->report);
    if (summary)
        run_report(job, summary, report_summary);
}

fendex_status fendex_job_run(fendex_job *job, const char *name) {
    size_t number = 0;
    while (fendex_command_at(number) && strcmp(fendex_command_at(number)->name, name) != 0)
        number++;
    const command *chosen = (const command *)fendex_command_at(number);
    if (chosen)
        run(job, chosen);
    else
        fail(&job->error, FENDEX_BAD_USAGE, "there is no command %s", name);
    return job_status(job);
}

fendex_text fendex_job_describe(fendex_job *job) {
    const command *ran = (const command *)job->command;
    printer to = {.limit = SIZE_MAX};
    if (ran && ran->describe)
        ran->describe(job, &to);
    buffer_free(&job->description);
    job->description = to.text;
    return buffer_span(&job->description);
}
