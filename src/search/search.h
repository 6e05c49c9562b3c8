/* The engines of `games` and `lookup`. */
#pragma once

#include "index/query/for_job.h"
#include "report/limited_output.h"
#include "sort/grouping.h"

/* Under --sort, games wait in `sorted` as their text. */
typedef struct {
    limited_output out;
    grouping sorted;
} found_games;

/* Prints the games for which --where holds anywhere, or those of the job's index that reach the
 * position of its query. Returns how many. */
uint64_t search_games(fendex_job *job, printer *to);
void search_files(found_games *found);
void search_index(found_games *found);

/* Prints what the index has on each of the job's queries, or on each line of standard input. */
void answer_queries(fendex_job *job, printer *to);
