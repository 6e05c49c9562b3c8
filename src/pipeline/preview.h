/* What a job has to know about all its inputs before it reads the first record. */
#pragma once

#include "job/job.h"

#define SMALLEST_DATABASE_PAGE 512

/* Once in a job, looks at the start of each input and of each file of --exclude and --only. If one
 * of them or `output_form`, which may be NULL, is FORM_IS_BY_MOVER, the job's keys then ignore
 * castling and en passant, and match flipped positions. */
void preview_inputs(fendex_job *job, const form_writer *output_form);

/* For each source as it is read. A pipe or a later member of an archive was not previewed, and may
 * bring such a form too late. */
void preview_check(fendex_job *job, const char *name, bool is_by_mover);
