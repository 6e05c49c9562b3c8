#include "forms/writing.h"

void print_fen(printer *to, const record *of, const write_options *options) {
    position_key clean;
    const board *position = record_board(of);
    record_clean_fen(of, &options->reading->rules, options->castling, &clean);
    print_span(to, key_span(&clean));
    print(to, " ");
    print_number(to, position->halfmove);
    print(to, " ");
    print_number(to, MAX(position->fullmove, 1));
}

void print_points(printer *to, const fields *known) {
    if (!(known->has & HAS_FRACTION)) {
        print(to, (const char *[]){"", "1.0", "0.5", "0.0"}[known->result]);
        return;
    }
    char digits[24];
    span text = span_between(
        digits, text_write_count(digits, (uint64_t)known->fraction + 10ULL * WHOLE_POINT));
    while (text.size > 3 && span_ends(text, "0"))
        text.size--;
    digits[0] = digits[1];
    digits[1] = '.';
    buffer_append(&to->text, text);
}

void print_uci(printer *to, const board *position, move played) {
    char text[MOVE_TEXT_ROOM];
    move_write_uci(move_for_key(position, played, IMAGE_SAME), text);
    print(to, text);
}

void print_san(printer *to, const board *position, move played) {
    char text[MOVE_TEXT_ROOM];
    move_write_san(position, played, text);
    print(to, text);
}

void print_line(printer *to, board position, const buffer *moves,
                void (*print_move)(printer *to, const board *position, move played)) {
    for (size_t i = 0; i < BUFFER_COUNT(move, moves); i++) {
        print(to, i ? " " : "");
        print_move(to, &position, BUFFER_ITEMS(move, moves)[i]);
        move_play(&position, BUFFER_ITEMS(move, moves)[i]);
    }
}

const buffer *solution_of(const record *of) {
    reader *in = reader_of(of);
    in->solution.size = 0;
    /* Under --take all, a game's first position is one among many. */
    if (!of->game.whole || in->options->take != TAKE_ALL) {
        span text = record_solution(of, &in->field_room);
        span illegal = line_parse(record_board(of), text, &in->solution);
        if (illegal.size && in->solution.size)
            record_doubt(of, UNREAD_MOVE, 0, illegal);
    }
    if (!in->solution.size && (record_fields(of)->has & HAS_MOVE))
        BUFFER_ADD(move, &in->solution, record_fields(of)->best);
    return &in->solution;
}

span name_of(const record *of) {
    span own = is_named_by_label(reader_of(of)) ? of->label : record_field(of, "id");
    return own.size ? own : reader_of(of)->filled_name;
}

static void note_cell(void *has_cells, const named_cell *each) {
    (void)each;
    *(bool *)has_cells = true;
}

span label_to_write(const record *of, const write_options *options) {
    const reader *in = reader_of(of);
    bool has_cells = in->layout->label_joins_cells;
    if (!options->has_all_columns || in->layout->label_is_name)
        return of->label.size || in->layout->label_is_name != is_named_by_label(in)
                   ? of->label
                   : in->filled_name;
    if (!has_cells && in->layout->form->each_cell)
        in->layout->form->each_cell(of, note_cell, &has_cells);
    return has_cells || !of->label.size ? name_of(of) : of->label;
}

span tag_value(span tags, const char *name) {
    span found = span_of("");
    while (tags.size) {
        span each = take_terminated(&tags);
        span value = take_terminated(&tags);
        found = span_is(each, name) ? value : found;
    }
    return found;
}

/* A NUL would end the text, so another control character stands for it. */
static void append_tag_text(buffer *to, span text) {
    for (const char *nul; (nul = span_find(text, '\0'));) {
        buffer_append(to, span_between(text.data, nul));
        buffer_append_byte(to, '\1');
        text = span_between(nul + 1, span_end(text));
    }
    buffer_append(to, text);
    buffer_append_byte(to, '\0');
}

void append_tag(buffer *to, span name, span value) {
    if (!name.size || !value.size)
        return;
    append_tag_text(to, name);
    append_tag_text(to, value);
}
