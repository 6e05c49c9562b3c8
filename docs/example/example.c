/* Indexes a file and lists its duplicate groups: example INPUT DB */
#include <fendex/fendex.h>

#include <inttypes.h>
#include <stdio.h>

static bool build(const char *input, const char *path) {
    fendex_job *job = fendex_job_new();
    if (!job)
        return false;
    fendex_job_add_input(job, input);
    fendex_job_set(job, "output", path);
    fendex_build_index(job);
    /* A job's failure sticks, so one check covers all the calls above. */
    bool built = fendex_job_commit(job) == FENDEX_OK;
    if (!built)
        fprintf(stderr, "%s\n", fendex_job_error(job));
    fendex_job_free(job);
    return built;
}

static bool list_groups(fendex_index *index) {
    fendex_position_query query = {.size = sizeof query, .min_count = 2, .by_count = true};
    fendex_position_cursor *cursor;
    fendex_status status = fendex_positions_open(index, &query, &cursor);
    const fendex_position *next;
    while (status == FENDEX_OK && (status = fendex_positions_next(cursor, &next)) == FENDEX_OK)
        printf("%" PRIu64 " x %s\n", next->count, next->key);
    fendex_positions_close(cursor);
    return status == FENDEX_END;
}

int main(int count, char **words) {
    if (count != 3 || !build(words[1], words[2]))
        return 2;
    fendex_index *index;
    bool done = fendex_index_connect(words[2], &index) == FENDEX_OK && list_groups(index);
    if (done)
        printf("%" PRIu64 " positions\n", fendex_index_total(index, "positions"));
    else if (index)
        fprintf(stderr, "%s\n", fendex_index_error(index));
    fendex_index_close(index);
    return done ? 0 : 2;
}
