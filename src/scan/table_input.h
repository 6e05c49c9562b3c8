/* An Arrow table as an input. The calling program opens it in the job's `on_table` callback, and
 * may ask fendex_job_needs_column() which columns to supply. */
#pragma once

#include "forms/arrow.h"
#include "job/job.h"

/* Opens the job's first input, which stays open, and tells its layout by its first rows. */
bool job_preview_table(fendex_job *job, const read_options *reading, const char *name,
                       layout *shape);

/* NULL on failure. */
arrow_table *job_open_table(fendex_job *job, const read_options *reading, const char *name);
