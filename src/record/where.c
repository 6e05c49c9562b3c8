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

static bool holds(const evaluation *e, const node *at) {
    switch (at->kind) {
    case NODE_NOT:
        return !holds(e, at->left);
    case NODE_AND:
        return holds(e, at->left) && holds(e, at->right);
    case NODE_OR:
        return holds(e, at->left) || holds(e, at->right);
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

uint64_t where_group(const where *expression, const record *of, term_usage *usage) {
    evaluation e = {of, usage};
    if (expression->root->kind == NODE_FIELD)
        return (uint64_t)hash_of(text_of(&e, expression->root));
    double number = number_of(&e, expression->root) + 0.0; /* which makes -0 a 0 */
    return isnan(number) ? 0 : (uint64_t)hash_of((span){(const char *)&number, sizeof number});
}

static bool fail_for_term(const where *expression, const node *unmet, const term_usage *usage,
                          const char *name, span cell_names, failure *error) {
    char shown[128];
    bool is_field = unmet->kind == NODE_FIELD;
    span asked = span_of(is_field ? unmet->argument.name : unmet->term->name);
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
    unsigned used = 0;
    for (const node *each = expression->nodes; each < expression->nodes + expression->count; each++)
        if (each->term)
            used |= text_is_any(span_of(each->term->name), "score mate") ? HAS_SCORE
                    : strcmp(each->term->name, "result") == 0            ? HAS_RESULT
                                                                         : 0U;
    return used;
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
                             "TimeControl time_control");
}
