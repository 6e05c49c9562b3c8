/* Joins indexes, or a selection of their games, into a new one. */
#include "index/build/merge.h"

#include "index/build/draft.h"

#include <stdlib.h>

/* An entry's order is its input's number, and then its place within that. */
#define INPUT_SHIFT 44
#define INPUTS_MAX ((size_t)1 << (63 - INPUT_SHIFT))

/* A record that is no game has no tags, so one answer holds for all of them. */
static bool is_wanted(index_draft *draft, const held_index *from, const source_info *info) {
    fendex_job *job = draft->job;
    if (!job->filter || info->stores_games || !info->counts.records)
        return true;
    if (!where_is_of_game(job->filter) || !info->selection)
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "--where selects games here, and %s stores none for %s", from->set.path,
                    info->path);
    record_maker *maker = &draft->workers->player.maker;
    record_maker_begin_game(maker, NULL, span_of(""), span_of(""));
    bool holds = where_holds(job->filter, record_of_tags(maker), &(term_usage){0});
    job_set_total(job, "filtered",
                  total_of(&job->totals, "filtered") + (holds ? 0 : info->counts.records));
    return holds;
}

static bool add_sources(index_draft *draft, held_index *from) {
    const catalog *contents = &from->set.contents;
    from->first_source = source_list_count(&draft->sources);
    uint64_t earlier = catalog_source_count(&draft->contents);
    for (uint64_t id = 1; id <= catalog_source_count(contents); id++) {
        source_info info = *catalog_source(contents, id);
        info.is_as_is |= draft->job->options.as_is && info.stores_games;
        if (!is_wanted(draft, from, &info) ? !source_list_number(&draft->sources, 0)
                                           : !draft_check_selection(draft, earlier, &info) ||
                                                 !source_list_add(&draft->sources, &info))
            return false;
    }
    return !failed(&draft->job->error);
}

/* The new index is thinned as its inputs are, unless its options say otherwise. */
static void take_thinning(index_draft *draft, const held_index *from) {
    const job_options *options = &draft->job->options;
    const catalog *theirs = &from->set.contents;
    catalog *own = &draft->contents;
    if (!options->min_count)
        own->min_count = MAX(own->min_count, theirs->min_count);
    if (theirs->places && !own->is_bare && (options->places == UNLIMITED || from->gives_rows))
        own->places = own->places ? MIN(own->places, theirs->places) : theirs->places;
}

static bool add_input(index_draft *draft, const char *path, size_t *streams_left) {
    fendex_job *job = draft->job;
    held_index *added = &draft->held[draft->held_count];
    const catalog *contents = &added->set.contents;
    added->first_order = (uint64_t)draft->held_count++ << INPUT_SHIFT;
    if (!index_set_open(&added->set, path, &job->error) ||
        !job_adopt_rules(job, &contents->rules, path, true))
        return false;
    if (contents->is_bare)
        return fail_is_bare(&job->error, path);
    bool chess960 =
        contents->rules.chess960 && (added == draft->held || draft->contents.rules.chess960);
    draft->contents.rules = contents->rules;
    draft->contents.rules.chess960 = chess960;
    if (!draft_start_games(draft) || !add_sources(draft, added) ||
        !held_take_games(draft, added, NULL) || !held_take_rest(draft, added, *streams_left > 0))
        return false;
    *streams_left -= added->walkers != NULL;
    take_thinning(draft, added);
    return true;
}

/* The sources' recipes are to say what --where and --max-ply have left of them. */
static bool narrow_sources(index_draft *draft) {
    fendex_job *job = draft->job;
    const char *expression =
        job->filter && where_is_of_game(job->filter) ? job->options.where : NULL;
    term_usage terms = {0};
    bool has_games = false;
    for (uint64_t number = 1; number <= BUFFER_COUNT(game_origin, &draft->origins); number++) {
        const game_origin *origin = draft_origin(draft, number);
        uint64_t id = source_list_ids(&draft->sources)[number];
        source_info *info = id ? catalog_source(&draft->contents, id) : NULL;
        if (!info || !info->stores_games)
            continue;
        has_games = true;
        if (origin->is_sound && (info->recipe || !origin->rule.filter) &&
            (expression || job->options.reading.max_ply != UNLIMITED))
            recipe_narrow(info, origin->rule, expression, &job->error);
    }
    for (EACH_WORKER(draft_worker, own, draft->workers))
        term_usage_add(&terms, &own->player.terms);
    const char *name = draft->held_count > 1 ? "any input" : draft->held->set.path;
    if (!has_games && (job->filter || job->options.reading.max_ply != UNLIMITED))
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "--%s acts on stored games here, and there are none in %s",
                    job->filter ? "where" : "max-ply", name);
    return !failed(&job->error) &&
           (!job->filter || where_check_usage(job->filter, &terms, name, span_of(""), &job->error));
}

