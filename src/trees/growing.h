/* A tree while its games come, whatever they come from. */
#pragma once

#include "forms/writing.h"
#include "io/spill.h"
#include "trees/trees.h"

/* A game as it waits is this, and its script. */
typedef struct __attribute__((packed, may_alias)) {
    board start;
    uint64_t max_ply;
    uint32_t size;
    game_result result;
} waiting_game;

typedef struct {
    tree_plan *plan;
    move_tree tree;
    spill waiting; /* under --min-count, until all have been counted */
    uint64_t steps;
} growing_tree;

growing_tree growing_new(tree_plan *plan);

/* Takes any number of waiting games. */
bool growing_add(growing_tree *to, span games);

/* Settles the tree, prints it by a writer that has all but its tree, and frees it. */
void growing_finish(growing_tree *done, bool puts_most_played_first, tree_writer *writer);
