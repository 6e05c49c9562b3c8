/* Decides what an index takes of each source that was read: all, the rest, or nothing. */
#include "index/build/draft.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static uint64_t earlier_version(const index_draft *draft, const char *path, uint64_t id) {
    return source_list_find_path(&draft->sources, path, id - 1);
}

static void retire(index_draft *draft, uint64_t id) {
    source_info *old = catalog_source(&draft->contents, id);
    free(old->recipe);
    *old = (source_info){.path = old->path};
    old->path[0] = '\0';
    draft->retired++;
}

/* What another file had too stays, under that one's path. */
static bool pass_on(index_draft *draft, uint64_t id) {
    source_info *old = catalog_source(&draft->contents, id);
    span other = recipe_other_path(old);
    char *path =
        other.size ? allocate_text(&draft->job->error, "%.*s", (int)other.size, other.data) : NULL;
    if (!path)
        return false;
    draft->changes_sources |= recipe_set_other_path(old, span_of(path), false, &draft->job->error);
    source_list_rename(&draft->sources, id, path);
    return true;
}

static bool is_read_alike(const source_info *old, const source_info *added) {
    /* The copies among its games are not yet known. */
    source_counts counts = added->counts;
    counts.records = old->stores_games ? old->counts.records : counts.records;
    return strcmp(old->digest, added->digest) == 0 && recipes_are_equal(old, added) &&
           old->chess960 == added->chess960 && old->is_as_is == added->is_as_is &&
           memcmp(&old->counts, &counts, sizeof counts) == 0;
}

/* For --replace: retires the sources that have the path of a new one, unless they are just as it
 * is. True where one of them is. */
static bool retire_versions(index_draft *draft, const source_info *added) {
    uint64_t records = 0;
    size_t before = draft->retired;
    bool is_held = false;
    for (uint64_t id = UINT64_MAX; (id = earlier_version(draft, added->path, id));) {
        records += catalog_source(&draft->contents, id)->counts.records;
        if (!is_held && is_read_alike(catalog_source(&draft->contents, id), added))
            is_held = true;
        else if (!pass_on(draft, id))
            retire(draft, id);
    }
    if (draft->retired > before)
        job_notice(draft->job, records > added->counts.records,
                   "%s had %" PRIu64 " records, and now has %" PRIu64, added->path, records,
                   added->counts.records);
    return is_held;
}

/* A pipe, or a table in memory, has a name but no path. */
static bool has_path(const fendex_job *job, const char *name) {
    struct stat status;
    for (size_t i = 0; i < input_count(&job->files); i++)
        if (!input_path(&job->files, i) && strcmp(path_at(&job->files.names, i), name) == 0)
            return false;
    return path_descriptor(name, STDIN_FILENO) < 0 &&
           (stat(name, &status) != 0 || S_ISREG(status.st_mode));
}

/* Steps back through the sources that were added as a file grew. */
static uint64_t earlier_part(const index_draft *draft, const char *path, uint64_t id) {
    return recipe_number(catalog_source(&draft->contents, id)->recipe, "after")
               ? earlier_version(draft, path, id)
               : 0;
}

/* Makes `info` that of the rest of a grown file. Where the last record of the held part has
 * changed, that part is retired instead. */
static bool take_rest(index_draft *draft, source_info *info, held_part *part, uint64_t last) {
    fendex_job *job = draft->job;
    uint64_t rejected = 0;
    for (uint64_t id = last; id; id = earlier_part(draft, info->path, id))
        rejected += catalog_source(&draft->contents, id)->counts.rejected;
    if (part->is_torn || rejected != part->counts.rejected) {
        for (uint64_t id = last, earlier; id; id = earlier) {
            earlier = earlier_part(draft, info->path, id);
            retire(draft, id);
        }
        part->is_start = false;
        return true;
    }
    source_counts *counts = &info->counts;
    *counts = (source_counts){counts->records - part->counts.records, counts->rejected - rejected,
                              counts->ep_dropped - part->counts.ep_dropped,
                              counts->castling_dropped - part->counts.castling_dropped};
    job->rejections -= rejected;
    char *whole = info->recipe;
    info->recipe =
        allocate_text(&job->error, "%safter %" PRIu64 "\n", whole,
                      recipe_number(catalog_source(&draft->contents, last)->recipe, "bytes"));
    free(whole);
    return info->recipe;
}

static bool check_read_alike(index_draft *draft, uint64_t id, const source_info *added) {
    const source_info *held = catalog_source(&draft->contents, id);
    return !held->selection || !(held->slice || recipes_give_other_records(held, added)) ||
           fail(&draft->job->error, FENDEX_BAD_USAGE,
                "the index has other records of %s, read with other options; --replace reads it "
                "anew, and --as-is adds these too",
                held->path);
}

