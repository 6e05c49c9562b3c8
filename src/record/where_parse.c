/* From the loosest binding to the tightest: or, and, not, a comparison, a sum, a product, a value.
 * Each function returns NULL after a mistake. */
#include "base/nearest.h"
#include "base/text.h"
#include "record/where.h"
#include "record/where_tree.h"

#include <stdlib.h>

typedef struct {
    where *made;
    const char *text;
    const char *at;
    size_t depth;
    failure *error;
    const char *option;
} parser;

static node *mistake(const parser *p, const char *at, const char *what) {
    fail(p->error, FENDEX_BAD_USAGE, "--%s, column %zu: %s, found %s%s%s", p->option,
         (size_t)(at - p->text) + 1, what, *at ? "'" : "the end", excerpt_of(span_of(at)).text,
         *at ? "'" : "");
    return NULL;
}

static node *add(parser *p, node_kind kind, const node *left, const node *right) {
    if (failed(p->error))
        return NULL;
    if (p->made->count == WHERE_NODES_MAX)
        return mistake(p, p->at, "expected at most 2,048 terms and operators");
    node *added = &p->made->nodes[p->made->count++];
    added->kind = kind;
    added->left = left;
    added->right = right;
    return added;
}

static span peek_word(parser *p) {
    while (is_space(*p->at))
        p->at++;
    size_t size = 0;
    while (is_letter(p->at[size]) || (size && (is_digit(p->at[size]) || p->at[size] == '_')))
        size++;
    return (span){p->at, size};
}

/* Takes a word or a sign, if it is next. */
static bool take(parser *p, const char *token) {
    span word = peek_word(p);
    bool is_next =
        is_letter(*token) ? span_is(word, token) : strncmp(p->at, token, strlen(token)) == 0;
    p->at += is_next ? strlen(token) : 0;
    return is_next;
}

static node *close_bracket(parser *p, node *inside) {
    return !inside || take(p, ")") ? inside : mistake(p, p->at, "expected )");
}

/* NULL where no quote is next, too. */
static const char *take_string(parser *p) {
    peek_word(p);
    const char *close = is_one_of(*p->at, "\"'") ? strchr(p->at + 1, *p->at) : NULL;
    if (!close)
        return NULL;
    const char *copy = p->made->strings + (p->at + 1 - p->text);
    p->made->strings[close - p->text] = '\0';
    p->at = close + 1;
    return copy;
}

static node *refuse_term(parser *p) {
    nearest_name nearest = nearest_to(peek_word(p));
    nearest_consider(&nearest, "abs");
    nearest_consider(&nearest, "floor");
    char expected[512] = "expected a number or one of: abs floor";
    char *end = strchr(expected, '\0');
    for (size_t i = 0; term_at(i); i++) {
        end = stpcpy(stpcpy(end, " "), term_at(i)->name);
        nearest_consider(&nearest, term_at(i)->name);
    }
    if (nearest.name)
        stpcpy(stpcpy(expected, "expected a term such as "), nearest.name);
    return mistake(p, p->at, expected);
}

/* A term has one bit however often it stands, and so has each field. */
static node *give_usage_bit(where *made, node *added) {
    for (const node *each = made->nodes; each < added && !added->usage_bit; each++)
        if (each->term == added->term &&
            (added->kind != NODE_FIELD ||
             span_is(span_of(each->argument.name), added->argument.name)))
            added->usage_bit = each->usage_bit;
    if (!added->usage_bit && made->bits_taken < 64)
        added->usage_bit = (uint64_t)1 << made->bits_taken++;
    /* Most records are no mate. */
    made->required |= strcmp(added->term->name, "mate") ? added->usage_bit : 0;
    return added;
}

static node *parse_term(parser *p) {
    size_t number = 0;
    const char *begin = p->at;
    while (term_at(number) && !take(p, term_at(number)->name))
        number++;
    const term *named = term_at(number);
    if (!named)
        return refuse_term(p);
    node *added = add(p, named->value ? NODE_TERM : NODE_FIELD, NULL, NULL);
    if (!added)
        return NULL;
    p->made->looks_at_position |= !named->is_of_game;
    added->term = named;
    if (!named->read_argument)
        return give_usage_bit(p->made, added);
    const char *text = take(p, "(") ? take_string(p) : NULL;
    if (text && named->read_argument(span_of(text), &added->argument))
        return close_bracket(p, give_usage_bit(p->made, added));
    char expected[128];
    stpcpy(stpcpy(expected, "expected the form "), named->example);
    return mistake(p, begin, expected);
}

static node *parse_or(parser *p);
static node *parse_value(parser *p);

static node *parse_nested(parser *p, node *(*parse)(parser *p)) {
    if (++p->depth > NESTING_MAX)
        return mistake(p, p->at, "expected at most 256 levels");
    node *inside = parse(p);
    p->depth--;
    return inside;
}

static node *no_text(parser *p, const char *at, node *value) {
    return value && value->kind == NODE_TEXT
               ? mistake(p, at, "expected a number: text compares only with field()")
               : value;
}

