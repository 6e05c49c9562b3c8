/* Which form each source's records are written in, and which sources can share an output. */
#include "dedup/run.h"

route route_of(const flow *run, const source *from) {
    const form_reader *own = from->shape.form;
    if (run->job->switches.row_numbers)
        return (route){.is_binary = true, .encodes_at_once = true};
    bool has_no_bytes =
        (own->traits & FORM_IS_BINARY) || (from->shape.has_games && run->reading.take == TAKE_ALL);
    const form_writer *writer = run->to ? run->to->writer
                                : has_no_bytes || (from->shape.has_games && run->job->options.cut)
                                    ? own->rewriter
                                    : NULL;
    bool must_wait = !run->decides_at_once || run->has_waiting_chunks;
    bool is_read_once = from->shape.has_games || from->in.is_table || run->keeps_repeats;
    return (route){writer, (writer ? writer->traits : own->traits) & FORM_IS_BINARY,
                   writer && !run->rewrites &&
                       (own->traits & FORM_IS_DENSE ? !must_wait : is_read_once)};
}

bool may_wait_for_columns(const flow *run) {
    const form_writer *writer = run->to ? run->to->writer : &(form_writer){0};
    return writer->own_columns && writer->begin && !writer->is_record_stream &&
           !run->drops_columns &&
           (run->job->previewed.has_unlike_headers || run->to == &PACKED_ROWS);
}

/* Without an option, records are written as they come wherever the start tells all that a header
 * needs: for a table with a header of its own, and for lines that have no columns. */
static void settle_default_columns(flow *run) {
    carrying *all = &run->carried;
    const input_preview *inputs = &run->job->previewed;
    const layout *shape = &run->model->shape;
    bool has_cells = shape->form->each_cell || shape->has_games;
    bool has_any = inputs->has_mixed_forms || (has_cells && carries_from(all, shape));
    bool has_header = run->way.writer->begin;
    if (has_any && shape->form->cell_noun)
        carry_survey_start(all, run->model);
    bool has_fixed_columns = shape->form->cell_at && !inputs->has_unlike_headers;
    if (!has_any || (has_header && has_fixed_columns && !carried_count(&all->found)))
        all->rule.writer = NULL;
    else if ((!has_header && (!shape->has_games || run->way.writer->keeps_games)) ||
             (has_fixed_columns && has_trait(run->model, FORM_HAS_COLUMNS) &&
              run->to != &PACKED_ROWS))
        all->is_streamed = true;
    else
        run->rewrites = true;
    all->found.entries.size = all->is_streamed ? all->found.entries.size : 0;
}

void flow_settle_outputs(flow *run) {
    const job_options *options = &run->job->options;
    carrying *all = &run->carried;
    run->way = run->model ? route_of(run, run->model) : (route){run->to ? run->to->writer : NULL};
    const form_writer *writer = run->way.writer;
    bool is_own_form = run->rewrites && !run->to_is_named;
    bool has_puzzles = run->job->previewed.has_puzzles || run->scanned.chunks.starts_with_puzzles ||
                       run->reading.take == TAKE_START;
    bool carries = writer && writer->own_columns && !run->drops_columns &&
                   (options->columns || (run->to && !writer->is_record_stream));
    run->writing = (write_options){
        &run->scanned.reading,
        options->castling,
        has_puzzles && !(writer && writer->is_record_stream),
        .has_counts = options->keep == KEEP_MEAN && writer && writer->writes_label,
        .cuts_games = options->cut,
        .is_own_form = is_own_form,
        .has_only_columns = is_own_form && carries && run->model &&
                            is_puzzle_table(&run->model->shape) && !all->rule.wanted};
    all->to = run->to;
    all->is_asked = run->rewrites;
    all->rule.options = &run->writing;
    all->rule.writer = carries ? writer : NULL;
    if (carries && run->model && !all->is_asked)
        settle_default_columns(run);
    run->writing.columns = all->rule.writer ? &all->found : NULL;
    run->writing.has_all_columns = all->rule.writer && !all->rule.wanted;
    run->surveys = options->per || run->rewrites;
    run->kept.append_marked = run->written ? run->written->writer->append_marked : NULL;
    if (carries && all->rule.wanted)
        carry_name_wanted(all);
}

void flow_begin_outputs(flow *run) {
    record_output *all[] = {&run->kept.outputs[TO_KEPT], &run->kept.outputs[TO_HOLDOUT],
                            &run->removed};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        record_output_begin(all[i], run->way.writer, &run->writing);
}

static bool check_table(const flow *run, const source *next) {
    if (!next->in.is_table)
        return fail(&run->job->error, FENDEX_BAD_INPUT,
                    "%s is no Parquet, so its columns cannot join the others; leave it out, or "
                    "write the common fields with --to parquet",
                    next->in.name);
    return !next->shape.has_games || run->reading.take != TAKE_ALL ||
           fail(&run->job->error, FENDEX_BAD_USAGE,
                "under --take all a game's positions are no rows of %s; use fendex.read() first",
                next->in.name);
}

