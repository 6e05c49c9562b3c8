#include "index/query/place_list.h"

#include "base/hash.h"

/* In `by_first_place`, a spelling's own entry comes first, and then those of its places. */
enum { ORDER_OF_SPELLING, ORDER_OF_FIRST_PLACE };

void place_list_init(place_list *list, size_t memory, const char *tmp, failure *error) {
    size_t limit = MAX(memory / 2, 2 * HUGE_PAGE);
    *list = (place_list){.by_spelling = sorter_new(limit, tmp, error),
                         .by_first_place = sorter_new(limit, tmp, error)};
}

void place_list_free(place_list *freed) {
    sorter_free(&freed->by_spelling);
    sorter_free(&freed->by_first_place);
    BUFFERS_FREE(&freed->text, &freed->first_text, &freed->notes_room.text);
}

void place_list_begin(place_list *list, const catalog *contents, span key) {
    if (list->is_many) {
        sorter_reset(&list->by_spelling);
        sorter_reset(&list->by_first_place);
    }
    list->contents = contents;
    list->key_size = (size_t)(span_copy(list->key, key) - list->key);
    list->key[list->key_size] = '\0';
    const char *gap = span_find(key, ' ');
    list->rights_at = gap ? (size_t)(gap - key.data) + 3 : SIZE_MAX;
    list->count = list->few_text_size = list->few_left = list->few_alike = 0;
    list->is_many = false;
    list->first.text.data = NULL;
}

static failure *error_of(const place_list *list) {
    return list->by_spelling.error;
}

static ALWAYS_INLINE span spelling_of(place_list *list, const occurrence *of) {
    return occurrence_spelling(of, (span){list->key, list->key_size}, &list->text);
}

static bool sort_by_spelling(place_list *list, const occurrence *added, uint64_t row) {
    span text = spelling_of(list, added);
    occurrence place = *added;
    place.tail.size = 0;
    return buffer_ok(&list->text, error_of(list)) &&
           sort_occurrence(&list->by_spelling, hash_of(text), row, text, &place);
}

static bool fits_among_few(const place_list *list, size_t packed_size) {
    return !list->is_many && list->count < FEW_PLACES &&
           list->few_text_size + packed_size <= sizeof list->few_text;
}

static char *few_text_end(place_list *list) {
    return list->few_text + list->few_text_size;
}

/* For an occurrence that has been packed behind the others. */
static occurrence *add_among_few(place_list *list, const char *end) {
    occurrence *added = &list->few[list->count];
    occurrence_unpack(span_between(few_text_end(list), end), added);
    list->few_text_size = (size_t)(end - list->few_text);
    list->count += is_record(added);
    return added;
}

bool place_list_add_packed(place_list *list, span packed, const uint64_t *source_ids) {
    occurrence other;
    occurrence *added = &other;
    if (fits_among_few(list, packed.size))
        added = add_among_few(list, span_copy(few_text_end(list), packed));
    else
        occurrence_unpack(packed, added);
    added->source = source_ids ? source_ids[added->source] : added->source;
    return added != &other || place_list_add(list, added);
}

bool place_list_add(place_list *list, const occurrence *added) {
    if (!is_record(added))
        return true;
    if (fits_among_few(list, occurrence_packed_most(added)))
        return add_among_few(list, occurrence_pack(few_text_end(list), added));
    for (size_t row = 0; !list->is_many && row < list->count; row++)
        sort_by_spelling(list, &list->few[row], row);
    list->is_many = true;
    return sort_by_spelling(list, added, list->count++);
}

/* The spelling's entry holds its text and then its count. */
static bool end_spelling(place_list *list, uint64_t first_row, uint64_t count) {
    BUFFER_PUSH(&list->text, &count);
    return buffer_ok(&list->text, error_of(list)) &&
           sorter_add(&list->by_first_place, (int64_t)first_row, ORDER_OF_SPELLING, span_of(""),
                      buffer_span(&list->text));
}

