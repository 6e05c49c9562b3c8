/* The totals and warnings of a flow. */
#include "commands/dedup/flow.h"

#include <inttypes.h>

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static const char *needs_of(const form_writer *writer) {
    return writer->needs & HAS_MOVE    ? "a score, a result and a move"
           : writer->needs & HAS_SCORE ? "a score and a result"
                                       : "a result";
}

static void warn_of_losses(fendex_job *job, const char *name, const flow_tally *all) {
    static const char *const CAUSES[LOSS_KINDS] = {
        "Chess960 castling rights",
        "a score that large",
        "the score 32002, which is its mark for a record to skip",
        "a ply that large",
        "a halfmove clock that large",
        "a move number that large",
        "the comments and side lines of a table's games",
        "a result that is a fraction",
        "a text of over 255 bytes or a name of over 15",
        "a control character, a byte that is no UTF-8, or in EPD a double quote",
        NULL,
        "Chess960 castling as a move",
        "a board that no game can have"};
    char causes[512] = "";
    char *end = causes;
    for (size_t kind = 0; kind < LOSS_KINDS; kind++)
        if (all->losses >> kind & 1 && CAUSES[kind])
            end = stpcpy(stpcpy(end, end > causes ? ", or " : ""), CAUSES[kind]);
    job_notice(job, true,
               "%s cannot hold %s: wrote %" PRIu64
               " record%s with the nearest that it can, and left out %" PRIu64,
               name, causes, all->altered, plural(all->altered), all->unfit);
}

static void warn_of_outcomes(const flow *run, const flow_tally *all) {
    const char *name = run->to ? run->to->name : run->model->shape.form->description;
    uint64_t lacking = all->incomplete - all->too_short;
    if (all->losses & LEFT_FOR_LENGTH) {
        fail(&run->job->error, FENDEX_BAD_INPUT,
             "a record would be longer than 16 MiB in %s, and fendex could not read it; carry less "
             "with --columns or --label",
             name);
        return;
    }
    if (all->too_short)
        job_notice(run->job, true,
                   "left out %" PRIu64 " incomplete game%s: --cut needs %" PRIu64 " plies",
                   all->too_short, plural(all->too_short), run->reading.max_ply);
    if (lacking && (!all->judged || all->left_late) && all->counts.kept == all->left_late)
        fail(&run->job->error, FENDEX_BAD_INPUT,
             "%s needs %s, and no record has that; see --score, --result and --assume, or write "
             "another form",
             name, needs_of(run->way.writer));
    else if (lacking)
        job_notice(run->job, true, "left out %" PRIu64 " incomplete record%s: %s needs %s", lacking,
                   plural(lacking), name, needs_of(run->way.writer));
    if (all->altered || all->unfit)
        warn_of_losses(run->job, name, all);
    job_set_total(run->job, "incomplete", all->incomplete);
    job_set_total(run->job, "altered", all->altered);
    job_set_total(run->job, "unfit", all->unfit);
}

static void warn_of_extension(const flow *run, const char *path) {
    const form *meant = form_of_path(path);
    if (run->job->switches.row_numbers)
        return;
    if (path && !meant && !run->to && run->model && run->model->in.is_table &&
        path_descriptor(path, 1) < 0)
        job_notice(run->job, true,
                   "%s is written as JSON Lines; end its name in .parquet, or give --to", path);
    if (!meant || !run->model ||
        (run->to ? meant->reader == run->to->reader
                 : meant->reader == form_of_bytes(&run->model->shape)))
        return;
    job_notice(run->job, true, "%s is written as %s, though its name means %s; --to %s writes that",
               path, run->to ? run->to->name : form_of_bytes(&run->model->shape)->description,
               meant->name, meant->name);
}

