/* The moves of PGN in the standard's export format, in lines under 80 columns. */
#include "forms/writing.h"

#define LINE_WIDTH 79
/* Of a longer line, a comment on a transposition names only the end. */
#define PLIES_NAMED 30

void print_wrapped(printer *to, size_t *column, span word) {
    bool wraps = *column && *column + 1 + word.size > LINE_WIDTH;
    print(to, wraps ? "\n" : *column ? " " : "");
    *column = (wraps || !*column ? 0 : *column + 1) + word.size;
    print_span(to, word);
}

static char *write_move(char *to, const board *position, move played, bool needs_number) {
    if (position->turn == WHITE || needs_number)
        to = stpcpy(text_write_count(to, MAX(position->fullmove, 1)),
                    position->turn == WHITE ? ". " : "... ");
    move_write_san(position, played, to);
    return strchr(to, '\0');
}

void print_main_line(printer *to, size_t *column, board position, const move *moves, size_t count) {
    position.fullmove = MAX(position.fullmove, 1);
    for (size_t i = 0; i < count; i++) {
        char word[32];
        print_wrapped(to, column, span_between(word, write_move(word, &position, moves[i], !i)));
        move_play(&position, moves[i]);
    }
}

/* A bracket joins its neighbour, so each word is held until the next is known. */
static void put(tree_writer *w, span word) {
    if (w->held.size && (w->is_in_comment || !span_ends(buffer_span(&w->held), "("))) {
        print_wrapped(w->to, &w->column, buffer_span(&w->held));
        w->held.size = 0;
    }
    buffer_append(&w->held, word);
}

void tree_write_comment(tree_writer *w, span text) {
    put(w, span_of("{"));
    for (span word; (word = text_take_word(&text)).size; w->is_in_comment = true) {
        /* A line that starts with % would be an escape. */
        bool joins = !w->is_in_comment || span_starts(word, "%");
        if (joins && w->is_in_comment)
            buffer_append_byte(&w->held, ' ');
        if (!joins)
            put(w, span_of(""));
        for (size_t i = 0; i < word.size; i++) {
            char c = word.data[i];
            buffer_append_byte(&w->held, (char)(c == '{'                 ? '('
                                                : c == '}'               ? ')'
                                                : (unsigned char)c < ' ' ? '?'
                                                                         : c));
        }
    }
    buffer_append_byte(&w->held, '}');
    w->is_in_comment = false;
    w->needs_number = true;
}

static bool has_comment(const move_tree *in, uint32_t node, span text) {
    for (uint32_t next = node ? tree_at(in, node)->first_note : 0; next;) {
        span note = tree_take_note(in, &next);
        if (*note.data == '{' && span_equal(span_from(note, 1), text))
            return true;
    }
    return false;
}

/* Leaves out the comments that the node `beside` has too. */
static void write_notes(tree_writer *w, uint32_t node, char kind, uint32_t beside) {
    for (uint32_t next = tree_at(w->tree, node)->first_note; next;) {
        span note = tree_take_note(w->tree, &next);
        if (*note.data == kind && kind == '$')
            put(w, note);
        else if (*note.data == kind && !has_comment(w->tree, beside, span_from(note, 1)))
            tree_write_comment(w, span_from(note, 1));
    }
}

static void write_transposition(tree_writer *w, uint32_t into) {
    if (!tree_path(w->tree, into, &w->path))
        return;
    size_t count = BUFFER_COUNT(uint32_t, &w->path);
    board position = w->start;
    buffer_assign(&w->text, span_of(count == 1 ? TRANSPOSES "the first position" : TRANSPOSES));
    for (size_t i = 1, first = count > PLIES_NAMED ? count - PLIES_NAMED : 1; i < count; i++) {
        char word[32] = " ";
        move played = tree_at(w->tree, BUFFER_ITEMS(uint32_t, &w->path)[i])->played;
        if (i >= first)
            buffer_append(&w->text,
                          span_between(word, write_move(word + 1, &position, played, i == first)));
        move_play(&position, played);
    }
    tree_write_comment(w, buffer_span(&w->text));
}

/* `position` is that after the node's move. */
static void write_all_notes(tree_writer *w, uint32_t number, const board *position) {
    const tree_node *node = tree_at(w->tree, number);
    write_notes(w, number, '$', 0);
    write_notes(w, number, '{', 0);
    if (w->annotate)
        w->annotate(w, number, position);
    if (node->position != number)
        write_transposition(w, node->position);
    if (node->first_child)
        write_notes(w, node->first_child, NOTE_BEFORE_MOVE, number);
}

/* Plays the move too. */
static void write_node(tree_writer *w, uint32_t number, board *position) {
    char word[32];
    move played = tree_at(w->tree, number)->played;
    put(w, span_between(word, write_move(word, position, played, w->needs_number)));
    w->needs_number = false;
    w->moves++;
    move_play(position, played);
    write_all_notes(w, number, position);
    printer_relieve(w->to);
}

static void write_line(tree_writer *w, uint32_t number, board position, size_t depth) {
    if (depth > NESTING_MAX)
        fail(w->tree->error, FENDEX_BAD_INPUT,
             "the side lines would nest deeper than 256; --min-count and --max-ply make a smaller "
             "tree");
    for (; (number = tree_at(w->tree, number)->first_child) && !failed(w->tree->error);) {
        board before = position;
        write_node(w, number, &position);
        for (uint32_t other = number; (other = tree_at(w->tree, other)->next_sibling);) {
            board after = before;
            put(w, span_of("("));
            write_notes(w, other, NOTE_BEFORE_MOVE, 0);
            w->needs_number = true;
            write_node(w, other, &after);
            write_line(w, other, after, depth + 1);
            buffer_append_byte(&w->held, ')');
            w->needs_number = true;
        }
    }
}

void tree_write_moves(tree_writer *w, const tree_start *first, game_result result) {
    w->start = first->position;
    w->start.fullmove = MAX(w->start.fullmove, 1);
    w->column = 0;
    w->needs_number = true;
    write_all_notes(w, first->node, &w->start);
    write_line(w, first->node, w->start, 0);
    put(w, span_of(result_text(result)));
    put(w, span_of(""));
    print(w->to, "\n\n");
    BUFFERS_OK(w->tree->error, &w->held, &w->path, &w->text);
    BUFFERS_FREE(&w->held, &w->path, &w->text);
}
