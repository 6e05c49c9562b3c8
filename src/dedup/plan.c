#include "dedup/plan.h"

#include "dedup/keep_rank.h"
#include "scan/preview.h"

/* A game is held whole: each position's place and key, and its output twice. */
#define BYTES_A_POSITION 512

/* ---- From the options and the preview ---- */

/* `dedup` copies records, unless the output's name means another kind of form than theirs. */
static void settle_form(dedup_plan *plan, const form *named) {
    const input_preview *inputs = &plan->job->previewed;
    if (!plan->to && named && !plan->job->switches.row_numbers && inputs->first_form &&
        (inputs->has_mixed_forms || inputs->first_form != named->reader))
        plan->to = named;
    plan->to_is_named = (plan->written = plan->to) != NULL;
    if (plan->to)
        preview_output(plan->job, plan->to->writer);
}

/* The job's own `take` is that of the filters, and of the closing line. */
static void settle_take(dedup_plan *plan) {
    job_options *options = &plan->job->options;
    bool writes_games = !plan->to || plan->to->writer->keeps_games;
    if (options->reading.has_take)
        return;
    if (options->cut)
        plan->reading.take = options->reading.take = TAKE_END;
    else if (writes_games && plan->job->previewed.has_games)
        plan->reading.take = options->reading.take = TAKE_GAME;
    else if (plan->reading.has_take)
        plan->reading.take = TAKE_START;
}

static void settle_holdout(dedup_plan *plan) {
    job_options *options = &plan->job->options;
    const input_preview *inputs = &plan->job->previewed;
    bool writes_games = inputs->has_games && plan->reading.take != TAKE_ALL &&
                        (!plan->to || plan->to->writer->keeps_games);
    if (options->per && span_is(span_of(options->per), "position")) {
        plan->split = SPLIT_POSITIONS;
        options->per = NULL;
    } else if (options->holdout) {
        plan->split = (inputs->has_games || inputs->has_chains) && !writes_games ? SPLIT_GAMES_APART
                                                                                 : SPLIT_GAMES;
        plan->reading.switches.keeps_all_moves = plan->reading.switches.hashes_chains = true;
    }
}

static void settle_decision(dedup_plan *plan) {
    const job_options *options = &plan->job->options;
    bool has_filters = job_has_filters(plan->job);
    if (takes_whole_games(&plan->reading) && (!plan->keeps_repeats || has_filters))
        plan->decide = DECIDE_GROUP_GAMES;
    else if (options->keep != KEEP_FIRST || options->fill || options->by || has_filters ||
             plan->split == SPLIT_GAMES_APART)
        plan->decide = DECIDE_GROUP_POSITIONS;
    else
        plan->decide = plan->keeps_repeats ? DECIDE_KEEP_ALL : DECIDE_STREAM;
    plan->ranks_records = plan->decide == DECIDE_GROUP_GAMES || keeps_by_value(options) ||
                          joins_repeats(options) || options->by;
    plan->arranges = options->sample.is_given || reorders(options) || options->holdout;
    plan->copies_rejects =
        !options->skip_bad && !options->reading.strict && !options->rejects && !plan->arranges;
}

/* Whether the output's header may have to wait until the columns of all records are known. */
static bool may_wait_for_columns(const dedup_plan *plan) {
    const form_writer *writer = plan->to ? plan->to->writer : &(form_writer){0};
    return writer->own_columns && writer->begin && !writer->is_record_stream &&
           !plan->drops_columns &&
           (plan->job->previewed.has_unlike_headers || plan->to == &PACKED_ROWS);
}

/* A record that is copied keeps its values, whatever they mean. */
static unsigned fields_needed(const dedup_plan *plan) {
    const form_writer *writer = plan->to ? plan->to->writer : NULL;
    bool has_games = plan->job->previewed.has_games;
    unsigned needed = job_term_fields(plan->job);
    if (has_games && plan->reading.take != TAKE_ALL && (!writer || writer->keeps_games))
        return needed | HAS_RESULT;
    if (writer && !writer->own_columns)
        return needed | writer->needs;
    return writer || plan->rewrites || has_games ? HAS_SCORE | HAS_RESULT : needed;
}

