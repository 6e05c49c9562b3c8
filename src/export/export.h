/* `export`: workers share the index by ranges of its ids, and print side by side. */
#pragma once

#include "index/query/for_job.h"
#include "index/query/games.h"
#include "job/report_sink.h"
#include "report/group.h"
#include "scan/scan.h"

typedef struct {
    index_reader reader;
    record_maker maker; /* has the job's --where */
    ordered_printer out;
    uint64_t positions;
    cache_gap gap;
} export_worker;

typedef struct exporting exporting;

struct exporting {
    fendex_job *job;
    fendex_index *index;
    const form_writer *writer; /* NULL for the keys as they are */
    ordered_writer out;
    export_worker *workers;
    /* Takes the position that a walk is at, as a record, in the place of printing it. */
    void (*take)(exporting *run, size_t worker, index_walk *walk, const record *position);
    void *context;
    size_t ranges;
};

/* Prints each position that --where lets through, or hands it to `take`. */
bool export_walk(exporting *run);

/* An opening book from the moves of the index. */
void export_book(exporting *run);

void export_index(exporting *run, printer *to);
