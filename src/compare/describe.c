/* What both kinds of comparison ask of the index about a node. */
#include "compare/compare.h"

#include "forms/writing.h"

span compare_key(comparer *own, const compared_node *node, int *image) {
    record read = {0};
    *image = reader_identify_played(index_queries(own->index), &read, &node->position);
    return read.key;
}

bool compare_list_moves(comparer *own, const compared_node *node) {
    int image;
    const position_summary *summary =
        index_summary_of_key(own->index, compare_key(own, node, &image));
    own->moves.size = 0;
    return summary &&
           summary_append_moves(summary, &node->position, image, &own->moves, &own->job->error);
}

/* Gives the finding the opening name of the last named position on its path. */
static void find_name(comparer *own, const uint32_t *path, uint32_t plies, finding *what) {
    for (uint32_t ply = plies + 1;
         own->has_names && !what->name.size && !what->eco.size && ply--;) {
        span key = compare_key(own, compared_at(own, path[ply]), &(int){0});
        if (!index_find_name(own->index, key, &what->eco, &what->name))
            return;
    }
}

void compare_print(comparer *own, printer *to, uint32_t node, finding *what) {
    const compared_node *at = compared_at(own, node);
    if (!tree_path(&own->lines, node, &own->path))
        return;
    const uint32_t *path = BUFFER_ITEMS(uint32_t, &own->path);
    own->texts.text.size = 0;
    for (uint32_t ply = 0; ply < at->ply; ply++) {
        const board *before = &compared_at(own, path[ply])->position;
        print(&own->texts, ply ? " " : "");
        if (!ply || before->turn == WHITE)
            print_move_number(&own->texts, before);
        print_san(&own->texts, before, tree_at(&own->lines, path[ply + 1])->played);
    }
    find_name(own, path, at->ply, what);
    what->start = &compared_at(own, path[0])->position;
    what->position = &at->position;
    what->moves = buffer_span(&own->texts.text);
    what->key = compare_key(own, at, &(int){0});
    what->place = (fendex_place){at->source, at->line, .game = at->game, .ply = at->ply};
    if (buffer_ok(&own->texts.text, &own->job->error))
        print_finding(to, what, own->job->options.format);
}
