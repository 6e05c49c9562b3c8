/* What a label says. */
#include "index/query/conflicts.h"

#include "base/text.h"
#include "chess/fen_text.h"
#include "forms/field_map.h"

typedef enum { AS_WRITTEN, WHITES_SCORE, WHITES_RESULT } part_kind;

typedef struct {
    label_meaning *into;
    const board *position;
    int image;
    bool is_turned;
} label_reader;

/* Without the two characters of `pair`, where those enclose it. */
static span inside(span text, const char *pair) {
    return text.size >= 2 && text.data[0] == pair[0] && span_ends(text, pair + 1)
               ? span_trim((span){text.data + 1, text.size - 2})
               : text;
}

/* False, and nothing is added, unless every word is a legal move. */
static bool add_moves(const label_reader *r, span words, buffer *to) {
    size_t before = to->size;
    move legal = NULL_MOVE;
    problem found;
    for (span word; (word = text_take_word(&words)).size;) {
        if (!move_parse(r->position, word, &legal, &found) || legal == NULL_MOVE) {
            to->size = before;
            return false;
        }
        BUFFER_ADD(move, to, move_image(legal, r->image));
    }
    return to->size > before;
}

static void add_number(printer *to, span digits, bool is_negative) {
    decimal number = text_take_decimal(&digits, '.');
    print(to, is_negative && (number.whole.size || number.fraction.size) ? "-" : "+");
    decimal_append(&to->text, number);
    print(to, ";");
}

static bool add_value(const label_reader *r, span text, part_kind kind) {
    fields known = {0};
    double number = 0;
    char room[32];
    if (span_find(text, ','))
        return false;
    bool is_spelled = number_parse(text, &number);
    if (!is_spelled) {
        if (fields_read_score(&known, text, false) && !(known.has & HAS_MATE))
            return false;
        if (!known.has && (!result_parse(text, &known.result) || !known.result))
            return false;
        number = known.has ? known.mate : result_points(known.result);
        kind = known.has ? kind : WHITES_RESULT;
    }
    bool is_negative = is_spelled ? dash_size(text) > 0 : number < 0;
    span digits = span_from(text, is_negative ? dash_size(text) : span_starts(text, "+"));
    bool turns_points = r->is_turned && kind == WHITES_RESULT && number >= -1 && number <= 2;
    if (turns_points || !is_spelled) {
        number = turns_points ? 1 - number : number;
        is_negative = number < 0;
        char *end = text_write_count(room, (uint64_t)(MAX(number, -number) * WHOLE_POINT + 0.5));
        digits = span_between(room, stpcpy(end, "e-9"));
    }
    print(&r->into->text, known.has ? "#" : "=");
    add_number(&r->into->text, digits, is_negative != (r->is_turned && kind == WHITES_SCORE));
    return true;
}

static void add_part(const label_reader *r, span part, part_kind kind) {
    printer *text = &r->into->text;
    span operand = part;
    span opcode = text_take_word(&operand);
    operand = inside(span_trim(operand), "\"\"");
    bool is_bracketed = inside(part, "[]").size < part.size;
    if (!part.size || (span_is(opcode, "bm") && add_moves(r, operand, &r->into->best)) ||
        (span_is(opcode, "am") && add_moves(r, operand, &r->into->avoided)) ||
        add_value(r, inside(inside(part, "[]"), "\"\""), is_bracketed ? WHITES_RESULT : kind) ||
        (span_is(opcode, "c9") && add_value(r, operand, WHITES_RESULT)) ||
        add_moves(r, part, &r->into->best))
        return;
    print(text, "'");
    print_span(text, text_is_any(opcode, "ce dm") ? opcode : part);
    if (text_is_any(opcode, "ce dm") && !add_value(r, operand, AS_WRITTEN))
        print_span(text, operand);
    print(text, ";");
}

void label_read(label_meaning *into, span label, label_shape shape, const board *position,
                int image) {
    label_reader r = {into, position, image, (image & IMAGE_FLIP) && !shape.is_movers};
    into->text.text.size = into->best.size = into->avoided.size = 0;
    if (span_starts(label, "|")) {
        label = span_from(label, 1);
        shape.score_part = 1;
        shape.result_part = 2;
    }
    for (size_t number = 1; label.size; number++)
        add_part(&r, text_take_part(&label, "|;,"),
                 number == shape.score_part    ? WHITES_SCORE
                 : number == shape.result_part ? WHITES_RESULT
                                               : AS_WRITTEN);
}

