/* An index in the making: occurrences grouped by position, on their way to a new file, shards, an
 * existing file or a report. */
#pragma once

#include "chess/packed_key.h"
#include "pipeline/grouping.h"
#include "pipeline/source_list.h"

typedef struct {
    fendex_job *job;
    index_target *target; /* the job's, once opened */
    bool is_for_report;   /* so it needs no moves and no rejects */
    grouping groups;      /* entries of packed keys and packed occurrences */
    catalog contents;
    spill rejects;
    source_list sources;
} index_draft;

/* It may use that `percent` of the job's memory. Call draft_free() whatever the result. */
bool draft_init(index_draft *draft, fendex_job *job, size_t percent);
size_t draft_parts_per_shard(const job_options *options);

static ALWAYS_INLINE void draft_add(index_draft *draft, size_t worker, int64_t hash, uint64_t order,
                                    span packed_key, const occurrence *added) {
    open_entry opened;
    char *payload = partitions_start_entry(&draft->groups.scattered, worker, hash, order,
                                           packed_key, occurrence_packed_most(added), &opened);
    if (payload)
        partitions_end_entry(&opened, occurrence_pack(payload, added));
}

/* Opens the job's target as its options say. For --append, reads its catalog and key options. */
bool draft_open_target(index_draft *draft);

/* Writes the target and sets the job's totals. */
bool draft_write(index_draft *draft);

/* Writes a temporary index, without its rejects. */
bool draft_write_scratch(index_draft *draft, int fd, bool duplicates_only);
void draft_free(index_draft *draft);

/* Reads the job's inputs into the draft. */
bool draft_read_inputs(index_draft *draft);
