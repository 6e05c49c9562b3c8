/* Evaluates an expression. A missing value is NAN, with which no comparison holds. */
#include "record/where.h"

#include "base/nearest.h"
#include "base/text.h"
#include "record/where_tree.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    const record *of;
    term_usage *usage;
} evaluation;

static void note_use(const evaluation *e, const node *used, bool has_value) {
    e->usage->asked |= used->usage_bit;
    e->usage->found |= has_value ? used->usage_bit : 0;
}

static span text_of(const evaluation *e, const node *at) {
    if (at->kind == NODE_TEXT)
        return span_of(at->argument.name);
    span text = record_field(e->of, at->argument.name);
    note_use(e, at, text.size > 0);
    return span_trim(text);
}

static bool holds(const evaluation *e, const node *at);

static double calculate(node_kind kind, double a, double b) {
    return kind == NODE_ADD        ? a + b
           : kind == NODE_SUBTRACT ? a - b
           : kind == NODE_MULTIPLY ? a * b
           : b == 0                ? NAN
                                   : a / b;
}

static double number_of(const evaluation *e, const node *at) {
    double number = NAN;
    switch (at->kind) {
    case NODE_NUMBER:
        return at->number;
    case NODE_TERM:
        number = at->term->value(e->of, &at->argument);
        note_use(e, at, !isnan(number));
        return number;
    case NODE_FIELD:
        e->usage->counted_on |= at->usage_bit;
        if (!number_parse(text_of(e, at), &number))
            return NAN;
        e->usage->numbers |= at->usage_bit;
        return number;
    case NODE_ABS:
        return __builtin_fabs(number_of(e, at->left));
    case NODE_FLOOR:
        number = number_of(e, at->left);
        return __builtin_fabs(number) < 0x1p53
                   ? (double)(int64_t)number - ((double)(int64_t)number > number)
                   : number;
    case NODE_ADD:
    case NODE_SUBTRACT:
    case NODE_MULTIPLY:
    case NODE_DIVIDE:
        number = number_of(e, at->left);
        return calculate(at->kind, number, number_of(e, at->right));
    case NODE_NEGATE:
        return -number_of(e, at->left);
    default:
        return holds(e, at);
    }
}

static unsigned outcome_of(double a, double b) {
    return (a < b ? IF_LESS : 0U) | (a == b ? IF_EQUAL : 0U) | (a > b ? IF_GREATER : 0U);
}

static unsigned compare(const evaluation *e, const node *left, const node *right) {
    if (left->kind != NODE_TEXT && right->kind != NODE_TEXT) {
        double first = number_of(e, left);
        return outcome_of(first, number_of(e, right));
    }
    span a = text_of(e, left);
    span b = text_of(e, right);
    bool is_missing =
        (left->kind == NODE_FIELD && !a.size) || (right->kind == NODE_FIELD && !b.size);
    return is_missing ? 0 : outcome_of(span_compare(a, b), 0);
}

static bool is_in_word(char c) {
    return is_letter(c) || is_digit(c) || (c & 0x80);
}

static bool has_word(span text, const char *word) {
    size_t size = strlen(word);
    for (size_t i = 0; i + size <= text.size; i++)
        if (span_is((span){text.data + i, size}, word) && !(i && is_in_word(text.data[i - 1])) &&
            !(i + size < text.size && is_in_word(text.data[i + size])))
            return true;
    return false;
}

static bool holds(const evaluation *e, const node *at) {
    switch (at->kind) {
    case NODE_NOT:
        return !holds(e, at->left);
    case NODE_AND:
        return holds(e, at->left) && holds(e, at->right);
    case NODE_OR:
        return holds(e, at->left) || holds(e, at->right);
    case NODE_IN:
        return has_word(text_of(e, at->right), at->left->argument.name);
    case NODE_COMPARE:
        return at->outcomes & compare(e, at->left, at->right);
    case NODE_FIELD:
        return text_of(e, at).size > 0;
    default:
        return outcome_of(number_of(e, at), 0) & (IF_LESS | IF_GREATER);
    }
}

static uint64_t unmet_terms(const where *expression, const term_usage *usage) {
    return (expression->required & ~usage->found) | (usage->counted_on & ~usage->numbers);
}