/* Labels and fields cost time, and are read only where something looks at them. */
static void settle_reading(dedup_plan *plan) {
    const fendex_job *job = plan->job;
    const job_options *options = &job->options;
    read_options *reading = &plan->reading;
    bool has_games = job->previewed.has_games || reading->has_take;
    reading->no_labels |=
        !keeps_by_value(options) && !reading->label && !options->by &&
        (plan->to ? plan->to->writer->traits & FORM_IS_BINARY
                  : !plan->rewrites && (job->switches.row_numbers || !options->reading.has_take));
    if (!plan->to && !plan->rewrites && !job_has_terms(job) && !keeps_by_value(options) &&
        !(has_games && reading->take == TAKE_ALL))
        reading->switches.field_use = USES_NO_FIELDS;
    reading->switches.spared_fields = (HAS_SCORE | HAS_RESULT) & ~fields_needed(plan);
    reading->switches.keeps_all_moves |= where_has_term(job->terms[TERM_OF_PER], "plies");
    reading->switches.keeps_side_lines =
        reading->take == TAKE_END && plan->to && !plan->to->writer->keeps_games;
    reading->switches.compares_readings = !plan->to && job->previewed.has_many_sources;
    reading->switches.needs_bytes =
        (!plan->to || plan->rewrites || may_wait_for_columns(plan)) && !job->switches.row_numbers;
    reading->switches.positions_max = options->memory / options->threads / BYTES_A_POSITION;
    reading->switches.needs_no_text =
        !options->holdout && !reading->strict && !has_least_image(&options->reading.rules);
}

bool plan_run(dedup_plan *plan) {
    fendex_job *job = plan->job;
    job_options *options = &job->options;
    const form *named = options->to ? form_for_writing(options->to) : form_of_path(options->output);
    if (plan->keeps_repeats && !named)
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "name the form to write with --to, or with an extension such as -o out.epd");
    plan->to = options->to || plan->keeps_repeats ? named : NULL;
    plan->reading = options->reading;
    /* PGN is for games, so a table's rows with moves are read as such. */
    plan->reading.has_take |= options->cut || (named && named->writer->keeps_games);
    if ((plan->drops_columns = options->columns && span_is(span_of(options->columns), "none")))
        options->columns = NULL;
    plan->rewrites = options->columns || joins_repeats(options);
    preview_inputs(job, &plan->reading);
    settle_form(plan, named);
    preview_filters(job);
    settle_take(plan);
    if (plan->reading.take == TAKE_GAME && !options->has_keep && !plan->keeps_repeats)
        options->keep = KEEP_NOTES;
    plan->merges_notes =
        options->fill && !options->has_keep && !options->cut && !options->reading.rules.symmetry &&
        (plan->to ? plan->to->writer->keeps_games
                  : plan->job->previewed.first_form &&
                        !(plan->job->previewed.first_form->traits & FORM_HAS_COLUMNS));
    settle_holdout(plan);
    settle_decision(plan);
    plan->rewrites |= job->previewed.has_unlike_puzzles && !plan->to && !options->fix &&
                      !takes_whole_games(&plan->reading) &&
                      !(plan->reading.has_take && plan->reading.take == TAKE_ALL);
    if (options->per && !is_per_game_asked(options))
        job->terms[TERM_OF_PER] = where_parse(options->per, "per", &job->error);
    plan->frame_ids = (size_t) !!options->per + !!options->sort;
    settle_reading(plan);
    return !failed(&job->error) && carrying_init(&plan->carried, job) && plan_check_options(plan);
}

/* ---- From the sources ---- */

route plan_route(const dedup_plan *plan, const source *from, bool must_wait) {
    const job_options *options = &plan->job->options;
    const form_reader *own = from->shape.form;
    bool has_games = from->shape.has_games;
    if (plan->job->switches.row_numbers)
        return (route){EMIT_ROW_NUMBERS, .is_binary = true};
    bool has_no_bytes = (own->traits & FORM_IS_BINARY) ||
                        (has_games && (plan->reading.take == TAKE_ALL || options->cut));
    const form_writer *writer = plan->to ? plan->to->writer : has_no_bytes ? own->rewriter : NULL;
    bool is_binary = (writer ? writer->traits : own->traits) & FORM_IS_BINARY;
    if (!writer)
        return (route){options->fix && !is_binary ? EMIT_FIX : EMIT_COPY, NULL, is_binary};
    bool is_read_once = own->traits & FORM_IS_DENSE
                            ? !must_wait && plan->decide <= DECIDE_STREAM
                            : has_games || from->in.is_table || plan->keeps_repeats ||
                                  (writer->encode_key && (own->traits & FORM_IS_ROWS));
    return (route){is_read_once && !plan->rewrites ? EMIT_ENCODE_NOW : EMIT_ENCODE_LATER, writer,
                   is_binary};
}

bool plan_batch(const dedup_plan *plan, const source *from, route way, row_needs *needs) {
    const job_options *options = &plan->job->options;
    bool encodes = way.emit == EMIT_ENCODE_NOW || (way.writer && way.writer->needs);
    *needs = encodes ? NEEDS_VALUES : plan->ranks_records ? NEEDS_RANKS : NEEDS_KEYS;
    if (plan->rewrites || job_has_terms(plan->job) || plan->decide == DECIDE_GROUP_GAMES ||
        (options->holdout && (*needs != NEEDS_KEYS || !has_trait(from, FORM_IS_ROWS))))
        return false;
    if (encodes)
        return way.emit == EMIT_ENCODE_NOW && way.writer->encode_key &&
               plan->reading.simd->unpack_key && is_by_mover(&options->reading.rules) &&
               !plan->ranks_records;
    return !plan->ranks_records || ranks_as_written(&from->shape, &plan->reading);
}