static node *parse_value(parser *p) {
    span word = peek_word(p);
    if (take(p, "("))
        return close_bracket(p, parse_nested(p, parse_or));
    if (take(p, "-") || take(p, "+")) {
        node *value = no_text(p, word.data, parse_nested(p, parse_value));
        return *word.data == '+' ? value : add(p, NODE_NEGATE, value, NULL);
    }
    if (take(p, "abs") || take(p, "floor"))
        return take(p, "(") ? add(p, word.size == 3 ? NODE_ABS : NODE_FLOOR,
                                  close_bracket(p, parse_nested(p, parse_or)), NULL)
                            : mistake(p, p->at, "expected (");
    if (is_one_of(*p->at, "\"'")) {
        const char *text = take_string(p);
        node *added = text ? add(p, NODE_TEXT, NULL, NULL)
                           : mistake(p, p->at, "expected a quote that is closed");
        if (added)
            added->argument.name = text;
        return added;
    }
    if (!is_digit(p->at[*p->at == '.']))
        return parse_term(p);
    span left = span_of(p->at);
    node *added = add(p, NODE_NUMBER, NULL, NULL);
    if (added)
        added->number = text_take_number(&left, '.');
    p->at = left.data;
    return added;
}

/* Operands with either of two signs between them, of which the second is the kind after the first.
 */
static node *parse_operations(parser *p, node *(*parse)(parser *p), const char *signs,
                              node_kind first) {
    const char *begin = peek_word(p).data;
    node *left = parse(p);
    while (left && is_one_of(*peek_word(p).data, signs) && no_text(p, begin, left)) {
        node_kind kind = first + (*p->at++ == signs[1]);
        begin = peek_word(p).data;
        left = add(p, kind, left, no_text(p, begin, parse(p)));
    }
    return failed(p->error) ? NULL : left;
}

static node *parse_product(parser *p) {
    return parse_operations(p, parse_value, "*/", NODE_MULTIPLY);
}

static node *parse_sum(parser *p) {
    return parse_operations(p, parse_product, "+-", NODE_ADD);
}

static node *parse_membership(parser *p, const char *begin, const node *word) {
    const char *second = peek_word(p).data;
    node *text = parse_value(p);
    if (word->kind != NODE_TEXT || !*word->argument.name)
        return mistake(p, begin, "expected a word in quotes before 'in'");
    return text && text->kind != NODE_FIELD ? mistake(p, second, "expected field() after 'in'")
                                            : add(p, NODE_IN, word, text);
}

static node *parse_comparison(parser *p) {
    static const struct {
        const char *sign;
        unsigned outcomes;
    } SIGNS[] = {{"<=", IF_LESS | IF_EQUAL},
                 {">=", IF_GREATER | IF_EQUAL},
                 {"!=", IF_LESS | IF_GREATER},
                 {"==", IF_EQUAL},
                 {"=", IF_EQUAL},
                 {"<", IF_LESS},
                 {">", IF_GREATER}};
    const char *begin = peek_word(p).data;
    node *left = parse_sum(p);
    if (left && take(p, "in"))
        return parse_membership(p, begin, left);
    for (size_t i = 0; left && i < COUNT_OF(SIGNS); i++) {
        if (!take(p, SIGNS[i].sign))
            continue;
        const char *second = peek_word(p).data;
        node *right = parse_sum(p);
        if (right && left->kind != NODE_FIELD && right->kind != NODE_FIELD &&
            no_text(p, begin, left))
            no_text(p, second, right);
        node *added = add(p, NODE_COMPARE, left, right);
        if (added)
            added->outcomes = SIGNS[i].outcomes;
        return added;
    }
    return no_text(p, begin, left);
}

static node *parse_not(parser *p) {
    return take(p, "not") ? add(p, NODE_NOT, parse_nested(p, parse_not), NULL)
                          : parse_comparison(p);
}

static node *parse_and(parser *p) {
    node *left = parse_not(p);
    while (left && take(p, "and"))
        left = add(p, NODE_AND, left, parse_not(p));
    return left;
}

static node *parse_or(parser *p) {
    node *left = parse_and(p);
    while (left && take(p, "or"))
        left = add(p, NODE_OR, left, parse_and(p));
    return left;
}

static node *parse_whole(parser *p) {
    span text = span_trim(span_of(p->text));
    if (strcmp(p->option, "by") != 0 || !text_is_any(text, "move label"))
        return parse_or(p);
    node *added = add(p, span_is(text, "move") ? NODE_MOVE : NODE_LABEL, NULL, NULL);
    added->usage_bit = p->made->required = 1;
    p->at = span_end(text);
    return added;
}

where *where_parse(const char *text, const char *option, failure *error) {
    parser p = {allocate(1, sizeof(where), error), text, text, 0, error, option};
    if (p.made && (p.made->strings = allocate_text(error, "%s", text)) &&
        (p.made->root = parse_whole(&p)) && *peek_word(&p).data)
        mistake(&p, p.at, "expected 'and' or 'or'");
    if (p.made && !failed(error)) {
        p.made->option = option;
        return p.made;
    }
    where_free(p.made);
    return NULL;
}

void where_free(where *freed) {
    if (freed)
        free(freed->strings);
    free(freed);
}