static void warn_of_options(const flow *run, const flow_tally *all) {
    const scan *state = &run->scanned;
    fendex_job *job = run->job;
    const job_options *options = &job->options;
    bool has_games = false;
    const source *gameless = NULL;
    for (uint64_t number = chunker_source_count(&state->chunks); number; number--) {
        const source *each = chunker_source(&state->chunks, number);
        has_games |= each->shape.has_games;
        gameless = each->shape.has_games || each->shape.is_empty || has_trait(each, FORM_IS_DENSE)
                       ? gameless
                       : each;
    }
    if (gameless && is_per_game_asked(options))
        job_notice(job, true,
                   "--per game cannot act on %s (%s): it has no games or chains, so each record "
                   "counts as one",
                   gameless->in.name, gameless->shape.form->description);
    if (options->columns && run->way.writer && !run->carries)
        job_notice(
            job, true,
            "--columns cannot act on %s, which has no room for them; name another form with --to",
            run->to->name);
    if (run->per)
        job_warn_of_terms(job, run->per, &state->notes.stratum_terms, &(uint64_t){0}, "the input");
    carry_warn(&run->carried, job, run->written ? run->written->name : "");
    if (has_games && !run->keeps_repeats && !options->reading.has_take &&
        options->reading.max_ply == UNLIMITED && all->counts.groups)
        job_notice(job, true,
                   "games were compared by their final position, as suits an opening book; --take "
                   "game removes only copies of games, and --take start compares puzzles");
    if (has_games && run->keeps_repeats && !options->reading.has_take &&
        run->reading.take == TAKE_START && job->filter && !where_is_of_game(job->filter))
        job_notice(job, false,
                   "--where saw each game at its first position alone; 'fendex games' writes the "
                   "games that match anywhere");
    if (all->scored_by_first)
        job_notice(job, true,
                   "--keep went by the first of several numbers in %" PRIu64
                   " label%s; --label picks one",
                   all->scored_by_first, plural(all->scored_by_first));
    if (run->reading.take == TAKE_GAME && options->has_keep && options->keep != KEEP_NOTES)
        job_notice(job, true, "--keep cannot act with --take game, which keeps the fullest copy");
    if (all->counts.with_more_notes)
        job_notice(job, true,
                   "removed %" PRIu64 " game%s with more annotation than the copy that stays; "
                   "--keep notes keeps such games too",
                   all->counts.with_more_notes, plural(all->counts.with_more_notes));
    bool is_binary = run->way.is_binary;
    if (options->fix && is_binary && !run->way.writer)
        job_notice(job, true,
                   "--fix cannot act on %s, which is binary; --to writes its records anew",
                   run->model->in.name);
    if (options->castling && (is_binary || (!run->way.writer && !options->fix)))
        job_notice(
            job, true,
            "--castling cannot act on this output: it is for the FENs that --to and --fix write");
    warn_of_extension(run, options->output);
    warn_of_extension(run, options->holdout);
}

void flow_conclude(const flow *run, const flow_tally *all) {
    const scan *state = &run->scanned;
    fendex_job *job = run->job;
    const arrangement *arranged = &run->kept;
    uint64_t judged = all->judged;
    tally distinct = {
        .records = judged, .positions = all->counts.positions, .groups = all->counts.groups};
    summarize(&job->totals, run->keeps_repeats ? NULL : &distinct, &state->counts);
    job_set_total(job, "records", state->counts.records);
    job_set_total(job, "kept",
                  job_arranges(job) ? arranged->chosen : all->counts.kept - all->left_late);
    job_set_total(job, "removed", judged - all->counts.kept + scan_filtered(state));
    job_set_total(job, "excluded", all->counts.excluded + scan_filtered(state));
    if (job->options.sample.is_given)
        job_set_total(job, "unsampled", arranged->passed - arranged->chosen);
    if (job->options.mark)
        job_set_total(job, "marked", all->marked + arranged->marked);
    if (job->options.holdout)
        job_set_total(job, "held_out", arranged->held_out);
    job_set_total(job, "unread", 0);
    scan_conclude_values(state);
    job->copied_rejections = all->copied_rejects;
    warn_of_options(run, all);
    if (run->way.writer)
        warn_of_outcomes(run, all);
}

static void print_part(printer *to, const char *before, uint64_t count, const char *after) {
    if (!count)
        return;
    print(to, before);
    print_count(to, count, 0);
    print(to, after);
}

void flow_describe_rest(fendex_job *job, printer *to) {
    const total_list *totals = &job->totals;
    print_part(to, "; left out ", total_of(totals, "incomplete") + total_of(totals, "unfit"),
               job->options.cut ? " as incomplete" : " that the form cannot take");
    print_part(to, "; the sample left out ", total_of(totals, "unsampled"), "");
    print_part(to, "; ", total_of(totals, "marked"), " of those stay, with the skip mark");
    print_part(to, "; held out ", total_of(totals, "held_out"), " of those kept");
    print_part(to, "; copied through ", job->copied_rejections, " rejected");
    print_part(to, "; dropped ", total_of(totals, "rejected") - job->copied_rejections,
               " rejected");
    print(to, "\n");
}
