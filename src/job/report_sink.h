/* Where the printer of a job's report sends its text. */
#pragma once

#include "base/printer.h"
#include "job/job.h"

/* That printer's context. */
typedef struct {
    fendex_job *job;
    output *out; /* NULL where the report goes nowhere */
} report_sink;

static inline output *report_output(const printer *to) {
    return ((const report_sink *)to->context)->out;
}

/* For a reader who waits for the text so far. */
static inline void report_flush(printer *to) {
    printer_flush(to);
    if (report_output(to))
        output_flush(report_output(to));
}

/* Tells whoever shows progress to take it off the screen. */
static inline void start_report(fendex_job *job) {
    job_progress(job, "", 0, 0);
}
