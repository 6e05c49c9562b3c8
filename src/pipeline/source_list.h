/* Gives each source that a job reads its id in a catalog. One whose path and content are there
 * already is skipped with a warning, and the slices of one file become one source. */
#pragma once

#include "job/job.h"

typedef struct {
    fendex_job *job;
    catalog *contents;
    buffer ids;
    buffer links; /* for each source in `contents` */
    buffer slices;
    uint64_t *last_in_chain; /* by path, and then by content */
    size_t copies_found;
    uint64_t up_to_date; /* under --replace, a file with an id up to this is skipped as expected */
} source_list;

/* Call source_list_free() whatever the result. */
bool source_list_init(source_list *list, fendex_job *job, catalog *contents);

/* Sources are numbered from 1 in the order of these calls. */
bool source_list_add(source_list *list, const source_info *added);
/* The last of the first `count` ids that has this path; 0 where there is none. */
uint64_t source_list_find_path(source_list *list, const char *path, uint64_t count);
void source_list_free(source_list *list);

static inline size_t source_list_count(const source_list *list) {
    return BUFFER_COUNT(uint64_t, &list->ids) - 1;
}

/* For each number, the id, or 0 for a source that is skipped. */
static inline const uint64_t *source_list_ids(const source_list *list) {
    return BUFFER_ITEMS(uint64_t, &list->ids);
}
