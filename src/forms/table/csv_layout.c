#include "forms/table/csv_table.h"

#include "forms/line_text.h"
#include "forms/pgn/game.h"
#include "forms/table/chooser.h"

#define WRITTEN_HEADER "fen,score,mate,result,move,label"
#define ROWS_SAMPLED 200
#define PUZZLE_ROWS_SAMPLED 5
/* More than note_placements() gives a row. */
#define QUOTED_LINE_SCORE 8
#define QUOTES_SAMPLED (16 * KIB)

/* What the sample looks like under one separator. */
typedef struct {
    char separator;
    size_t score;
    span first_data; /* from the first row with a placement; no data where there is none */
    size_t width;
    size_t fen_column;
    size_t fen_lead;     /* its lead in a majority vote */
    size_t rival_column; /* a second placement in one row */
    span header;         /* from the header on; no data where there is none */
    bool header_is_named;
    bool has_tall_cell; /* a quoted one of several lines */
} guess;

typedef struct {
    span sample;
    const char *name;
    const read_options *options;
    buffer cells;
    failure *error;
    bool is_asked; /* for a table, by an option */
} detector;

static csv_row take_row(detector *d, span *text, char separator) {
    return csv_take_row(d->options->simd, text, separator, true, &d->cells);
}

static size_t column_named(const csv_row *header, const char *name) {
    for (size_t i = 0; name && i < header->count; i++)
        if (span_is(header->cells[i].text, name))
            return i;
    return NO_COLUMN;
}

static bool has_known_name(const csv_row *row, const read_options *options) {
    const char *names[] = {"fen", "epd", options->column, options->moves, options->label};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i] && !is_digit(names[i][0]) && column_named(row, names[i]) != NO_COLUMN)
            return true;
    return false;
}

static bool is_whole_fen(span cell) {
    fen parsed;
    problem found;
    return fen_parse(cell, true, &parsed, &found) && !span_trim(parsed.rest).size;
}

static bool note_placements(guess *g, const csv_row *row) {
    size_t first = NO_COLUMN;
    for (size_t i = 0; i < row->count; i++) {
        if (!starts_like_placement(row->cells[i].text))
            continue;
        if (first != NO_COLUMN)
            g->rival_column = i;
        first = MIN(first, i);
    }
    if (first == NO_COLUMN)
        return false;
    if (!g->fen_lead)
        g->fen_column = first;
    g->fen_lead = first == g->fen_column ? g->fen_lead + 1 : g->fen_lead - 1;
    g->score += 4 + 2 * (size_t)is_whole_fen(row->cells[first].text) + (row->count > 1);
    return true;
}

/* A header without a name that we know: as wide as the data, and without numbers. */
static bool could_be_header(const csv_row *row, const guess *g) {
    for (size_t i = 0; i < row->count; i++) {
        span text = row->cells[i].text;
        if (text.size && (is_digit(text.data[0]) || (text.data[0] == '-' && text.size > 1)))
            return false;
    }
    span above_fen = csv_cell_text(row, g->fen_column);
    return row->count == g->width && csv_filled_cells(row) > 1 && above_fen.size &&
           !span_find(above_fen, '/');
}

static span find_unnamed_header(detector *d, const guess *g) {
    for (span text = d->sample; text.data < g->first_data.data;) {
        csv_row row = take_row(d, &text, g->separator);
        if (could_be_header(&row, g))
            return span_between(row.raw.data, span_end(text));
    }
    return (span){0};
}

/* Under another separator, the further lines of a quoted cell are rows, which may hold FENs. So
 * each of them counts for the separator that shows the quotes. Returns their number. */
static size_t note_quoted_lines(guess *g, const csv_row *row, size_t most) {
    size_t count = 0;
    span text = row->raw;
    for (text_take_line(&text); text.size && count < most;)
        count += text_take_line(&text).size > 0;
    g->score += QUOTED_LINE_SCORE * count;
    g->has_tall_cell = true;
    return count;
}

