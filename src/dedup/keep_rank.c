#include "dedup/keep_rank.h"

#include "chess/fen_text.h"
#include "forms/columns.h"

/* A head is a number's exponent above its first digits. Mates lie above those, and then `inf`. */
#define HEAD_DIGITS 15
#define HEAD_DIGIT_BITS 50
#define EXPONENT_MOST 2000
#define MATE_HEAD (INT64_MAX - 1)

#define VALUE_ROLES ((1U << ROLE_STATUS) - 1)
#define GAPS " \t|,;[]\""

/* What a label holds. All but the count is about the first value. */
typedef struct {
    const record *of;
    size_t count;
    bool is_ambiguous;
    bool is_negative;
    field_role role; /* ROLE_COUNT unless its own look or its opcode tells */
    int64_t size;    /* of the head, where it is no number */
    decimal number;
    double nearly;   /* its size, for a mate or a result */
    char digits[24]; /* for a number that the label does not spell out */
} finding;

static void set_number(finding *f, int64_t number, int exponent) {
    f->is_negative = number < 0;
    f->size = 0;
    char *end = text_write_count(f->digits, (uint64_t)MAX(number, -number));
    f->number = text_take_decimal((span[]){span_between(f->digits, end)}, '.');
    f->number.exponent += exponent;
}

/* The shorter the higher. A side that is mated already has a mate of 0. */
static void set_mate(finding *f, int32_t moves) {
    f->role = ROLE_MATE;
    f->is_negative = moves <= 0;
    f->size = MATE_HEAD - MAX(moves, -moves);
}

static void set_points(finding *f, double points) {
    f->role = ROLE_RESULT;
    f->nearly = points;
    set_number(f, (int64_t)(points * WHOLE_POINT + 0.5), -9);
}

static bool starts_digits(span text, size_t offset) {
    return offset < text.size && is_digit(text.data[offset]);
}

static bool goes_on_after(span text, const char *marks) {
    return starts_digits(text, 1) && is_one_of(text.data[0], marks);
}

/* Takes `2024.03.??` or `2024-03-02 15:30:00`, which ranks as its digits do. */
static bool take_date(span *text, finding *into) {
    static const char SHAPE[] = "0000-00-00 00:00:00";
    int64_t digits = 0;
    size_t size = 0;
    for (; size < MIN(text->size, sizeof SHAPE - 1); size++) {
        char c = text->data[size];
        if (SHAPE[size] == '0' ? !is_digit(c) && c != '?' : !is_one_of(c, size < 8 ? "-./" : "T :"))
            break;
        if (SHAPE[size] == '0')
            digits = digits * 10 + (c == '?' ? 0 : c - '0');
    }
    if (size < 10)
        return false;
    set_number(into, digits, 0);
    into->number.exponent = 8;
    *text = span_from(*text, size);
    return true;
}

/* `text` starts with the number, after its sign. */
static void take_number(span *text, bool is_signed, finding *into) {
    size_t whole = text_leading_digits(*text);
    if (whole == 4 && !is_signed && take_date(text, into))
        return;
    bool has_comma = goes_on_after(span_from(*text, whole), ",");
    into->is_ambiguous = has_comma && whole <= 3 && text->data[0] != '0' &&
                         text_leading_digits(span_from(*text, whole + 1)) == 3;
    size_t size = text->size;
    if (into->role == ROLE_MATE || into->role == ROLE_RESULT)
        into->nearly = text_take_number(&(span){text->data, size}, has_comma ? ',' : '.');
    into->number = text_take_decimal(text, has_comma ? ',' : '.');
    into->is_ambiguous |= goes_on_after(*text, has_comma ? ",." : ",");
    /* An engine writes its depth after its score, as in +0.31/15. */
    if ((is_signed || size - text->size > whole) && goes_on_after(*text, "/"))
        *text = span_from(*text, 1 + text_leading_digits(span_from(*text, 1)));
}

/* Takes a mate, a result or `inf`, which are whole words. */
static bool take_meaning(span *text, finding *into) {
    size_t size = 0;
    while (size < text->size && !is_one_of(text->data[size], GAPS))
        size++;
    span word = span_head(*text, size);
    fields known = {0};
    if (is_digit(word.data[0]) && text_leading_digits(word) == size)
        return false;
    if (result_parse(word, &known.result) && known.result) {
        set_points(into, result_points(known.result));
    } else if (is_digit(word.data[0]) || !fields_read_score(&known, word, false) ||
               (!(known.has & HAS_MATE) && is_digit(span_end(word)[-1]))) {
        return false;
    } else if (known.has & HAS_MATE) {
        set_mate(into, known.mate);
    } else {
        into->is_negative = known.score < 0;
        into->size = INT64_MAX;
    }
    *text = span_from(*text, size);
    return true;
}

