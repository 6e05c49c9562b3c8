/* Rejected records on their way to an index. */
#pragma once

#include "index/store/values.h"
#include "io/spill.h"
#include "scan/source_info.h"

enum { REJECT_SOURCE, REJECT_LINE, REJECT_CODE, REJECT_MESSAGE, REJECT_TEXT, REJECT_COLUMNS };
typedef bool reject_fn(void *context, const sql_value row[REJECT_COLUMNS]);

bool reject_log_add(spill *log, const stored_reject *rejected);

/* What an index gets beside its positions and its catalog. Any of it may be missing. */
typedef struct {
    const spill *rejects;
    const spill *earlier_rejects;
    const uint64_t *source_ids; /* by a reject's source number; 0 leaves it out */
    uint64_t *rejects_held;     /* by the same: how many of the first to pass over. It is used up */
    row_feed names;
} other_rows;

bool reject_log_replay(const other_rows *others, reject_fn *call, void *context);
