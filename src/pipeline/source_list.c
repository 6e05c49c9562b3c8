#include "pipeline/source_list.h"

#include <stdlib.h>

/* Sources are chained by path, so that a folder of many files takes no quadratic time. */
#define PATH_CHAINS ((size_t)32768)
#define COPIES_NAMED 10

/* Both numbers count from 1, and are 0 where there is none. */
typedef struct {
    uint64_t earlier_in_chain;
    uint64_t earlier_by_content;
    uint64_t last_slice;
} source_link;

typedef struct {
    uint64_t slice;
    uint64_t earlier; /* of the same source */
} held_slice;

bool source_list_init(source_list *list, fendex_job *job, catalog *contents) {
    *list = (source_list){
        job, contents, .last_in_chain = allocate(2 * PATH_CHAINS, sizeof(uint64_t), &job->error)};
    BUFFER_PUSH(&list->ids, &(uint64_t){0});
    return list->last_in_chain && buffer_ok(&list->ids, &job->error);
}

static uint64_t *chain_of(const source_list *list, const char *path) {
    return &list->last_in_chain[(uint64_t)hash_of(span_of(path)) % PATH_CHAINS];
}

static source_link *link_of(const source_list *list, uint64_t id) {
    return &BUFFER_ITEMS(source_link, &list->links)[id - 1];
}

static bool chain_new_sources(source_list *list) {
    for (uint64_t id = BUFFER_COUNT(source_link, &list->links) + 1;
         id <= catalog_source_count(list->contents); id++) {
        uint64_t *last = chain_of(list, catalog_source(list->contents, id)->path);
        uint64_t *last_alike =
            chain_of(list, catalog_source(list->contents, id)->digest) + PATH_CHAINS;
        BUFFER_ADD(source_link, &list->links, *last, *last_alike, 0);
        *last = *last_alike = id;
    }
    return buffer_ok(&list->links, &list->job->error);
}

static uint64_t find_source(const source_list *list, const source_info *wanted, bool *holds_path) {
    for (uint64_t id = *chain_of(list, wanted->path); id;
         id = link_of(list, id)->earlier_in_chain) {
        const source_info *held = catalog_source(list->contents, id);
        if (strcmp(held->path, wanted->path) != 0)
            continue;
        *holds_path = true;
        if (strcmp(held->digest, wanted->digest) == 0)
            return id;
    }
    return 0;
}

uint64_t source_list_find_path(source_list *list, const char *path, uint64_t count) {
    uint64_t id = chain_new_sources(list) ? *chain_of(list, path) : 0;
    while (id && (id > count || strcmp(catalog_source(list->contents, id)->path, path) != 0))
        id = link_of(list, id)->earlier_in_chain;
    return id;
}

static void warn_of_copy(source_list *list, const source_info *added) {
    uint64_t id = chain_of(list, added->digest)[PATH_CHAINS];
    while (id && strcmp(catalog_source(list->contents, id)->digest, added->digest) != 0)
        id = link_of(list, id)->earlier_by_content;
    if (id && added->counts.records && list->job->target.error &&
        list->copies_found++ < COPIES_NAMED)
        job_notice(list->job, true, "%s has the same content as %s, so its records now count twice",
                   added->path, catalog_source(list->contents, id)->path);
}

static bool is_new_slice(const source_list *list, uint64_t id, uint64_t slice) {
    const held_slice *slices = BUFFER_ITEMS(held_slice, &list->slices);
    for (uint64_t at = link_of(list, id)->last_slice; at; at = slices[at - 1].earlier)
        if (slices[at - 1].slice == slice)
            return false;
    return slice && link_of(list, id)->last_slice;
}

bool source_list_add(source_list *list, const source_info *added) {
    failure *error = &list->job->error;
    if (!chain_new_sources(list))
        return false;
    bool holds_path = false;
    uint64_t id = find_source(list, added, &holds_path);
    if (!added->path[0]) {
        id = 0;
    } else if (!id) {
        warn_of_copy(list, added);
        if (holds_path && strcmp(added->path, "-") != 0)
            job_notice(list->job, true,
                       "%s is already in the index, with other content; records that both versions "
                       "have now count twice (--append --replace updates a file)",
                       added->path);
        if (!catalog_add_source(list->contents, added, error) || !chain_new_sources(list))
            return false;
        id = catalog_source_count(list->contents);
    } else if (is_new_slice(list, id, added->slice)) {
        if (catalog_source(list->contents, id)->stores_games != added->stores_games)
            return fail(error, FENDEX_BAD_INPUT,
                        "the slices of %s were not read alike; index them all with one fendex and "
                        "the same options",
                        added->path);
        source_counts_add(&catalog_source(list->contents, id)->counts, &added->counts);
        catalog_source(list->contents, id)->slice = 0;
    } else {
        if (id > list->up_to_date || strcmp(added->path, "-") == 0)
            job_notice(list->job, true, "%s is already %s, with the same content; skipped",
                       added->path, list->job->target.error ? "in the index" : "counted");
        id = 0;
    }
    if (id && added->slice) {
        BUFFER_ADD(held_slice, &list->slices, added->slice, link_of(list, id)->last_slice);
        link_of(list, id)->last_slice = BUFFER_COUNT(held_slice, &list->slices);
    }
    BUFFER_PUSH(&list->ids, &id);
    return buffer_ok(&list->slices, error) && buffer_ok(&list->ids, error);
}

void source_list_free(source_list *list) {
    buffer_free(&list->ids);
    buffer_free(&list->links);
    buffer_free(&list->slices);
    free(list->last_in_chain);
    list->last_in_chain = NULL;
}
