/* Which sources can share an output. */
#include "dedup/run.h"

static bool check_table(const dedup_run *run, const source *next) {
    if (!next->in.is_table)
        return fail(&run->job->error, FENDEX_BAD_INPUT,
                    "%s is no Parquet, so its columns cannot join the others; leave it out, or "
                    "write the common fields with --to parquet",
                    next->in.name);
    return !next->shape.has_games || run->plan.reading.take != TAKE_ALL ||
           fail(&run->job->error, FENDEX_BAD_USAGE,
                "under --take all a game's positions are no rows of %s; use fendex.read() first",
                next->in.name);
}

/* The preview sees only the first member of an archive, and only the first pipe. */
static bool check_previewed(const dedup_run *run, const source *next) {
    const input_preview *inputs = &run->job->previewed;
    bool has_games = next->shape.has_games && !next->shape.has_puzzles;
    if (has_games && !inputs->has_games && !run->job->options.reading.has_take &&
        !run->job->options.cut && (!run->plan.to || run->plan.to->writer->keeps_games))
        return fail(&run->job->error, FENDEX_BAD_USAGE,
                    "%s brings games, which a pipe or an archive shows too late; name it first, or "
                    "add --take",
                    next->in.name);
    if (run->plan.split >= SPLIT_GAMES && !inputs->has_games && !inputs->has_chains &&
        (has_games || has_trait(next, FORM_IS_DENSE)))
        return fail(
            &run->job->error, FENDEX_BAD_USAGE,
            "%s brings games to hold out, which a pipe or an archive shows too late; name it "
            "first, or add --per position",
            next->in.name);
    return true;
}

/* In one file, the scores of one source would be read as those of the other. */
static bool check_reading(dedup_run *run, const source *next) {
    const field_map *own = &next->shape.map;
    const unsigned ROLES[] = {1U << ROLE_SCORE, 1U << ROLE_RESULT | 1U << ROLE_LIKELY_RESULT};
    for (size_t field = 0; field < COUNT_OF(ROLES); field++) {
        if (!(own->telling & ROLES[field]))
            continue;
        const source *model = run->field_models[field] ? run->field_models[field] : next;
        const field_map *other = &model->shape.map;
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

bool run_admit_source(void *context, const source *next) {
    dedup_run *run = context;
    const layout *shape = &next->shape;
    failure *error = &run->job->error;
    if (run->job->switches.row_numbers && !shape->is_empty && !check_table(run, next))
        return false;
    if (!run->plan.to && !run->plan.rewrites && has_trait(next, FORM_IS_ONE_PIECE))
        return fail(error, FENDEX_BAD_INPUT,
                    "%s is a JSON document, which dedup cannot cut records from; name a form to "
                    "write, such as --to %s",
                    next->in.name, shape->has_games ? "pgn" : "jsonl");
    if (!check_previewed(run, next))
        return false;
    if (!shape->is_empty && !run->model)
        return check_reading(run, next) && run_open_outputs(run, next);
    if (shape->is_empty || run->plan.to_is_named)
        return true;
    if (run->job->switches.row_numbers)
        return check_reading(run, next);
    const layout *model = &run->model->shape;
    if (run->plan.rewrites && form_like(shape) == run->plan.to)
        return !run->plan.writing.has_only_columns || is_puzzle_table(shape) ||
               fail(error, FENDEX_BAD_INPUT,
                    "%s holds Lichess puzzles and %s does not; name a form to write with --to",
                    run->model->in.name, next->in.name);
    if (form_of_bytes(shape) != form_of_bytes(model))
        return fail(error, FENDEX_BAD_INPUT,
                    "%s is %s, but %s is %s; dedup writes one form, so name it with --to",
                    run->model->in.name, model->form->description, next->in.name,
                    shape->form->description);
    if (!run->plan.rewrites && shape->signature == model->signature &&
        plan_route(&run->plan, next, false).writer == run->plan.writer)
        return run->plan.writer || check_reading(run, next);
    return fail(error, FENDEX_BAD_INPUT,
                "%s and %s have different headers or separators; --columns all joins their "
                "columns, and --to names a form to write",
                run->model->in.name, next->in.name);
}