/* Of a cell that is known to be the result. Its scale is known only for 1, 0.5 and 0. */
static bool tell_result(fields *into, span text) {
    double points = 0;
    if (!number_parse(text, &points))
        return fields_read_result(into, text) || is_missing_text(text);
    fields_set_points(into, MAX(MIN(points, 1), 0));
    return points >= 0 && points <= 1;
}

static bool tell_score(fields *into, span text, unsigned *spelling) {
    bool has_point = span_find(text, '.');
    bool is_read = !span_find(text, ',') && fields_read_score(into, text, has_point);
    *spelling |= into->score ? 1U << has_point : 0;
    return is_read || is_missing_text(text);
}

/* EPD's scores are the mover's. */
static bool tell_operation(fields *into, span opcode, span operand, const board *position,
                           unsigned *spelling) {
    bool is_mate = span_is(opcode, "dm") || (span_is(opcode, "bm") && span_starts(operand, "#"));
    if (is_mate || span_is(opcode, "ce")) {
        fields own = {0};
        if (span_find(operand, '.') ||
            !tell_score(&own, operand, is_mate ? &(unsigned){0} : spelling))
            return false;
        fields_turn_round(&own, position->turn == BLACK ? HAS_SCORE : 0);
        int32_t size = MAX(own.score, -own.score);
        if (!is_mate && size > EPD_SCORE_MAX && size <= EPD_MATE)
            own = (fields){HAS_MATE, .mate = (EPD_MATE - size + 1) / 2 * (own.score < 0 ? -1 : 1)};
        if (own.has && (is_mate || !(into->has & HAS_MATE))) {
            into->has = (into->has & ~(unsigned)HAS_SCORE) | (is_mate ? HAS_MATE : own.has);
            into->score = own.score;
            into->mate = own.has & HAS_MATE ? own.mate : own.score;
        }
    } else if (text_is_any(opcode, "bm am pv")) {
        *(span_is(opcode, "bm")   ? &into->best_text
          : span_is(opcode, "am") ? &into->avoid_text
                                  : &into->line_text) = operand;
    } else if (span_is(opcode, "c9")) {
        return tell_result(into, operand) || !number_parse(operand, &(double){0});
    }
    return true;
}

/* A result in brackets or words tells what it is, and that a number after it is the score. Any
 * other number beside a value has its role from the source's reading. */
static bool tell_words(fields *into, span words, unsigned *spelling) {
    span first = text_take_word(&words);
    span second = text_take_word(&words);
    span bare = inside(inside(first, "[]"), "\"\"");
    if (!span_starts(first, "[") && !fields_read_result(&(fields){0}, bare))
        return !second.size || !fields_read_score(&(fields){0}, bare, false);
    return tell_result(into, bare) && !words.size && tell_score(into, second, spelling);
}

bool label_fields(fields *into, span label, label_shape shape, const board *position,
                  unsigned *spelling) {
    bool has_bars = span_starts(label, "|");
    bool is_table = !has_bars && (shape.score_part || shape.result_part);
    bool is_told = true;
    shape = has_bars ? (label_shape){1, 2} : shape;
    label = span_from(label, has_bars);
    for (size_t number = 1; is_told && label.size; number++) {
        span part = text_take_part(&label, has_bars ? "|" : is_table ? "," : ";");
        span operand = part;
        span opcode = text_take_word(&operand);
        if (number == shape.score_part)
            is_told = tell_score(into, part, spelling);
        else if (number == shape.result_part)
            is_told = tell_result(into, part);
        else if (has_bars && number == 3)
            into->best_text = part;
        else if (!has_bars && !is_table && part.size)
            is_told = is_letter(part.data[0])
                          ? tell_operation(into, opcode, inside(span_trim(operand), "\"\""),
                                           position, spelling)
                          : tell_words(into, part, spelling) && (into->has || !label.size);
    }
    span moves = into->best_text.size ? into->best_text : into->line_text;
    if (moves.size && (into->best = first_legal_move(position, moves)) != NULL_MOVE)
        into->has |= HAS_MOVE;
    return is_told;
}
