/* An Arrow table as an input. Its rows become JSON Lines on their way in, so that every option
 * works on a table as on that form, and a row's number is its line's. */
#pragma once

#include "pipeline/job.h"

/* NULL on failure. */
stream *job_open_table(fendex_job *job, const read_options *reading, const char *name);
