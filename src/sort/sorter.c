#include "sort/sorter.h"

#define READ_AHEAD_MIN (4 * KIB)
#define READ_AHEAD_MAX (256 * KIB)

typedef struct {
    spill_cursor cursor;
    const entry *head;
    size_t largest; /* entry */
} run;

static bool sort_in_memory(sorter *s) {
    size_t count = BUFFER_COUNT(entry_ref, &s->refs);
    s->spare.size = 0;
    entry_ref *spare = buffer_extend(&s->spare, s->refs.size);
    if (!spare || s->refs.failed)
        return fail_memory(s->error);
    entry_ref *refs = BUFFER_ITEMS(entry_ref, &s->refs);
    s->end = s->ties_end = s->next = count ? sort_refs(refs, spare, count, &s->buckets) : spare;
    s->unused = s->next == spare ? refs : spare;
    if (!s->next)
        return fail_memory(s->error);
    s->end += count;
    return true;
}

/* Writes out all that sorter_next() gives. */
static bool drain_to_run(sorter *s, run *written) {
    uint64_t begin = spill_size(&s->runs_file);
    size_t largest = 0;
    for (const entry *next; (next = sorter_next(s)); largest = MAX(largest, entry_size(next)))
        if (!spill_append(&s->runs_file, entry_bytes(next)))
            return false;
    *written =
        (run){spill_cursor_at(&s->runs_file, begin, spill_size(&s->runs_file), 0), NULL, largest};
    return !failed(s->error);
}

static bool write_run(sorter *s) {
    run written;
    if (!sort_in_memory(s) || !drain_to_run(s, &written))
        return false;
    BUFFER_PUSH(&s->runs, &written);
    s->refs.size = 0;
    arena_reset(&s->copies);
    return buffer_ok(&s->runs, s->error);
}

static bool make_room(sorter *s) {
    /* References need twice their size to sort, and their arrays grow by half. */
    bool is_full = s->copies.used + 3 * s->refs.size > s->limit || s->refs.size > UINT32_MAX;
    return !is_full || !s->refs.size || write_run(s);
}

char *sorter_take_room(sorter *of, size_t size) {
    char *room = make_room(of) ? arena_take(&of->copies, size) : NULL;
    if (!room)
        fail_memory(of->error);
    return room;
}

static bool add_refs(sorter *to, span block) {
    for (const char *at = block.data; at < span_end(block);) {
        const entry *added = (const entry *)at;
        __builtin_prefetch(at + 1024);
        __builtin_prefetch(at + 1088);
        BUFFER_ADD(entry_ref, &to->refs, added->sort_code, added);
        at += entry_size(added);
    }
    return buffer_ok(&to->refs, to->error);
}

bool sorter_lend(sorter *to, span block) {
    return add_refs(to, block) && make_room(to);
}

bool sorter_add(sorter *to, int64_t sort_code, uint64_t order, span key, span payload) {
    entry *added = (entry *)sorter_take_room(to, sizeof *added + key.size + payload.size);
    if (!added)
        return false;
    entry_end(added, span_copy(entry_start(added, sort_code, order, key), payload));
    return add_refs(to, entry_bytes(added));
}

static bool advance(run *moved) {
    if (moved->head)
        spill_skip(&moved->cursor, entry_size(moved->head));
    const entry *header = (const entry *)spill_peek(&moved->cursor, sizeof(entry));
    moved->head = header ? (const entry *)spill_peek(&moved->cursor, entry_size(header)) : NULL;
    return moved->head != NULL;
}

static void swap_runs(run *a, run *b) {
    run held = *a;
    *a = *b;
    *b = held;
}

static void sift_down(run *heap, size_t count, size_t parent, key_order *keys) {
    for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
        child += child + 1 < count && entry_before(heap[child + 1].head, heap[child].head, keys);
        if (!entry_before(heap[child].head, heap[parent].head, keys))
            return;
        swap_runs(&heap[child], &heap[parent]);
    }
}

static void free_memory_run(sorter *s) {
    arena_free(&s->copies);
    BUFFERS_FREE(&s->refs, &s->spare, &s->buckets);
    s->end = s->next = NULL;
}

/* How many of the first runs can be open at once: each needs a window for its largest entry. */
static size_t count_mergeable(const sorter *s) {
    size_t count = 0;
    for (size_t needed = 0; count < BUFFER_COUNT(run, &s->runs); count++) {
        needed += 2 * MAX(BUFFER_ITEMS(run, &s->runs)[count].largest, READ_AHEAD_MIN);
        if (needed > s->limit && count >= 2)
            break;
    }
    return count;
}

static bool start_merging(sorter *s, size_t count) {
    run *heap = BUFFER_ITEMS(run, &s->runs);
    for (size_t i = 0; i < count; i++) {
        heap[i].cursor.read_ahead = MIN(MAX(s->limit / count / 2, READ_AHEAD_MIN), READ_AHEAD_MAX);
        if (!advance(&heap[i]))
            return false;
    }
    for (size_t i = count / 2; i-- > 0;)
        sift_down(heap, count, i, s->keys);
    s->runs_left = count;
    s->is_merging = false;
    return true;
}

/* Replaces the first runs by one at the end. */
static bool merge_first_runs(sorter *s, size_t count) {
    run merged;
    if (!start_merging(s, count) || !drain_to_run(s, &merged))
        return false;
    for (size_t i = 0; i < count; i++)
        spill_cursor_discard(&BUFFER_ITEMS(run, &s->runs)[i].cursor);
    buffer_drop_front(&s->runs, count * sizeof merged);
    BUFFER_PUSH(&s->runs, &merged);
    return true;
}

bool sorter_sort(sorter *filled) {
    if (!filled->runs.size)
        return sort_in_memory(filled);
    if (filled->refs.size && !write_run(filled))
        return false;
    free_memory_run(filled);
    size_t count;
    while ((count = count_mergeable(filled)) < BUFFER_COUNT(run, &filled->runs))
        if (!merge_first_runs(filled, count))
            return false;
    return start_merging(filled, count);
}

const entry *sorter_merge_next(sorter *from) {
    run *heap = BUFFER_ITEMS(run, &from->runs);
    if (from->is_merging) {
        if (!advance(&heap[0]))
            swap_runs(&heap[0], &heap[--from->runs_left]);
        sift_down(heap, from->runs_left, 0, from->keys);
    }
    from->is_merging = true;
    if (failed(from->error))
        from->runs_left = 0;
    return from->runs_left ? heap[0].head : NULL;
}

void sorter_reset(sorter *emptied) {
    for (EACH_ITEM(run, each, &emptied->runs))
        buffer_free(&each->cursor.window);
    arena_reset(&emptied->copies);
    if (emptied->runs.size)
        spill_clear(&emptied->runs_file);
    emptied->refs.size = emptied->runs.size = emptied->runs_left = 0;
    emptied->end = emptied->next = NULL;
    emptied->is_merging = false;
}

void sorter_free(sorter *freed) {
    sorter_reset(freed);
    free_memory_run(freed);
    buffer_free(&freed->runs);
    spill_free(&freed->runs_file);
}