/* `role` is that of the text's cell. */
static void find_values(finding *f, span text, field_role role) {
    size_t before = f->count;
    for (bool starts_word = true, in_word = false; text.size;) {
        finding later;
        finding *into = f->count ? &later : f;
        char c = text.data[0];
        size_t dash = is_digit(c) || is_letter(c) ? 0 : dash_size(text);
        span rest = span_from(text, dash ? dash : c == '+');
        if (c == '#' && f->count > before) /* a remark, or the record's number */
            return;
        if (starts_word && is_letter(c)) {
            span word = text_take_word(&(span){text.data, text.size});
            role = span_is(word, "mate") || span_is(word, "dm") ? ROLE_MATE
                   : span_is(word, "cp") || span_is(word, "ce") ? ROLE_SCORE
                                                                : role;
        }
        into->role = role;
        if (starts_word && !is_one_of(c, GAPS) && take_meaning(&text, into)) {
            f->count++;
        } else if (!in_word && starts_digits(rest, span_starts(rest, "."))) {
            into->is_negative = dash;
            take_number(&rest, rest.data > text.data, into);
            text = rest;
            f->count++;
            starts_word = false;
        } else {
            in_word = is_letter(c) || (in_word && is_digit(c));
            starts_word = is_one_of(c, GAPS);
            text = span_from(text, 1);
        }
    }
}

/* Beside a source's scores or results, other text such as a comment holds no value. */
static bool has_value_fields(const finding *f) {
    return reader_of(f->of)->layout->map.filled & VALUE_ROLES;
}

static void find_in_cell(void *context, const named_cell *each) {
    finding *f = context;
    const field_map *reading = &reader_of(f->of)->layout->map;
    bool has_role = each->role != ROLE_COUNT;
    if (each->makes_position || !each->value.size || (has_role && each->role >= ROLE_STATUS))
        return;
    if (!has_role &&
        (names_an_id(each->name) || (!each->name.size && !reading->has_unnamed_cells) ||
         (has_value_fields(f) && !fields_read_score(&(fields){0}, each->value, false))))
        return;
    find_values(f, each->value, each->role == ROLE_LIKELY_RESULT ? ROLE_RESULT : each->role);
}

static void find_in_operations(finding *f, span operations) {
    while (operations.size) {
        span operation = text_take_part(&operations, ";");
        span operands = operation;
        span opcode = text_take_word(&operands);
        operands = span_trim(operands);
        bool is_named = operands.size && is_letter(opcode.data[0]);
        if (is_named && (span_is(opcode, "bm") ? !span_starts(operands, "#")
                         : span_starts(operands, "\"") && has_value_fields(f)
                             ? !span_is(opcode, "c9")
                             : text_is_any(opcode, "id am pv sm hmvc fmvn")))
            continue;
        find_values(f, operation, span_is(opcode, "c9") ? ROLE_RESULT : ROLE_COUNT);
    }
}

/* The field that --label names, or else ROLE_COUNT. */
static field_role role_of_label(const reader *in) {
    span name = span_of(in->options->label);
    uint64_t number = 0;
    for (field_role role = 0; text_to_count(name, &number) && role < ROLE_COUNT; role++)
        if (number && in->layout->map.columns[role] == number - 1)
            return role;
    return span_is(name, "ce")   ? ROLE_SCORE
           : span_is(name, "dm") ? ROLE_MATE
           : span_is(name, "c9") ? ROLE_RESULT
                                 : role_of(name, in->options);
}

/* Whether its two values are one, as where a table writes 0 for the score of a mate. */
static bool has_score_and_mate(const record *of) {
    const cell_name *names = reader_of(of)->layout->map.names;
    return names[ROLE_MATE].text[0] && record_field(of, names[ROLE_MATE].text).size &&
           record_field(of, names[ROLE_SCORE].text[0] ? names[ROLE_SCORE].text : "ce").size;
}

/* Takes the record's own score, or else its result, for White or for the mover. */
static bool take_field(finding *f, unsigned wanted, bool is_for_mover) {
    fields known = *record_fields(f->of);
    if (is_for_mover && record_board(f->of)->turn == BLACK)
        fields_turn_round(&known, HAS_SCORE | HAS_RESULT);
    if (known.has & wanted & HAS_MATE)
        set_mate(f, known.mate);
    else if (known.has & wanted & HAS_SCORE)
        set_number(f, known.score, 0);
    else if (known.has & wanted & HAS_RESULT)
        set_points(f, fields_points(&known));
    return known.has & wanted;
}

/* The label's own number is finer than the field, which only tells the sign. */
static void turn_to_mover(finding *f) {
    const reader *in = reader_of(f->of);
    const fields *known = record_fields(f->of);
    bool is_black = record_board(f->of)->turn == BLACK;
    bool is_turned = is_black && !in->layout->labels.is_movers;
    if (!in->options->label && f->role == ROLE_COUNT)
        f->role = known->has & (HAS_SCORE | HAS_MATE)                    ? ROLE_SCORE
                  : (known->has & HAS_RESULT) && f->number.exponent <= 1 ? ROLE_RESULT
                                                                         : ROLE_COUNT;
    if (f->role == ROLE_RESULT || f->role == ROLE_LIKELY_RESULT) {
        if (!take_field(f, HAS_RESULT, true) && is_turned && f->nearly <= 1)
            set_points(f, 1 - f->nearly);
    } else if (f->role <= ROLE_MATE && !take_field(f, HAS_MATE, true)) {
        bool has_sign = (known->has & HAS_SCORE) && known->score;
        f->is_negative = has_sign ? (known->score < 0) != is_black : f->is_negative != is_turned;
    }
}

