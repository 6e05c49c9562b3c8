#include "cli/html.h"
#include "cli/report.h"

typedef struct {
    invocation *call;
    fendex_index *index;
    uint64_t shown;
} dupes;

static bool show_group(void *context, const fendex_position *position) {
    dupes *d = context;
    printer *to = &d->call->out;
    d->shown++;
    if (d->call->format == FORMAT_CSV) {
        report_csv(to, d->index, position);
    } else if (d->call->format == FORMAT_JSON) {
        print(to, "{");
        report_json_members(to, d->index, position);
        print(to, "}\n");
    } else {
        report_heading(to, position);
        report_text(to, d->index, position);
        print(to, "\n");
    }
    return fendex_job_status(d->call->job) == FENDEX_OK;
}

static void print_closing_line(printer *to, const fendex_job *job, uint64_t shown) {
    uint64_t groups = fendex_job_total(job, "groups");
    print_counted(to, fendex_job_total(job, "records"), "record");
    print(to, ", ");
    print_counted(to, fendex_job_total(job, "positions"), "position");
    print(to, ", ");
    print_counted(to, groups, "duplicate group");
    if (shown != groups) {
        print(to, "; ");
        print_count(to, shown, 0);
        print(to, " shown");
    }
    print(to, "\n");
}

static void run(invocation *call) {
    dupes d = {call, open_report(call) ? fendex_index_open_duplicates(call->job) : NULL, 0};
    if (d.index && open_report(call) && call->output) {
        if (call->format == FORMAT_CSV)
            report_csv_header(&call->out);
        if (call->format == FORMAT_HTML)
            report_html(call, d.index);
        else
            fendex_index_positions(d.index, show_group, &d);
        if (call->format == FORMAT_TEXT)
            print_closing_line(&call->out, call->job, d.shown);
    }
    fendex_index_close(d.index);
}

const command DUPES_COMMAND = {
    .name = "dupes",
    .purpose = "report each duplicate group with its spellings",
    .usage = "DB | INPUT...\n\nReports each position that repeats, largest group first: its "
             "spellings, where they\n"
             "occur, and why they differ. --format is text, json, csv or html.\n",
    .options = " output format limit min-count conflicts ",
    .last_format = FORMAT_HTML,
    .reads_records = true,
    .run = run,
};
