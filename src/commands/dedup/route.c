/* Which form each source's records are written in, and which sources can share an output. */
#include "commands/dedup/flow.h"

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

void flow_settle_outputs(flow *run) {
    const job_options *options = &run->job->options;
    run->way = run->model ? route_of(run, run->model) : (route){run->to ? run->to->writer : NULL};
    const form_writer *writer = run->way.writer;
    bool is_own_form = run->rewrites && !run->to_is_named;
    bool has_puzzles = run->job->has_puzzles || run->scanned.chunks.starts_with_puzzles ||
                       run->reading.take == TAKE_START;
    bool has_room = writer && writer->own_columns;
    run->carries =
        has_room && (options->columns || is_own_form || (options->fill && writer->keeps_games));
    run->writing = (write_options){
        &run->scanned.reading,
        options->castling,
        has_puzzles && !(writer && writer->is_record_stream),
        .has_counts = options->keep == KEEP_MEAN && writer && writer->writes_label,
        .cuts_games = options->cut,
        .is_own_form = is_own_form,
        .has_only_columns = is_own_form && run->model && is_puzzle_table(&run->model->shape) &&
                            !run->carried.rule.wanted,
        .columns = run->carries ? &run->carried.found : NULL,
        .has_all_columns = run->carries && !run->carried.rule.wanted};
    run->carried.rule.options = &run->writing;
    run->carried.rule.writer =
        has_room && (run->carries || !writer->is_record_stream) ? writer : NULL;
    run->surveys = options->per || run->rewrites || run->carried.rule.writer;
    run->kept.append_marked = run->written ? run->written->writer->append_marked : NULL;
    if (run->carries && run->carried.rule.wanted)
        carry_name_wanted(&run->carried, &run->job->error);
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

static bool take_as_model(flow *run, const source *first) {
    run->model = first;
    run->written = run->to ? run->to : form_like(&first->shape);
    if (!flow_check_form(run, run->written, first->shape.has_games))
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
    if (!run->carries)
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
                    "write, such as --to jsonl",
                    next->in.name);
    if (!shape->is_empty && !run->model && !take_as_model(run, next))
        return false;
    if (shape->unreadable_column && run->writing.has_all_columns)
        job_notice(run->job, true,
                   "the column '%s' of %s holds neither text nor numbers, and is not carried",
                   shape->unreadable_column, next->in.name);
    if (shape->is_empty || run->to_is_named || run->job->switches.row_numbers)
        return true;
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
    return (!run->rewrites && shape->signature == model->signature &&
            route_of(run, next).writer == run->way.writer) ||
           fail(error, FENDEX_BAD_INPUT,
                "%s and %s have different headers or separators; --columns all joins their "
                "columns, and --to names a form to write",
                run->model->in.name, next->in.name);
}
