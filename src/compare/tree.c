#include "compare/tree.h"

static uint32_t add_child(tree *to, uint32_t parent, move played) {
    tree_node *child = buffer_extend(&to->nodes, sizeof *child);
    if (!child)
        return parent;
    *child = *tree_at(to, parent);
    tree_at(to, parent)->has_children = true;
    child->has_children = false;
    child->parent = parent;
    child->ply++;
    child->played = played;
    move_play(&child->position, played);
    return (uint32_t)tree_size(to) - 1;
}

bool tree_add_game(tree *to, const record *game, const char *source_name, failure *error) {
    const whole_game *whole = game->game.whole;
    uint32_t now = (uint32_t)tree_size(to);
    bool has_move = false; /* in the current line, so that a side line has one to replace */
    BUFFER_ADD(tree_node, &to->nodes, *whole->start, NO_NODE, .source = source_name,
               .line = game->line, .game = game->game.number);
    to->stack.size = 0;
    for (size_t i = 0; i < whole->step_count && !to->nodes.failed && !to->stack.failed; i++) {
        if (whole->steps[i] == SIDE_LINE_OPENS) {
            BUFFER_ADD(uint64_t, &to->stack, (uint64_t)now << 1 | has_move);
            now = has_move ? tree_at(to, now)->parent : now;
            has_move = false;
        } else if (whole->steps[i] == SIDE_LINE_CLOSES) {
            to->stack.size -= sizeof(uint64_t);
            uint64_t left = BUFFER_ITEMS(uint64_t, &to->stack)[BUFFER_COUNT(uint64_t, &to->stack)];
            now = (uint32_t)(left >> 1);
            has_move = left & 1;
        } else {
            now = add_child(to, now, whole->steps[i]);
            has_move = true;
        }
    }
    return BUFFERS_OK(error, &to->nodes, &to->stack);
}

bool tree_add_tree(tree *to, const tree *more, failure *error) {
    size_t first = tree_size(to);
    buffer_append(&to->nodes, buffer_span(&more->nodes));
    for (size_t i = first; i < tree_size(to); i++)
        tree_at(to, i)->parent += tree_at(to, i)->parent == NO_NODE ? 0 : (uint32_t)first;
    return buffer_ok(&to->nodes, error);
}

const uint32_t *tree_path(tree *of, uint32_t last, failure *error) {
    of->stack.size = 0;
    uint32_t *path = buffer_extend(&of->stack, (tree_at(of, last)->ply + 1) * sizeof *path);
    for (uint32_t at = last; path && at != NO_NODE; at = tree_at(of, at)->parent)
        path[tree_at(of, at)->ply] = at;
    buffer_ok(&of->stack, error);
    return path;
}
