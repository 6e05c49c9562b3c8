#pragma once

#include "index/query/for_job.h"
#include "job/report_sink.h"
#include "report/group.h"

/* Prints the games of the job's inputs for which --where holds anywhere. Returns how many. */
uint64_t search_files(fendex_job *job, printer *to);
