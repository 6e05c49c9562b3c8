/* An Arrow table as an input. The calling program opens it in the job's `on_table` callback, and
 * may ask fendex_job_needs_column() which columns to supply. */
#pragma once

#include "formats/arrow.h"
#include "job/job.h"

/* Opens the job's first input, which stays open. Returns whether its columns are those of games. */
bool job_preview_table(fendex_job *job, const read_options *reading, const char *name);

/* NULL on failure. */
arrow_table *job_open_table(fendex_job *job, const read_options *reading, const char *name);