/* `and` and `or` may have passed over just the records that have a term. */
static void look_for_unmet(const where *expression, const evaluation *e) {
    for (const node *each = expression->nodes; each < expression->nodes + expression->count;
         each++) {
        if (!(each->usage_bit & unmet_terms(expression, e->usage)))
            continue;
        if (each->kind == NODE_TERM)
            number_of(e, each);
        else if (number_parse(text_of(e, each), &(double){0}))
            e->usage->numbers |= each->usage_bit;
    }
}

bool where_holds(const where *expression, const record *of, term_usage *usage) {
    evaluation e = {of, usage};
    bool is_held = holds(&e, expression->root);
    if (unmet_terms(expression, usage))
        look_for_unmet(expression, &e);
    return is_held;
}

uint64_t where_group(const where *expression, const record *of, int image, term_usage *usage) {
    evaluation e = {of, usage};
    const node *root = expression->root;
    if (root->kind == NODE_FIELD)
        return (uint64_t)hash_of(text_of(&e, root));
    if (root->kind == NODE_LABEL) {
        note_use(&e, root, of->label.size);
        return (uint64_t)hash_of(of->label);
    }
    if (root->kind == NODE_MOVE) {
        bool has_move = record_fields(of)->has & HAS_MOVE;
        note_use(&e, root, has_move);
        return has_move ? move_for_key(record_board(of), record_fields(of)->best, image) : 0;
    }
    double number = number_of(&e, root);
    if (root->kind == NODE_TERM && (image & IMAGE_FLIP) && where_fields(expression))
        number = (where_fields(expression) == HAS_RESULT) - number;
    number += 0.0; /* which makes -0 a 0 */
    return isnan(number) ? 0 : (uint64_t)hash_of((span){(const char *)&number, sizeof number});
}

int64_t where_rank(const where *expression, const record *of, bool is_reversed, term_usage *usage) {
    double number =
        number_of(&(evaluation){of, usage}, expression->root) * (is_reversed ? -1 : 1) + 0.0;
    int64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return isnan(number) ? INT64_MAX : bits < 0 ? bits ^ INT64_MAX : bits;
}

static bool fail_for_term(const where *expression, const node *unmet, const term_usage *usage,
                          const char *name, span cell_names, failure *error) {
    char shown[128];
    bool is_field = unmet->kind == NODE_FIELD;
    span asked = span_of(is_field                   ? unmet->argument.name
                         : unmet->term              ? unmet->term->name
                         : unmet->kind == NODE_MOVE ? "move"
                                                    : "label");
    snprintf(shown, sizeof shown, is_field ? "field(\"%s\")" : "'%s'", excerpt_of(asked).text);
    if (unmet->usage_bit & usage->found)
        return fail(error, FENDEX_BAD_USAGE,
                    "--%s takes %s for a number, which it never is in %s%s", expression->option,
                    shown, name,
                    span_is(asked, "TimeControl") ? "; the term 'seconds' is one" : "");
    return fail(error, FENDEX_BAD_USAGE, "--%s asks for %s, which has no value in %s%s",
                expression->option, shown, name, hint_at_name(asked, cell_names).text);
}

bool where_check_usage(const where *expression, const term_usage *usage, const char *name,
                       span cell_names, failure *error) {
    for (const node *each = expression->nodes; each < expression->nodes + expression->count; each++)
        if (each->usage_bit & usage->asked & unmet_terms(expression, usage))
            return fail_for_term(expression, each, usage, name, cell_names, error);
    return true;
}

unsigned where_fields(const where *expression) {
    return (where_has_term(expression, "score") || where_has_term(expression, "mate") ? HAS_SCORE
                                                                                      : 0U) |
           (where_has_term(expression, "result") ? HAS_RESULT : 0U);
}

bool where_has_term(const where *expression, const char *name) {
    for (size_t i = 0; expression && i < expression->count; i++)
        if (expression->nodes[i].term && strcmp(expression->nodes[i].term->name, name) == 0)
            return true;
    return false;
}

const char *where_sided_term(const where *expression) {
    for (const node *each = expression->nodes; each < expression->nodes + expression->count; each++)
        if (each->term && each->term->is_sided)
            return each->term->name;
    return NULL;
}

bool where_is_of_game(const where *expression) {
    return !expression->looks_at_position;
}

bool where_names_field(const where *expression, span name) {
    for (const node *each = expression->nodes; each < expression->nodes + expression->count; each++)
        if (each->kind == NODE_FIELD && span_is(name, each->argument.name))
            return true;
    return text_is_any(name, "White Black WhiteElo BlackElo white_elo black_elo Date UTCDate "
                             "TimeControl time_control UTCTime Time");
}
