#include "index/build/source_list.h"

#include "index/store/recipe.h"

#include <stdlib.h>
#include <unistd.h>

/* Sources are chained by path, so that a folder of many files takes no quadratic time. */
#define PATH_CHAINS ((size_t)32768)
#define COPIES_NAMED 10

/* The ids count from 1, and are 0 where there is none. */
typedef struct {
    uint64_t file;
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

static uint64_t *chain_of_content(const source_list *list, const char *digest) {
    return &list->last_in_chain[PATH_CHAINS + (uint64_t)hash_of(span_of(digest)) % PATH_CHAINS];
}

/* In an append, it is equal for all the names of a file. */
static uint64_t identity_of(const source_list *list, const char *path) {
    struct stat status;
    if (!list->held || path_descriptor(path, STDIN_FILENO) >= 0 || stat(path, &status) != 0)
        return (uint64_t)hash_of(span_of(path));
    return XXH3_64bits_withSeed(&status.st_ino, sizeof status.st_ino, status.st_dev);
}

static source_link *link_of(const source_list *list, uint64_t id) {
    return &BUFFER_ITEMS(source_link, &list->links)[id - 1];
}

static bool chain_new_sources(source_list *list) {
    for (uint64_t id = BUFFER_COUNT(source_link, &list->links) + 1;
         id <= catalog_source_count(list->contents); id++) {
        uint64_t file = identity_of(list, catalog_source(list->contents, id)->path);
        uint64_t *last = &list->last_in_chain[file % PATH_CHAINS];
        uint64_t *last_alike = chain_of_content(list, catalog_source(list->contents, id)->digest);
        BUFFER_ADD(source_link, &list->links, file, *last, *last_alike, 0);
        *last = *last_alike = id;
    }
    return buffer_ok(&list->links, &list->job->error);
}

bool source_list_hold(source_list *list) {
    list->held = catalog_source_count(list->contents);
    return chain_new_sources(list);
}

static uint64_t find_source(const source_list *list, const source_info *wanted) {
    uint64_t id = list->last_in_chain[identity_of(list, wanted->path) % PATH_CHAINS];
    while (id && (strcmp(catalog_source(list->contents, id)->path, wanted->path) != 0 ||
                  strcmp(catalog_source(list->contents, id)->digest, wanted->digest) != 0))
        id = link_of(list, id)->earlier_in_chain;
    return id;
}

uint64_t source_list_find_path(const source_list *list, const char *path, uint64_t last) {
    uint64_t file = identity_of(list, path);
    uint64_t id = list->last_in_chain[file % PATH_CHAINS];
    while (id && (id > MIN(last, list->held) || link_of(list, id)->file != file ||
                  !catalog_source(list->contents, id)->path[0]))
        id = link_of(list, id)->earlier_in_chain;
    return id;
}

void source_list_rename(source_list *list, uint64_t id, char *path) {
    free(catalog_source(list->contents, id)->path);
    catalog_source(list->contents, id)->path = path;
    link_of(list, id)->file = 0;
}

uint64_t source_list_find_content(const source_list *list, const char *digest) {
    uint64_t id = *chain_of_content(list, digest);
    while (id && strcmp(catalog_source(list->contents, id)->digest, digest) != 0)
        id = link_of(list, id)->earlier_by_content;
    return id;
}

static void note_copy(source_list *list, const source_info *added) {
    uint64_t id = source_list_find_content(list, added->digest);
    if (id && added->counts.records && list->job->target.error && !list->job->options.as_is &&
        list->copies_found++ < COPIES_NAMED)
        job_notice(list->job, false, "%s has the same content as %s", added->path,
                   catalog_source(list->contents, id)->path);
}

/* Slices that were merged without the file's first keep the `slice` of their own first, with this
 * bit. Else two halves of a file would both pass for all of it. */
#define MERGED_SLICES ((uint64_t)1 << 62)

static bool is_new_slice(const source_list *list, uint64_t id, uint64_t slice) {
    const held_slice *slices = BUFFER_ITEMS(held_slice, &list->slices);
    for (uint64_t at = link_of(list, id)->last_slice; at; at = slices[at - 1].earlier)
        if (slices[at - 1].slice == slice)
            return false;
    return slice && link_of(list, id)->last_slice;
}

bool source_list_number(source_list *list, uint64_t id) {
    BUFFER_PUSH(&list->ids, &id);
    return buffer_ok(&list->ids, &list->job->error);
}

/* Which of a file's games are copies depends on the rest of its index. */
static bool has_same_records(const source_info *held, const source_info *added) {
    return added->counts.records == held->counts.records ||
           (held->stores_games && added->recipe && recipes_are_equal(held, added));
}

bool source_list_add(source_list *list, const source_info *added) {
    failure *error = &list->job->error;
    if (!added->path[0])
        return source_list_number(list, 0);
    uint64_t id = find_source(list, added);
    source_info *held = id ? catalog_source(list->contents, id) : NULL;
    uint64_t slice = added->slice & MERGED_SLICES ? 0 : added->slice;
    if (held && is_new_slice(list, id, slice)) {
        if (held->stores_games != added->stores_games)
            return fail(error, FENDEX_BAD_INPUT,
                        "the slices of %s were not read alike; index them all with one fendex and "
                        "the same options",
                        added->path);
        source_counts_add(&held->counts, &added->counts);
        uint64_t first = MIN(held->slice & ~MERGED_SLICES, slice);
        held->slice = first > 1 ? first | MERGED_SLICES : 0;
    } else if (!held || list->job->options.as_is) {
        note_copy(list, added);
        if (!catalog_add_source(list->contents, added, error) || !chain_new_sources(list))
            return false;
        id = catalog_source_count(list->contents);
    } else if (!slice != !link_of(list, id)->last_slice ||
               (!slice && (added->slice != held->slice || !has_same_records(held, added)))) {
        return fail(error, FENDEX_BAD_USAGE,
                    "two of the indexes hold other records of the same %s; leave one out, or give "
                    "--as-is to add both",
                    added->path);
    } else {
        job_notice(list->job, false, "%s is already %s, with the same content; skipped",
                   added->path, list->job->target.error ? "in the index" : "counted");
        return source_list_number(list, 0);
    }
    if (slice) {
        BUFFER_ADD(held_slice, &list->slices, slice, link_of(list, id)->last_slice);
        link_of(list, id)->last_slice = BUFFER_COUNT(held_slice, &list->slices);
    }
    return buffer_ok(&list->slices, error) && source_list_number(list, id);
}

void source_list_free(source_list *list) {
    BUFFERS_FREE(&list->ids, &list->links, &list->slices);
    free(list->last_in_chain);
    list->last_in_chain = NULL;
}
