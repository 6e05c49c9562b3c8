/* The defaults of `dedup` and `convert` that depend on what the inputs are: the output's form, what
 * a game yields, which copy stays, and how a holdout is split. */
#include "dedup/run.h"
#include "scan/preview.h"

/* `dedup` copies records, unless the output's name means another kind of form than theirs. */
static void settle_form(flow *run, const form *named) {
    const input_preview *inputs = &run->job->previewed;
    if (!run->to && named && !run->job->switches.row_numbers && inputs->first_form &&
        (inputs->has_mixed_forms || inputs->first_form != named->reader))
        run->to = named;
    run->to_is_named = (run->written = run->to) != NULL;
    if (run->to)
        preview_output(run->job, run->to->writer);
}

/* The job's own `take` is that of the filters, and of the closing line. */
static void settle_take(flow *run) {
    job_options *options = &run->job->options;
    bool writes_games = !run->to || run->to->writer->keeps_games;
    if (options->reading.has_take)
        return;
    if (options->cut)
        run->reading.take = options->reading.take = TAKE_END;
    else if (writes_games && run->job->previewed.has_games)
        run->reading.take = options->reading.take = TAKE_GAME;
    else if (run->reading.has_take)
        run->reading.take = TAKE_START;
}

static void settle_holdout(flow *run) {
    job_options *options = &run->job->options;
    const input_preview *inputs = &run->job->previewed;
    if ((run->splits_by_key = options->per && span_is(span_of(options->per), "position")))
        options->per = NULL;
    bool writes_games = inputs->has_games && run->reading.take != TAKE_ALL &&
                        (!run->to || run->to->writer->keeps_games);
    run->splits_games = options->holdout && !run->splits_by_key;
    run->parts_sides =
        run->splits_games && (inputs->has_games || inputs->has_chains) && !writes_games;
    run->reading.switches.keeps_all_moves = run->reading.switches.hashes_chains = run->splits_games;
}

/* A record that is copied keeps its values, whatever they mean. */
static unsigned fields_needed(const flow *run) {
    const form_writer *writer = run->to ? run->to->writer : NULL;
    bool has_games = run->job->previewed.has_games;
    unsigned needed = run->per ? where_fields(run->per) : 0;
    if (has_games && run->reading.take != TAKE_ALL && (!writer || writer->keeps_games))
        return needed | HAS_RESULT;
    if (writer && !writer->own_columns)
        return needed | writer->needs;
    return writer || run->rewrites || has_games ? HAS_SCORE | HAS_RESULT : needed;
}

/* Labels and fields cost time, and are read only where something looks at them. */
static void settle_reading(flow *run) {
    const fendex_job *job = run->job;
    const job_options *options = &job->options;
    read_options *reading = &run->reading;
    bool has_games = job->previewed.has_games || reading->has_take;
    reading->no_labels |=
        !keeps_by_value(options) && !reading->label &&
        (run->to ? run->to->writer->traits & FORM_IS_BINARY
                 : !run->rewrites && (job->switches.row_numbers || !options->reading.has_take));
    if (!run->to && !run->rewrites && !options->per && !keeps_by_value(options) &&
        !(has_games && reading->take == TAKE_ALL))
        reading->switches.field_use = USES_NO_FIELDS;
    reading->switches.spared_fields = (HAS_SCORE | HAS_RESULT) & ~fields_needed(run);
    reading->switches.compares_readings = !run->to && job->previewed.has_many_sources;
}

bool flow_plan(flow *run) {
    fendex_job *job = run->job;
    job_options *options = &job->options;
    const form *named = options->to ? form_for_writing(options->to) : form_of_path(options->output);
    if (run->keeps_repeats && !named)
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "name the form to write with --to, or with an extension such as -o out.epd");
    run->to = options->to || run->keeps_repeats ? named : NULL;
    run->reading = options->reading;
    /* PGN is for games, so a table's rows with moves are read as such. */
    run->reading.has_take |= options->cut || (named && named->writer->keeps_games);
    if ((run->drops_columns = options->columns && span_is(span_of(options->columns), "none")))
        options->columns = NULL;
    run->rewrites = options->columns || joins_repeats(options);
    preview_inputs(job, &run->reading);
    settle_form(run, named);
    preview_filters(job);
    settle_take(run);
    if (run->reading.take == TAKE_GAME && !options->has_keep && !run->keeps_repeats)
        options->keep = KEEP_NOTES;
    settle_holdout(run);
    run->rewrites |= job->previewed.has_unlike_puzzles && !run->to && !options->fix &&
                     !takes_whole_games(&run->reading) &&
                     !(run->reading.has_take && run->reading.take == TAKE_ALL);
    if (options->per && !is_per_game_asked(options))
        run->per = where_parse(options->per, "per", &job->error);
    settle_reading(run);
    return !failed(&job->error) && carrying_init(&run->carried, job) && flow_check_options(run);
}
