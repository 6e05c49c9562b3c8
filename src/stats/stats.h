#pragma once

#include "report/stats.h"

/* `report` is NULL where the caller only wants the calls. */
fendex_status take_stats(fendex_job *job, stats_report *report, fendex_source_fn *call,
                         void *context);
