/* The engines of `games` and `lookup`. */
#pragma once

#include "index/query/for_job.h"

/* Prints the games of the job's inputs for which --where holds anywhere. Returns how many. */
uint64_t search_files(fendex_job *job, printer *to);

/* The same for the job's index, or those that reach the position of its query. */
uint64_t search_index(fendex_job *job, printer *to);

/* Prints what the index has on each of the job's queries, or on each line of standard input. */
void answer_queries(fendex_job *job, printer *to);
