/* A parsed expression, as where_parse.c hands it to where.c. */
#pragma once

#include "record/terms.h"

typedef enum {
    NODE_NUMBER,
    NODE_TEXT,
    NODE_TERM,
    NODE_FIELD,
    NODE_ABS,
    NODE_FLOOR,
    NODE_NEGATE,
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_MULTIPLY,
    NODE_DIVIDE,
    NODE_IN,
    NODE_MOVE, /* this and the next are a whole expression of --by */
    NODE_LABEL,
    NODE_NOT,
    NODE_AND,
    NODE_OR,
    NODE_COMPARE
} node_kind;

/* The outcomes for which a comparison holds. */
enum { IF_LESS = 1, IF_EQUAL = 2, IF_GREATER = 4 };

typedef struct node node;

struct node {
    node_kind kind;
    const node *left;
    const node *right;
    double number;
    unsigned outcomes;
    uint64_t usage_bit;
    const term *term;
    term_argument argument; /* its name is also the value of NODE_TEXT */
};

#define WHERE_NODES_MAX 2048

struct where {
    const node *root;
    char *strings; /* a copy of the text, with terminators for its closing quotes */
    const char *option;
    size_t bits_taken;
    uint64_t required; /* the bits of the terms that some record must have */
    bool looks_at_position;
    size_t count;
    node nodes[WHERE_NODES_MAX];
};
