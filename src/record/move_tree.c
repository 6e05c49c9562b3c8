#include "record/move_tree.h"

#include <stdlib.h>

/* `texts` counts in units of this, so that an offset takes four bytes. */
#define TEXT_UNIT 4

/* A note of its owner, or a key that is reached from its owner, which is a first position or none.
 */
typedef struct {
    uint32_t owner;
    uint32_t link; /* the next note, or the position's node */
    uint32_t size;
    char bytes[];
} tree_text;

typedef struct {
    board now;
    board before;
    uint32_t node; /* of the last move; 0 where the tree lacks that */
    uint32_t node_before;
    uint32_t ply;
    bool has_move;
    bool is_past_limit;
    const char *opening; /* in the script, of a side line */
} line_in_play;

static tree_text *text_at(const move_tree *in, uint32_t number) {
    return (void *)(in->texts.data + (size_t)(number - 1) * TEXT_UNIT);
}

/* A slot has the high half of its text's hash, and that text's number. */
static bool grow_slots(move_tree *all) {
    size_t count = MAX(4 * BUFFER_COUNT(uint64_t, &all->slots), 64);
    buffer old = all->slots;
    all->slots = (buffer){0};
    uint64_t *slots = buffer_extend(&all->slots, count * sizeof *slots);
    if (slots)
        memset(slots, 0, all->slots.size);
    for (EACH_ITEM(uint64_t, each, &old)) {
        size_t place = (*each >> 32) * count >> 32;
        while (slots && *each && slots[place])
            place = (place + 1) & (count - 1);
        if (slots)
            slots[place] |= *each;
    }
    buffer_free(&old);
    return buffer_ok(&all->slots, all->error);
}

/* Returns the text's number, or 0 on failure. */
static uint32_t intern(move_tree *all, uint32_t owner, span bytes, bool *is_new) {
    if (4 * all->text_count >= 3 * BUFFER_COUNT(uint64_t, &all->slots) && !grow_slots(all))
        return 0;
    uint64_t *slots = BUFFER_ITEMS(uint64_t, &all->slots);
    size_t count = BUFFER_COUNT(uint64_t, &all->slots);
    uint64_t hash = XXH3_64bits_withSeed(bytes.data, bytes.size, owner) >> 32;
    size_t place = hash * count >> 32;
    for (; slots[place]; place = (place + 1) & (count - 1)) {
        const tree_text *held =
            slots[place] >> 32 == hash ? text_at(all, (uint32_t)slots[place]) : NULL;
        if (held && held->owner == owner && span_equal((span){held->bytes, held->size}, bytes))
            return (uint32_t)slots[place];
    }
    size_t number = all->texts.size / TEXT_UNIT + 1;
    tree_text *added =
        number <= UINT32_MAX
            ? buffer_extend(&all->texts,
                            (sizeof *added + bytes.size + TEXT_UNIT - 1) / TEXT_UNIT * TEXT_UNIT)
            : NULL;
    if (!added)
        return fail_memory(all->error);
    *added = (tree_text){owner, 0, (uint32_t)bytes.size};
    span_copy(added->bytes, bytes);
    slots[place] = hash << 32 | number;
    all->text_count++;
    *is_new = true;
    return (uint32_t)number;
}

static uint32_t add_node(move_tree *to, uint32_t parent, move played) {
    if (!tree_size(to))
        BUFFER_ADD(tree_node, &to->nodes, 0);
    uint32_t number = (uint32_t)tree_size(to);
    BUFFER_ADD(tree_node, &to->nodes, parent, .position = number, .played = played);
    return buffer_ok(&to->nodes, to->error) ? number : 0;
}

/* The node that has a position's moves. For a new position that is `own`, or where that is 0, a new
 * node without a parent. */
static uint32_t find_position(move_tree *in, uint32_t first, const board *position, uint32_t own) {
    board_key key;
    bool is_new = false;
    in->simd->key_from_board(position, &(key_rules){0}, &key);
    uint32_t number = intern(in, first, board_key_span(&key), &is_new);
    if (is_new)
        text_at(in, number)->link = own ? own : add_node(in, 0, NULL_MOVE);
    return number ? text_at(in, number)->link : 0;
}

