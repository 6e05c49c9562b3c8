/* Opening, locking and closing an index. */
#include "base/machine.h"
#include "index/query/index.h"
#include "io/path.h"

#include <stdlib.h>

fendex_index *index_new(const char *path, const char *tmp, size_t memory, size_t threads,
                        failure *error) {
    fendex_index *index = calloc(1, sizeof *index + strlen(path) + strlen(tmp) + 2);
    if (!index) {
        if (error)
            fail_memory(error);
        return NULL;
    }
    index->error = error ? error : &index->own_error;
    index->path = (char *)(index + 1);
    index->tmp = stpcpy(index->path, path) + 1;
    stpcpy(index->tmp, tmp);
    index->memory = memory;
    index->threads = threads;
    const kernel *simd = kernel_choose();
    index->reading.simd = simd ? simd : &SCALAR_KERNEL;
    return index;
}

static bool settle(fendex_index *index) {
    index_set *set = &index->set;
    index->reading.rules = set->contents.rules;
    index->reading.rules.chess960 |= index->adds_chess960;
    game_filter_reset(&index->filter, set, &index->reading, index->tmp, index->threads);
    /* Enough for the interior pages; leaves come faster from the system's cache than from fresh
     * memory. */
    set->reader.cache = MIN(index->memory / 8, 8 * MIB) / MIN(set->shards, 64);
    database *db = index_reader_shard(&set->reader, set->shards - 1);
    if (db)
        database_limit_cache(db, set->reader.cache);
    return index->is_open = !failed(index->error);
}

static void forget_error(fendex_index *index) {
    index->unreadable.code = NULL;
    index->own_error.status = FENDEX_OK;
    index->own_error.message[0] = '\0';
}

static bool refresh(fendex_index *index) {
    if (index->is_open && index_set_is_current(&index->set))
        return true;
    if (failed(index->error))
        return false;
    index->is_open = false;
    index->openings++;
    index->summarized_key[0] = '\0';
    index_set_close(&index->set);
    return index_set_open(&index->set, index->path, index->error) && settle(index);
}

bool index_enter(fendex_index *index) {
    forget_error(index);
    if (failed(index->error))
        return false;
    if (index->holds++ || refresh(index))
        return true;
    fendex_index_release(index);
    return false;
}

void *cursor_open(fendex_index *index, size_t size, uint64_t limit) {
    if (!index_enter(index))
        return NULL;
    cursor_head *cursor = allocate(1, size, index->error);
    if (cursor)
        *cursor = (cursor_head){
            index, FENDEX_OK, limit ? limit : UNLIMITED,
            sorter_new(MAX(index->memory / 3, 2 * HUGE_PAGE), index->tmp, index->error)};
    else
        fendex_index_release(index);
    return cursor;
}

bool cursor_enter(const cursor_head *cursor) {
    if (cursor->status == FENDEX_OK)
        forget_error(cursor->index);
    return cursor->status == FENDEX_OK && !failed(cursor->index->error);
}

fendex_status cursor_end_step(cursor_head *cursor, bool has_next) {
    cursor->left -= has_next;
    if (!has_next && cursor->status == FENDEX_OK)
        cursor->status = failed(cursor->index->error) ? index_status(cursor->index) : FENDEX_END;
    return cursor->status;
}

void cursor_close(cursor_head *cursor) {
    sorter_free(&cursor->ranked);
    fendex_index_release(cursor->index);
    free(cursor);
}

fendex_status fendex_index_hold(fendex_index *index) {
    index_enter(index);
    return index_status(index);
}

void fendex_index_release(fendex_index *index) {
    if (index->holds && !--index->holds)
        index_reader_pause(&index->set.reader);
}

fendex_status index_leave(fendex_index *index) {
    fendex_index_release(index);
    return index_status(index);
}

fendex_status fendex_index_connect(const char *path, fendex_index **index) {
    uint64_t memory = machine_memory() / 8;
    *index = index_new(path, system_tmp(), MAX(memory, 8 * HUGE_PAGE),
                       MIN(machine_threads(), machine_threads_most()), NULL);
    if (!*index)
        return FENDEX_NO_MEMORY;
    return index_enter(*index) ? index_leave(*index) : index_status(*index);
}

const char *fendex_index_error(const fendex_index *index) {
    return index->unreadable.code ? index->unreadable.message : failure_message(index->error);
}

uint64_t fendex_index_total(const fendex_index *index, const char *name) {
    total_list summary = {0};
    source_counts counts = catalog_counts(&index->set.contents);
    summarize(&summary, &index->set.contents.totals, &counts);
    return total_of(&summary, name);
}

void fendex_index_close(fendex_index *index) {
    if (!index)
        return;
    index_set_close(&index->set);
    place_cursor_free(index->spare_places);
    reader_free(&index->queries);
    game_filter_free(&index->filter);
    nearby_free(&index->near);
    BUFFERS_FREE(&index->query_text, &index->asked_moves, &index->address_text,
                 &index->summary.moves, &index->name_text, &index->answer.text,
                 &index->replay.window);
    free(index);
}
