/* Evaluates an expression. A missing value is NAN, with which no comparison holds. */
#include "record/where_tree.h"

#include <math.h>

typedef struct {
    const record *of;
    term_usage *usage;
} evaluation;

static void note_use(const evaluation *e, const node *used, bool has_value) {
    e->usage->asked |= 1U << used->term_number;
    e->usage->found |= (uint32_t)has_value << used->term_number;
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
        return number_parse(text_of(e, at), &number) ? number : NAN;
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

bool where_holds(const where *expression, const record *of, term_usage *usage) {
    return holds(&(evaluation){of, usage}, expression->root);
}

bool where_names_field(const where *expression, span name) {
    for (const node *each = expression->nodes; each < expression->nodes + expression->count; each++)
        if (each->kind == NODE_FIELD && span_is(name, each->argument.name))
            return true;
    return false;
}
