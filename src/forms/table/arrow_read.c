/* From a table's rows to chunks, and from those to records. */
#include "forms/table/arrow_table.h"
#include "forms/table/json_members.h"
#include "forms/writing.h"

#include <math.h>

/* What a row weighs without its text, and a list that is not looked into. */
#define ROW_WEIGHT 8
#define LIST_WEIGHT 64
/* Text that is only carried along counts this much less: just enough to bound a chunk's JSON. */
#define CARRIED_SHARE 1024
#define DATE_SIZE (sizeof "2024.05.01" - 1)

static size_t weight_of(const arrow_table *table, table_row row) {
    size_t weight = ROW_WEIGHT;
    for (const table_column *each = table->columns; each < table->columns + table->count; each++) {
        if (!each->is_weighed && !table->options->switches.needs_bytes)
            continue;
        size_t size = is_text_kind(each->kind) ? cell_text(CELL_IN(each, row)).size
                      : each->type->n_children ? LIST_WEIGHT
                                               : 0;
        weight += each->is_weighed ? size : size / CARRIED_SHARE;
    }
    return weight;
}

bool table_take_rows(arrow_table *from, size_t weight, table_rows *into) {
    const row_run *left = &from->batches.left;
    into->first_line = from->rows_taken + 1;
    into->weight = 0;
    while (into->weight < weight && buffer_reserve(&into->runs, sizeof *left) &&
           batches_have_row(&from->batches, from->name, from->error)) {
        table_row row = {&left->batch->array, left->first};
        for (; row.number < left->end && into->weight < weight; row.number++)
            into->weight += weight_of(from, row);
        row_run taken = batches_take(&from->batches, row.number - left->first);
        from->rows_taken += (uint64_t)(taken.end - taken.first);
        BUFFER_PUSH(&into->runs, &taken);
    }
    into->are_last = into->weight < weight;
    return buffer_ok(&into->runs, from->error) && !failed(from->error);
}

void table_rows_clear(table_rows *cleared) {
    runs_clear(&cleared->runs);
    buffer_reset(&cleared->text.text);
}

void table_rows_free(table_rows *freed) {
    table_rows_clear(freed);
    buffer_free(&freed->runs);
    buffer_free(&freed->text.text);
    buffer_free(&freed->places);
    buffer_free(&freed->cell_room);
}

/* ---- A chunk's text ---- */

/* Empty for a null, and for no column. */
static span styled_text_in(const table_column *column, table_row row, buffer *room,
                           cell_style style) {
    room->size = 0;
    if (column)
        cell_print(room, CELL_IN(column, row), style);
    return buffer_span(room);
}

static span text_in(const table_column *column, table_row row, buffer *room) {
    return styled_text_in(column, row, room, column ? column->style : AS_IT_IS);
}

/* Returns where the value of `sought` starts in the line, after any quote. */
static size_t print_json(printer *to, const arrow_table *table, table_row row, buffer *room,
                         const table_column *sought) {
    size_t start = to->text.size;
    size_t place = 0;
    for (const table_column *each = table->columns; each < table->columns + table->count; each++) {
        print(to, each == table->columns ? "{" : ",");
        print_json_string(to, each->name);
        print(to, ":");
        room->size = 0;
        printed_kind kind = cell_print(room, CELL_IN(each, row), each->style);
        place = each == sought ? to->text.size - start + (kind == PRINTED_TEXT) : place;
        if (kind == PRINTED_TEXT)
            print_json_string(to, buffer_span(room));
        else
            print_span(to, kind ? buffer_span(room) : span_of("null"));
    }
    print(to, "}\n");
    return place;
}

static const table_column *position_column(const arrow_table *table, table_row row) {
    const table_column *start = table->start;
    return start && is_text_kind(start->kind) && !is_missing_text(cell_text(CELL_IN(start, row)))
               ? start
               : table->fen;
}

/* Where a row's line lies in the chunk's text. */
typedef struct {
    size_t fen_start;
    size_t end;
} line_place;

bool table_make_chunk(const arrow_table *table, table_rows *rows, chunk *made) {
    buffer *text = &rows->text.text;
    rows->places.size = 0;
    buffer_reserve(text, rows->weight);
    FOR_EACH_ROW (row, &rows->runs) {
        const table_column *position = position_column(table, row);
        size_t fen_start = text->size;
        if (table->options->switches.needs_bytes) {
            fen_start += print_json(&rows->text, table, row, &rows->cell_room, position);
        } else {
            span fen_text = position && is_text_kind(position->kind)
                                ? cell_text(CELL_IN(position, row))
                                : text_in(position, row, &rows->cell_room);
            char *room = buffer_extend(text, fen_text.size + 1);
            if (room)
                *span_copy(room, fen_text) = '\n';
        }
        BUFFER_ADD(line_place, &rows->places, fen_start, text->size);
    }
    *made = (chunk){buffer_span(text), {.line = rows->first_line}, rows->are_last, rows->are_last};
    OWN(own_pointer, &made->place)->address = rows;
    return buffer_ok(text, table->error) && buffer_ok(&rows->places, table->error) &&
           buffer_ok(&rows->cell_room, table->error);
}

