/* The report of `stats`, as text or JSON. */
#pragma once

#include "report/histogram.h"

void stats_begin(printer *to, report_format format, const total_list *totals,
                 const histograms *spread);
void stats_source(printer *to, report_format format, const fendex_source_stats *source,
                  size_t number);
void stats_end(printer *to, report_format format);
