/* Finishes a folder of shards that were written one by one. */
#include "index/store/index_set.h"
#include "job/job.h"

#include <inttypes.h>
#include <stdlib.h>

static void write_manifest(fendex_job *job, const index_set *set) {
    source_counts counts = catalog_counts(&set->contents);
    job_summarize_index(job, &set->contents);
    if (counts.records != set->contents.totals.records && !set->contents.min_count)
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
        output_write(out, manifest_text(set->shards, set->contents.build, room));
    free(path);
}

fendex_status fendex_seal(fendex_job *job) {
    if (input_count(&job->inputs) != 1 || !job->options.shards)
        fail(&job->error, FENDEX_BAD_USAGE, "seal takes one folder, and --shards");
    index_set set = {0};
    if (job_prepare(job) && job_input_path(job, 0) &&
        index_set_open_shards(&set, job_input_path(job, 0), job->options.shards, &job->error))
        write_manifest(job, &set);
    index_set_close(&set);
    return job_status(job);
}
