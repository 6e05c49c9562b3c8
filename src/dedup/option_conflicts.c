/* The options that have no meaning together. Each is refused with its reason, before anything is
 * read where the options show it, and else when the first source has shown its form. */
#include "dedup/plan.h"

typedef struct {
    bool applies;
    const char *reason;
} conflict;

static bool refuse_first(const dedup_plan *plan, const conflict *all, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (all[i].applies)
            return fail(&plan->job->error, FENDEX_BAD_USAGE, "%s", all[i].reason);
    return true;
}

bool plan_check_form(const dedup_plan *plan, const form *written, bool has_games) {
    const job_options *options = &plan->job->options;
    const form_writer *writer = written ? written->writer : &(form_writer){0};
    bool writes_games = has_games && plan->reading.take != TAKE_ALL;
    const conflict all[] = {
        {options->mark && !writer->append_marked,
         "--mark needs a form with a skip mark, which binpack, sfbin and plain have; name one with "
         "--to"},
        {options->columns && !writer->own_columns &&
             (plan->to_is_named || (writer->traits & FORM_IS_BINARY)),
         "--columns needs a form with room for them: csv, jsonl, epd, pgn or parquet"},
        {options->keep == KEEP_MEAN && writer->keeps_games && writes_games,
         "a game cannot hold the means of --keep mean; write its position with --to csv, or add "
         "--take all"},
        {options->cut && !plan->to_is_named && has_games && !writer->keeps_games,
         "--cut cannot shorten a table's rows; add --to pgn"}};
    return refuse_first(plan, all, COUNT_OF(all));
}

bool plan_check_options(const dedup_plan *plan) {
    fendex_job *job = plan->job;
    const job_options *options = &job->options;
    bool has_whole_games = takes_whole_games(&plan->reading);
    bool is_per_game = is_per_game_asked(options);
    if (plan->to && !is_form_of_records(plan->to->writer))
        return fail(&job->error, FENDEX_BAD_USAGE,
                    "a book is made from an index: run index, and then export --to %s",
                    plan->to->name);
    const conflict all[] = {
        {plan->to && !plan->to->writer->keeps_games && has_whole_games,
         "--take game and --take moves keep whole games, which only --to pgn holds; for their "
         "positions, use --take all or end"},
        {options->keep == KEEP_NOTES && !has_whole_games,
         "--keep notes compares whole games, and so needs --take game or --take moves"},
        {options->keep == KEEP_MEAN && has_whole_games,
         "--keep mean is for positions, and --take game and --take moves compare whole games"},
        {plan->job->switches.row_numbers &&
             (options->fix || plan->to || plan->rewrites || options->mark || options->cut),
         "a table's rows are kept as they are, without --fix, --to, --mark or --cut"},
        {options->fill && plan->keeps_repeats, "--fill takes values from the repeats that are "
                                               "removed, and convert removes none; use dedup"},
        {options->by && has_whole_games,
         "--by compares the records of a position; for games, add --take all, start or end"},
        {options->by && plan->split == SPLIT_GAMES_APART,
         "--by cannot keep a position of games on one side of --holdout; add --per position"},
        {options->sort && (options->shuffle || options->mark),
         "--sort goes with neither --shuffle nor --mark"},
        {options->sort && joins_repeats(options),
         "--sort would miss the values that --fill and --keep mean give; sort their output with "
         "convert"},
        {options->mark && options->removed,
         "--mark removes no record, so --removed would stay empty"},
        {options->mark && options->shuffle,
         "--mark keeps chains whole, and --shuffle breaks them all; leave out one"},
        {options->mark && plan->split == SPLIT_POSITIONS,
         "--mark keeps chains whole, and --per position breaks them; leave out one"},
        {plan->split == SPLIT_POSITIONS && !options->holdout, "--per position needs --holdout"},
        {plan->split == SPLIT_POSITIONS && has_whole_games,
         "--per position splits positions, and here whole games are written; add --take all"},
        {is_per_game && job->previewed.first_form && !job->previewed.has_games &&
             !job->previewed.has_chains && !job->previewed.has_many_sources &&
             !plan->reading.has_take,
         "--per game cannot act on an input without games or chains"},
        {options->cut && plan->reading.max_ply == UNLIMITED,
         "--cut needs --max-ply N, the length to cut games to"},
        {options->cut && plan->reading.take == TAKE_ALL,
         "--cut is for a game that is one record, and under --take all each of its positions is "
         "one"},
        {options->per && !options->sample.is_given && !(is_per_game && options->holdout),
         is_per_game ? "--per game needs --sample or --holdout" : "--per TERM needs --sample"},
        {options->holdout_share.is_given && !options->holdout,
         "--holdout-share needs --holdout FILE"}};
    return refuse_first(plan, all, COUNT_OF(all)) &&
           (!plan->to || plan_check_form(plan, plan->to, false));
}
