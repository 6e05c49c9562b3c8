#include "dupes/dupes.h"

static report_style style_for(const job_options *options) {
    const unsigned of_games =
        1U << NOTE_EVENT | 1U << NOTE_WHITE | 1U << NOTE_BLACK | 1U << NOTE_DATE | 1U << NOTE_PLIES;
    const unsigned of_puzzles = 1U << NOTE_WRITTEN | 1U << NOTE_SOLUTION | 1U << NOTE_EVENT;
    if (takes_whole_games(&options->reading))
        return (report_style){"game", "distinct game", "Duplicate games", of_games,
                              .groups_are_games = true};
    if (options->near || options->reading.take == TAKE_START)
        return (report_style){"record", "position", "Duplicate puzzles",
                              of_puzzles |
                                  (options->near ? 1U << NOTE_DISTANCE | 1U << NOTE_SQUARES : 0)};
    return *PLAIN_STYLE;
}

void report_duplicates(fendex_job *job, const char *path, printer *to) {
    const job_options *options = &job->options;
    dupes d = {.job = job,
               .style = style_for(options),
               .min_count = options->min_count ? options->min_count : 2};
    d.style.groups_are_conflicts = options->conflicts;
    d.style.title = options->conflicts ? "Conflicts among duplicates" : d.style.title;
    d.style.columns = span_of(options->columns ? options->columns : "");
    if (options->columns && (path || span_is(d.style.columns, "all")))
        fail(&job->error, FENDEX_BAD_USAGE,
             path ? "--columns needs the original files, since an index keeps only labels"
                  : "a report needs the names of its --columns, as in Rating,Themes");
    if (!path)
        gather_from_files(&d);
    else if ((d.index = job_open_index(job, path, false)) && d.index->set.contents.is_bare)
        fail(&job->error, FENDEX_BAD_USAGE,
             "%s was made with --places 0, and lists no places; 'export --to csv' gives its counts",
             path);
    else if (d.index)
        gather_from_index(&d);
    if (options->conflicts)
        job_set_total(job, "conflicts", d.conflicts);
    start_report(job);
    if (!failed(&job->error) && report_output(to) && ranking_close(&d.order))
        print_groups(&d, to);
    ranking_free(&d.order);
    grouping_free(&d.puzzles);
    grouping_free(&d.pairs);
    draft_free(&d.draft);
    fendex_index_close(d.index);
}