static int64_t head_of(int64_t digits, size_t count, int64_t exponent) {
    static const double SCALES[HEAD_DIGITS + 1] = {1e15, 1e14, 1e13, 1e12, 1e11, 1e10, 1e9, 1e8,
                                                   1e7,  1e6,  1e5,  1e4,  1e3,  1e2,  1e1, 1};
    return digits * (int64_t)SCALES[count] + ((exponent + EXPONENT_MOST + 1) << HEAD_DIGIT_BITS);
}

/* Most labels are a short whole number. */
bool rank_quickly(span label, ranked_value *value) {
    bool is_negative = span_starts(label, "-");
    span digits = span_from(label, is_negative);
    uint64_t size;
    if (digits.size > HEAD_DIGITS || !text_to_count(digits, &size) ||
        (digits.data[0] == '0' && label.size > 1))
        return false;
    int64_t head = !size ? 0 : head_of((int64_t)size, digits.size, (int64_t)digits.size);
    *value = (ranked_value){is_negative ? -head : head};
    return true;
}

static ranked_value ranked(const finding *f) {
    decimal number = f->number;
    size_t count = number.whole.size + number.fraction.size;
    ranked_value rank = {f->size};
    if (!f->size && count) {
        int64_t exponent = MAX(MIN(number.exponent, EXPONENT_MOST), -EXPONENT_MOST);
        bool is_in_range = exponent > -EXPONENT_MOST && exponent < EXPONENT_MOST;
        size_t own = is_in_range ? MIN(count, HEAD_DIGITS) : 0;
        int64_t digits = 0;
        for (size_t i = 0; i < own; i++)
            digits = digits * 10 - '0' +
                     (i < number.whole.size ? number.whole.data[i]
                                            : number.fraction.data[i - number.whole.size]);
        rank.head = head_of(digits, own, exponent);
        if (own < count) {
            buffer *room = &reader_of(f->of)->tags_room;
            room->size = 0;
            decimal_append(room, number);
            rank.tail = buffer_span(room);
        }
    }
    rank.head = f->is_negative ? -rank.head : rank.head;
    return rank;
}

bool ranks_as_written(const layout *shape, const read_options *options) {
    const char *name = options->label;
    return !(options->rules.symmetry & (SYMMETRY_FLIP | SYMMETRY_MOVER)) &&
           !shape->map.is_in_pawns &&
           (name ? !span_is(span_of(name), "mate") && !span_is(span_of(name), "dm")
                 : !shape->label_is_name && !shape->label_joins_cells);
}

score_kind keep_value(const record *of, ranked_value *value) {
    const reader *in = reader_of(of);
    const layout *shape = in->layout;
    const char *name = in->options->label;
    bool flips = in->options->rules.symmetry & (SYMMETRY_FLIP | SYMMETRY_MOVER);
    if (ranks_as_written(shape, in->options) && rank_quickly(of->label, value))
        return SCORE_ALONE;
    finding f = {of};
    if (name)
        find_values(&f, of->label, role_of_label(in));
    else if (shape->label_joins_cells)
        shape->form->each_cell(of, find_in_cell, &f);
    else if (!shape->label_is_name)
        find_in_operations(&f, of->label);
    if (f.is_ambiguous)
        return SCORE_AMBIGUOUS;
    bool is_ce = name ? span_is(span_of(name), "ce") : f.count && shape->map.has_movers_score;
    bool is_for_mover =
        flips || shape->labels.is_movers || (is_ce && !(shape->map.turned & HAS_SCORE));
    if (!f.count || (f.count == 2 && !name && has_score_and_mate(of))) {
        /* A mate may have a column of its own, beside the score's. */
        unsigned wanted = !name                             ? HAS_MATE | HAS_SCORE | HAS_RESULT
                          : role_of_label(in) == ROLE_SCORE ? HAS_MATE
                                                            : 0;
        f.count = wanted && take_field(&f, wanted, is_for_mover);
    } else if (f.count == 1) {
        if (f.role == ROLE_MATE && !f.size)
            set_mate(&f, (int32_t)MIN(f.nearly, SCORE_MAX) * (f.is_negative ? -1 : 1));
        /* Inputs may differ in their unit. */
        if (shape->map.is_in_pawns && (f.role == ROLE_SCORE || (!name && f.role == ROLE_COUNT)))
            f.number.exponent += 2;
        if (flips)
            turn_to_mover(&f);
    }
    *value = ranked(&f);
    return (score_kind)MIN(f.count, SCORE_FIRST_OF_SEVERAL);
}
