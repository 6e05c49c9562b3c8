#include "chess/fen.h"

#include "base/text.h"
#include "chess/fen_text.h"
#include "chess/notation.h"

/* Words that may follow a FEN whose last fields are missing. Any other word there is an error. */
#define OPERATIONS "bm am id ce pv pm sm dm acd acn acs eco hmvc fmvn moves"

typedef struct {
    span left; /* from the end of the last field taken */
    fen *parsed;
    problem *found;
} parser;

static span peek(span left) {
    return first_field(skip_gaps(left));
}

static bool take(parser *p, int number, span field) {
    p->parsed->fields[number] = field;
    p->left = span_after(p->left, field);
    return true;
}

static bool leave_out(parser *p, int number) {
    return take(p, number, span_head(p->left, 0));
}

static bool is_dashes(span field) {
    while (dash_size(field))
        field = span_from(field, dash_size(field));
    return field.size == 0;
}

static int ep_named(span field) {
    int square = field.size == 2 ? square_named(to_lower(field.data[0]), field.data[1]) : NO_SQUARE;
    return square != NO_SQUARE && (rank_of(square) == 2 || rank_of(square) == 5) ? square
                                                                                 : NO_SQUARE;
}

static bool is_operation(span field, span left) {
    span operand = skip_gaps(span_after(left, field));
    if (field.size == 2 && field.data[0] == 'c' && is_digit(field.data[1]))
        return span_starts(operand, "\"") && operand.data > span_end(field) && operand.size > 1;
    if (!is_lower(field.data[0]) || !text_is_any(field, OPERATIONS))
        return false;
    /* `ce` and `acd` are also file letters, and then an en passant field follows. */
    span next = first_field(operand);
    bool could_be_rights = text_is_any(field, "ce acd");
    return !could_be_rights || !(is_dashes(next) || ep_named(next) != NO_SQUARE);
}

/* `e4` could be a mistyped en passant square, and `Ke3` a right that is glued to one. */
static bool is_surely_move(span field) {
    span after_right = span_from(field, is_one_of(field.data[0], "KQ"));
    return field.size > 2 && ep_named(after_right) == NO_SQUARE && looks_like_move(field);
}

/* True when `field` belongs to the clocks or to what follows the FEN. */
static bool is_later_text(span field, span left) {
    if (!field.size)
        return true;
    if (is_letter(field.data[0]))
        return is_operation(field, left) || is_surely_move(field);
    if (dash_size(field))
        return field.size > 1 && is_digit(field.data[1]);
    return is_digit(field.data[0]) || is_one_of(field.data[0], "#/({*+");
}

static bool parse_turn(parser *p, bool optional) {
    span field = peek(p->left);
    if (span_is(field, "w") || span_is(field, "b")) {
        p->parsed->position.turn = span_is(field, "w") ? WHITE : BLACK;
        return take(p, FIELD_TURN, field);
    }
    if (optional && !(field.size == 1 && is_letter(field.data[0]) && !span_is(field, "k") &&
                      !span_is(field, "q")))
        return leave_out(p, FIELD_TURN);
    if (!field.size)
        return problem_set(p->found, PROBLEM_TURN, p->left.data, "the side to move is missing");
    return problem_set(p->found, PROBLEM_TURN, field.data, "the side to move is '%s', not w or b",
                       excerpt_of(field).text);
}

static bool parse_castling(parser *p) {
    span field = peek(p->left);
    if (is_later_text(field, p->left) || ep_named(field) != NO_SQUARE)
        return leave_out(p, FIELD_CASTLING);
    for (span left = field; left.size;) {
        size_t dash = dash_size(left);
        if (!dash && !claim_add(&p->parsed->claim, left.data[0]))
            return problem_set(p->found, PROBLEM_CASTLING, left.data, "'%s' is no castling field",
                               excerpt_of(field).text);
        left = span_from(left, MAX(dash, 1));
    }
    return take(p, FIELD_CASTLING, field);
}

static bool parse_ep(parser *p) {
    span field = peek(p->left);
    if (is_later_text(field, p->left))
        return leave_out(p, FIELD_EP);
    p->parsed->position.ep = ep_named(field);
    if (p->parsed->position.ep == NO_SQUARE && !is_dashes(field))
        return problem_set(p->found, PROBLEM_EN_PASSANT, field.data,
                           "the en passant square is '%s', not one on rank 3 or 6",
                           excerpt_of(field).text);
    return take(p, FIELD_EP, field);
}

