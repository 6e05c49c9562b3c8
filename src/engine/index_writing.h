/* From grouped occurrences to an index: a new file, shards, or an existing file. */
#pragma once

#include "engine/grouping.h"

typedef struct {
    fendex_job *job;
    grouping groups; /* entries whose payloads are packed occurrences */
    catalog contents;
    spill rejects;
    /* For each source number in entries and rejects, its id in `contents`, or 0 to leave it out. */
    buffer source_ids;
    buffer slices; /* the parts of sources that are in `contents` */
    uint64_t *last_in_chain;
    buffer earlier_in_chain; /* for each source in `contents` */
} index_draft;

/* Call draft_free() whatever the result. */
bool draft_init(index_draft *draft, fendex_job *job);

/* Gives the next source number its id. One that is there already is skipped with a warning; the
 * slices of one file become one source. */
bool draft_add_source(index_draft *draft, const source_info *added);

static inline uint64_t draft_source_id(const index_draft *draft, uint64_t number) {
    return BUFFER_ITEMS(uint64_t, &draft->source_ids)[number];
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
