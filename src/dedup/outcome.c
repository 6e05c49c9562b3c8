/* The totals and warnings of a run. */
#include "dedup/run.h"
#include "index/store/catalog.h"

#include <inttypes.h>

static const char *needs_of(const form_writer *writer) {
    return writer->needs & HAS_MOVE    ? "a score, a result and a move"
           : writer->needs & HAS_SCORE ? "a score and a result"
                                       : "a result";
}

static void warn_of_losses(const dedup_run *run, const char *name) {
    static const char *const CAUSES[LOSS_KINDS] = {
        "Chess960 castling rights",
        "a score that large",
        "the score 32002, which is its mark for a record to skip",
        "a ply that large",
        "a halfmove clock that large",
        "a move number that large",
        "a result that is a fraction",
        "a text of over 255 bytes or a name of over 15",
        "a control character, a byte that is no UTF-8, or in EPD a double quote",
        NULL,
        "Chess960 castling as a move",
        "a board that no game can have"};
    char causes[512] = "";
    char *end = causes;
    for (size_t kind = 0; kind < LOSS_KINDS; kind++)
        if (run->losses >> kind & 1 && CAUSES[kind])
            end = stpcpy(stpcpy(end, end > causes ? ", or " : ""), CAUSES[kind]);
    job_notice(run->job, true,
               "%s cannot hold %s: wrote %" PRIu64
               " record%s with the nearest that it can, and left out %" PRIu64,
               name, causes, run->tally.altered, plural(run->tally.altered), run->tally.unfit);
}

static void warn_of_outcomes(const dedup_run *run) {
    const run_tally *all = &run->tally;
    const char *name = run->plan.to ? run->plan.to->name : run->model->shape.form->description;
    uint64_t lacking = all->incomplete - all->too_short;
    if (all->too_short)
        job_notice(run->job, true,
                   "left out %" PRIu64 " incomplete game%s: --cut needs %" PRIu64 " plies",
                   all->too_short, plural(all->too_short), run->plan.reading.max_ply);
    if (lacking && (!all->judged || all->left_late) && all->kept == all->left_late)
        fail(&run->job->error, FENDEX_BAD_INPUT,
             "%s needs %s, and no record has that; see --score, --result and --assume%s, or write "
             "another form",
             name, needs_of(run->plan.writer),
             run->plan.writer->needs & HAS_MOVE ? " move=quiet" : "");
    else if (lacking)
        job_notice(run->job, true, "left out %" PRIu64 " incomplete record%s: %s needs %s", lacking,
                   plural(lacking), name, needs_of(run->plan.writer));
    if (all->altered || all->unfit)
        warn_of_losses(run, name);
    job_set_total(run->job, "incomplete", all->incomplete);
    job_set_total(run->job, "altered", all->altered);
    job_set_total(run->job, "unfit", all->unfit);
}

bool run_check_losses(const dedup_run *run, write_outcome losses) {
    fendex_job *job = run->job;
    const char *name = run->plan.written ? run->plan.written->name : "the output";
    if (losses & LEFT_FOR_LENGTH)
        return fail(
            &job->error, FENDEX_BAD_INPUT,
            "a record would be longer than 16 MiB in %s, and fendex could not read it; carry "
            "less with --columns or --label",
            name);
    return !(losses & (LOST_RIGHTS | LEFT_FOR_CASTLING)) ||
           (job->options.reading.rules.ignore & IGNORE_CASTLING) ||
           fail(&job->error, FENDEX_BAD_INPUT,
                "%s cannot hold Chess960 castling rights; write viri or marlin, or drop the rights "
                "with --ignore castling",
                name);
}

bool run_check_sources(const dedup_run *run) {
    const job_options *options = &run->job->options;
    const chunker *read = &run->scanned.chunks;
    if (run->plan.keeps_repeats || options->skip_bad || options->rejects)
        return true;
    for (uint64_t number = 1; number <= chunker_source_count(read); number++) {
        const source *from = chunker_source(read, number);
        uint64_t others = from->notes.without_fen;
        uint64_t all =
            from->info.counts.records + from->info.counts.rejected + from->notes.unwanted;
        if (has_trait(from, FORM_IS_ROWS) && !has_trait(from, FORM_HAS_COLUMNS) && others >= 3 &&
            2 * others >= all)
            return fail(&run->job->error, FENDEX_BAD_INPUT,
                        "%" PRIu64 " of the %" PRIu64 " lines of %s are no records, and would be "
                        "torn from the positions that they belong to; --skip-bad drops them, and "
                        "--rejects FILE sets them aside",
                        others, all, from->in.name);
    }
    return true;
}

static void check_options(const dedup_run *run) {
    const scan *state = &run->scanned;
    fendex_job *job = run->job;
    const char *path = job->options.output;
    if (state->counts.records)
        carry_check_wanted(&run->plan.carried, state);
    if (path && !form_of_path(path) && !run->plan.to && run->model && run->model->in.is_table &&
        path_descriptor(path, 1) < 0 && !job->switches.row_numbers)
        job_notice(job, false,
                   "%s is written as JSON Lines; end its name in .parquet, or give --to", path);
}

void run_conclude(const dedup_run *run) {
    const run_tally *all = &run->tally;
    const scan *state = &run->scanned;
    fendex_job *job = run->job;
    const arrangement *arranged = &run->kept;
    uint64_t judged = all->judged;
    tally distinct = {.records = judged, .positions = all->positions, .groups = all->groups};
    summarize(&job->totals, run->plan.keeps_repeats ? NULL : &distinct, &state->counts);
    job_set_total(job, "records", state->counts.records);
    job_set_total(job, "kept", run->plan.arranges ? arranged->chosen : all->kept - all->left_late);
    job_set_total(job, "removed", judged - all->kept + scan_filtered(state));
    job_set_total(job, "excluded", all->excluded + scan_filtered(state));
    if (job->options.sample.is_given)
        job_set_total(job, "unsampled", arranged->passed - arranged->chosen);
    if (job->options.mark)
        job_set_total(job, "marked", all->marked + arranged->marked);
    if (job->options.holdout)
        job_set_total(job, "held_out", arranged->held_out);
    if (run->plan.split == SPLIT_GAMES_APART)
        job_set_total(job, "overlapping", all->overlapping);
    job_set_total(job, "unread", 0);
    scan_conclude_values(state);
    job->copied_rejections = all->copied_rejects;
    check_options(run);
    if (run->plan.writer)
        warn_of_outcomes(run);
}

static void print_part(printer *to, const char *before, uint64_t count, const char *after) {
    if (!count)
        return;
    print(to, before);
    print_count(to, count, 0);
    print(to, after);
}

void run_describe_rest(fendex_job *job, printer *to) {
    const total_list *totals = &job->totals;
    print_part(to, "; left out ", total_of(totals, "incomplete") + total_of(totals, "unfit"),
               job->options.cut ? " as incomplete" : " that the form cannot take");
    print_part(to, "; the sample left out ", total_of(totals, "unsampled"), "");
    print_part(to, "; ", total_of(totals, "marked"), " of those stay, with the skip mark");
    print_part(to, "; held out ", total_of(totals, "held_out"), " of those kept");
    print_part(to, "; ", total_of(totals, "overlapping"),
               " left the holdout, as the main output has their positions");
    print_part(to, "; copied through ", job->copied_rejections, " rejected");
    print_part(to, "; dropped ", total_of(totals, "rejected") - job->copied_rejections,
               " rejected");
}
