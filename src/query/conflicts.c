#include "query/conflicts.h"

#include "chess/fen.h"
#include "chess/key.h"

void conflicts_begin(conflict_test *test) {
    test->has_conflict = false;
    test->first_text.size = test->moves.size = test->best_sets.size = 0;
    test->all_best = test->all_avoided = 0;
}

/* Past 64 different moves, the rest count as one. */
static uint64_t set_of(conflict_test *test, const buffer *moves) {
    uint64_t set = 0;
    for (size_t i = 0; i < BUFFER_COUNT(move, moves); i++) {
        move wanted = BUFFER_ITEMS(move, moves)[i];
        size_t number = 0;
        while (number < BUFFER_COUNT(move, &test->moves) &&
               BUFFER_ITEMS(move, &test->moves)[number] != wanted)
            number++;
        if (number == BUFFER_COUNT(move, &test->moves))
            BUFFER_PUSH(&test->moves, &wanted);
        set |= (uint64_t)1 << MIN(number, 63);
    }
    return set;
}

static void add_moves(conflict_test *test) {
    uint64_t best = set_of(test, &test->next.best);
    uint64_t avoided = set_of(test, &test->next.avoided);
    test->has_conflict |= (best & test->all_avoided) || (avoided & test->all_best);
    test->all_best |= best;
    test->all_avoided |= avoided;
    bool is_new = best;
    for (size_t i = 0; best && i < BUFFER_COUNT(uint64_t, &test->best_sets); i++) {
        uint64_t earlier = BUFFER_ITEMS(uint64_t, &test->best_sets)[i];
        test->has_conflict |= !(earlier & best);
        is_new &= (earlier & ~best) != 0;
    }
    if (is_new)
        BUFFER_PUSH(&test->best_sets, &best);
}

static bool may_name_move(span label) {
    for (size_t i = 0; i + 1 < label.size; i++)
        if (square_named(label.data[i], label.data[i + 1]) != NO_SQUARE ||
            (label.data[i + 1] == '-' && is_one_of(label.data[i], "O0")))
            return true;
    return false;
}

bool conflicts_add(conflict_test *test, const catalog *contents, span key, const occurrence *added,
                   failure *error) {
    if (test->has_conflict || !added->label.size)
        return true;
    const source_info *source = catalog_source(contents, added->source);
    fen parsed = {.position = {.ep = NO_SQUARE}};
    position_key turned = {.image = IMAGE_SAME};
    problem found;
    if ((contents->rules.symmetry || may_name_move(added->label)) &&
        fen_parse(occurrence_spelling(added, key, &test->spelling), true, &parsed, &found)) {
        fen_resolve_castling(&parsed, source->chess960);
        if (contents->rules.symmetry)
            key_make(&parsed.position, &contents->rules, &turned);
    }
    label_read(&test->next, added->label, source->labels, &parsed.position, turned.image);
    span text = buffer_span(&test->next.text.text);
    if (!test->first_text.size)
        buffer_assign(&test->first_text, text);
    test->has_conflict |= text.size && !span_equal(text, buffer_span(&test->first_text));
    add_moves(test);
    return label_meaning_ok(&test->next, error) && buffer_ok(&test->first_text, error) &&
           buffer_ok(&test->moves, error) && buffer_ok(&test->best_sets, error) &&
           buffer_ok(&test->spelling, error);
}

void conflicts_free(conflict_test *freed) {
    label_meaning_free(&freed->next);
    buffer_free(&freed->first_text);
    buffer_free(&freed->moves);
    buffer_free(&freed->best_sets);
    buffer_free(&freed->spelling);
}
