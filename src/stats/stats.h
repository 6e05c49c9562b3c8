#pragma once

#include "report/stats.h"

/* For a prepared job. `index_path` is NULL where its inputs are files. `report` is NULL where the
 * caller only wants the calls. */
fendex_status take_stats(fendex_job *job, const char *index_path, stats_report *report,
                         fendex_source_fn *call, void *context);
