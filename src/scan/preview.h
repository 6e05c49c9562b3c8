/* What a job has to know about all its inputs before it reads the first record. */
#pragma once

#include "job/job.h"

/* `path` may be NULL. */
bool is_database_file(const char *path, failure *error);

/* Once in a job, looks at the start of each input. Where an
 * input is FORM_IS_BY_MOVER, the job's keys then ignore castling and en passant, and match flipped
 * positions. With `planned`, the options that they will be read with, it also tells the forms of
 * text, and fills in all of the job's `previewed`. */
void preview_inputs(fendex_job *job, const read_options *planned);

/* The same change of the keys, for the output's form. */
void preview_output(fendex_job *job, const form_writer *output_form);

/* Once both are done: refuses a filter that would match more than those keys tell apart. */
void preview_filters(fendex_job *job);

/* For each source as it is read. A pipe or a later member of an archive was not previewed, and may
 * bring such a form too late. */
void preview_check(fendex_job *job, const char *name, bool is_by_mover);
