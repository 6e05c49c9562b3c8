/* The duplicates as one page that needs no network. It holds the JSON lines that `dupes` prints,
 * and a last one about the report. assets/report.js draws them. */
#pragma once

#include "job/job.h"
#include "report/group.h"

/* Without --limit. */
#define PAGE_GROUPS_SHOWN 500

/* The chart counts the records that repeat their group's first: by each kind of difference, and
 * then these. For games, the same text is the same moves. */
enum { SAME_TEXT = 7, CUT_COPY, CHART_BARS };

typedef struct {
    const fendex_job *job;
    const char *index; /* its path, where the input is one */
    const report_style *style;
    const catalog *contents;
    uint64_t selected; /* the groups that fit the options */
    uint64_t charted;
    _Atomic uint64_t bars[CHART_BARS];
} report_page;

void page_begin(printer *to);

/* Adds to the chart, and prints unless `to` is NULL. For any thread. */
void page_add_group(report_page *page, printer *to, const fendex_position *position,
                    place_list *places);

/* A printer that passes JSON on to a page. */
printer page_json_begin(printer *to);
void page_json_end(printer *json);

void page_end(const report_page *page, printer *to);