static guess try_separator(detector *d, char separator) {
    guess g = {.separator = separator, .fen_column = NO_COLUMN, .rival_column = NO_COLUMN};
    span text = d->sample;
    size_t header_width = 0;
    size_t first_width = 0;
    for (size_t rows = 0; text.size && rows < ROWS_SAMPLED;) {
        span from_row = text;
        csv_row row = take_row(d, &text, separator);
        size_t filled = csv_filled_cells(&row);
        rows += filled > 0;
        if (row.spans_lines)
            rows += note_quoted_lines(&g, &row, ROWS_SAMPLED - rows);
        first_width = first_width || !filled ? first_width : row.count;
        if (note_placements(&g, &row) && !g.first_data.data) {
            g.first_data = from_row;
            g.width = row.count;
        } else if (!g.first_data.data && filled > header_width &&
                   has_known_name(&row, d->options)) {
            g.header = from_row;
            g.header_is_named = true;
            header_width = filled;
        }
    }
    if (!g.header.data && g.first_data.data)
        g.header = find_unnamed_header(d, &g);
    g.score = (g.score + (g.header.data != NULL) + MIN(header_width, 2)) * 2 + (first_width > 1);
    return g;
}

static guess best_guess(detector *d) {
    guess best = try_separator(d, '\t');
    for (const char *separator = ",;|"; *separator; separator++) {
        guess other = try_separator(d, *separator);
        /* A Markdown table, whose rows start with a bar, is read as text. */
        if (other.score > best.score &&
            !(*separator == '|' && span_starts(other.first_data, "|") && !d->is_asked))
            best = other;
    }
    return best;
}

static bool looks_like_table(const guess *g) {
    if (g->header_is_named || !g->first_data.data)
        return g->header_is_named;
    /* EPD operations end in semicolons, and may hold commas. */
    return g->width > 1 && (g->fen_column > 0 || g->header.data || g->has_tall_cell);
}

static bool pick_column(detector *d, const csv_row *header, const char *option, const char *wanted,
                        size_t *column) {
    uint64_t number = 0;
    if (!wanted || (*column = column_named(header, wanted)) != NO_COLUMN)
        return true;
    if (text_to_count(span_of(wanted), &number) && number >= 1 &&
        number <= (header->count ? header->count : CELLS_MAX)) {
        *column = number - 1;
        return true;
    }
    if (!header->count)
        return fail(d->error, FENDEX_BAD_INPUT,
                    "%s has no header that names '%s'; give --%s a column number", d->name, wanted,
                    option);
    span names = span_head(span_trim(header->raw), 200);
    return fail(d->error, FENDEX_BAD_INPUT, "%s has no column '%s' for --%s; its header is: %.*s",
                d->name, wanted, option, (int)names.size, names.data);
}

/* An id, the FEN, UCI moves, and six to eight more cells, which a spreadsheet may have reworded. */
static bool is_puzzle_row(const csv_row *row) {
    span moves = csv_cell_text(row, 2);
    return row->count >= 9 && row->count <= 11 && starts_like_placement(row->cells[1].text) &&
           moves.size >= 9 && square_named(moves.data[0], moves.data[1]) != NO_SQUARE &&
           square_named(moves.data[2], moves.data[3]) != NO_SQUARE;
}

static bool has_puzzle_rows(detector *d, const guess *g) {
    span text = g->first_data;
    for (int rows = 0; text.size && rows < PUZZLE_ROWS_SAMPLED; rows++) {
        csv_row row = take_row(d, &text, g->separator);
        if (is_puzzle_row(&row))
            return true;
    }
    return false;
}

/* With only a numbered column of moves to go by, a first row that cannot be played is a header. */
static void find_header_above_moves(detector *d, guess *g) {
    uint64_t number = 0;
    if (!d->options->moves || !text_to_count(span_of(d->options->moves), &number))
        return;
    for (span text = d->sample; text.size;) {
        csv_row row = take_row(d, &text, g->separator);
        span cell = csv_cell_text(&row, number - 1);
        for (size_t i = 0; i < cell.size; i++)
            if (is_digit(cell.data[i]))
                return;
        if (cell.size) {
            g->header = span_between(row.raw.data, span_end(text));
            return;
        }
    }
}

