/* `dupes`: groups are gathered from files or from an index, ranked, and then printed side by side.
 */
#pragma once

#include "index/build/draft.h"
#include "index/query/for_job.h"
#include "job/report_sink.h"
#include "report/group.h"
#include "sort/ranking.h"

typedef struct {
    fendex_job *job;
    report_style style;
    uint64_t min_count;
    index_draft draft;   /* where the inputs are files */
    fendex_index *index; /* else */
    const catalog *contents;
    uint64_t conflicts;
    _Atomic uint64_t columns_found; /* a bit for each of the first 64 names of --columns */
    ranking order;
    grouping puzzles; /* for --near: by their solutions */
    grouping pairs;   /* the same: those that were found, in the report's order */
    uint64_t pair_count;
} dupes;

/* The id of the source that a packed occurrence starts with; 0 for one that is skipped. */
static inline uint64_t source_id_at(const dupes *d, const char *packed) {
    return source_list_ids(&d->draft.sources)[varint_take(&packed)];
}

/* `path` is the index that the job reads, or NULL for files. */
void report_duplicates(fendex_job *job, const char *path, printer *to);

/* Reads the inputs into the draft's groups: as positions or, where the job takes them whole, as
 * games whose extra is the size of their last key, that key, and their occurrence. */
bool read_for_report(dupes *d);

/* Regroups such games, with the kept one first in each group. */
bool group_copies(dupes *d, grouping *into);

/* For --near. `room` is the worker's. */
void near_add(dupes *d, const scan_worker *worker, buffer *room, const record *read,
              const occurrence *place);
void near_find_pairs(dupes *d);

/* Prints at most that many. */
void print_pairs(dupes *d, printer *to, uint64_t most);

/* These fill the ranking, and set the job's totals. */
void gather_from_files(dupes *d);
void gather_from_index(dupes *d);

/* Prints the ranked groups, with what stands before and after them. */
void print_groups(dupes *d, printer *to);
