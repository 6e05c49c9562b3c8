#include "index/query/index.h"
#include "commands/command.h"

#include "report/totals.h"

#define GROUPS_SHOWN 3
/* Listing a group's spellings means sorting all its records. */
#define LISTED_COUNT_MAX 8

static void show_largest(printer *to, fendex_index *index) {
    fendex_position_query query = {sizeof query, 2, GROUPS_SHOWN, .by_count = true};
    fendex_position_cursor *largest;
    if (fendex_positions_open(index, &query, &largest) != FENDEX_OK)
        return;
    print(to, "\nLargest groups:\n");
    for (const fendex_position *next; fendex_positions_next(largest, &next) == FENDEX_OK;) {
        text_heading(to, next, PLAIN_STYLE);
        fendex_place_cursor *places = NULL;
        if (next->count <= LISTED_COUNT_MAX &&
            fendex_places_open(index, next, &places) == FENDEX_OK)
            text_places(to, &places->list, PLAIN_STYLE);
        fendex_places_close(places);
    }
    fendex_positions_close(largest);
    print(to, "\nFor all of them: fendex dupes ");
    print_visible(to, span_of(index->path));
    print(to, "\n");
}

void describe_index(fendex_job *job, printer *to) {
    print_summary(to, &job->totals);
    if (total_of(&job->totals, "rare"))
        print_total(to, &job->totals, "rare", "records left out by --min-count");
    if (total_of(&job->totals, "filtered"))
        print_total(to, &job->totals, "filtered", "left out by --where");
    if (total_of(&job->totals, "names"))
        print_total(to, &job->totals, "names", "opening names");
    if (total_of(&job->totals, "appended"))
        print_total(to, &job->totals, "appended", "of the records are new");
    if (total_of(&job->totals, "known"))
        print_total(to, &job->totals, "known",
                    "games or records left out, since it has them already");
    fendex_index *index = NULL;
    if (total_of(&job->totals, "groups") &&
        fendex_index_connect(job->options.output, &index) == FENDEX_OK)
        show_largest(to, index);
    fendex_index_close(index);
}

const command INDEX_COMMAND = {
    .about =
        {
            .name = "index",
            .purpose = "build an SQLite index of positions and where they occur",
            .usage =
                "INPUT... -o DB\n\n"
                "Builds the index, then prints the summary and the largest duplicate groups.\n",
            .reads_records = true,
            .writes_index = true,
            .group = INDEXING,
            .examples =
                "fendex index games.pgn --names openings.tsv -o openings.db\n"
                "fendex index month.pgn.zst --max-ply 40 --min-count 2 --places 8 -o small.db\n"
                "fendex index new.pgn --append -o openings.db\n",
            .usual_options = "output append names max-ply min-elo min-count places",
        },
    .options = "output append only-new replace as-is names min-count places shards slice part",
    .write = fendex_build_index,
    .describe = describe_index,
};