/* Where no option, and no one name, tells the FEN's column. */
static bool find_fen_column(detector *d, const guess *g, const csv_row *header, csv_layout *table) {
    if (table->fen_column != NO_COLUMN || table->start_column != NO_COLUMN ||
        (d->options->moves && text_is_any(csv_cell_text(header, g->fen_column), END_NAMES)))
        return true;
    if (g->rival_column != NO_COLUMN)
        return fail(d->error, FENDEX_BAD_INPUT,
                    "%s has FENs in columns %zu and %zu; pick one with --column", d->name,
                    g->fen_column + 1, g->rival_column + 1);
    table->fen_column = g->first_data.data ? g->fen_column : column_named(header, "fen");
    return table->fen_column != NO_COLUMN || d->options->moves ||
           fail(d->error, FENDEX_BAD_INPUT,
                "%s has no FEN column in its first rows; name one with --column, or a column of "
                "moves with --moves",
                d->name);
}

/* A Lichess puzzle file has these, with or without its header. */
static csv_row puzzle_header(detector *d) {
    /* A kernel reads past the end of its text. */
    static const char HEADER[128 + BUFFER_SLACK] =
        "PuzzleId,FEN,Moves,Rating,RatingDeviation,Popularity,NbPlays,Themes,GameUrl,OpeningTags";
    return take_row(d, (span[]){span_of(HEADER)}, ',');
}

static bool pick_field_columns(detector *d, const csv_row *header, layout *shape) {
    const csv_layout *table = OWN(const csv_layout, shape);
    field_map *map = &shape->map;
    size_t *columns = map->columns;
    map->fen_column = MIN(table->start_column, table->fen_column);
    map->has_unnamed_cells = !header->count;
    cell_name_set(&map->fen_name, csv_cell_text(header, map->fen_column));
    cell_name_set(&map->played_name, csv_cell_text(header, table->moves_column));
    for (size_t i = 0; i < header->count; i++) {
        field_map_name_column(map, i, header->cells[i].text, d->options);
        buffer_append(&shape->names, header->cells[i].text);
        buffer_append_byte(&shape->names, '\0');
    }
    const char *score = d->options->score;
    return buffer_ok(&shape->names, d->error) &&
           pick_column(
               d, header, "score", score,
               &columns[score && span_is(span_of(score), "mate") ? ROLE_MATE : ROLE_SCORE]) &&
           pick_column(d, header, "result", d->options->result, &columns[ROLE_RESULT]);
}

/* In a table of openings, a `Variant` is a variation. */
static bool names_variants(detector *d, const layout *shape, size_t column) {
    bool has_values = false;
    for (span text = span_from(d->sample, shape->preamble); column != NO_COLUMN && text.size;) {
        csv_row row = take_row(d, &text, OWN(const csv_layout, shape)->separator);
        if (is_variant_name(csv_cell_text(&row, column)))
            return true;
        has_values |= csv_cell_text(&row, column).size > 0;
    }
    return column != NO_COLUMN && !has_values;
}

static void describe_labels(layout *shape) {
    const csv_layout *table = OWN(const csv_layout, shape);
    shape->label_joins_cells = table->label_column == NO_COLUMN;
    shape->label_is_name = !shape->label_joins_cells;
    for (field_role role = 0; role < ROLE_COUNT; role++) {
        size_t column = shape->map.columns[role];
        if (column != NO_COLUMN && shape->label_joins_cells)
            label_note_part(
                &shape->labels,
                1 + column - (table->fen_column < column) - (table->moves_column < column), role);
        else if (column != NO_COLUMN && column == table->label_column)
            label_note_part(&shape->labels, 1, role);
    }
}

