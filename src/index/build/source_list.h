/* Gives each source that a job reads its id in a catalog. One whose path and content are there
 * already is skipped, unless --as-is, and the slices of one file become one source. */
#pragma once

#include "index/store/catalog.h"
#include "job/job.h"

typedef struct {
    fendex_job *job;
    catalog *contents;
    buffer ids;
    buffer links; /* for each source in `contents` */
    buffer slices;
    uint64_t *last_in_chain; /* by path, and then by content */
    size_t copies_found;
    uint64_t held; /* the sources of the index that the job appends to */
} source_list;

/* Call source_list_free() whatever the result. */
bool source_list_init(source_list *list, fendex_job *job, catalog *contents);

/* Takes the sources that the catalog has by now as held. */
bool source_list_hold(source_list *list);

/* Sources are numbered from 1 in the order of these two calls. The second is for one that has its
 * id already, or is skipped by a 0. */
bool source_list_add(source_list *list, const source_info *added);
bool source_list_number(source_list *list, uint64_t id);

/* The last held source, up to the id `last`, of the file that this path names in any spelling. Any
 * thread may ask during a scan. This and the next are 0 where there is none. */
uint64_t source_list_find_path(const source_list *list, const char *path, uint64_t last);

/* Takes over the path. The source is then found by neither path. */
void source_list_rename(source_list *list, uint64_t id, char *path);

/* The last source with this content. */
uint64_t source_list_find_content(const source_list *list, const char *digest);
void source_list_free(source_list *list);

static inline size_t source_list_count(const source_list *list) {
    return BUFFER_COUNT(uint64_t, &list->ids) - 1;
}

/* For each number, the id, or 0 for a source that is skipped. */
static inline const uint64_t *source_list_ids(const source_list *list) {
    return BUFFER_ITEMS(uint64_t, &list->ids);
}
