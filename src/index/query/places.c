#include "index/query/index.h"

#include <stdlib.h>

static bool fill(fendex_index *index, const fendex_position *position, uint64_t limit,
                 place_list *list) {
    place_list_begin(list, &index->set.contents, span_head(span_of(position->key), KEY_MAX));
    index_walk walk;
    if (index_walk_position(index, position, false, &walk))
        for (const occurrence *found; list->count < limit &&
                                      (found = index_next_occurrence(index, &walk)) &&
                                      walk_complete_place(&walk) && place_list_add(list, found);)
            continue;
    walk_end(&walk);
    return !failed(index->error) && place_list_sort(list);
}

fendex_status fendex_places_open(fendex_index *index, const fendex_position *position,
                                 fendex_place_cursor **cursor) {
    return places_open(index, position, UNLIMITED, cursor);
}

fendex_status places_open(fendex_index *index, const fendex_position *position, uint64_t limit,
                          fendex_place_cursor **cursor) {
    *cursor = NULL;
    if (!index_enter(index))
        return index_status(index);
    fendex_place_cursor *opened = index->spare_places;
    index->spare_places = NULL;
    if (!opened && (opened = allocate(1, sizeof *opened, index->error)))
        place_list_init(&opened->list, index->memory / 5 * 2, index->tmp, index->error);
    if (opened && fill(index, position, limit, &opened->list)) {
        opened->head.index = index;
        opened->head.status = FENDEX_OK;
        *cursor = opened;
        return FENDEX_OK;
    }
    place_cursor_free(opened);
    return index_leave(index);
}

fendex_status fendex_places_next(fendex_place_cursor *cursor, const fendex_spelling **spelling,
                                 const fendex_place **place) {
    bool has_place = cursor_enter(&cursor->head) && place_list_next(&cursor->list);
    *spelling = has_place ? &cursor->list.spelling : NULL;
    *place = has_place ? &cursor->list.place : NULL;
    return cursor_end_step(&cursor->head, has_place);
}

void fendex_places_close(fendex_place_cursor *cursor) {
    if (!cursor)
        return;
    fendex_index *index = cursor->head.index;
    if (index->spare_places || failed(index->error))
        place_cursor_free(cursor);
    else
        index->spare_places = cursor;
    fendex_index_release(index);
}

void place_cursor_free(fendex_place_cursor *freed) {
    if (freed)
        place_list_free(&freed->list);
    free(freed);
}

const char *fendex_difference_name(unsigned bit_number) {
    static const char *const NAMES[] = {"clocks",   "en-passant", "castling", "turn",
                                        "symmetry", "moves",      "notation"};
    return bit_number < COUNT_OF(NAMES) ? NAMES[bit_number] : NULL;
}