static bool lay_out(detector *d, guess g, layout *shape) {
    csv_layout *table = OWN(csv_layout, shape);
    table->simd = d->options->simd;
    table->separator = g.separator;

    if (!g.header.data && !g.first_data.data)
        find_header_above_moves(d, &g);
    csv_row header = {0};
    if (g.header.data) {
        header = take_row(d, &g.header, g.separator);
        shape->preamble = (size_t)(g.header.data - d->sample.data);
        table->header = csv_header_hash(&header);
    } else if (has_puzzle_rows(d, &g)) {
        header = puzzle_header(d);
    }
    seen_names seen = {0};
    for (size_t i = 0; i < header.count; i++)
        names_note(&seen, header.cells[i].text);
    chosen_columns chosen = choose_columns(&seen, d->options->moves, d->options);
    shape->has_puzzles = names_puzzles(&seen);
    table->fen_column = seen.fens == 1 ? column_named(&header, chosen.fen) : NO_COLUMN;
    table->start_column = seen.starts == 1 ? chosen.start : NO_COLUMN;
    table->moves_column = column_named(&header, chosen.moves);
    table->label_column = column_named(&header, chosen.label ? chosen.label
                                                : span_starts(header.raw, WRITTEN_HEADER) ? "label"
                                                                                          : "id");
    if (table->label_column == NO_COLUMN)
        table->label_column = column_named(&header, seen.puzzle_id);
    if (!pick_column(d, &header, "column", d->options->column, &table->fen_column) ||
        !find_fen_column(d, &g, &header, table) ||
        !pick_column(d, &header, "moves", d->options->moves, &table->moves_column) ||
        !pick_column(d, &header, "label", d->options->label, &table->label_column) ||
        !pick_field_columns(d, &header, shape))
        return false;
    describe_labels(shape);
    shape->has_variants = names_variants(d, shape, column_named(&header, chosen.variant));
    shape->has_games = d->options->has_take && table->moves_column != NO_COLUMN;
    uint64_t traits[] = {table->header, (uint64_t)table->separator, table->fen_column};
    shape->signature = XXH3_64bits(traits, sizeof traits);
    return true;
}

/* Rows under a title are a table where a comma or tab directly follows their FEN. */
static bool starts_with_fen_cell(detector *d, const guess *g) {
    span text = g->first_data;
    if (!text.size || is_one_of(g->separator, ";|"))
        return false;
    csv_row row = take_row(d, &text, g->separator);
    return row.count > 1 && is_whole_fen(row.cells[0].text) && span_find(row.cells[0].text, ' ');
}

/* Whether a comma or tab directly follows the first FEN that can be read. */
static bool fen_starts_row(span text) {
    for (int lines = 0; text.size && lines < LINES_PROBED; lines++) {
        span line = take_content_line(&text);
        fen parsed;
        problem found;
        if (!fen_parse(line, true, &parsed, &found))
            continue;
        /* Numbers after a tab are cells, not clocks, unless tabs separate the fields too. */
        const char *end =
            span_find(fen_without_clocks(&parsed), '\t') ? NULL : span_find(parsed.spelling, '\t');
        return end || span_starts(parsed.rest, ",") ||
               (span_starts(parsed.rest, "\t") && span_trim(parsed.rest).size);
    }
    return false;
}

/* In EPD, an opcode stands between a semicolon and a quote. */
static bool has_quoted_cell(span text) {
    text = span_head(text, QUOTES_SAMPLED);
    for (const char *at = text.data; (at = span_find(span_between(at + 1, span_end(text)), '"'));)
        if (at[-1] == ';' || at[-1] == '|')
            return true;
    return false;
}

fit csv_probe(const source_start *start, layout *shape) {
    const read_options *options = start->options;
    bool is_table =
        start->is_named || options->moves || (options->column && is_digit(options->column[0]));
    bool is_like_lines = !is_table && starts_like_placement(first_line(start->content)) &&
                         !(is_table = fen_starts_row(start->content));
    if (is_like_lines && !has_quoted_cell(start->content))
        return FITS_NOT;
    detector d = {start->sample, start->name,
                  options,       {0},
                  start->error,  start->is_named || options->moves || options->column};
    guess best = best_guess(&d);
    is_table = buffer_ok(&d.cells, d.error) && (!is_like_lines || best.has_tall_cell) &&
               (is_table || looks_like_table(&best) || starts_with_fen_cell(&d, &best)) &&
               lay_out(&d, best, shape) && buffer_ok(&d.cells, d.error);
    buffer_free(&d.cells);
    return is_table ? FITS_SURELY : FITS_NOT;
}

size_t csv_find_column(const layout *shape, const char *name) {
    span names = buffer_span(&shape->names);
    for (size_t column = 0; names.size; column++)
        if (span_is(take_terminated(&names), name))
            return column;
    uint64_t number = 0;
    return text_to_count(span_of(name), &number) && number ? number - 1 : NO_COLUMN;
}
