/* Opening and closing an index. */
#include "query/index.h"

#include "pipeline/index_draft.h"

#include <stdlib.h>
#include <unistd.h>

static fendex_index *new_index(fendex_job *job) {
    fendex_index *index = job_prepare(job) ? allocate(1, sizeof *index, &job->error) : NULL;
    if (!index)
        return NULL;
    index->job = job;
    size_t limit = MAX(job_budget(job) / 5, 2 * HUGE_PAGE);
    index->by_spelling = sorter_new(limit, job->options.tmp, &job->error);
    index->by_first_place = sorter_new(limit, job->options.tmp, &job->error);
    return index;
}

static fendex_index *finish_opening(fendex_index *index) {
    fendex_job *job = index->job;
    if (!failed(&job->error)) {
        source_counts counts = catalog_counts(&index->set.contents);
        job_set_summary(job, &index->set.contents.totals, &counts);
        /* Enough for the interior pages; leaves come faster from the system's cache than from
         * fresh memory. */
        index->set.reader.cache = MIN(job_budget(job) / 8, 8 * MIB) / MIN(index->set.shards, 64);
        database *db = index_reader_shard(&index->set.reader, index->set.shards - 1);
        if (db)
            database_limit_cache(db, index->set.reader.cache);
    }
    if (!failed(&job->error))
        return index;
    fendex_index_close(index);
    return NULL;
}

static fendex_index *open_path(fendex_job *job, const char *path, bool reads_text) {
    fendex_index *index = new_index(job);
    if (!index)
        return NULL;
    if ((path = job_keep_text(job, path)) && index_set_open(&index->set, path, &job->error))
        job_adopt_rules(job, &index->set.contents.rules, path, reads_text);
    if (!failed(&job->error) && index->set.contents.shards > index->set.shards)
        job_notice(job, true, "%s is one shard of an index; name its folder for all of it", path);
    return finish_opening(index);
}

fendex_index *fendex_index_open(fendex_job *job, const char *path) {
    return open_path(job, path, true);
}

static void build_duplicates(fendex_index *index) {
    fendex_job *job = index->job;
    database *db = allocate(1, sizeof *db, &job->error);
    if (!db)
        return;
    int fd = -1;
    index_draft draft = {0};
    bool built = database_open_scratch(db, job->options.tmp, &fd, &job->error) &&
                 draft_init(&draft, job) && draft_read_inputs(&draft) &&
                 draft_write_scratch(&draft, fd, job->options.min_count != 1);
    draft_free(&draft);
    if (fd >= 0)
        close(fd);
    if (built) {
        index_set_adopt(&index->set, db);
    } else {
        database_close(db);
        free(db);
    }
}

fendex_index *fendex_index_open_duplicates(fendex_job *job) {
    const char *path = job_index_input(job);
    fendex_index *index = path ? open_path(job, path, false) : new_index(job);
    if (index && !path) {
        build_duplicates(index);
        index = finish_opening(index);
    }
    if (index)
        index->is_for_duplicates = true;
    return index;
}

void fendex_index_close(fendex_index *index) {
    if (!index)
        return;
    index_set_close(&index->set);
    reader_free(&index->queries);
    sorter_free(&index->by_spelling);
    sorter_free(&index->by_first_place);
    buffer_free(&index->query_text);
    buffer_free(&index->spelling);
    buffer_free(&index->first_spelling);
    buffer_free(&index->moves);
    free(index);
}
