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
static ALWAYS_INLINE span unquoted_cell(const csv_row *row, size_t column, buffer *room) {
    span text = csv_cell_text(row, column);
    if (!text.size || !row->cells[column].quoted || !span_find(text, '"'))
        return text;
    room->size = 0;
    append_cell(room, row->cells[column]);
    return buffer_span(room);
}

/* Of a tidy row. False where the label is not in one piece, as the row has it. */
static ALWAYS_INLINE bool find_label(const reader *in, const csv_cell *cells, size_t count,
                                     span *label) {
    const csv_layout *shape = table_of(in);
    *label = span_of("");
    if (in->options->no_labels)
        return true;
    if (shape->label_column != NO_COLUMN) {
        *label = shape->label_column < count ? cells[shape->label_column].text : *label;
        return true;
    }
    size_t first = shape->fen_column == 0;
    while (count > first && (!cells[count - 1].text.size || count - 1 == shape->fen_column))
        count--;
    if (count == first)
        return true;
    *label = span_between(cells[first].text.data, span_end(cells[count - 1].text));
    size_t size = count - first - 1;
    for (size_t i = first; i < count; i++)
        size += cells[i].text.size;
    return shape->moves_column == NO_COLUMN && (first || shape->fen_column >= count) &&
           (count == first + 1 || (shape->separator == ',' && size == label->size));
}

static span join_label(reader *in, const csv_row *row) {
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

static ALWAYS_INLINE void read_row(reader *in, const csv_row *row, bool is_tidy, uint64_t line) {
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
        if (!is_tidy || !find_label(in, row->cells, row->count, &read.label))
            read.label = join_label(in, row);
        in->current = row;
        row_read(in, &read, position.data ? position : span_head(row->raw, 0),
                 unquoted_cell(row, table_of(in)->moves_column, &in->moves_room));
        in->current = NULL;
    }
}

static uint64_t read_next_row(reader *in, const void *table, span *text, uint64_t line) {
    const kernel *simd = in->options->simd;
    char separator = ((const csv_layout *)table)->separator;
    csv_cell cells[TIDY_CELLS_MAX];
    csv_row row = {.cells = cells};
    bool is_tidy = !in->options->switches.reads_plainly &&
                   (row.count = csv_take_tidy_row(simd, text, separator, cells, &row.raw));
    if (!is_tidy)
        row = csv_take_row(simd, text, separator, true, &in->items);
    read_row(in, &row, is_tidy, line);
    return row.spans_lines ? simd->count_line_ends(row.raw.data, span_end(row.raw)) : 1;
}

static ALWAYS_INLINE bool find_row(reader *in, const void *own, span *text, tidy_row *found) {
    const csv_layout *table = own;
    csv_cell cells[TIDY_CELLS_MAX];
    span left = *text;
    size_t count =
        csv_take_tidy_row(in->options->simd, &left, table->separator, cells, &found->raw);
    const csv_row row = {.cells = cells, .count = count};
    const size_t *columns = in->layout->map.columns;
    if (count <= table->fen_column || !find_label(in, cells, count, &found->label) ||
        !row_meets_needs(in, found, csv_cell_text(&row, columns[ROLE_SCORE]),
                         csv_cell_text(&row, columns[ROLE_RESULT])))
        return false;
    found->fen = cells[table->fen_column].text;
    *text = left;
    return true;
}

/* By its first row, whether the kernel can take most of a chunk without finding each cell. */
static bool is_like_lines(const reader *in, span text) {
    const csv_layout *table = table_of(in);
    span first = first_line(span_head(text, 128));
    const char *others = span_find(first, table->separator);
    return table->fen_column == 0 && in->batch->needs == NEEDS_KEYS && !in->options->label &&
           (in->options->no_labels ||
            (table->label_column == NO_COLUMN && table->separator == ',')) &&
           others && span_end(first) - others < 40 && !span_find(first, '"') && others[-1] != ' ' &&
           others[1] != ' ';
}

static void read_rows(reader *in, const chunk *claimed) {
    const csv_layout *table = table_of(in);
    if (!rows_take_batch(in, true) || table->moves_column != NO_COLUMN ||
        table->start_column != NO_COLUMN)
        rows_read(in, claimed, table, NULL, read_next_row);
    else if (is_like_lines(in, claimed->text))
        rows_read_lines(in, claimed, table, table->separator, read_next_row);
    else
        rows_read(in, claimed, table, find_row, read_next_row);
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
