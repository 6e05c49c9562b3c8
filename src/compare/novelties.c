/* A line may come back to the index by a transposition, so it is searched from its end. */
#include "compare/compare.h"

/* Each finding repeats its line, so those of one game have no bound. */
#define HELD_FINDINGS_MAX MIB

/* For a node at which a line has left the index. */
static void report_if_new(comparer *own, const tree_node *node) {
    uint32_t parent = node->parent;
    move played = node->played;
    const board *position = &compared_at(own, parent)->position;
    finding what = {FINDING_NEW};
    char uci[MOVE_TEXT_ROOM];
    if (!compare_list_moves(own, compared_at(own, parent)))
        return;
    move_write_uci(move_for_key(position, played, IMAGE_SAME), uci);
    what.known = BUFFER_ITEMS(fendex_move, &own->moves);
    what.known_count = BUFFER_COUNT(fendex_move, &own->moves);
    uint64_t games = 0;
    for (size_t i = 0; i < what.known_count; i++) {
        if (strcmp(what.known[i].uci, uci) == 0)
            return;
        games += what.known[i].games;
    }
    if (games < MAX(own->job->options.min_count, 1))
        return;
    if (own->found++ >= own->job->options.limit)
        return;
    move_write_san(position, played, what.played.san);
    compare_print(own, &own->findings.text, parent, &what);
    items_end_one(&own->findings);
}

/* Whether the index has the position. This asks for its summary, which the index caches, because
 * its moves are wanted next. */
static bool is_held(comparer *own, id_sieve *sieve, const compared_node *node) {
    span key = compare_key(own, node, &(int){0});
    return id_sieve_may_have(sieve, own->index, hash_of(key)) &&
           index_summary_of_key(own->index, key);
}

void find_novelties(comparer *own, id_sieve *sieve, scan_worker *worker) {
    const move_tree *lines = &own->lines;
    for (size_t i = tree_size(lines); i-- > 1;) {
        compared_node *node = compared_at(own, i);
        node->is_unknown = (node->has_unknown_line || !tree_at(lines, i)->first_child) &&
                           !is_held(own, sieve, node);
        compared_at(own, tree_at(lines, i)->parent)->has_unknown_line |= node->is_unknown;
    }
    for (size_t i = 2; i < tree_size(lines) && !failed(&own->job->error); i++) {
        const tree_node *node = tree_at(lines, i);
        if (!compared_at(own, i)->is_unknown || compared_at(own, node->parent)->is_unknown)
            continue;
        report_if_new(own, node);
        if (own->findings.text.text.size > HELD_FINDINGS_MAX &&
            turnstile_enter(&worker->owner->committing, worker->current.ticket, &own->job->error))
            items_pass_on(&own->findings, scan_context(worker));
    }
}
