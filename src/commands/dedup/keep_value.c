#include "commands/dedup/keep_value.h"

#include "base/text.h"
#include "chess/fen_text.h"
#include "formats/reading.h"
#include <math.h>

static bool starts_digits(span text, size_t offset) {
    return offset < text.size && is_digit(text.data[offset]);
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

/* `commas_separate` says that the label is several cells, joined by commas. */
static score_kind score_read(span label, bool commas_separate, double *score) {
    if (!find_number(&label))
        return SCORE_NONE;
    size_t sign = dash_size(label);
    label = span_from(label, sign);
    size_t whole = text_leading_digits(label);
    bool has_comma = !commas_separate && goes_on_after(span_from(label, whole), ",");
    if (has_comma && whole <= 3 && label.data[0] != '0' &&
        text_leading_digits(span_from(label, whole + 1)) == 3)
        return SCORE_AMBIGUOUS;
    *score = text_take_number(&label, has_comma ? ',' : '.') * (sign ? -1 : 1);
    if (!commas_separate && goes_on_after(label, has_comma ? ",." : ","))
        return SCORE_AMBIGUOUS;
    return find_number(&label) ? SCORE_FIRST_OF_SEVERAL : SCORE_ALONE;
}

/* Above every score, and the shorter the higher. A side that is mated already has a mate of 0. */
static double mate_value(double moves) {
    return moves > 0 ? 1e15 - moves : -1e15 - moves;
}

static span take_token(span *text) {
    while (text->size && is_one_of(text->data[0], " \t|,;[]\""))
        *text = span_from(*text, 1);
    size_t size = 0;
    while (size < text->size && !is_one_of(text->data[size], " \t|,;[]\""))
        size++;
    span token = span_head(*text, size);
    *text = span_from(*text, size);
    return token;
}

/* A mate or a result that comes before any other number, or EPD's `dm`. */
static bool read_meaning(span label, double *value) {
    bool has_number = false;
    for (span token; (token = take_token(&label)).size;) {
        fields known = {0};
        double moves;
        if (text_is_any(token, "dm mate") && number_parse(take_token(&label), &moves)) {
            *value = mate_value(moves);
            return true;
        }
        if (!has_number && fields_read_score(&known, token, false) &&
            !is_digit(span_end(token)[-1])) {
            *value = known.score < 0 ? -INFINITY : INFINITY;
            return true;
        }
        if (!has_number && !known.has && result_parse(token, &known.result) && known.result) {
            *value = result_points(known.result);
            return true;
        }
        if (known.has & HAS_MATE) {
            *value = mate_value(known.mate);
            return true;
        }
        has_number |= find_number(&token);
    }
    return false;
}

score_kind keep_value(const record *of, double *value) {
    const reader *in = reader_of(of);
    span name = span_of(in->options->label ? in->options->label : "");
    uint64_t count;
    score_kind kind = SCORE_ALONE;
    if (of->label.size < 16 && text_to_count(of->label, &count))
        *value = (double)count;
    else if (read_meaning(of->label, value))
        return SCORE_ALONE;
    else
        kind = score_read(of->label, in->layout->label_joins_cells, value);
    if (kind == SCORE_ALONE && (span_is(name, "mate") || span_is(name, "dm"))) {
        *value = mate_value(*value);
        return kind;
    }
    /* A mate may have a column of its own, beside the score's. */
    bool may_be_mate = kind == SCORE_NONE ? !name.size || text_is_any(name, SCORE_LABELS)
                                          : kind == SCORE_ALONE && in->layout->label_joins_cells;
    const fields *known = may_be_mate ? record_fields(of) : &(fields){0};
    bool is_turned =
        (span_is(name, "ce") || in->layout->labels.is_movers) && record_board(of)->turn == BLACK;
    if (known->has & HAS_MATE)
        *value = mate_value(is_turned ? -known->mate : known->mate);
    else if (kind == SCORE_NONE && !name.size && (known->has & (HAS_SCORE | HAS_RESULT)))
        *value = known->has & HAS_SCORE ? known->score : fields_points(known);
    else
        return kind;
    return SCORE_ALONE;
}
