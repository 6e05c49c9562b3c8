/* A table with a FEN column, a column of moves, or both. */
#include "forms/line_text.h"
#include "forms/table/csv_table.h"
#include "forms/table/row.h"

static const csv_layout *table_of(const reader *in) {
    return OWN(const csv_layout, in->layout);
}

static size_t cut_rows(const layout *shape, span text, bool give_up, chunk_place *place) {
    (void)place;
    const csv_layout *table = OWN(const csv_layout, shape);
    span left = span_head(text, whole_lines(text));
    /* A cut must not fail, so the cells go to a fixed array that cannot overflow. */
    csv_cell room[CELLS_MAX + 1];
    buffer cells = {.data = (char *)room, .capacity = sizeof room};
    for (const char *quote; (quote = span_find(left, '"'));) {
        left = span_from(left, whole_lines(span_between(left.data, quote + 1)));
        csv_row row = csv_take_row(table->simd, &left, table->separator, give_up, &cells);
        if (row.status == ROW_NEEDS_MORE)
            return (size_t)(row.raw.data - text.data);
        give_up = false;
    }
    return (size_t)(left.data - text.data) + left.size;
}

static void append_cell(buffer *to, csv_cell cell) {
    for (const char *quote; cell.quoted && (quote = span_find(cell.text, '"'));) {
        buffer_append(to, span_between(cell.text.data, quote + 1));
        cell.text = span_between(quote + 2, span_end(cell.text));
    }
    buffer_append(to, cell.text);
}

/* The cell itself, or a copy in `room` where it has doubled quotes. */
static span unquoted_cell(const csv_row *row, size_t column, buffer *room) {
    span text = csv_cell_text(row, column);
    if (!text.size || !row->cells[column].quoted || !span_find(text, '"'))
        return text;
    room->size = 0;
    append_cell(room, row->cells[column]);
    return buffer_span(room);
}

static span label_of(reader *in, const csv_row *row) {
    const csv_layout *shape = table_of(in);
    buffer *label = &in->label_room;
    if (in->options->no_labels)
        return span_of("");
    label->size = 0;
    size_t filled = 0;
    for (size_t i = 0; i < row->count; i++) {
        bool is_other = i != shape->fen_column && i != shape->moves_column;
        if (shape->label_column == NO_COLUMN ? !is_other : i != shape->label_column)
            continue;
        append_cell(label, row->cells[i]);
        if (row->cells[i].text.size)
            filled = label->size;
        buffer_append_byte(label, ',');
    }
    return span_head(buffer_span(label), filled);
}

/* True for a row that holds no record. */
static bool pass_over(reader *in, const csv_row *row, span position) {
    if (position.size > 14 && span_find(span_head(position, 14), '/'))
        return false;
    if (!csv_filled_cells(row) || csv_is_rule(row->raw))
        return true;
    if (!table_of(in)->header || csv_header_hash(row) != table_of(in)->header)
        return false;
    in->sink.set_aside(in->sink.context, &(record){.raw = row->raw}, ASIDE_REPEATED_HEADER);
    return true;
}

static void read_row(reader *in, const csv_row *row, uint64_t line) {
    record read = {.raw = row->raw, .line = line};
    span position = csv_cell_text(row, table_of(in)->fen_column);
    if (row->status == ROW_UNCLOSED) {
        reader_reject(in, &read,
                      &(problem){PROBLEM_SYNTAX, row->fault, true, "this quote is never closed"});
    } else if (row->status == ROW_TOO_WIDE) {
        reader_reject_as(in, &read, PROBLEM_TOO_LONG, row->fault, "the row has over 16,384 cells");
    } else if (!pass_over(in, row, position)) {
        span start = csv_cell_text(row, table_of(in)->start_column);
        position = start.size && !is_missing_text(start) ? start : position;
        read.label = label_of(in, row);
        in->current = row;
        row_read(in, &read, position.data ? position : span_head(row->raw, 0),
                 unquoted_cell(row, table_of(in)->moves_column, &in->moves_room));
        in->current = NULL;
    }
}

static void read_rows(reader *in, const chunk *claimed) {
    const kernel *simd = in->options->simd;
    uint64_t line = claimed->place.line;
    for (span text = claimed->text; text.size && !in->has_enough;) {
        csv_row row = csv_take_row(simd, &text, table_of(in)->separator, true, &in->items);
        read_row(in, &row, line);
        line += row.spans_lines ? simd->count_line_ends(row.raw.data, span_end(row.raw)) : 1;
    }
}

static span named_field(const record *of, const char *name) {
    reader *in = reader_of(of);
    span text = unquoted_cell(in->current, csv_find_column(in->layout, name), &in->field_room);
    return text.size ? text : (span){0};
}

static field_cell cell_at(const record *of, size_t column) {
    return cell_of_text(csv_cell_text(reader_of(of)->current, column));
}

static void each_cell(const record *of, cell_visitor *visit, void *context) {
    reader *in = reader_of(of);
    const csv_layout *table = table_of(in);
    const csv_row *row = in->current;
    span names = buffer_span(&in->layout->names);
    for (size_t column = 0; names.size || column < row->count; column++) {
        named_cell each = {names.size ? take_terminated(&names) : span_of(""),
                           unquoted_cell(row, column, &in->field_room)};
        while (each.role < ROLE_COUNT && in->layout->map.columns[each.role] != column)
            each.role++;
        each.makes_position = column == table->fen_column || column == table->start_column ||
                              column == table->moves_column;
        visit(context, &each);
    }
}

const form_reader CSV_READER = {
    .description = "csv",
    .traits = FORM_HAS_COLUMNS | FORM_HAS_NAMED_FIELDS | FORM_IS_ROWS,
    .probe = csv_probe,
    .settle_rows = rows_settle,
    .cut = cut_rows,
    .read = read_rows,
    .skip = skip_one_line,
    .details = {cells_fill_fields, named_field, .append_tags = row_append_tags},
    .each_cell = each_cell,
    .cell_at = cell_at,
    .cell_noun = "column",
    .rewriter = &CSV_WRITER};
