/* A position's places, spelling by spelling. One position may have more than memory holds, so they
 * are sorted twice: by spelling, and then by where each spelling first occurs. */
#include "chess/difference.h"
#include "query/index.h"

typedef struct {
    fendex_index *index;
    fendex_place_fn *call;
    void *context;
    spelled first;
    bool has_first;
} place_walk;

static bool add_entry(sorter *to, int64_t hash, uint64_t order, span key, span payload) {
    char *room = sorter_add(to, hash, order, key, payload.size);
    if (room)
        span_copy(room, payload);
    return room != NULL;
}

static bool call_with_place(const place_walk *walk, const fendex_spelling *spelling,
                            const occurrence *at, uint64_t number) {
    fendex_place place = {catalog_source(&walk->index->set.contents, at->source)->path,
                          at->line,
                          at->label,
                          at->game,
                          at->ply,
                          at->step & STEP_PLAYED};
    return walk->call(walk->context, spelling, &place, number);
}

static bool collect(void *context, const stored_position *position, uint64_t row,
                    const occurrence *found) {
    place_walk *walk = context;
    fendex_index *index = walk->index;
    if (!found->line)
        return true;
    span text = occurrence_spelling(found, position->key, &index->spelling);
    if (!buffer_ok(&index->spelling, &index->job->error))
        return false;
    if (position->count == 1)
        return call_with_place(walk, &(fendex_spelling){text, 1, 0}, found, 0);
    occurrence place = *found;
    place.tail.size = 0;
    entry *added = (entry *)sorter_take_room(
        &index->by_spelling, sizeof *added + text.size + occurrence_packed_most(&place));
    if (!added)
        return false;
    entry_end(added, occurrence_pack(entry_start(added, hash_of(text), row, text), &place));
    return sorter_lend(&index->by_spelling, entry_bytes(added));
}

/* A spelling's places have no key, and follow an entry whose key is empty too but whose order is 0.
 */
static bool end_spelling(fendex_index *index, uint64_t first_row, uint64_t count) {
    BUFFER_PUSH(&index->spelling, &count);
    return buffer_ok(&index->spelling, &index->job->error) &&
           add_entry(&index->by_first_place, (int64_t)first_row, 0, span_of(""),
                     buffer_span(&index->spelling));
}

static bool order_by_first_place(fendex_index *index) {
    uint64_t first_row = 0;
    uint64_t count = 0;
    for (const entry *next; (next = sorter_next(&index->by_spelling)); count++) {
        if (!count || !span_equal(entry_key(next), buffer_span(&index->spelling))) {
            if (count && !end_spelling(index, first_row, count))
                return false;
            buffer_assign(&index->spelling, entry_key(next));
            first_row = next->order;
            count = 0;
        }
        if (!add_entry(&index->by_first_place, (int64_t)first_row, count + 1, span_of(""),
                       entry_payload(next)))
            return false;
    }
    return count && end_spelling(index, first_row, count) && sorter_sort(&index->by_first_place);
}

static unsigned differences(place_walk *walk, span text, const occurrence *first_place) {
    const catalog *contents = &walk->index->set.contents;
    spelled own = {text, catalog_source(contents, first_place->source)->chess960,
                   first_place->step & STEP_PLAYED};
    if (walk->has_first)
        return spelling_differences(walk->first, own, &contents->rules);
    walk->has_first = true;
    walk->first = own;
    walk->first.text = buffer_assign(&walk->index->first_spelling, text);
    return 0;
}

static void report(place_walk *walk) {
    fendex_index *index = walk->index;
    failure *error = &index->job->error;
    fendex_spelling spelling = {0};
    for (const entry *next; (next = sorter_next(&index->by_first_place));) {
        span payload = entry_payload(next);
        if (next->order == 0) {
            payload.size -= sizeof spelling.count;
            memcpy(&spelling.count, payload.data + payload.size, sizeof spelling.count);
            spelling.fen = buffer_assign(&index->spelling, payload);
            continue;
        }
        occurrence place = occurrence_unpack(payload);
        if (next->order == 1)
            spelling.differs = differences(walk, spelling.fen, &place);
        if (!buffer_ok(&index->spelling, error) || !buffer_ok(&index->first_spelling, error) ||
            !call_with_place(walk, &spelling, &place, next->order - 1))
            return;
    }
}

fendex_status fendex_index_places(fendex_index *index, const fendex_position *position,
                                  fendex_place_fn *call, void *context) {
    place_walk walk = {.index = index, .call = call, .context = context};
    sorter_reset(&index->by_spelling);
    sorter_reset(&index->by_first_place);
    if (position->count && index_occurrences(index, position->id, collect, &walk) &&
        sorter_sort(&index->by_spelling) && order_by_first_place(index))
        report(&walk);
    return job_status(index->job);
}

const char *fendex_difference_name(unsigned bit_number) {
    static const char *const NAMES[] = {"clocks",   "en-passant", "castling", "turn",
                                        "symmetry", "moves",      "notation"};
    return bit_number < COUNT_OF(NAMES) ? NAMES[bit_number] : NULL;
}
