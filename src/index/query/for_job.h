/* An index as the input of a job. */
#pragma once

#include "index/query/games.h"
#include "job/job.h"

/* It shares the job's failure, and gives the job its key options and totals. --chess960 may be
 * added where the job `reads_text`. NULL on failure. */
fendex_index *job_open_index(fendex_job *job, const char *path, bool reads_text);

/* The job's `queried_index`, which must store games, held and with --where as its filter.
 * `*position` is that of its query, or NULL. */
fendex_index *job_open_games(fendex_job *job, const fendex_position **position);
