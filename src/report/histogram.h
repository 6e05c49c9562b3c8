/* Counts of records by a number, for `stats`. */
#pragma once

#include "report/group.h"

typedef enum { BY_PIECES, BY_PLY, BY_SCORE, HISTOGRAMS } histogram_kind;

#define BUCKETS_MAX 66

/* Bucket 0 is for the records that have no such number. */
typedef struct {
    uint64_t counts[HISTOGRAMS][BUCKETS_MAX];
} histograms;

uint8_t histogram_bucket(histogram_kind kind, int64_t value);

/* As text, or as a member of a JSON object, with its comma. */
void histograms_print(printer *to, report_format format, const histograms *all);
