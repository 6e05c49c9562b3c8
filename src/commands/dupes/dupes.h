/* `dupes`: groups are gathered from files or from an index, ranked, and then printed side by side.
 */
#pragma once

#include "commands/command.h"
#include "pipeline/index_draft.h"
#include "pipeline/ranking.h"
#include "report/html.h"

typedef struct {
    fendex_job *job;
    report_style style;
    uint64_t min_count;
    index_draft draft;   /* where the inputs are files */
    fendex_index *index; /* else */
    const catalog *contents;
    uint64_t conflicts;
    ranking order;
} dupes;

/* These fill the ranking, and set the job's totals. */
bool gather_from_files(dupes *d);
bool gather_from_index(dupes *d);

/* Prints the ranked groups, with what stands before and after them. */
void print_groups(dupes *d, printer *to);

/* Wraps the groups or pairs in `body` in the rest of the HTML page. */
void print_page(dupes *d, printer *to, html_page *page, const spill *body);