/* Without an option, records are written as they come wherever the start tells all that a header
 * needs: for a table with a header of its own, and for lines that have no columns. */
static void settle_default_columns(dedup_plan *plan, const source *first) {
    carrying *all = &plan->carried;
    const input_preview *inputs = &plan->job->previewed;
    const layout *shape = &first->shape;
    bool has_cells = shape->form->each_cell || shape->has_games;
    bool has_any = inputs->has_mixed_forms || (has_cells && carries_from(all, shape));
    bool has_header = plan->writer->begin;
    if (has_any && shape->form->cell_noun)
        carry_survey_start(all, first);
    bool has_fixed_columns = shape->form->cell_at && !inputs->has_unlike_headers;
    if (!has_any || (has_header && has_fixed_columns && !carried_count(&all->found)))
        all->rule.writer = NULL;
    else if ((!has_header && (!shape->has_games || plan->writer->keeps_games)) ||
             (has_fixed_columns && has_trait(first, FORM_HAS_COLUMNS) && plan->to != &PACKED_ROWS))
        all->is_streamed = true;
    else
        plan->rewrites = true;
    all->found.entries.size = all->is_streamed ? all->found.entries.size : 0;
}

static void settle_writing(dedup_plan *plan, const scan *scanned, const source *first) {
    const job_options *options = &plan->job->options;
    carrying *all = &plan->carried;
    const form_writer *writer = plan->writer = first      ? plan_route(plan, first, false).writer
                                               : plan->to ? plan->to->writer
                                                          : NULL;
    bool is_own_form = plan->rewrites && !plan->to_is_named;
    bool has_puzzles = plan->job->previewed.has_puzzles || scanned->chunks.starts_with_puzzles ||
                       plan->reading.take == TAKE_START;
    bool carries = writer && writer->own_columns && !plan->drops_columns &&
                   (options->columns || (plan->to && !writer->is_record_stream));
    plan->writing =
        (write_options){&scanned->reading,
                        options->castling,
                        has_puzzles && !(writer && writer->is_record_stream),
                        .has_counts = options->keep == KEEP_MEAN && writer && writer->writes_label,
                        .cuts_games = options->cut,
                        .is_own_form = is_own_form,
                        .has_only_columns = is_own_form && carries && first &&
                                            is_puzzle_table(&first->shape) && !all->rule.wanted};
    all->to = plan->to;
    all->is_asked = plan->rewrites;
    all->rule.options = &plan->writing;
    all->rule.writer = carries ? writer : NULL;
    if (carries && first && !all->is_asked)
        settle_default_columns(plan, first);
    plan->writing.columns = all->rule.writer ? &all->found : NULL;
    plan->writing.has_all_columns = all->rule.writer && !all->rule.wanted;
    if (carries && all->rule.wanted)
        carry_name_wanted(all);
}

/* All of a run's records go out in one form. */
static bool check_names(const dedup_plan *plan, const source *first) {
    const job_options *options = &plan->job->options;
    const form_reader *written = plan->to ? plan->to->reader : form_of_bytes(&first->shape);
    const char *paths[] = {options->output, options->holdout, options->removed};
    for (size_t i = 0; !options->to && !plan->job->switches.row_numbers && i < COUNT_OF(paths);
         i++) {
        const form *meant = form_of_path(paths[i]);
        if (meant && meant->reader != written)
            return fail(&plan->job->error, FENDEX_BAD_USAGE,
                        "the name %s means %s, but this run writes %s; say which with --to",
                        paths[i], meant->name, plan->to ? plan->to->name : written->description);
    }
    return true;
}

bool plan_outputs(dedup_plan *plan, const scan *scanned, const source *first) {
    failure *error = &plan->job->error;
    if (first) {
        plan->written = plan->to ? plan->to : form_like(&first->shape);
        if (!plan_check_form(plan, plan->written, first->shape.has_games) ||
            !check_names(plan, first))
            return false;
        if (plan->rewrites && !(plan->to = plan->written))
            return fail(error, FENDEX_BAD_INPUT,
                        "%s is %s, which cannot be written anew; name a form with --to",
                        first->in.name, first->shape.form->description);
        if (plan->rewrites && first->shape.has_games && !plan->to->writer->keeps_games &&
            takes_whole_games(&plan->reading))
            return fail(error, FENDEX_BAD_USAGE,
                        "the games of %s can be written anew only with --to pgn", first->in.name);
    }
    settle_writing(plan, scanned, first);
    return !failed(error);
}
