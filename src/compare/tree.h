/* The lines of games as a tree. A node is a position, and comes after the one that it follows. */
#pragma once

#include "index/query/index.h"

#define NO_NODE UINT32_MAX

typedef struct {
    board position;
    uint32_t parent; /* NO_NODE for a game's first position */
    uint32_t ply;
    move played; /* from the parent */
    bool has_children;
    bool has_unknown_line; /* from it to an end, in which the index holds no position after it */
    bool is_unknown;       /* and it lacks this one too */
    const char *source;
    uint64_t line;
    uint64_t game;
} tree_node;

typedef struct {
    buffer nodes;
    buffer stack;
} tree;

static inline tree_node *tree_at(const tree *of, size_t number) {
    return &BUFFER_ITEMS(tree_node, &of->nodes)[number];
}

static inline size_t tree_size(const tree *of) {
    return BUFFER_COUNT(tree_node, &of->nodes);
}

/* Adds a game with its side lines. */
bool tree_add_game(tree *to, const record *game, const char *source_name, failure *error);

/* Appends another tree's nodes. */
bool tree_add_tree(tree *to, const tree *more, failure *error);

/* The numbers of the nodes from a game's first position to this one. They last until the next call.
 */
const uint32_t *tree_path(tree *of, uint32_t last, failure *error);