/* ---- Records ---- */

typedef struct {
    table_row row;
    span fen;
    span moves;
} current_row;

static const arrow_table *table_of(const reader *in) {
    return OWN(const own_pointer, in->layout)->address;
}

static table_row row_of(const reader *in) {
    return ((const current_row *)in->current)->row;
}

/* `place` is in the row's JSON. */
static span fen_in_json(reader *in, record *read, const char *place) {
    span text = text_in(position_column(table_of(in), row_of(in)), row_of(in), &in->fen_room);
    span rest = span_between(place, span_end(read->raw));
    if (!span_find(text, '\\') && span_equal(span_head(rest, text.size), text))
        return span_head(rest, text.size);
    read->escaped = rest;
    return text;
}

static void read_row(reader *in, record *read, table_row row, const char *fen_start) {
    const arrow_table *table = table_of(in);
    current_row now = {row};
    in->current = &now;
    now.fen = in->options->switches.needs_bytes ? fen_in_json(in, read, fen_start)
                                                : span_head(read->raw, read->raw.size - 1);
    if (table->moves)
        now.moves = text_in(table->moves, row, &in->moves_room);
    if (table->label && !in->options->no_labels)
        read->label = styled_text_in(table->label, row, &in->label_room, table->label_style);
    if (now.moves.size + read->label.size > RECORD_MAX)
        reader_reject_as(in, read, PROBLEM_TOO_LONG, read->raw.data, TOO_LONG_MESSAGE);
    else
        row_read(in, read, now.fen, now.moves);
    in->current = NULL;
}

typedef struct {
    buffer *to;
    buffer times;
} tag_list;

/* A timestamp in a date's column is two tags, since PGN keeps the time of day apart. */
static void list_tag(void *context, const named_cell *each) {
    tag_list *tags = context;
    span value = each->value;
    if (value.size > DATE_SIZE && value.data[DATE_SIZE] == ' ' && value.data[4] == '.' &&
        text_is_any(each->name, DATE_NAMES)) {
        char name[64];
        char *end = stpcpy(span_copy(name, span_head(each->name, each->name.size - 4)), "Time");
        append_tag(&tags->times, span_between(name, end), span_from(value, DATE_SIZE + 1));
        value.size = DATE_SIZE;
    }
    if (!each->makes_position)
        append_tag(tags->to, each->name, value);
}

static void append_tags(const record *of, buffer *to) {
    tag_list tags = {to};
    size_t start = to->size;
    reader_of(of)->layout->form->each_cell(of, list_tag, &tags);
    to->failed |= tags.times.failed;
    for (span left = buffer_span(&tags.times); left.size && !to->failed;) {
        span name = take_terminated(&left);
        span time = take_terminated(&left);
        if (!tag_value(span_from(buffer_span(to), start), name.data).size)
            append_tag(to, name, time);
    }
    buffer_free(&tags.times);
}

typedef struct {
    reader *in;
    field_cell *found;
} role_search;

static void note_role(void *context, const named_cell *each) {
    const role_search *search = context;
    if (each->role == ROLE_COUNT || each->kind == CARRIED_NESTED || search->found[each->role].kind)
        return;
    search->found[each->role] =
        cell_of_text(buffer_assign(&search->in->cell_rooms[each->role], each->value));
    search->found[each->role].name = span_of(search->in->layout->map.names[each->role].text);
}

/* A table's fields are in its own columns, where those of JSON may be nested. */
static void printed_cells(const record *of, field_cell found[ROLE_COUNT]) {
    json_each_cell(of, note_role, &(role_search){reader_of(of), found});
}

/* For a job that comes back to a chunk when its batches are gone. */
static void read_printed_rows(reader *in, const chunk *claimed) {
    const arrow_table *table = table_of(in);
    const layout *own = in->layout;
    layout printed = *own;
    form_reader as_json = JSON_LINES_READER;
    as_json.details.append_tags = append_tags;
    as_json.named_cells = table->has_nested ? printed_cells : as_json.named_cells;
    printed.form = &as_json;
    memcpy(printed.map.columns, field_map_new().columns, sizeof printed.map.columns);
    *OWN(json_layout, &printed) =
        (json_layout){table->fen ? table->fen->name.data : "fen",
                      table->label && !in->options->no_labels ? table->label->name.data : NULL,
                      table->moves ? table->moves->name.data : NULL, table->start != NULL};
    reader_read(in, &printed, claimed);
    in->layout = own;
}

/* For a chunk whose text is only the FENs. `next` starts at `at`. */
static size_t take_tidy_rows(reader *in, const chunk *claimed, const line_place *next,
                             const char *at, uint64_t line) {
    tidy_row rows[ROWS_A_RUN];
    for (size_t all = 0, most = 4;; most = ROWS_A_RUN) {
        size_t count = 0;
        for (; count < most && at < span_end(claimed->text); at = span_end(rows[count++].raw)) {
            span raw = span_between(at, claimed->text.data + next++->end);
            rows[count] = (tidy_row){raw, span_head(raw, raw.size - 1)};
        }
        count = rows_take(in, rows, count, line + all);
        all += count;
        if (count < most)
            return all;
    }
}