static bool sort_by_first_place(place_list *list) {
    uint64_t first_row = 0;
    uint64_t count = 0;
    for (const entry *next; (next = sorter_next(&list->by_spelling)); count++) {
        if (!count || !span_equal(entry_key(next), buffer_span(&list->text))) {
            if (count && !end_spelling(list, first_row, count))
                return false;
            buffer_assign(&list->text, entry_key(next));
            first_row = next->order;
            count = 0;
        }
        if (!sorter_add(&list->by_first_place, (int64_t)first_row, ORDER_OF_FIRST_PLACE + count,
                        span_of(""), entry_payload(next)))
            return false;
    }
    return count && end_spelling(list, first_row, count) && sorter_sort(&list->by_first_place);
}

bool place_list_sort(place_list *list) {
    if (list->is_many)
        return sorter_sort(&list->by_spelling) && sort_by_first_place(list);
    list->few_left = (1U << list->count) - 1;
    return true;
}

static ALWAYS_INLINE void start_spelling(place_list *list, span text, uint64_t count,
                                         const occurrence *first_place) {
    bool is_first = !list->first.text.data;
    spelled other;
    spelled *own = is_first ? &list->first : &other;
    own->text = text;
    own->chess960 = catalog_source(list->contents, first_place->source)->chess960;
    own->played = first_place->played;
    own->ending[0] = 0;
    list->is_tidy = list->key_size - first_place->cut >= list->rights_at &&
                    own->text.size >= list->rights_at && spelled_read_ending(own, list->rights_at);
    list->spelling = (fendex_spelling){
        text, count,
        is_first ? 0 : spelling_differences(&list->first, own, &list->contents->rules)};
    if (!is_first)
        return;
    /* The first text moves aside, and stays there. */
    buffer held = list->first_text;
    list->first_text = list->text;
    list->text = held;
}

static ALWAYS_INLINE bool set_place(place_list *list, const occurrence *at) {
    const source_info *source = catalog_source(list->contents, at->source);
    list->place = (fendex_place){source->path, at->line, at->label, at->game, at->ply, at->played};
    list->notes = at->notes;
    if (at->notes.size)
        list->notes =
            notes_in_san(at->notes, list->spelling.fen, source->chess960, &list->notes_room);
    return buffer_ok(&list->notes_room.text, error_of(list)) &&
           buffer_ok(&list->text, error_of(list)) && buffer_ok(&list->first_text, error_of(list));
}

static bool next_of_few(place_list *list) {
    if (!list->few_left)
        return false;
    list->number++;
    if (!list->few_alike) {
        const occurrence *first = &list->few[lowest_square(list->few_left)];
        uint64_t count = 0;
        list->number = 0;
        for (bitboard left = list->few_left; left;) {
            int other = take_square(&left);
            bool is_alike = list->few[other].cut == first->cut &&
                            span_equal(list->few[other].tail, first->tail);
            list->few_alike |= (unsigned)is_alike << other;
            count += is_alike;
        }
        start_spelling(list, spelling_of(list, first), count, first);
    }
    int next = lowest_square(list->few_alike);
    list->few_alike ^= 1U << next;
    list->few_left ^= 1U << next;
    return set_place(list, &list->few[next]);
}

bool place_list_next(place_list *list) {
    if (!list->is_many)
        return next_of_few(list);
    const entry *next = sorter_next(&list->by_first_place);
    uint64_t count = 0;
    if (next && next->order == ORDER_OF_SPELLING) {
        span payload = entry_payload(next);
        payload.size -= sizeof count;
        memcpy(&count, payload.data + payload.size, sizeof count);
        buffer_assign(&list->text, payload);
        next = sorter_next(&list->by_first_place);
    }
    if (!next)
        return false;
    occurrence place;
    occurrence_unpack(entry_payload(next), &place);
    list->number = next->order - ORDER_OF_FIRST_PLACE;
    if (count)
        start_spelling(list, buffer_span(&list->text), count, &place);
    return set_place(list, &place);
}
