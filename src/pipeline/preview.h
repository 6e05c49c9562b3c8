/* What a job has to know about all its inputs before it reads the first record. */
#pragma once

#include "pipeline/job.h"

#define SMALLEST_DATABASE_PAGE 512

/* Looks at the start of each file, the filters' too, unless it has already. Where one of them or
 * the `output` form, which may be NULL, holds positions by their mover, it loosens the key. */
void preview_inputs(fendex_job *job, const form_writer *output_form);

/* For each source as it is read. A pipe or a later member of an archive was not previewed, and may
 * bring such a form too late. */
void preview_check(fendex_job *job, const char *name, bool is_by_mover);
