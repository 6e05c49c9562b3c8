/* Indexes a file and lists its duplicate groups: example INPUT DB */
#include <fendex/fendex.h>

#include <inttypes.h>
#include <stdio.h>

static bool print_group(void *context, const fendex_position *position) {
    (void)context;
    return printf("%" PRIu64 " x %s\n", position->count, position->key) > 0;
}

int main(int count, char **words) {
    fendex_job *job = count == 3 ? fendex_job_new() : NULL;
    if (!job)
        return 2;
    fendex_job_add_input(job, words[1]);
    fendex_job_set(job, "output", words[2]);
    fendex_job_set(job, "min-count", "2");
    fendex_build_index(job);
    fendex_job_commit(job);

    /* A failure sticks, so one check covers all the calls above. */
    fendex_index *index = fendex_index_open(job, words[2]);
    if (index && fendex_index_positions(index, print_group, NULL) == FENDEX_OK)
        printf("%" PRIu64 " positions\n", fendex_job_total(job, "positions"));
    else
        fprintf(stderr, "%s\n", fendex_job_error(job));
    int status = fendex_job_status(job) == FENDEX_OK ? 0 : 2;
    fendex_index_close(index);
    fendex_job_free(job);
    return status;
}
