#include "trees/growing.h"

#define MOVES_MOST 5000000

growing_tree growing_new(tree_plan *plan) {
    return (growing_tree){plan,
                          {plan->error, .simd = plan->simd, .min_count = plan->min_count},
                          spill_new(plan->tmp, plan->error)};
}

static bool add_game(growing_tree *to, const waiting_game *game) {
    move_tree *tree = &to->tree;
    board start = game->start;
    tree->max_ply = MIN(game->max_ply, to->plan->max_ply);
    /* A buffer that grows is there twice. */
    size_t most = to->plan->memory / 3;
    if (tree_size(tree) + game->size / sizeof(move) > MOVES_MOST || tree_memory(tree) > most)
        return fail(
            tree->error, FENDEX_NO_MEMORY,
            "the tree has over %zu moves, and %s; --min-count and --max-ply make a smaller one",
            MIN(tree_size(tree), MOVES_MOST),
            tree_memory(tree) > most ? "more need more --memory" : "no more are written");
    return tree_add_script(tree, tree_add_start(tree, &start), &start,
                           (span){(const char *)(game + 1), game->size}, game->result);
}

bool growing_add(growing_tree *to, span games) {
    bool waits = to->plan->min_count > 1;
    if (waits && !spill_append(&to->waiting, games))
        return false;
    for (const waiting_game *next; games.size;
         games = span_from(games, sizeof *next + next->size)) {
        next = (const waiting_game *)games.data;
        to->plan->games++;
        to->steps += MIN(next->size / sizeof(move), to->plan->max_ply);
        if (!waits && !add_game(to, next))
            return false;
    }
    return true;
}

static void add_waiting(growing_tree *to, bool only_counts) {
    spill_cursor games = spill_cursor_at(&to->waiting, 0, spill_size(&to->waiting), 256 * KIB);
    to->tree.only_counts = only_counts;
    for (const waiting_game *next;
         !failed(to->plan->error) && (next = (const void *)spill_peek(&games, sizeof *next));) {
        size_t size = sizeof *next + next->size;
        if ((next = (const void *)spill_peek(&games, size)) && add_game(to, next))
            spill_skip(&games, size);
    }
    buffer_free(&games.window);
}

void growing_finish(growing_tree *done, bool puts_most_played_first, tree_writer *writer) {
    tree_plan *plan = done->plan;
    move_tree *tree = &done->tree;
    tree->count_slots = MIN(4 * done->steps + KIB, plan->memory / 4 / sizeof *tree->counts);
    if (spill_size(&done->waiting) &&
        (tree->counts = allocate(tree->count_slots, sizeof *tree->counts, plan->error))) {
        add_waiting(done, true);
        add_waiting(done, false);
    }
    writer->tree = tree;
    if (!failed(plan->error) && tree_settle(tree, puts_most_played_first)) {
        for (EACH_ITEM(tree_start, each, &tree->starts)) {
            const tree_node *first = tree_at(tree, each->node);
            if (!first->first_child && plan->min_count > 1)
                continue;
            print_heading(writer->to, span_of(""), &each->position, RESULT_UNKNOWN, CASTLING_XFEN);
            tree_write_moves(writer, each, RESULT_UNKNOWN);
            plan->trees++;
        }
    }
    plan->moves = writer->moves;
    tree_free(tree);
    spill_free(&done->waiting);
}
