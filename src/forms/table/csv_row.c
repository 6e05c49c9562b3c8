#include "forms/table/csv_table.h"

#include "chess/fen_text.h"

typedef struct {
    const kernel *simd;
    const char *at;
    const char *line_end;
    const char *end;
    char separator;
} splitter;

static const char *skip_spaces(const char *at, const char *end) {
    while (at < end && *at == ' ')
        at++;
    return at;
}

static const char *closing_quote(const char *at, const char *end) {
    for (;; at += 2) {
        at = span_find(span_between(at, end), '"');
        if (!at || at + 1 == end || at[1] != '"')
            return at;
    }
}

static csv_cell take_plain(splitter *s, const char *search_from) {
    const char *begin = s->at;
    s->at = span_find(span_between(search_from, s->line_end), s->separator);
    if (!s->at)
        s->at = s->line_end;
    return (csv_cell){span_trim(span_between(begin, s->at)), false};
}

static row_status take_quoted(splitter *s, bool is_all, csv_cell *cell) {
    const char *close = closing_quote(s->at + 1, s->end);
    if (!close)
        return is_all ? ROW_UNCLOSED : ROW_NEEDS_MORE;
    const char *next = skip_spaces(close + 1, s->end);
    bool ends_cell = next == s->end || *next == s->separator || is_line_end(*next);
    if (!ends_cell && close > s->line_end)
        return ROW_UNCLOSED;
    if (!ends_cell) { /* as in: "Fried Liver" Attack */
        *cell = take_plain(s, close);
        return ROW_WHOLE;
    }
    *cell = (csv_cell){span_trim(span_between(s->at + 1, close)), true};
    if (close > s->line_end)
        s->line_end = s->simd->find_line_end(close, s->end);
    s->at = next;
    return ROW_WHOLE;
}

/* `# note` and `// note` are comments; `#12,FEN` is a row with an id. */
static bool csv_is_comment(span line, char separator) {
    if (!is_blank_or_comment(line))
        return false;
    const char *next = span_find(line, separator);
    return !next || !span_starts(line, "#") || line.data[1] == ' ' ||
           starts_like_placement(span_from(line, 1));
}

csv_row csv_take_row(const kernel *simd, span *text, char separator, bool is_all, buffer *cells) {
    const char *end = span_end(*text);
    const char *first_line_end = simd->find_line_end(text->data, end);
    splitter s = {simd, text->data, first_line_end, end, separator};
    csv_row row = {.status = ROW_WHOLE, .fault = text->data};
    cells->size = 0;
    bool is_comment = !is_letter(*s.at) && !is_digit(*s.at) &&
                      csv_is_comment(span_between(s.at, s.line_end), separator);
    for (; !is_comment; s.at++) {
        csv_cell cell;
        s.at = skip_spaces(s.at, s.line_end);
        if (s.at < s.line_end && *s.at == '"')
            row.status = take_quoted(&s, is_all, &cell);
        else
            cell = take_plain(&s, s.at);
        if (row.status == ROW_WHOLE && cells->size == CELLS_MAX * sizeof cell)
            row.status = ROW_TOO_WIDE;
        if (row.status != ROW_WHOLE) {
            row.fault = MIN(s.at, first_line_end);
            s.line_end = first_line_end;
            break;
        }
        if (span_starts(cell.text, "'") && csv_needs_guard(cell.text))
            cell.text = span_from(cell.text, 1);
        BUFFER_PUSH(cells, &cell);
        if (s.at == s.line_end)
            break;
    }
    row.spans_lines = s.line_end != first_line_end;
    row.raw = span_between(text->data, s.line_end + text_line_end_size(s.line_end, end));
    row.cells = BUFFER_ITEMS(csv_cell, cells);
    row.count = BUFFER_COUNT(csv_cell, cells);
    *text = span_from(*text, row.raw.size);
    return row;
}

size_t csv_filled_cells(const csv_row *row) {
    size_t filled = 0;
    for (size_t i = 0; i < row->count; i++)
        filled += skip_gaps(row->cells[i].text).size > 0;
    return filled;
}

bool csv_is_rule(span line) {
    for (size_t i = 0; i < line.size; i++)
        if (!is_one_of(line.data[i], "-+|: \r\n"))
            return false;
    return memmem(line.data, line.size, "---", 3) != NULL;
}

uint64_t csv_header_hash(const csv_row *row) {
    uint64_t hash = 0;
    for (size_t i = 0; i < row->count; i++) {
        char name[256];
        span text = row->cells[i].text;
        text = span_head(span_from(text, span_starts(text, UTF8_BOM) ? 3 : 0), sizeof name);
        for (size_t n = 0; n < text.size; n++)
            name[n] = to_lower(text.data[n]);
        hash = XXH3_64bits_withSeed(name, text.size, hash);
    }
    return hash | 1;
}
