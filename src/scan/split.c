/* Finds the slices of a file. */
#include "scan/scan.h"
#include "scan/slice.h"

#include <stdlib.h>
#include <unistd.h>

static void note_boundary(scan_worker *worker) {
    buffer *slices = scan_context(worker);
    const claimed_chunk *current = &worker->current;
    fendex_job *job = worker->owner->job;
    size_t count = BUFFER_COUNT(slice, slices);
    bool may_start = !current->oversize.size && current->records.text.size &&
                     !has_trait(current->from, FORM_HAS_NO_SLICES);
    if (!count ||
        (may_start && BUFFER_ITEMS(slice, slices)[count - 1].size >= job->options.slice_size)) {
        const chunk_place *place = &current->records.place;
        BUFFER_PUSH(slices, (&(slice){current->offset, 0, count ? place->line : 1, place->games,
                                      count ? place->own[0] : 0}));
    }
    slice *all = BUFFER_ITEMS(slice, slices);
    if (buffer_ok(slices, &job->error))
        all[BUFFER_COUNT(slice, slices) - 1].size += claimed_text(current).size;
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
    if (job_prepare(job) && input_count(&job->files) != 1)
        fail(&job->error, FENDEX_BAD_USAGE, "split takes one file");
    output *out = job_open_output(job, job->options.output);
    if (!out || !is_plain_file(job))
        return job_status(job);
    buffer slices = {0};
    scan state;
    scan_sink sink = {
        .takes_digests = true, .commit = note_boundary, .context = &slices, .skips_records = true};
    if (scan_inputs(&state, job, &job->options.reading, &sink) &&
        BUFFER_COUNT(slice, &slices) > 1) {
        char room[SLICE_TEXT_ROOM];
        for (EACH_ITEM(slice, each, &slices))
            output_write(out, slice_write(each, state.chunks.first, room));
    }
    scan_free(&state);
    buffer_free(&slices);
    return job_status(job);
}