/* All of a run's records go out in one form. */
static bool check_names(const flow *run, const source *first) {
    const job_options *options = &run->job->options;
    const form_reader *written = run->to ? run->to->reader : form_of_bytes(&first->shape);
    const char *paths[] = {options->output, options->holdout, options->removed};
    for (size_t i = 0; !options->to && !run->job->switches.row_numbers && i < COUNT_OF(paths);
         i++) {
        const form *meant = form_of_path(paths[i]);
        if (meant && meant->reader != written)
            return fail(&run->job->error, FENDEX_BAD_USAGE,
                        "the name %s means %s, but this run writes %s; say which with --to",
                        paths[i], meant->name, run->to ? run->to->name : written->description);
    }
    return true;
}

/* The preview sees only the first member of an archive, and only the first pipe. */
static bool check_previewed(const flow *run, const source *next) {
    const input_preview *inputs = &run->job->previewed;
    bool has_games = next->shape.has_games && !next->shape.has_puzzles;
    if (has_games && !inputs->has_games && !run->job->options.reading.has_take &&
        !run->job->options.cut && (!run->to || run->to->writer->keeps_games))
        return fail(&run->job->error, FENDEX_BAD_USAGE,
                    "%s brings games, which a pipe or an archive shows too late; name it first, or "
                    "add --take",
                    next->in.name);
    if (run->splits_games && !inputs->has_games && !inputs->has_chains &&
        (has_games || has_trait(next, FORM_IS_DENSE)))
        return fail(
            &run->job->error, FENDEX_BAD_USAGE,
            "%s brings games to hold out, which a pipe or an archive shows too late; name it "
            "first, or add --per position",
            next->in.name);
    return true;
}

/* In one file, the scores of one source would be read as those of the other. */
static bool check_reading(flow *run, const source *next) {
    const field_map *own = &next->shape.reading;
    const unsigned ROLES[] = {1U << ROLE_SCORE, 1U << ROLE_RESULT | 1U << ROLE_LIKELY_RESULT};
    for (size_t field = 0; field < COUNT_OF(ROLES); field++) {
        if (!(own->telling & ROLES[field]))
            continue;
        const source *model = run->field_models[field] ? run->field_models[field] : next;
        const field_map *other = &model->shape.reading;
        run->field_models[field] = model;
        unsigned turned = own->turned ^ other->turned;
        if (field ? own->results != other->results || (turned & HAS_RESULT)
                  : own->is_in_pawns != other->is_in_pawns ||
                        (own->has_movers_score != other->has_movers_score) != (turned & HAS_SCORE))
            return fail(&run->job->error, FENDEX_BAD_INPUT,
                        "%s and %s have their %s from different sides or in different units, so "
                        "their records cannot be copied into one file; --to writes them alike",
                        model->in.name, next->in.name, field ? "results" : "scores");
    }
    return true;
}

static bool take_as_model(flow *run, const source *first) {
    run->model = first;
    run->written = run->to ? run->to : form_like(&first->shape);
    if (!flow_check_form(run, run->written, first->shape.has_games) || !check_names(run, first))
        return false;
    if (run->rewrites && !(run->to = run->written))
        return fail(&run->job->error, FENDEX_BAD_INPUT,
                    "%s is %s, which cannot be written anew; name a form with --to", first->in.name,
                    first->shape.form->description);
    if (run->rewrites && first->shape.has_games && !run->to->writer->keeps_games &&
        takes_whole_games(&run->reading))
        return fail(&run->job->error, FENDEX_BAD_USAGE,
                    "the games of %s can be written anew only with --to pgn", first->in.name);
    flow_settle_outputs(run);
    run->way = route_of(run, first);
    check_reading(run, first);
    if (!run->rewrites || !run->writing.columns)
        flow_begin_outputs(run);
    return true;
}

bool flow_admit_source(flow *run, const source *next) {
    const layout *shape = &next->shape;
    failure *error = &run->job->error;
    if (run->job->switches.row_numbers && !shape->is_empty && !check_table(run, next))
        return false;
    if (!run->to && !run->rewrites && has_trait(next, FORM_IS_ONE_PIECE))
        return fail(error, FENDEX_BAD_INPUT,
                    "%s is a JSON document, which dedup cannot cut records from; name a form to "
                    "write, such as --to %s",
                    next->in.name, shape->has_games ? "pgn" : "jsonl");
    if (!check_previewed(run, next) ||
        (!shape->is_empty && !run->model && !take_as_model(run, next)))
        return false;
    if (shape->is_empty || run->to_is_named)
        return true;
    if (run->job->switches.row_numbers)
        return check_reading(run, next);
    const layout *model = &run->model->shape;
    if (run->rewrites && form_like(shape) == run->to)
        return !run->writing.has_only_columns || is_puzzle_table(shape) ||
               fail(error, FENDEX_BAD_INPUT,
                    "%s holds Lichess puzzles and %s does not; name a form to write with --to",
                    run->model->in.name, next->in.name);
    if (form_of_bytes(shape) != form_of_bytes(model))
        return fail(error, FENDEX_BAD_INPUT,
                    "%s is %s, but %s is %s; dedup writes one form, so name it with --to",
                    run->model->in.name, model->form->description, next->in.name,
                    shape->form->description);
    if (!run->rewrites && shape->signature == model->signature &&
        route_of(run, next).writer == run->way.writer)
        return run->way.writer || check_reading(run, next);
    return fail(error, FENDEX_BAD_INPUT,
                "%s and %s have different headers or separators; --columns all joins their "
                "columns, and --to names a form to write",
                run->model->in.name, next->in.name);
}
