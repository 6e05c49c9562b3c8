/* `export`: workers share the index by ranges of its ids, and print side by side. */
#pragma once

#include "index/query/for_job.h"
#include "index/store/visit.h"
#include "io/ordered.h"

/* `writer` is NULL for the keys as they are. */
void export_index(fendex_job *job, const char *path, const form_writer *writer, printer *to);

typedef struct {
    record_maker maker; /* has the job's --where */
    ordered_printer out;
    uint64_t written;
    cache_gap gap;
} export_worker;

typedef struct {
    fendex_job *job;
    fendex_index *index;
    const form_writer *writer;
    ordered_writer out;
    export_worker *workers;
} exporting;

/* A key as a record. NULL where --where leaves it out, and on failure. */
const record *export_select(exporting *run, size_t worker, span key);

/* As index_visit(), in ranges whose text fits what a worker may hold. */
bool export_visit(exporting *run, unsigned flags, range_fn *visit, void *context);

/* An opening book from the moves of the index. */
void export_book(exporting *run);
