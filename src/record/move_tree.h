/* The lines of games as a tree. A node is a move, or the first position of some games. Node 0 is
 * none.
 *
 * A game comes as a script: its steps (whole_game.h), and among them its notes. A note is a NAG, as
 * in "$5", or a comment, as in "{Good". */
#pragma once

#include "base/failure.h"
#include "chess/whole_game.h"
#include "kernel/kernel.h"

/* This step is followed by the note's size in four bytes, and by the note. */
#define NOTE_FOLLOWS (SIDE_LINE_CLOSES + 1)
/* In the tree, a comment that opens a side line starts with this in place of its brace. */
#define NOTE_BEFORE_MOVE '<'
/* Starts the comment on a line that transposes. It is made anew for each tree, and so never read.
 */
#define TRANSPOSES "Transposes into: "

typedef struct {
    uint32_t parent; /* it was added before */
    uint32_t first_child;
    uint32_t next_sibling;
    uint32_t position; /* the node that has the moves from here: itself, unless it transposes */
    uint32_t first_note;
    uint32_t last_note;
    uint32_t games;
    uint32_t
        results[3]; /* of those that have it in their main line: White's wins, draws, Black's */
    uint32_t mark;  /* the last of those games; in a settled tree, its user's */
    move played;
} tree_node;

typedef struct {
    board position;
    uint32_t node;
} tree_start;

/* Zero it, and set the first two. */
typedef struct {
    failure *error;
    uint64_t max_ply;
    /* With a kernel, lines that reach one position go on together, and so do games with one first
     * position. */
    const kernel *simd;
    /* A tree of the common moves alone sees all scripts twice. The first time it only counts them,
     * roughly but never too low. */
    uint16_t *counts;
    size_t count_slots;
    uint64_t min_count;
    bool only_counts;
    uint32_t games;
    buffer nodes;
    buffer starts;
    buffer texts; /* the notes, and the keys of the positions */
    buffer slots; /* a hash set of those */
    size_t text_count;
    buffer stack;
} move_tree;

static inline tree_node *tree_at(const move_tree *of, size_t number) {
    return &BUFFER_ITEMS(tree_node, &of->nodes)[number];
}

static inline size_t tree_size(const move_tree *of) {
    return BUFFER_COUNT(tree_node, &of->nodes);
}

static inline size_t tree_memory(const move_tree *of) {
    return of->nodes.size + of->starts.size + of->texts.size + of->slots.size;
}

static inline span script_of_steps(const whole_game *of) {
    return (span){(const char *)(of->step_count ? of->steps : of->moves),
                  MAX(of->step_count, of->plies) * sizeof(move)};
}

void script_add_note(buffer *script, span note);

/* Returns the node of a first position; 0 on failure, and while it only counts. */
uint32_t tree_add_start(move_tree *to, const board *start);

/* Adds a game from that node. A move or a note that is there already is not added again. Fails for
 * an illegal move. */
bool tree_add_script(move_tree *to, uint32_t first, const board *start, span script,
                     game_result result);

/* Goes through a node's notes, from `*number`, which starts as its `first_note`. */
span tree_take_note(const move_tree *of, uint32_t *number);

/* Ends the adding to a tree with a kernel. It drops the rare moves, and hangs each position's moves
 * on the shortest line to it. Of equal ones that is the first, so a tree that is read again settles
 * alike. */
bool tree_settle(move_tree *all, bool puts_most_played_first);

/* The nodes from a first position to this one, as an array of uint32_t. */
bool tree_path(const move_tree *of, uint32_t last, buffer *into);

void tree_clear(move_tree *emptied);
void tree_free(move_tree *freed);
