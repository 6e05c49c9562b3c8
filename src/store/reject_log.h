/* Rejected records on their way to an index. */
#pragma once

#include "io/spill.h"
#include "store/values.h"

#define REJECT_TEXT_MAX KIB

typedef struct {
    uint64_t source;
    uint64_t line;
    span code;
    span message;
    span text;
} stored_reject;

typedef bool reject_fn(void *context, const stored_reject *rejected);

bool reject_log_add(spill *log, const stored_reject *rejected);

/* `source_ids[n]` replaces the source number n; rejects whose id is 0 are left out. */
bool reject_log_replay(const spill *log, const uint64_t *source_ids, reject_fn *call,
                       void *context);

/* What an index gets beside its positions and its catalog. Any of it may be missing. */
typedef struct {
    const spill *rejects;
    const uint64_t *source_ids;
    row_feed games;
    row_feed names;
} other_rows;