static bool skip(index_draft *draft, const source_info *info, uint64_t id, bool is_expected) {
    fendex_job *job = draft->job;
    source_info *held = catalog_source(&draft->contents, id);
    if (!earlier_version(draft, info->path, UINT64_MAX) && strcmp(held->path, info->path) != 0 &&
        has_path(job, info->path))
        draft->changes_sources |=
            recipe_set_other_path(held, span_of(info->path), true, &job->error);
    if (!is_expected)
        job_notice(job, false, "%s is already in the index, as %s; skipped", info->path,
                   held->path);
    /* --replace exits alike whether or not a file with rejects has changed. */
    if (!job->options.replace)
        job->rejections -= info->counts.rejected;
    if (job->options.only_new)
        draft->known +=
            info->stores_games && knows_by_games(&job->options)
                ? game_store_count(&draft->games, source_list_count(&draft->sources) + 1)
                : info->counts.records;
    return source_list_number(&draft->sources, 0);
}

static bool admit_appended(index_draft *draft, source_info *info, uint64_t number,
                           bool is_unchanged) {
    fendex_job *job = draft->job;
    uint64_t twin = source_list_find_content(&draft->sources, info->digest);
    if (is_unchanged)
        return skip(draft, info, twin, true);
    uint64_t last = earlier_version(draft, info->path, UINT64_MAX);
    if (job->options.as_is)
        return source_list_add(&draft->sources, info);
    if (!draft_check_selection(draft, draft->sources.held, info))
        return false;
    if (twin)
        return check_read_alike(draft, twin, info) && skip(draft, info, twin, false);
    held_part *part = growth_part(&draft->grown, number);
    if (last && part &&
        !(check_read_alike(draft, last, info) && take_rest(draft, info, part, last)))
        return false;
    if (last && !part && !job->options.only_new && has_path(job, info->path))
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "%s has changed since it was indexed; --replace takes it in the place of the "
                    "old, --only-new adds what the index lacks, and --as-is adds it whole",
                    info->path);
    if (part && !last)
        part->is_start = false;
    return source_list_add(&draft->sources, info);
}

bool draft_check_selection(index_draft *draft, uint64_t count, const source_info *added) {
    uint64_t kind = (uint64_t)added->selection << 1 | added->stores_games;
    if (draft->job->options.as_is || !count || kind == draft->checked_selection)
        return true;
    draft->checked_selection = kind;
    return check_selection(&draft->contents, count, added, &draft->job->error);
}

bool draft_check_source(index_draft *draft, const source *next) {
    fendex_job *job = draft->job;
    if (job->options.replace)
        return path_descriptor(next->in.name, STDIN_FILENO) < 0 ||
               fail(&job->error, FENDEX_BAD_USAGE,
                    "--replace goes by paths, and standard input or a pipe has none; append it "
                    "without --replace");
    source_info info = {.path = next->in.name};
    bool fits = !draft->sources.held || (recipe_fill(&info, next, job) &&
                                         draft_check_selection(draft, draft->sources.held, &info));
    free(info.recipe);
    return fits;
}

bool draft_admit_sources(index_draft *draft, const chunker *read) {
    fendex_job *job = draft->job;
    size_t count = chunker_source_count(read);
    bool *is_unchanged = allocate(count + 1, sizeof *is_unchanged, &job->error);
    uint64_t unchanged = 0;
    /* A file that is replaced has the content of another only if it is found to have it again. */
    for (EACH_ITEM(source_info, held, &draft->contents.sources))
        for (uint64_t number = 1;
             job->options.replace && number <= count && recipe_other_path(held).size; number++)
            draft->changes_sources |= recipe_set_other_path(
                held, span_of(chunker_source(read, number)->info.path), false, &job->error);
    for (uint64_t number = 1; number <= count && !failed(&job->error); number++) {
        source *each = chunker_source(read, number);
        if (recipe_fill(&each->info, each, job) && job->options.replace)
            unchanged += is_unchanged[number] = retire_versions(draft, &each->info);
    }
    if (unchanged)
        job_notice(job, false, "--replace left %" PRIu64 " unchanged file%s alone", unchanged,
                   plural(unchanged));
    for (uint64_t number = 1; number <= count; number++) {
        source_info *info = &chunker_source(read, number)->info;
        if (!failed(&job->error) && job->options.append)
            admit_appended(draft, info, number, is_unchanged[number]);
        else if (!failed(&job->error) && source_list_add(&draft->sources, info) &&
                 !source_list_ids(&draft->sources)[number])
            job->rejections -= info->counts.rejected;
        free(info->recipe);
        info->recipe = NULL;
    }
    free(is_unchanged);
    return !failed(&job->error);
}