static void read_rows(reader *in, const chunk *claimed) {
    if (in->options->switches.reads_again) {
        read_printed_rows(in, claimed);
        return;
    }
    const table_rows *rows = OWN(const own_pointer, &claimed->place)->address;
    const line_place *place = BUFFER_ITEMS(line_place, &rows->places);
    const char *at = claimed->text.data;
    uint64_t line = claimed->place.line;
    const table_column *label = in->options->no_labels ? NULL : table_of(in)->label;
    bool has_batch = rows_take_batch(in, false) && in->batch->needs == NEEDS_KEYS &&
                     !in->options->switches.needs_bytes && !table_of(in)->moves && !label;
    size_t taken = 0; /* one more than the rows from here on that the batch has */
    FOR_EACH_ROW (row, &rows->runs) {
        if (in->has_enough)
            return;
        if (has_batch && !taken)
            taken = 1 + take_tidy_rows(in, claimed, place, at, line);
        record read = {span_between(at, claimed->text.data + place->end), line++};
        at = span_end(read.raw);
        if (!taken || !--taken)
            read_row(in, &read, row, claimed->text.data + place->fen_start);
        place++;
    }
}

/* Where it is null, the next column with the same role stands in. */
static field_cell cell_at(const record *of, size_t column) {
    reader *in = reader_of(of);
    const arrow_table *table = table_of(in);
    field_cell found = {0};
    for (size_t i = column; !found.kind && i < table->count; i++) {
        const table_column *each = &table->columns[i];
        if (each->role != table->columns[column].role)
            continue;
        if (!is_number_kind(each->kind))
            found = cell_of_text(styled_text_in(each, row_of(in), &in->cell_rooms[each->role],
                                                each->role < ROLE_MOVE ? AS_SCORE : AS_WORDS));
        else if (!isnan(found.number = cell_number(CELL_IN(each, row_of(in)))))
            found.kind = each->kind == CELLS_WHOLE ? CELL_WHOLE : CELL_DECIMAL;
        found.name = each->name;
    }
    return found;
}

static span named_field(const record *of, const char *name) {
    reader *in = reader_of(of);
    span text = text_in(table_column_named(table_of(in), name), row_of(in), &in->field_room);
    return text.size ? text : (span){0};
}

static void each_cell(const record *of, cell_visitor *visit, void *context) {
    reader *in = reader_of(of);
    const arrow_table *table = table_of(in);
    const table_column *position = position_column(table, row_of(in));
    for (const table_column *each = table->columns; each < table->columns + table->count; each++) {
        in->field_room.size = 0;
        printed_kind kind = cell_print(&in->field_room, CELL_IN(each, row_of(in)), each->style);
        visit(context, &(named_cell){each->name, buffer_span(&in->field_room),
                                     kind == PRINTED_TEXT   ? CARRIED_TEXT
                                     : kind == PRINTED_JSON ? CARRIED_NESTED
                                                            : CARRIED_LITERAL,
                                     each->role, each == position || each == table->moves});
    }
}

/* Leaves the row's JSON in `other_room`. */
static size_t print_row(reader *in, const table_column *sought) {
    printer line = {in->other_room};
    buffer room = {0};
    line.text.size = 0;
    size_t place = print_json(&line, table_of(in), row_of(in), &room, sought);
    in->other_room = line.text;
    in->other_room.failed |= room.failed;
    buffer_free(&room);
    return place;
}

static span print_current(reader *in) {
    print_row(in, NULL);
    return buffer_span(&in->other_room);
}

/* In the row's JSON, as --rejects has it. */
static uint64_t column_of(const record *of, const char *at) {
    reader *in = reader_of(of);
    const current_row *now = in->current;
    bool is_in_moves =
        now->moves.size && (uintptr_t)at - (uintptr_t)now->moves.data <= now->moves.size;
    span cell = is_in_moves ? now->moves : now->fen;
    size_t offset = (uintptr_t)at - (uintptr_t)cell.data;
    if (offset > cell.size)
        return 1;
    size_t start =
        print_row(in, is_in_moves ? table_of(in)->moves : position_column(table_of(in), now->row));
    span line = buffer_span(&in->other_room);
    return (uint64_t)(json_escaped_place(span_from(line, MIN(start, line.size)), offset) -
                      line.data) +
           1;
}

const form_reader ARROW_READER = {
    .description = "a table",
    .traits = FORM_HAS_COLUMNS | FORM_HAS_NAMED_FIELDS | FORM_IS_ROWS,
    .read = read_rows,
    .details = {cells_fill_fields, named_field, json_escaped_place, append_tags, column_of},
    .each_cell = each_cell,
    .cell_at = cell_at,
    .cell_noun = "column",
    .rewriter = &JSON_LINES_WRITER,
    .printed_as = &JSON_LINES_READER,
    .print_current = print_current};
