#include "dupes/dupes.h"

#include <stdlib.h>

/* How much of a page is moved at a time. */
#define PIECE_SIZE (256 * KIB)

typedef struct printing printing;

typedef struct {
    printing *plan;
    ordered_printer out;
    place_list places;
    json_source last_source;
    difference_tally differences;
    cache_gap gap;
} print_worker;

struct printing {
    dupes *d;
    ordered_writer out;
    uint64_t selected;
    uint64_t shown;
    print_worker *workers;
};

static void print_group(print_worker *own, const fendex_position *position, bool is_shown) {
    const dupes *d = own->plan->d;
    printer *to = &own->out.text;
    switch (d->job->options.format) {
    case FORMAT_HTML:
        if (d->style.groups_are_games)
            html_games(is_shown ? to : NULL, position, &own->places, &own->differences);
        else
            html_group(is_shown ? to : NULL, position, &own->places, &d->style, &own->differences);
        break;
    case FORMAT_CSV:
        csv_group(to, position, &own->places, &d->style);
        break;
    case FORMAT_JSON:
        print(to, "{");
        json_group_members(to, position, &own->places, &own->last_source);
        print(to, "}\n");
        break;
    default:
        text_heading(to, position, &d->style);
        text_places(to, &own->places, &d->style);
        print(to, "\n");
    }
}

static void print_range(void *context, size_t worker, size_t range, sorter *sorted) {
    printing *plan = context;
    const dupes *d = plan->d;
    const uint64_t *source_ids = d->index ? NULL : source_list_ids(&d->draft.sources);
    print_worker *own = &plan->workers[worker];
    own->out.number = range;
    const entry *next;
    for (uint64_t rank = d->order.first_ranks[range];
         rank < plan->selected && !failed(&d->job->error) && (next = sorter_next(sorted)); rank++) {
        ranked_group group;
        ranked_group_open(&d->order, next, &group);
        place_list_begin(&own->places, d->contents, entry_key(next));
        for (span packed; (packed = ranked_group_next(&group)).size;)
            place_list_add_packed(&own->places, packed, source_ids);
        if (place_list_sort(&own->places))
            print_group(own, &group.position, rank < plan->shown);
    }
    ordered_printer_end_piece(&own->out);
}

static void print_ranges(printing *plan, difference_tally *differences) {
    fendex_job *job = plan->d->job;
    ranking *order = &plan->d->order;
    size_t threads = job->options.threads;
    size_t memory = job_budget(job, FOR_REPORT_PRINTING) / threads;
    if (!(plan->workers = allocate(threads, sizeof *plan->workers, &job->error)))
        return;
    for (print_worker *own = plan->workers; own < plan->workers + threads; own++) {
        own->plan = plan;
        ordered_printer_init(&own->out, &plan->out, MIN(memory / 4, 64 * MIB));
        place_list_init(&own->places, memory / 2, job->options.tmp, &job->error);
    }
    size_t ranges = 0;
    while (order->first_ranks[ranges] < plan->selected)
        ranges++;
    grouping_visit(&order->ranked, 0, ranges, threads, print_range, plan);
    for (print_worker *own = plan->workers; own < plan->workers + threads; own++) {
        for (size_t kind = 0; kind < DIFFERENCE_KINDS; kind++)
            differences->by_difference[kind] += own->differences.by_difference[kind];
        differences->same_text += own->differences.same_text;
        differences->cut_copies += own->differences.cut_copies;
        ordered_printer_free(&own->out);
        place_list_free(&own->places);
    }
    free(plan->workers);
}

static void print_closing_line(printer *to, const dupes *d, uint64_t shown) {
    const total_list *totals = &d->job->totals;
    uint64_t groups = total_of(totals, "groups");
    print_counted(to, total_of(totals, "records"), d->style.noun);
    print(to, ", ");
    print_counted(to, total_of(totals, "positions"), d->style.distinct);
    print(to, ", ");
    print_counted(to, groups, "duplicate group");
    if (shown != groups) {
        print(to, "; ");
        print_count(to, shown, 0);
        print(to, " shown");
    }
    if (d->job->options.near) {
        print(to, "; ");
        print_counted(to, d->pair_count, "near pair");
    }
    print(to, "\n");
}

static void print_page(dupes *d, printer *to, html_page *page, const spill *body) {
    page->index = d->index ? d->index->path : NULL;
    page->contents = d->contents;
    page->totals = &d->job->totals;
    page->options = buffer_span(&d->job->given);
    html_top(to, page);
    for (uint64_t done = 0; done < spill_size(body) && !failed(&d->job->error);
         done += PIECE_SIZE) {
        size_t size = MIN(PIECE_SIZE, spill_size(body) - done);
        char *room = buffer_extend(&to->text, size);
        if (room)
            spill_read(body, done, room, size);
        printer_flush(to);
    }
    html_bottom(to);
}

static void drain_to_spill(printer *self) {
    spill *body = self->context;
    if (buffer_ok(&self->text, body->error))
        spill_append(body, buffer_span(&self->text));
    self->text.size = 0;
}

static void add_pairs_to_page(dupes *d, html_page *page, spill *body) {
    uint64_t limit = d->job->options.limit;
    page->pairs = d->pair_count;
    page->pairs_shown = MIN(d->pair_count, limit == UNLIMITED ? HTML_GROUPS_SHOWN : limit);
    printer to = {.drain = drain_to_spill, .limit = PIECE_SIZE, .context = body};
    html_pairs_heading(&to, page);
    print_pairs(d, &to, page->pairs_shown);
    printer_flush(&to);
    buffer_free(&to.text);
}

void print_groups(dupes *d, printer *to) {
    const job_options *options = &d->job->options;
    uint64_t selected = MIN(ranking_count(&d->order), options->limit);
    bool is_html = options->format == FORMAT_HTML;
    spill body = spill_new(options->tmp, &d->job->error);
    printing plan = {d, ordered_new(report_output(to)), selected,
                     options->limit == UNLIMITED ? MIN(selected, HTML_GROUPS_SHOWN) : selected};
    plan.out.held = is_html ? &body : NULL;
    html_page page = {.style = &d->style,
                      .selected = ranking_count(&d->order),
                      .charted = selected,
                      .shown = plan.shown};
    if (options->format == FORMAT_CSV)
        csv_header(to, &d->style);
    printer_flush(to);
    print_ranges(&plan, &page.differences);
    if (d->pair_count && is_html)
        add_pairs_to_page(d, &page, &body);
    else if (d->pair_count)
        print_pairs(d, to, options->limit);
    if (is_html)
        print_page(d, to, &page, &body);
    else if (options->format == FORMAT_TEXT)
        print_closing_line(to, d, selected);
    spill_free(&body);
}
