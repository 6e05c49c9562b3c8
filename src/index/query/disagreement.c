#include "index/query/disagreement.h"

#include "base/hash.h"
#include "chess/key.h"
#include "chess/notation.h"
#include "index/query/notes.h"

void disagreement_begin(disagreement *of) {
    conflicts_begin(&of->test);
    of->test.is_thorough = true;
    of->has_first = false;
    for (subject each = 0; each < SUBJECTS; each++)
        of->values[each].count = of->values[each].others = 0;
}

/* The word of the last record's fields that starts with one of the letters, or none. */
static span word_of(const conflict_test *test, const char *letters) {
    span words = test->words;
    span word;
    while ((word = text_take_word(&words)).size && !is_one_of(word.data[0], letters))
        continue;
    return word;
}

static uint32_t number_of(span digits) {
    uint64_t number = 0;
    text_to_count(digits, &number);
    return (uint32_t)number;
}

/* A key that ignores a field may join records whose moves are not legal for each other. */
static void print_and_play(printer *to, board *position, move played) {
    char text[MOVE_TEXT_ROOM];
    if (move_is_legal(position, played)) {
        move_write_san(position, played, text);
        move_play(position, played);
    } else {
        move_write_uci(played, text);
    }
    print(to, text);
}

/* As in "e5 Nf3 or c5, not f6". */
static void print_moves(printer *to, const conflict_test *test, const board *position, int image) {
    span line = word_of(test, "l");
    size_t start = to->text.size;
    move first = NULL_MOVE;
    board after = *position;
    for (line = span_from(line, line.size > 0); line.size;) {
        move next = (move)number_of(text_take_part(&line, ","));
        print(to, to->text.size > start ? " " : "");
        first = first == NULL_MOVE ? next : first;
        print_and_play(to, &after, move_image(next, image));
    }
    for (int is_avoided = 0; is_avoided < 2; is_avoided++)
        for (EACH_ITEM(move, each, is_avoided ? &test->next.avoided : &test->next.best)) {
            if (!is_avoided && *each == first)
                continue;
            first = first == NULL_MOVE ? *each : first;
            print(to, to->text.size == start ? "" : is_avoided ? ", " : " or ");
            print(to, is_avoided ? "not " : "");
            after = *position;
            print_and_play(to, &after, move_image(*each, image));
        }
}

/* The last record's value, for a board that `image` takes to the key. */
static void print_value(printer *to, const conflict_test *test, subject of, const board *position,
                        int image) {
    span word = word_of(test, of == IN_SCORE ? "sm" : "r");
    bool is_turned = image & IMAGE_FLIP;
    if (of == IN_MOVE) {
        print_moves(to, test, position, image);
    } else if (of == IN_SCORE && word.size) {
        print(to, word.data[0] == 'm' ? "#" : "");
        print_signed(to, (int64_t)(int32_t)number_of(span_from(word, 1)) * (is_turned ? -1 : 1));
    } else if (word.size) {
        uint32_t points = number_of(span_from(word, 1));
        points = is_turned ? WHOLE_POINT - points : points;
        if (points % (WHOLE_POINT / 2))
            print_format(to, "%.9g", (double)points / WHOLE_POINT);
        else
            print(to, result_text(result_of_sign((int)(points / (WHOLE_POINT / 2)) - 1, WHITE)));
    }
}

static bool count_value(value_list *in, span meaning, span text, const catalog *contents,
                        const occurrence *of, failure *error) {
    int64_t hash = hash_of(meaning);
    held_value *found = in->listed;
    while (found < in->listed + in->count && found->hash != hash)
        found++;
    if (found == in->listed + VALUES_LISTED) {
        in->others++;
        return true;
    }
    if (found == in->listed + in->count) {
        in->count++;
        *found = (held_value){hash,        0,
                              found->text, catalog_source(contents, of->source)->path,
                              of->line,    found->label};
        buffer_assign(&found->text, text);
        buffer_assign(&found->label, span_equal(text, of->label) ? span_of("") : of->label);
    }
    found->count++;
    return BUFFERS_OK(error, &found->text, &found->label);
}

static void note_values(disagreement *of, occurrence *added) {
    const conflict_test *test = &of->test;
    of->notes.text.size = 0;
    for (subject each = 0; each < IN_LABEL; each++) {
        note_kind kind = (note_kind)(NOTE_SCORE + each);
        of->text.text.size = 0;
        print_value(&of->text, test, each, &test->position, test->image);
        if (!note_find(added->notes, kind).size)
            note_add(&of->notes.text, kind, buffer_span(&of->text.text));
    }
    print_span(&of->notes, added->notes);
    added->notes = of->notes.text.failed ? span_of("") : buffer_span(&of->notes.text);
}

bool disagreement_add(disagreement *of, const catalog *contents, span key, occurrence *added,
                      bool is_from_index, failure *error) {
    conflict_test *test = &of->test;
    span noted_fields = is_from_index ? (span){0} : conflicts_take_fields(added);
    if (!added->label.size && !noted_fields.size)
        return true;
    if (!conflicts_add(test, contents, key, added, noted_fields, error))
        return false;
    if (!of->has_first) {
        of->first = test->position;
        of->first_image = test->image;
    }
    of->has_first = true;
    of->shows_labels = is_from_index;
    for (subject each = 0; each < SUBJECTS; each++) {
        of->text.text.size = 0;
        if (each != IN_LABEL)
            print_value(&of->text, test, each, &of->first, of->first_image);
        span meaning = buffer_span(each == IN_LABEL ? &test->next.text.text : &of->text.text);
        bool is_label = each == IN_LABEL || (is_from_index && each != IN_MOVE);
        if (meaning.size && !count_value(&of->values[each], meaning,
                                         is_label ? added->label : meaning, contents, added, error))
            return false;
    }
    if (noted_fields.size)
        note_values(of, added);
    return BUFFERS_OK(error, &of->text.text, &of->notes.text);
}

void disagreement_free(disagreement *freed) {
    conflicts_free(&freed->test);
    BUFFERS_FREE(&freed->text.text, &freed->notes.text);
    for (subject each = 0; each < SUBJECTS; each++)
        for (size_t i = 0; i < VALUES_LISTED; i++)
            BUFFERS_FREE(&freed->values[each].listed[i].text, &freed->values[each].listed[i].label);
}
