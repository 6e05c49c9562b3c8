#pragma once

#include "job/job.h"

/* For a command that reads an index: makes a temporary one of what the job's --max-ply leaves of
 * it, and where it `takes_where`, of the games that --where selects. It uses those options up.
 * Without `keeps_thinning` it has all the positions of its games. Returns its path, which lasts as
 * long as the job; NULL on failure. */
const char *select_from_index(fendex_job *job, const char *path, bool takes_where,
                              bool keeps_thinning);
