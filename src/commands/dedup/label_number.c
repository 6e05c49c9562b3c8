#include "commands/dedup/label_number.h"

#include "base/text.h"
#include "chess/fen_text.h"

static bool starts_digits(span text, size_t offset) {
    return offset < text.size && is_digit(text.data[offset]);
}

static size_t count_digits(span text) {
    size_t count = 0;
    while (starts_digits(text, count))
        count++;
    return count;
}

/* Moves `text` to the next number, its sign included. */
static bool find_number(span *text) {
    for (bool in_word = false; text->size; *text = span_from(*text, 1)) {
        span rest = span_from(*text, dash_size(*text));
        if (!in_word && starts_digits(rest, span_starts(rest, ".")))
            return true;
        in_word = is_letter(text->data[0]) || (in_word && is_digit(text->data[0]));
    }
    return false;
}

static bool goes_on_after(span text, const char *marks) {
    return starts_digits(text, 1) && is_one_of(text.data[0], marks);
}

score_kind score_read(span label, bool commas_separate, double *score) {
    if (!find_number(&label))
        return SCORE_NONE;
    size_t sign = dash_size(label);
    label = span_from(label, sign);
    size_t whole = count_digits(label);
    bool has_comma = !commas_separate && goes_on_after(span_from(label, whole), ",");
    if (has_comma && whole <= 3 && label.data[0] != '0' &&
        count_digits(span_from(label, whole + 1)) == 3)
        return SCORE_AMBIGUOUS;
    *score = text_take_number(&label, has_comma ? ',' : '.') * (sign ? -1 : 1);
    if (!commas_separate && goes_on_after(label, has_comma ? ",." : ","))
        return SCORE_AMBIGUOUS;
    return find_number(&label) ? SCORE_FIRST_OF_SEVERAL : SCORE_ALONE;
}
