#include "index/store/pages/btree.h"

#define HEAD_BYTES ((size_t)4 * PAGE_SIZE_BYTES)
/* A page is made once a separator and the two keys that its neighbour needs are waiting. */
#define CELLS_BEYOND 3

static size_t queue_count(const cell_queue *queue) {
    return BUFFER_COUNT(uint16_t, &queue->sizes);
}

static const uint16_t *queue_sizes(const cell_queue *queue) {
    return BUFFER_ITEMS(uint16_t, &queue->sizes);
}

static bool queue_ok(const cell_queue *queue, const page_run *run) {
    return buffer_ok(&queue->bytes, run->file->error) && buffer_ok(&queue->sizes, run->file->error);
}

static void queue_clear(cell_queue *queue) {
    buffer_reset(&queue->bytes);
    queue->sizes.size = queue->fitting = queue->fitting_bytes = 0;
}

static void queue_free(cell_queue *queue) {
    BUFFERS_FREE(&queue->bytes, &queue->sizes);
}

static void count_fitting(cell_queue *queue, int type) {
    for (; queue->fitting < queue_count(queue); queue->fitting++) {
        size_t bytes = queue->fitting_bytes + queue_sizes(queue)[queue->fitting] + 2;
        if (bytes > PAGE_SIZE_BYTES - header_size(type))
            return;
        queue->fitting_bytes = bytes;
    }
}

static bool is_overfull(cell_queue *queue, int type) {
    count_fitting(queue, type);
    return queue_count(queue) - queue->fitting >= (type == TABLE_LEAF ? 1 : CELLS_BEYOND);
}

static size_t bytes_of(const cell_queue *queue, size_t count) {
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += queue_sizes(queue)[i];
    return bytes;
}

static void write_page(char *page, int type, const cell_queue *queue, size_t count,
                       uint32_t right_child) {
    size_t bytes = bytes_of(queue, count);
    size_t offset = PAGE_SIZE_BYTES - bytes;
    memset(page, 0, offset);
    span_copy(page + offset, (span){queue->bytes.data, bytes});
    page[0] = (char)type;
    put_big_endian(page + 3, count, 2);
    put_big_endian(page + 5, offset, 2);
    if (type < INDEX_LEAF)
        put_big_endian(page + 8, right_child, 4);
    for (size_t i = 0; i < count; offset += queue_sizes(queue)[i++])
        put_big_endian(page + header_size(type) + 2 * i, offset, 2);
}

static void push_parent_cell(cell_queue *parent, uint32_t child, span separator) {
    char *cell = buffer_extend(&parent->bytes, POINTER_SIZE + separator.size);
    if (!cell)
        return;
    put_big_endian(cell, child, POINTER_SIZE);
    span_copy(cell + POINTER_SIZE, separator);
    BUFFER_PUSH(&parent->sizes, &(uint16_t){(uint16_t)(POINTER_SIZE + separator.size)});
}

/* Makes a page of the first `count` cells. Above a table's leaves goes a copy of the last rowid;
 * everywhere else the next cell moves up. */
static bool emit_page(cell_queue *queue, int type, size_t count, cell_queue *parent, page_run *run,
                      bool is_relative) {
    size_t taken = count + (type != TABLE_LEAF);
    size_t last_size = queue_sizes(queue)[taken - 1];
    size_t taken_bytes = bytes_of(queue, taken);
    span separator = {queue->bytes.data + taken_bytes - last_size, last_size};
    uint32_t right_child = 0;
    if (type == TABLE_LEAF) {
        separator.data += sql_varint_size_at(separator.data);
        separator.size = sql_varint_size_at(separator.data);
    } else if (type != INDEX_LEAF) {
        right_child = get_page_number(separator.data);
        separator = span_from(separator, POINTER_SIZE);
    }
    char *page = page_run_add(run);
    if (!page)
        return false;
    write_page(page, type, queue, count, right_child);
    uint64_t number = run->count - 1;
    push_parent_cell(parent, is_relative ? (uint32_t)number : page_number(run->first + number),
                     separator);
    buffer_drop_front(&queue->bytes, taken_bytes);
    buffer_drop_front(&queue->sizes, taken * sizeof(uint16_t));
    queue->fitting = queue->fitting_bytes = 0;
    count_fitting(queue, type);
    return queue_ok(parent, run);
}

void leaf_run_begin(leaf_run *leaves, const btree *of) {
    leaves->is_index = of->is_index;
    leaves->filling = &leaves->head;
    queue_clear(&leaves->head);
    queue_clear(&leaves->tail);
    queue_clear(&leaves->parents);
}