static bool add_inputs(index_draft *draft, const buffer *paths) {
    fendex_job *job = draft->job;
    size_t count = path_count(paths);
    /* A connection takes about half a MiB; they get a quarter of the memory. */
    size_t streams_left =
        MIN(job_budget(job, FOR_ONLY_PART) / (2 * MIB), 512) / (job->options.threads + 1);
    if (count > INPUTS_MAX)
        return fail(&job->error, FENDEX_BAD_USAGE, "merge takes up to %zu indexes at once",
                    INPUTS_MAX);
    draft->held = allocate(count, sizeof *draft->held, &job->error);
    while (!failed(&job->error) && draft->held_count < count)
        add_input(draft, path_at(paths, draft->held_count), &streams_left);
    return !failed(&job->error) && narrow_sources(draft);
}

/* A folder that is no index stands for the indexes in it. */
static bool list_inputs(const buffer *given, bool is_top, buffer *paths, failure *error) {
    for (size_t i = 0; i < path_count(given) && !failed(error); i++) {
        const char *path = path_at(given, i);
        buffer entries = {0};
        if (!is_top || !is_folder(path) || is_index(path, error))
            path_list_add(paths, allocate_text(error, "%s", path), error);
        else if (folder_list(path, &entries, error))
            list_inputs(&entries, false, paths, error);
        path_list_free(&entries);
    }
    return !failed(error) &&
           (paths->size || !is_top || fail(error, FENDEX_BAD_USAGE, "there is no index to merge"));
}

fendex_status fendex_merge(fendex_job *job) {
    index_draft draft = {0};
    buffer paths = {0};
    for (size_t i = 0; i < input_count(&job->inputs); i++)
        job_input_path(job, i);
    if (job->options.append)
        fail(&job->error, FENDEX_BAD_USAGE, "merge writes a new index, and cannot append");
    if (draft_init(&draft, job, FOR_MERGED_DRAFT) && draft_open_target(&draft) &&
        list_inputs(&job->inputs.names, true, &paths, &job->error) && add_inputs(&draft, &paths))
        draft_write_new(&draft);
    draft_free(&draft);
    path_list_free(&paths);
    return job_status(job);
}

const char *select_from_index(fendex_job *job, const char *path, bool takes_where,
                              bool keeps_thinning) {
    job_options *options = &job->options;
    uint64_t min_count = options->min_count;
    index_draft draft = {0};
    buffer paths = {0};
    char *beside = job_prepare(job) ? allocate_text(&job->error, "%s/index", options->tmp) : NULL;
    where *filter = job->filter;
    job->filter = takes_where ? filter : NULL;
    options->min_count = !keeps_thinning;
    if (beside && path_list_add(&paths, allocate_text(&job->error, "%s", path), &job->error) &&
        pending_open_beside(&job->selection, beside, &job->error) &&
        draft_init(&draft, job, FOR_MERGED_DRAFT) && add_inputs(&draft, &paths) &&
        draft_find_copies(&draft) && draft_settle_counts(&draft) && draft_replay(&draft) &&
        draft_write_file(&draft, job->selection.fd, 0))
        pending_take_hidden_name(&job->selection, &job->error);
    draft_free(&draft);
    path_list_free(&paths);
    free(beside);
    options->min_count = min_count;
    options->reading.max_ply = UNLIMITED;
    where_free(job->filter);
    options->reading.filter = job->filter = takes_where ? NULL : filter;
    options->where = takes_where ? NULL : options->where;
    return failed(&job->error) ? NULL : job->selection.hidden_name;
}