static bool is_count(span field) {
    uint64_t count;
    return text_to_count(field, &count);
}

/* Alone, a dash or a negative number is more likely a score than a clock. */
static bool is_clock_in_pair(span field) {
    span digits = span_from(field, dash_size(field));
    return field.size && (!digits.size || is_count(digits) || span_is(field, "?"));
}

static uint32_t clock_value(span field, uint32_t missing) {
    uint64_t count = missing;
    text_to_count(field, &count);
    return (uint32_t)MIN(count, INT32_MAX);
}

static void parse_clocks(parser *p) {
    span first = peek(p->left);
    span second = peek(span_after(p->left, first));
    bool is_pair = is_clock_in_pair(first) && is_clock_in_pair(second);
    take(p, FIELD_HALFMOVE, is_pair || is_count(first) ? first : span_head(p->left, 0));
    take(p, FIELD_FULLMOVE, is_pair ? second : span_head(p->left, 0));
    p->parsed->position.halfmove = clock_value(p->parsed->fields[FIELD_HALFMOVE], 0);
    p->parsed->position.fullmove = clock_value(p->parsed->fields[FIELD_FULLMOVE], 1);
}

/* `3+3` stands before the clocks, `+0+0` after them. */
static bool refuse_check_counts(parser *p) {
    span field = peek(p->left);
    span counts = span_from(field, span_starts(field, "+"));
    if (counts.size == 3 && is_digit(counts.data[0]) && counts.data[1] == '+' &&
        is_digit(counts.data[2]))
        return problem_set(p->found, PROBLEM_VARIANT, field.data,
                           "'%s' counts checks in three-check", excerpt_of(field).text);
    return true;
}

static bool parse_placement(parser *p) {
    span field = first_field(p->left);
    if (!placement_parse(field, &p->parsed->position, p->found)) {
        if (p->found->code == PROBLEM_NOT_FEN)
            problem_set(p->found, PROBLEM_NOT_FEN, field.data, "expected a FEN, found %s%s%s",
                        p->left.size ? "'" : "nothing", excerpt_of(p->left).text,
                        p->left.size ? "'" : "");
        return false;
    }
    take(p, FIELD_PLACEMENT, field);
    if (span_starts(p->left, "["))
        return problem_set(p->found, PROBLEM_VARIANT, p->left.data,
                           "brackets hold a crazyhouse pocket");
    return true;
}

static bool parse_rights(parser *p) {
    parser before = *p;
    if (parse_castling(p) && parse_ep(p))
        return true;
    if (p->parsed->fields[FIELD_TURN].size)
        return false;
    /* After a placement alone, what is no field is a label. */
    *p = before;
    p->parsed->claim = (castling_claim){0};
    return leave_out(p, FIELD_CASTLING) && leave_out(p, FIELD_EP);
}

bool fen_parse(span text, bool turn_optional, fen *parsed, problem *found) {
    parsed->position = (board){.turn = WHITE, .ep = NO_SQUARE};
    parsed->claim = (castling_claim){0};
    parser p = {skip_lead(text), parsed, found};
    const char *begin = p.left.data;
    if (!parse_placement(&p) || !parse_turn(&p, turn_optional) || !parse_rights(&p))
        return false;
    parse_clocks(&p);
    if (!refuse_check_counts(&p))
        return false;
    parsed->spelling = span_between(begin, p.left.data);
    parsed->rest = p.left;
    if (begin > text.data && quote_size(skip_gaps(p.left)) &&
        (quote_size(p.left) || quote_size(skip_gaps(text))))
        parsed->rest = span_from(skip_gaps(p.left), quote_size(skip_gaps(p.left)));
    return true;
}

bool fen_resolve_castling(fen *parsed, bool chess960) {
    bool dropped;
    parsed->position.castling =
        castling_resolve(&parsed->position, parsed->claim, chess960, &dropped);
    return dropped;
}

bool fen_needs_chess960(const fen *parsed) {
    bool dropped;
    return castling_resolve(&parsed->position, parsed->claim, true, &dropped) !=
           castling_resolve(&parsed->position, parsed->claim, false, &dropped);
}