uint32_t tree_add_start(move_tree *to, const board *start) {
    if (to->only_counts)
        return 0;
    size_t size = tree_size(to);
    uint32_t first = to->simd ? find_position(to, 0, start, 0) : add_node(to, 0, NULL_MOVE);
    if (tree_size(to) > size)
        BUFFER_ADD(tree_start, &to->starts, *start, first);
    if (tree_size(to) > size && to->simd)
        find_position(to, first, start, first);
    return buffer_ok(&to->starts, to->error) && !failed(to->error) ? first : 0;
}

void script_add_note(buffer *script, span note) {
    BUFFER_PUSH(script, &(move){NOTE_FOLLOWS});
    BUFFER_PUSH(script, &(uint32_t){(uint32_t)note.size});
    buffer_append(script, note);
}

static unsigned take_step(span *script, span *note) {
    move step;
    uint32_t size = 0;
    memcpy(&step, script->data, sizeof step);
    *script = span_from(*script, sizeof step);
    if (step != NOTE_FOLLOWS)
        return step;
    span_copy((char *)&size, span_head(*script, sizeof size));
    *note = span_head(span_from(*script, sizeof size), size);
    *script = span_after(*script, *note);
    return step;
}

static void add_note(move_tree *to, uint32_t node, span note) {
    bool is_new = false;
    uint32_t number = node && note.size ? intern(to, node, note, &is_new) : 0;
    if (!is_new)
        return;
    tree_node *owner = tree_at(to, node);
    *(owner->first_note ? &text_at(to, owner->last_note)->link : &owner->first_note) = number;
    owner->last_note = number;
}

span tree_take_note(const move_tree *of, uint32_t *number) {
    const tree_text *note = text_at(of, *number);
    *number = note->link;
    return (span){note->bytes, note->size};
}

/* Those that a side line has before its first move, or in place of one. */
static void add_opening_notes(move_tree *to, line_in_play *line) {
    buffer changed = {0};
    span note = {0};
    for (span left = {line->opening, SIZE_MAX / 2};
         take_step(&left, &note) == NOTE_FOLLOWS && buffer_assign(&changed, note).size;) {
        if (line->has_move && *changed.data == '{')
            *changed.data = NOTE_BEFORE_MOVE;
        add_note(to, line->node, buffer_span(&changed));
    }
    buffer_ok(&changed, to->error);
    buffer_free(&changed);
    line->opening = NULL;
}

static bool may_be_common(const move_tree *in, const board *position, move played) {
    bitboard planes[4];
    board_planes(position, planes);
    uint16_t *count =
        &in->counts[XXH3_64bits_withSeed(planes, sizeof planes, played) % in->count_slots];
    *count = (uint16_t)(*count + (in->only_counts && *count < UINT16_MAX));
    return !in->only_counts && *count >= MIN(in->min_count, UINT16_MAX);
}

static uint32_t find_child(move_tree *in, uint32_t parent, move played, bool *is_new) {
    uint32_t last = 0;
    for (uint32_t each = tree_at(in, parent)->first_child; each;
         each = tree_at(in, last = each)->next_sibling)
        if (tree_at(in, each)->played == played)
            return each;
    uint32_t added = add_node(in, parent, played);
    *(last ? &tree_at(in, last)->next_sibling : &tree_at(in, parent)->first_child) = added;
    *is_new = added;
    return added;
}

CLONED static bool play(move_tree *to, uint32_t first, line_in_play *line, move played,
                        game_result result) {
    if ((line->is_past_limit |= line->ply >= to->max_ply))
        return true;
    if (played != NULL_MOVE && !move_is_plain(&line->now, played) &&
        !move_is_legal(&line->now, played))
        return fail(to->error, FENDEX_BAD_INDEX, "a stored game has an illegal move; run verify");
    bool is_taken = !to->counts || may_be_common(to, &line->now, played);
    bool is_new = false;
    uint32_t parent = !is_taken    ? 0
                      : line->node ? tree_at(to, line->node)->position
                                   : find_position(to, first, &line->now, 0);
    line->before = line->now;
    line->node_before = line->node;
    line->node = parent ? find_child(to, parent, played, &is_new) : 0;
    line->ply++;
    line->has_move = true;
    move_play(&line->now, played);
    if (is_new && to->simd)
        tree_at(to, line->node)->position = find_position(to, first, &line->now, line->node);
    tree_node *own = line->node ? tree_at(to, line->node) : NULL;
    if (own && own->mark != to->games) {
        own->mark = to->games;
        own->games++;
        if (result)
            own->results[result - RESULT_WHITE]++;
    }
    return !failed(to->error);
}

