#include "search/search.h"

static void print_partition(void *context, size_t worker, size_t part, sorter *sorted) {
    (void)worker, (void)part;
    limited_output *out = context;
    for (const entry *next; out->written < out->job->options.limit && (next = sorter_next(sorted));
         out->written++) {
        print_span(out->to, entry_payload(next));
        printer_relieve(out->to);
    }
}

uint64_t search_games(fendex_job *job, printer *to) {
    found_games found = {{job, to}};
    if (!job->options.sort ||
        grouping_init(&found.sorted, job, PARTITIONS, job_budget(job, FOR_BESIDE_INDEX)))
        (job->queried_index ? search_index : search_files)(&found);
    if (job->options.sort && !failed(&job->error))
        grouping_visit(&found.sorted, 0, PARTITIONS, 1, print_partition, &found.out);
    grouping_free(&found.sorted);
    return found.out.written;
}
