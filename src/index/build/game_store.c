#include "index/build/game_store.h"

#include "scan/occurrence.h"

#define PIECE_SIZE (256 * KIB)
#define TASK_SIZE (512 * KIB)

typedef struct {
    int64_t id; /* of its first game, by its source's number */
    int64_t rank;
    uint64_t offset;
    uint64_t size;
    uint64_t count;
    uint64_t orders; /* how many its held games take */
    uint64_t first_order;
} piece;

typedef struct store_worker {
    buffer bytes;
    size_t last;
    uint64_t count;
    uint64_t orders;
    cache_gap gap;
} store_worker;

bool game_store_init(game_store *store, fendex_job *job) {
    *store = (game_store){job, PTHREAD_MUTEX_INITIALIZER, spill_new(job->options.tmp, &job->error),
                          .workers = WORKER_POOL(store_worker, job)};
    return store->workers;
}

void game_store_free(game_store *freed) {
    store_worker *all = freed->workers;
    WORKER_POOL_FREE(all, &all->bytes);
    spill_free(&freed->file);
    BUFFERS_FREE(&freed->pieces, &freed->tasks);
    freed->workers = NULL;
}

void game_store_add(game_store *to, size_t worker, game_head head, const sql_value *row) {
    store_worker *own = &to->workers[worker];
    if (own->bytes.size >= PIECE_SIZE)
        game_store_end_piece(to, worker);
    char *room = buffer_reserve(&own->bytes, sizeof head + values_size_most(row, GAME_COLUMNS));
    if (!buffer_ok(&own->bytes, &to->job->error))
        return;
    sql_value stored[GAME_COLUMNS];
    memcpy(stored, row, sizeof stored);
    stored[GAME_ID] = (sql_value){VALUE_NULL};
    char *end = values_write(room + sizeof head, stored, GAME_COLUMNS);
    head.size = (uint32_t)((size_t)(end - room) - sizeof head);
    if (head.arrival >= HELD_GAME) {
        head.order = own->orders;
        /* It has no more occurrences than its row has bytes. */
        own->orders += head.size;
    }
    memcpy(room, &head, sizeof head);
    own->last = own->bytes.size;
    own->count++;
    buffer_end_at(&own->bytes, end);
}

game_head *game_store_last(const game_store *of, size_t worker) {
    const store_worker *own = &of->workers[worker];
    return own->bytes.size ? (game_head *)(own->bytes.data + own->last) : NULL;
}

void game_store_end_piece(game_store *to, size_t worker) {
    store_worker *own = &to->workers[worker];
    if (!own->bytes.size)
        return;
    pthread_mutex_lock(&to->lock);
    BUFFER_ADD(piece, &to->pieces, ((const game_head *)own->bytes.data)->id, 0,
               spill_size(&to->file), own->bytes.size, own->count, own->orders);
    if (buffer_ok(&to->pieces, &to->job->error))
        spill_append(&to->file, buffer_span(&own->bytes));
    pthread_mutex_unlock(&to->lock);
    to->count += own->count;
    own->count = own->orders = 0;
    buffer_reset(&own->bytes);
}

uint64_t game_store_count(const game_store *of, uint64_t number) {
    uint64_t count = 0;
    for (EACH_ITEM(piece, each, &of->pieces))
        count += game_source(each->id) == number ? each->count : 0;
    return count;
}

void game_store_drop_after(game_store *from, uint64_t number) {
    piece *kept = BUFFER_ITEMS(piece, &from->pieces);
    size_t count = 0;
    for (EACH_ITEM(piece, each, &from->pieces))
        if (game_source(each->id) <= number)
            kept[count++] = *each;
    from->pieces.size = count * sizeof *kept;
}

static int by_rank(const void *one, const void *other) {
    return THREE_WAY(((const piece *)one)->rank, ((const piece *)other)->rank);
}

bool game_store_sort(game_store *store, const uint64_t *source_ids, const uint64_t *first_orders) {
    for (EACH_ITEM(piece, each, &store->pieces)) {
        uint64_t id = source_ids[game_source(each->id)];
        each->rank = id ? game_id(id, (uint32_t)each->id) : INT64_MAX;
    }
    size_t count = buffer_sort(&store->pieces, sizeof(piece), by_rank);
    piece *all = BUFFER_ITEMS(piece, &store->pieces);
    store->tasks.size = 0;
    size_t number = 0;
    for (uint64_t orders = 0, size = 0; number < count && all[number].rank < INT64_MAX; number++) {
        if (!size)
            BUFFER_PUSH(&store->tasks, &number);
        size = size + all[number].size < TASK_SIZE ? size + all[number].size : 0;
        all[number].first_order =
            all[number].orders ? first_orders[game_source(all[number].id)] + orders : 0;
        orders += all[number].orders;
    }
    BUFFER_PUSH(&store->tasks, &number);
    return buffer_ok(&store->tasks, &store->job->error) && !failed(&store->job->error);
}

game_cursor game_cursor_at(const game_store *store, size_t worker, size_t task) {
    const size_t *tasks = BUFFER_ITEMS(size_t, &store->tasks);
    return (game_cursor){store, tasks[task], tasks[task + 1], &store->workers[worker].bytes};
}

bool game_cursor_next(game_cursor *cursor) {
    failure *error = &cursor->store->job->error;
    if (!cursor->left.size) {
        buffer_reset(cursor->room);
        if (cursor->next_piece == cursor->end_piece || failed(error))
            return false;
        const piece *next = &BUFFER_ITEMS(piece, &cursor->store->pieces)[cursor->next_piece++];
        char *room = buffer_reserve(cursor->room, next->size);
        if (!buffer_ok(cursor->room, error) || !room ||
            !spill_read(&cursor->store->file, next->offset, room, next->size))
            return false;
        cursor->left = (span){room, next->size};
        cursor->first_order = next->first_order;
    }
    memcpy(&cursor->head, cursor->left.data, sizeof cursor->head);
    cursor->head.order += cursor->first_order;
    cursor->record = (span){cursor->left.data + sizeof cursor->head, cursor->head.size};
    cursor->left = span_after(cursor->left, cursor->record);
    return true;
}

const sql_value *game_cursor_row(game_cursor *cursor) {
    values_read(cursor->record, cursor->row);
    cursor->row[GAME_ID] = number_value((uint64_t)cursor->head.id);
    return cursor->row;
}
