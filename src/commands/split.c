/* The two steps that a cluster build needs beside `index` and `merge`. */
#include "pipeline/scan.h"
#include "pipeline/slice.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static void note_boundary(scan_worker *worker) {
    buffer *slices = scan_context(worker);
    const piece *current = &worker->current;
    fendex_job *job = worker->owner->job;
    size_t count = BUFFER_COUNT(slice, slices);
    bool may_start = !current->oversize.size && current->records.text.size &&
                     current->from->shape.form != &JSON_DOCUMENT_FORM;
    if (!count ||
        (may_start && BUFFER_ITEMS(slice, slices)[count - 1].size >= job->options.slice_size)) {
        const text_place *place = &current->records.place;
        BUFFER_PUSH(slices, (&(slice){current->offset, 0, count ? place->line : 1, place->games}));
    }
    if (buffer_ok(slices, &job->error))
        BUFFER_ITEMS(slice, slices)
    [BUFFER_COUNT(slice, slices) - 1].size += piece_text(current).size;
}

static bool is_plain_file(fendex_job *job) {
    input_walk walk = inputs_begin(&job->files, &job->error);
    input first = {.fd = -1};
    inputs_next(&walk, &first);
    inputs_end(&walk);
    free(first.name);
    if (first.fd >= 0)
        close(first.fd);
    return first.fd >= 0;
}

fendex_status fendex_split(fendex_job *job) {
    if (job_prepare(job) && path_count(&job->files) != 1)
        fail(&job->error, FENDEX_BAD_USAGE, "split takes one file");
    output *out = job_open_output(job, job->options.output);
    if (!out || !is_plain_file(job))
        return job_status(job);
    buffer slices = {0};
    scan state;
    scan_sink sink = {.commit = note_boundary, .context = &slices, .skips_records = true};
    if (scan_inputs(&state, job, &job->options.reading, &sink) &&
        BUFFER_COUNT(slice, &slices) > 1) {
        char room[SLICE_TEXT_ROOM];
        for (size_t i = 0; i < BUFFER_COUNT(slice, &slices); i++)
            output_write(out, slice_write(&BUFFER_ITEMS(slice, &slices)[i],
                                          chunker_source(&state.chunks, 1), room));
    }
    scan_free(&state);
    buffer_free(&slices);
    return job_status(job);
}

static void write_manifest(fendex_job *job, const index_set *set) {
    source_counts counts = catalog_counts(&set->contents);
    job_set_summary(job, &set->contents.totals, &counts);
    if (counts.records != set->contents.totals.records)
        fail(&job->error, FENDEX_BAD_INDEX,
             "the shards in %s hold %" PRIu64 " of %" PRIu64 " records", set->path,
             set->contents.totals.records, counts.records);
    if (counts.rejected && !counts.records)
        fail(&job->error, FENDEX_BAD_INPUT, "every record was rejected");
    job->rejections = counts.rejected;
    char room[MANIFEST_ROOM];
    char *path = allocate_text(&job->error, "%s/" MANIFEST_NAME, set->path);
    output *out = job_open_output(job, path);
    if (out)
        output_write(out, manifest_text(&set->contents, room));
    free(path);
}

fendex_status fendex_seal(fendex_job *job) {
    if (path_count(&job->inputs) != 1 || !job->options.shards)
        fail(&job->error, FENDEX_BAD_USAGE, "seal takes one folder, and --shards");
    index_set set = {0};
    if (job_prepare(job) &&
        index_set_open_unsealed(&set, path_at(&job->inputs, 0), job->options.shards, &job->error))
        write_manifest(job, &set);
    index_set_close(&set);
    return job_status(job);
}