bool tree_add_script(move_tree *to, uint32_t first, const board *start, span script,
                     game_result result) {
    line_in_play line = {*start, .node = first};
    span note = {0};
    to->games++;
    to->stack.size = 0;
    while (script.size >= sizeof(move) && (first || to->only_counts)) {
        unsigned step = take_step(&script, &note);
        if (step == NOTE_FOLLOWS) {
            add_note(to, line.opening || line.is_past_limit ? 0 : line.node, note);
            continue;
        }
        bool is_move = step != SIDE_LINE_OPENS && step != SIDE_LINE_CLOSES;
        if (is_move &&
            !play(to, first, &line, (move)step, to->stack.size ? RESULT_UNKNOWN : result))
            return false;
        if (line.opening && !line.is_past_limit)
            add_opening_notes(to, &line);
        if (step == SIDE_LINE_OPENS) {
            BUFFER_PUSH(&to->stack, &line);
            if (line.has_move && !line.is_past_limit)
                line = (line_in_play){line.before, .node = line.node_before, .ply = line.ply - 1};
            line.opening = script.data;
        } else if (step == SIDE_LINE_CLOSES && to->stack.size) {
            to->stack.size -= sizeof line;
            memcpy(&line, to->stack.data + to->stack.size, sizeof line);
        }
        if (!buffer_ok(&to->stack, to->error))
            return false;
    }
    return !failed(to->error);
}

static bool is_more_played(const tree_node *one, const tree_node *other) {
    return one->games != other->games ? one->games > other->games : one->played < other->played;
}

/* Gives a node the moves from its position, and adds them to the queue. */
static void take_children(move_tree *all, uint32_t number, uint32_t holder, bool sorts,
                          buffer *queue) {
    uint32_t next = tree_at(all, holder)->first_child;
    tree_at(all, holder)->first_child = 0;
    for (uint32_t each; (each = next);) {
        tree_node *child = tree_at(all, each);
        next = child->next_sibling;
        if (child->games < all->min_count)
            continue;
        uint32_t *place = &tree_at(all, number)->first_child;
        while (*place && !(sorts && is_more_played(child, tree_at(all, *place))))
            place = &tree_at(all, *place)->next_sibling;
        child->parent = number;
        child->next_sibling = *place;
        *place = each;
    }
    for (uint32_t each = tree_at(all, number)->first_child; each;
         each = tree_at(all, each)->next_sibling)
        BUFFER_PUSH(queue, &each);
}

bool tree_settle(move_tree *all, bool puts_most_played_first) {
    buffer queue = {0};
    /* Meanwhile, the mark of a position's node is the node that shows the position. */
    for (EACH_ITEM(tree_node, each, &all->nodes))
        each->mark = 0;
    for (EACH_ITEM(tree_start, each, &all->starts))
        BUFFER_PUSH(&queue, &each->node);
    for (size_t i = 0; i < BUFFER_COUNT(uint32_t, &queue); i++) {
        uint32_t number = BUFFER_ITEMS(uint32_t, &queue)[i];
        uint32_t holder = tree_at(all, number)->position;
        if (!tree_at(all, holder)->mark)
            take_children(all, tree_at(all, holder)->mark = number, holder, puts_most_played_first,
                          &queue);
        tree_at(all, number)->position = tree_at(all, holder)->mark;
    }
    for (EACH_ITEM(tree_node, each, &all->nodes))
        each->mark = 0;
    bool done = buffer_ok(&queue, all->error);
    buffer_free(&queue);
    return done;
}

bool tree_path(const move_tree *of, uint32_t last, buffer *into) {
    size_t count = 0;
    for (uint32_t at = last; at; at = tree_at(of, at)->parent)
        count++;
    into->size = 0;
    uint32_t *path = buffer_extend(into, count * sizeof *path);
    for (uint32_t at = last; path && at; at = tree_at(of, at)->parent)
        path[--count] = at;
    return buffer_ok(into, of->error);
}

void tree_clear(move_tree *emptied) {
    emptied->nodes.size = emptied->starts.size = emptied->texts.size = emptied->slots.size =
        emptied->text_count = 0;
}

void tree_free(move_tree *freed) {
    BUFFERS_FREE(&freed->nodes, &freed->starts, &freed->texts, &freed->slots, &freed->stack);
    free(freed->counts);
    freed->counts = NULL;
}
