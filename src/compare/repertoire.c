/* The nodes are sorted by their keys, which brings transpositions together. */
#include "compare/compare.h"

#include <stdlib.h>

typedef struct {
    board_key key;
    uint32_t node;
    move played; /* as the key has it, where the entry stands for the move that leads to its node */
} keyed_node;

typedef struct {
    uint32_t node;
    fendex_move played;
} gap;

static int compare_keys(const void *one, const void *other) {
    return span_compare(board_key_span(one), board_key_span(other));
}

static int by_key_and_node(const void *one, const void *other) {
    int order = compare_keys(one, other);
    return order ? order
                 : THREE_WAY(((const keyed_node *)one)->node, ((const keyed_node *)other)->node);
}

static int most_played_first(const void *one, const void *other) {
    const gap *a = one;
    const gap *b = other;
    if (a->played.games != b->played.games)
        return THREE_WAY(b->played.games, a->played.games);
    return a->node != b->node ? THREE_WAY(a->node, b->node) : strcmp(a->played.uci, b->played.uci);
}

static int by_node(const void *one, const void *other) {
    uint32_t a = (*(const keyed_node *const *)one)->node;
    uint32_t b = (*(const keyed_node *const *)other)->node;
    return THREE_WAY(a, b);
}

/* Returns their number, or 0 on failure. */
static size_t sort(comparer *own, buffer *items, size_t size,
                   int (*order)(const void *, const void *)) {
    buffer_ok(items, &own->job->error);
    return failed(&own->job->error) ? 0 : buffer_sort(items, size, order);
}

static bool is_own_turn(const comparer *own, const compared_node *node) {
    return node->position.turn == (own->job->options.side == SIDE_WHITE ? WHITE : BLACK);
}

static keyed_node key_node(comparer *own, const compared_node *node, uint32_t number, move played) {
    int image;
    keyed_node keyed = {.node = number};
    board_key_from_text(compare_key(own, node, &image), &keyed.key);
    keyed.played = move_for_key(&node->position, played, image);
    return keyed;
}

static void add_gaps_at(comparer *own, uint32_t number, const buffer *positions, buffer *gaps) {
    const compared_node *node = compared_at(own, number);
    if (!compare_list_moves(own, node))
        return;
    for (EACH_ITEM(fendex_move, each, &own->moves)) {
        compared_node after = *node;
        move legal = first_legal_move(&node->position, span_of(each->uci));
        if (legal == NULL_MOVE || each->games < own->job->options.min_count)
            continue;
        move_play(&after.position, legal);
        keyed_node reached = key_node(own, &after, 0, NULL_MOVE);
        if (!bsearch(&reached, positions->data, BUFFER_COUNT(keyed_node, positions), sizeof reached,
                     compare_keys))
            BUFFER_ADD(gap, gaps, number, *each);
    }
}

static void report_gaps(comparer *own, printer *to) {
    buffer positions = {0};
    buffer gaps = {0};
    for (uint32_t i = 1; i < tree_size(&own->lines); i++)
        BUFFER_PUSH(&positions, (keyed_node[]){key_node(own, compared_at(own, i), i, NULL_MOVE)});
    sort(own, &positions, sizeof(keyed_node), by_key_and_node);
    const keyed_node *last = NULL;
    for (EACH_ITEM(keyed_node, each, &positions)) {
        if (!failed(&own->job->error) && !is_own_turn(own, compared_at(own, each->node)) &&
            (!last || compare_keys(last, each) != 0))
            add_gaps_at(own, (last = each)->node, &positions, &gaps);
    }
    size_t count = sort(own, &gaps, sizeof(gap), most_played_first);
    for (size_t i = 0; i < MIN(count, own->job->options.limit); i++) {
        const gap *each = &BUFFER_ITEMS(gap, &gaps)[i];
        compare_print(own, to, each->node, &(finding){FINDING_GAP, each->played});
        printer_relieve(to);
    }
    job_set_total(own->job, "gaps", count);
    BUFFERS_FREE(&positions, &gaps);
}

/* The first entry with each other move than that of `first`, among those with its key. */
static void list_others(comparer *own, const keyed_node *first, const keyed_node *end) {
    const compared_node *from = compared_at(own, tree_at(&own->lines, first->node)->parent);
    move seen[MOVES_MAX + 1] = {first->played};
    size_t count = 1;
    int image;
    compare_key(own, from, &image);
    own->moves.size = 0;
    for (const keyed_node *each = first; each < end && compare_keys(first, each) == 0; each++) {
        size_t i = 0;
        while (i < count && seen[i] != each->played)
            i++;
        if (i < count || count == COUNT_OF(seen))
            continue;
        seen[count++] = each->played;
        const compared_node *node = compared_at(own, each->node);
        other_move other = {
            .place = {node->source, node->line, .game = node->game, .ply = node->ply - 1}};
        move_write_uci(each->played, other.played.uci);
        other.played = move_turned(other.played, from->position, image);
        BUFFER_PUSH(&own->moves, &other);
    }
    buffer_ok(&own->moves, &own->job->error);
}

static void report_conflicts(comparer *own, printer *to) {
    buffer choices = {0};
    buffer firsts = {0};
    for (uint32_t i = 1; i < tree_size(&own->lines); i++) {
        const tree_node *node = tree_at(&own->lines, i);
        if (node->parent && node->played != NULL_MOVE &&
            is_own_turn(own, compared_at(own, node->parent)))
            BUFFER_PUSH(&choices, (keyed_node[]){key_node(own, compared_at(own, node->parent), i,
                                                          node->played)});
    }
    size_t count = sort(own, &choices, sizeof(keyed_node), by_key_and_node);
    const keyed_node *all = BUFFER_ITEMS(keyed_node, &choices);
    for (size_t first = 0, end; first < count; first = end) {
        bool differs = false;
        for (end = first; end < count && compare_keys(&all[first], &all[end]) == 0; end++)
            differs |= all[end].played != all[first].played;
        if (differs)
            BUFFER_ADD(const void *, &firsts, &all[first]);
    }
    size_t found = sort(own, &firsts, sizeof(void *), by_node);
    for (size_t i = 0; i < MIN(found, own->job->options.limit); i++) {
        const keyed_node *first = BUFFER_ITEMS(const keyed_node *, &firsts)[i];
        const tree_node *node = tree_at(&own->lines, first->node);
        list_others(own, first, all + count);
        finding what = {FINDING_CONFLICT, .others = BUFFER_ITEMS(other_move, &own->moves),
                        .other_count = BUFFER_COUNT(other_move, &own->moves)};
        move_write_san(&compared_at(own, node->parent)->position, node->played, what.played.san);
        compare_print(own, to, node->parent, &what);
        printer_relieve(to);
    }
    job_set_total(own->job, "conflicts", found);
    BUFFERS_FREE(&choices, &firsts);
}

void judge_repertoire(comparer *own, printer *to) {
    report_gaps(own, to);
    report_conflicts(own, to);
}