/* Moves what a page may not hold to a chain of overflow pages; returns the cell's new end. */
static char *spill_overflow(char *record, size_t size, size_t local, page_run *run) {
    if (!page_run_take_turn(run))
        return NULL;
    uint32_t first = page_number(run->first + run->count);
    for (size_t done = local; done < size; done += OVERFLOW_ROOM) {
        char *page = page_run_add(run);
        if (!page)
            return NULL;
        span piece = span_head((span){record + done, size - done}, OVERFLOW_ROOM);
        put_big_endian(page, done + piece.size < size ? page_number(run->first + run->count) : 0,
                       4);
        memset(span_copy(page + POINTER_SIZE, piece), 0, OVERFLOW_ROOM - piece.size);
    }
    put_big_endian(record + local, first, POINTER_SIZE);
    return record + local + POINTER_SIZE;
}

bool leaf_run_end_row(leaf_run *leaves, page_run *run, const char *end) {
    cell_queue *queue = leaves->filling;
    char *cell = queue->bytes.data + queue->bytes.size;
    size_t size = (size_t)(end - leaves->record);
    if (size < 0x80) {
        *cell = (char)size;
    } else {
        size_t shift = sql_varint_size(size) - 1;
        size_t local = local_size(leaves->is_index, size);
        memmove(cell + 1 + shift, cell + 1, (size_t)(end - cell - 1));
        put_sql_varint(cell, size);
        end = size > local ? spill_overflow(leaves->record + shift, size, local, run) : end + shift;
        if (!end)
            return false;
    }
    queue->bytes.size += (size_t)(end - cell);
    BUFFER_PUSH(&queue->sizes, &(uint16_t){(uint16_t)(end - cell)});
    if (!queue_ok(queue, run))
        return false;
    if (queue == &leaves->head) {
        leaves->filling = queue->bytes.size < HEAD_BYTES ? queue : &leaves->tail;
        return true;
    }
    /* Cheaper than counting what fits, and nearly always enough to tell. */
    if (queue->bytes.size + queue->sizes.size <= PAGE_SIZE_BYTES - header_size(TABLE_LEAF))
        return true;
    int type = page_type(leaves->is_index, 0);
    return !is_overfull(queue, type) ||
           emit_page(queue, type, queue->fitting, &leaves->parents, run, true);
}

static bool emit_level(btree *tree, size_t level, size_t count, page_run *run) {
    return emit_page(&tree->levels[level], page_type(tree->is_index, level), count,
                     &tree->levels[level + 1], run, false);
}

static bool settle(btree *tree, page_run *run) {
    for (size_t level = 0; level + 1 < TREE_LEVELS_MAX; level++)
        while (is_overfull(&tree->levels[level], page_type(tree->is_index, level)))
            if (!emit_level(tree, level, tree->levels[level].fitting, run))
                return false;
    return true;
}

static bool append_cells(btree *tree, size_t level, const cell_queue *cells, page_run *run) {
    buffer_append(&tree->levels[level].bytes, buffer_span(&cells->bytes));
    buffer_append(&tree->levels[level].sizes, buffer_span(&cells->sizes));
    return queue_ok(&tree->levels[level], run) && settle(tree, run);
}

/* Leaves no more cells at a level than fit on one page, and at least two. */
static bool make_fit(btree *tree, size_t level, page_run *run) {
    const cell_queue *queue = &tree->levels[level];
    return queue->fitting == queue_count(queue) ||
           (emit_level(tree, level, queue->fitting - 2, run) && settle(tree, run));
}

bool btree_join(btree *tree, leaf_run *leaves, page_run *run) {
    if (!append_cells(tree, 0, &leaves->head, run))
        return false;
    if (queue_count(&leaves->parents)) {
        char *cell = leaves->parents.bytes.data;
        for (size_t i = 0; i < queue_count(&leaves->parents);
             cell += queue_sizes(&leaves->parents)[i++])
            put_big_endian(cell, page_number(run->first + get_page_number(cell)), POINTER_SIZE);
        if (!make_fit(tree, 0, run) ||
            !emit_level(tree, 0, queue_count(&tree->levels[0]) - tree->is_index, run) ||
            !append_cells(tree, 1, &leaves->parents, run))
            return false;
    }
    return append_cells(tree, 0, &leaves->tail, run);
}

bool btree_finish(btree *tree, page_run *run, char root[PAGE_SIZE_BYTES]) {
    uint32_t right_child = 0;
    for (size_t level = 0; make_fit(tree, level, run); level++) {
        bool is_root = queue_count(&tree->levels[level + 1]) == 0;
        char *page = is_root ? root : page_run_add(run);
        if (!page)
            return false;
        const cell_queue *queue = &tree->levels[level];
        write_page(page, page_type(tree->is_index, level), queue, queue_count(queue), right_child);
        if (is_root)
            return true;
        right_child = page_number(run->first + run->count - 1);
    }
    return false;
}

void leaf_run_free(leaf_run *freed) {
    queue_free(&freed->head);
    queue_free(&freed->tail);
    queue_free(&freed->parents);
}

void btree_free(btree *freed) {
    for (size_t level = 0; level < TREE_LEVELS_MAX; level++)
        queue_free(&freed->levels[level]);
}
