/* From grouped occurrences to an index: a new file, shards, or an existing file. */
#pragma once

#include "pipeline/grouping.h"
#include "pipeline/source_list.h"

typedef struct {
    fendex_job *job;
    grouping groups; /* entries whose payloads are packed occurrences */
    catalog contents;
    spill rejects;
    source_list sources;
} index_draft;

/* Call draft_free() whatever the result. */
bool draft_init(index_draft *draft, fendex_job *job);

/* Opens the job's target as its options say. For --append, reads its catalog and key options. */
bool draft_open_target(index_draft *draft);

/* Writes the target and sets the job's totals. */
bool draft_write(index_draft *draft);

/* Writes a temporary index, without its rejects. */
bool draft_write_scratch(index_draft *draft, int fd, bool duplicates_only);
void draft_free(index_draft *draft);

/* Reads the job's inputs into the draft. */
bool draft_read_inputs(index_draft *draft);
