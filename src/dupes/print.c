#include "dupes/dupes.h"
#include "index/query/disagreement.h"
#include "web/page.h"

typedef struct {
    ordered_printer out;
    place_list places;
    json_source last_source;
    disagreement said;
    cache_gap gap;
} print_worker;

typedef struct {
    dupes *d;
    uint64_t selected;
    uint64_t shown; /* of those, on a page */
    report_page page;
    print_worker *workers;
} printing;

static void print_group(printing *plan, print_worker *own, const fendex_position *position,
                        uint64_t rank) {
    const dupes *d = plan->d;
    printer *to = &own->out.text;
    switch (d->job->options.format) {
    case FORMAT_HTML:
        page_add_group(&plan->page, rank < plan->shown ? to : NULL, position, &own->places);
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

static void add_conflict(const dupes *d, print_worker *own, span key, ranked_group *group) {
    disagreement_begin(&own->said);
    own->places.disagreement = &own->said;
    occurrence found;
    for (span packed; (packed = ranked_group_next(group)).size;) {
        occurrence_unpack(packed, &found);
        found.source = d->index ? found.source : source_id_at(d, packed.data);
        if (disagreement_add(&own->said, d->contents, key, &found, d->index, &d->job->error))
            place_list_add(&own->places, &found);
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
        /* The groups of one position were numbered on, to keep them in order. */
        group.position.id = d->job->options.by ? hash_of(entry_key(next)) : group.position.id;
        place_list_begin(&own->places, d->contents, entry_key(next));
        if (d->style.groups_are_conflicts)
            add_conflict(d, own, entry_key(next), &group);
        else
            for (span packed; (packed = ranked_group_next(&group)).size;)
                place_list_add_packed(&own->places, packed, source_ids);
        if (place_list_sort(&own->places))
            print_group(plan, own, &group.position, rank);
    }
    ordered_printer_end_piece(&own->out);
}

static void print_ranges(printing *plan, output *to) {
    fendex_job *job = plan->d->job;
    ranking *order = &plan->d->order;
    ordered_writer out = ordered_new(to);
    size_t memory = job_budget(job, FOR_REPORT_PRINTING) / job->options.threads;
    plan->workers = WORKER_POOL(print_worker, job);
    for (EACH_WORKER(print_worker, own, plan->workers)) {
        ordered_printer_init(&own->out, &out, MIN(memory / 4, 64 * MIB));
        place_list_init(&own->places, memory / 2, job->options.tmp, &job->error);
    }
    size_t ranges = 0;
    while (order->first_ranks[ranges] < plan->selected)
        ranges++;
    grouping_visit(&order->ranked, 0, ranges, job->options.threads, print_range, plan);
    for (EACH_WORKER(print_worker, own, plan->workers)) {
        ordered_printer_free(&own->out);
        place_list_free(&own->places);
        disagreement_free(&own->said);
    }
    worker_pool_free(plan->workers);
}

static void print_closing_line(printer *to, const dupes *d, uint64_t shown) {
    const total_list *totals = &d->job->totals;
    uint64_t groups = total_of(totals, "groups");
    print_counted(to, total_of(totals, "records"), d->style.noun);
    print(to, ", ");
    print_counted(to, total_of(totals, "positions"), d->style.distinct);
    print(to, ", ");
    print_counted(to, groups, "duplicate group");
    if (d->style.groups_are_conflicts) {
        print(to, ", ");
        print_counted(to, groups = d->conflicts, "conflict");
    }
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

void print_groups(dupes *d, printer *to) {
    const job_options *options = &d->job->options;
    uint64_t selected = MIN(ranking_count(&d->order), options->limit);
    printing plan = {d,
                     selected,
                     options->limit == UNLIMITED ? PAGE_GROUPS_SHOWN : options->limit,
                     {d->job, d->index ? d->index->path : NULL, &d->style, d->contents,
                      ranking_count(&d->order), selected}};
    if (options->format == FORMAT_CSV)
        csv_header(to, &d->style);
    if (options->format == FORMAT_HTML)
        page_begin(to);
    printer_flush(to);
    print_ranges(&plan, report_output(to));
    if (options->format == FORMAT_HTML) {
        printer json = page_json_begin(to);
        print_pairs(d, &json, plan.shown);
        page_json_end(&json);
        page_end(&plan.page, to);
    } else {
        print_pairs(d, to, options->limit);
    }
    d->job->written = options->format == FORMAT_HTML ? MIN(selected, plan.shown) : selected;
    if (options->format == FORMAT_TEXT)
        print_closing_line(to, d, selected);
}
