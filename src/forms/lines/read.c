/* One FEN a line, with anything after it as the label. */
#include "chess/fen_text.h"
#include "forms/line_text.h"
#include "forms/tidy_rows.h"

static span unquote(span value) {
    bool quoted = value.size >= 2 && value.data[0] == '"' &&
                  span_find(span_from(value, 1), '"') == span_end(value) - 1;
    return quoted ? (span){value.data + 1, value.size - 2} : value;
}

static span operand_of(span operations, const char *opcode) {
    while (operations.size) {
        span operation = text_take_part(&operations, ";");
        if (span_is(text_take_word(&operation), opcode))
            return unquote(span_trim(operation));
    }
    return (span){0};
}

/* The fields of `| 12 | 0.5`, `; a; b` or `12 0.5`. */
static span numbered_field(span rest, uint64_t number) {
    char separator = span_find(rest, '|') ? '|' : ';';
    bool by_words = !span_find(rest, separator);
    rest = span_from(rest, rest.size && rest.data[0] == separator);
    span field = span_head(rest, 0);
    for (; number && rest.size; number--)
        field = by_words ? text_take_word(&rest) : text_take_part(&rest, (char[]){separator, 0});
    return number ? rest : unquote(field);
}

static span pick(span rest, const char *name) {
    uint64_t number;
    return text_to_count(span_of(name), &number) ? numbered_field(rest, number)
                                                 : operand_of(rest, name);
}

static span label_of(const read_options *options, span rest) {
    if (options->no_labels || !rest.size)
        return span_head(rest, 0);
    return options->label ? pick(span_trim(rest), options->label) : span_trim(rest);
}

static span rest_of(const record *read) {
    return span_trim(*(const span *)reader_of(read)->current);
}

static span named_field(const record *of, const char *name) {
    span value = pick(rest_of(of), name);
    return value.size ? value : (span){0};
}

static bool has_bars(span rest) {
    return rest.size && rest.data[0] == '|';
}

static field_cell cell_in(span rest, size_t column) {
    span text = numbered_field(rest, column + 1);
    text = text.size ? unquote(text_take_part(&text, ";")) : text;
    if (span_starts(text, "[") && span_ends(text, "]"))
        text = (span){text.data + 1, text.size - 2};
    return cell_of_text(text);
}

/* A line that is unlike those at the start has none of their cells. */
static field_cell cell_at(const record *of, size_t column) {
    const reader *in = reader_of(of);
    span rest = rest_of(of);
    /* An operation such as `cp 12;` has a name, and that says nothing of its side. */
    bool is_alike = has_bars(rest) == in->layout->map.has_bars &&
                    !(rest.size && is_letter(rest.data[0]) && span_ends(rest, ";"));
    return is_alike || in->options->score || in->options->result ? cell_in(rest, column)
                                                                 : (field_cell){0};
}

static field_role role_of_opcode(span opcode, const read_options *options) {
    static const struct {
        char name[3];
        uint8_t role;
    } OPCODES[] = {{"ce", ROLE_SCORE}, {"dm", ROLE_MATE},    {"c9", ROLE_LIKELY_RESULT},
                   {"bm", ROLE_MOVE},  {"am", ROLE_AVOIDED}, {"pv", ROLE_LINE}};
    if ((options->score && span_is(opcode, options->score)) ||
        (options->result && span_is(opcode, options->result)))
        return role_of(opcode, options);
    for (size_t i = 0; opcode.size == 2 && i < COUNT_OF(OPCODES); i++)
        if (span_is(opcode, OPCODES[i].name))
            return (OPCODES[i].role <= ROLE_MATE && options->score) ||
                           (OPCODES[i].role == ROLE_LIKELY_RESULT && options->result)
                       ? ROLE_COUNT
                       : OPCODES[i].role;
    return ROLE_COUNT;
}

static void find_operations(const read_options *options, span operations,
                            field_cell found[ROLE_COUNT]) {
    while (operations.size) {
        span operand = text_take_part(&operations, ";");
        span opcode = text_take_word(&operand);
        operand = unquote(span_trim(operand));
        field_role role = role_of_opcode(opcode, options);
        bool is_mate = role == ROLE_MOVE && span_starts(operand, "#");
        if (role == ROLE_COUNT || found[role = is_mate ? ROLE_MATE : role].kind)
            continue;
        found[role] = cell_of_text(operand);
        found[role].name = opcode;
        found[role].is_movers = is_mate || (role <= ROLE_MATE && text_is_any(opcode, "ce dm"));
    }
    if (found[ROLE_MATE].kind)
        found[ROLE_SCORE].kind = CELL_MISSING;
}

/* Beside EPD's operations, these are the cells that say by their own look what they are. */
static void named_cells(const record *of, field_cell found[ROLE_COUNT]) {
    const read_options *options = reader_of(of)->options;
    const field_map *map = &reader_of(of)->layout->map;
    span rest = rest_of(of);
    if (!rest.size || (has_bars(rest) && map->has_bars))
        return;
    if (has_bars(rest)) {
        found[ROLE_SCORE] = options->score ? (field_cell){0} : cell_in(rest, 0);
        found[ROLE_RESULT] = options->result ? (field_cell){0} : cell_in(rest, 1);
        found[ROLE_MOVE] = cell_in(rest, 2);
        return;
    }
    find_operations(options, rest, found);
    span word = span_trim(span_from(rest, is_one_of(rest.data[0], ";,")));
    if (options->result || found[ROLE_LIKELY_RESULT].kind || !word.size || is_letter(word.data[0]))
        return;
    const char *close = span_starts(word, "[") ? span_find(word, ']') : NULL;
    word = close ? span_between(word.data + 1, close) : text_take_word(&word);
    word = unquote(text_take_part(&word, ";"));
    bool is_unlike_start = map->has_bars || !map->has_seen_cells;
    if (close || fields_read_result(&(fields){0}, word) ||
        (is_unlike_start && map->is_settled && text_is_any(word, "1.0 0.5 0.0")))
        found[ROLE_LIKELY_RESULT] = (field_cell){word.size > 0, .text = word, .name = span_of("")};
}

/* Without a semicolon, words are an operation only where they start with an opcode that we read. */
static bool has_operations(const read_options *options, span rest) {
    span first = text_first_word(rest);
    return !has_bars(rest) &&
           (span_find(rest, ';') || role_of_opcode(first, options) != ROLE_COUNT ||
            span_is(first, "id"));
}

static void each_cell(const record *of, cell_visitor *visit, void *context) {
    const read_options *options = reader_of(of)->options;
    span rest = rest_of(of);
    for (bool is_epd = has_operations(options, rest); is_epd && rest.size;) {
        span operands = text_take_part(&rest, ";");
        span opcode = text_take_word(&operands);
        span value = unquote(operands = span_trim(operands));
        if (opcode.size && is_letter(opcode.data[0]))
            visit(context,
                  &(named_cell){opcode, value,
                                value.size < operands.size ? CARRIED_TEXT : CARRIED_OPERANDS,
                                role_of_opcode(opcode, options)});
    }
}

static const form_writer *writer_like(const layout *shape) {
    const field_map *map = &shape->map;
    bool has_result = map->filled & (1U << ROLE_RESULT | 1U << ROLE_LIKELY_RESULT);
    return map->has_bars ? &PIPE_WRITER
           : has_result && !span_is(span_of(map->names[ROLE_LIKELY_RESULT].text), "c9") &&
                   !span_is(span_of(map->names[ROLE_SCORE].text), "ce")
               ? &TEXEL_WRITER
               : &EPD_WRITER;
}

static bool read_clock(span operations, const char *opcode, uint32_t *clock) {
    uint64_t count;
    bool is_there = span_find(operations, 'v') &&
                    memmem(operations.data, operations.size, opcode, 4) &&
                    text_to_count(operand_of(operations, opcode), &count);
    *clock = is_there ? (uint32_t)MIN(count, INT32_MAX) : *clock;
    return is_there;
}

/* EPD has the clocks as operations. */
static void read_clocks(reader *in, const record *read, span operations) {
    uint32_t clocks[2] = {0, 1};
    if ((read_clock(operations, "hmvc", &clocks[0]) + read_clock(operations, "fmvn", &clocks[1])) &&
        !record_fen(read)->fields[FIELD_FULLMOVE].size) {
        in->cache.parsed.position.halfmove = clocks[0];
        in->cache.parsed.position.fullmove = clocks[1];
    }
}

static void fill_fields(const record *of, fields *into) {
    span rest = rest_of(of);
    span lone = reader_of(of)->layout->map.has_lone_clocks ? lone_number_of(of) : (span){0};
    if (lone.size && !can_be_clock(lone))
        record_doubt(of, DOUBTFUL_SCORE, FOR_NO_CLOCK, lone);
    if (!rest.size)
        return;
    cells_fill_fields(of, into);
    if (read_clock(rest, "fmvn", &into->ply)) {
        into->ply = fields_ply(into, record_board(of));
        into->has |= HAS_PLY;
    }
}

/* The kernels leave a lone number to the plain parser. */
static span lone_number(const reader *in) {
    const span *written = in->cache.parsed.fields;
    return in->cache.has_parsed && !written[FIELD_FULLMOVE].size ? written[FIELD_HALFMOVE]
                                                                 : (span){0};
}

static void weigh_what_follows(reader *in, record *read, span *rest) {
    const read_options *options = in->options;
    span number = lone_number(in);
    const char *wanted[] = {options->label, options->score, options->result};
    bool is_cell = in->layout->map.has_lone_cells;
    for (size_t i = 0; number.size && i < COUNT_OF(wanted); i++)
        is_cell |= wanted[i] && strcmp(wanted[i], "1") == 0 && !span_trim(*rest).size;
    if (number.size && is_cell && !read->played) {
        *rest = span_between(number.data, span_end(*rest));
        read->spelling = fen_without_clocks(&in->cache.parsed);
        in->cache.parsed.fields[FIELD_HALFMOVE].size = in->cache.parsed.position.halfmove = 0;
    } else if (number.size) {
        reader_remark(in, read, PROBLEM_CLOCK, number.data, "a lone number");
    }
    span other = rest->size >= PLACEMENT_MIN ? prose_find_placement(*rest) : (span){0};
    if (other.size)
        reader_remark(in, read, PROBLEM_SECOND_FEN, other.data,
                      "this FEN is read as a part of the label");
    if (!read->played && (options->switches.field_use == USES_FIELDS || options->filter))
        read_clocks(in, read, *rest);
}

static ALWAYS_INLINE uint64_t read_line(reader *in, const void *own, span *text, uint64_t number) {
    (void)own;
    record read = {.line = number};
    span rest;
    span line = take_raw_line(in->options->simd, text, &read.raw);
    bool starts_plainly = line.size && (signed char)line.data[0] > '/' && line.data[0] != '_';
    in->current = &rest;
    if ((starts_plainly || !is_blank_or_comment(line)) &&
        reader_identify(in, &read, line, (span){0}, &rest)) {
        if (in->cache.has_parsed || rest.size >= sizeof " hmvc 0" - 1)
            weigh_what_follows(in, &read, &rest);
        read.label = label_of(in->options, rest);
        reader_accept(in, &read);
    }
    in->current = NULL;
    return 1;
}

/* As in `FEN | 12 | 0.5`. */
static bool find_barred_line(reader *in, const void *own, span *text, tidy_row *found) {
    (void)own;
    const char *end;
    csv_cell cells[TIDY_CELLS_MAX];
    const size_t *columns = in->layout->map.columns;
    if (in->options->simd->split_row(*text, '|', cells, &end) != 3 ||
        MAX(columns[ROLE_SCORE], columns[ROLE_RESULT]) > 1 || cells[0].quoted ||
        cells[0].text.data != text->data || span_end(cells[0].text)[0] != ' ' ||
        !row_meets_needs(in, found, cells[1 + columns[ROLE_SCORE]].text,
                         cells[1 + columns[ROLE_RESULT]].text))
        return false;
    found->raw = span_between(text->data, end + text_line_end_size(end, span_end(*text)));
    found->fen = cells[0].text;
    found->label = span_of("");
    *text = span_from(*text, found->raw.size);
    return true;
}

static void read_lines(reader *in, const chunk *claimed) {
    bool has_batch = !in->options->label &&
                     rows_take_batch(in, in->layout->map.has_bars && in->options->simd->split_row);
    if (has_batch && in->batch->needs == NEEDS_KEYS)
        rows_read_lines(in, claimed, NULL, 0, read_line);
    else
        rows_read(in, claimed, NULL,
                  has_batch && in->batch->needs == NEEDS_VALUES ? find_barred_line : NULL,
                  read_line);
}

/* A header that names moves, or a cell that starts with them. */
static bool starts_table_of_games(span text) {
    for (int lines = 0; text.size && lines < LINES_PROBED; lines++) {
        span line = take_content_line(&text);
        for (const char *separator = ",;\t|"; *separator; separator++) {
            for (span left = span_find(line, *separator) ? line : (span){0}; left.size;) {
                span cell = unquote(text_take_part(&left, (char[]){*separator, 0}));
                if (text_is_any(cell, MOVES_NAMES) ||
                    (cell.size > 8 && looks_like_move(moves_take_word(&cell)) &&
                     looks_like_move(moves_take_word(&cell))))
                    return true;
            }
        }
    }
    return false;
}

/* A URL that holds a placement can look like a mistyped one. */
static bool starts_with_placement(span line) {
    span found = prose_find_placement(span_head(line, KIB));
    return starts_like_placement(line) && (!found.data || found.data == skip_lead(line).data);
}

static bool starts_with_bars(span text) {
    fen parsed;
    problem found;
    for (int lines = 0; text.size && lines < LINES_PROBED; lines++) {
        span line = take_content_line(&text);
        if (span_find(line, '|') && fen_parse(line, true, &parsed, &found) &&
            (has_bars(span_trim(parsed.rest)) || span_starts(span_trim(parsed.rest), "moves")))
            return true;
    }
    return false;
}

static void number_column(size_t *column, const char *option) {
    uint64_t number;
    if (option && text_to_count(span_of(option), &number) && number)
        *column = number - 1;
}

static fit probe(const source_start *start, layout *shape) {
    shape->map.has_unnamed_cells = true;
    shape->map.has_bars = starts_with_bars(start->content);
    number_column(&shape->map.columns[ROLE_SCORE], start->options->score);
    number_column(&shape->map.columns[ROLE_RESULT], start->options->result);
    const char *label = start->options->label;
    span line = first_line(start->content);
    shape->label_is_name = label != NULL;
    if (label && span_find(line, '|'))
        shape->labels = (label_shape){strcmp(label, "1") == 0, strcmp(label, "2") == 0};
    else if (label && span_is(span_of(label), "c9"))
        shape->labels.result_part = 1;
    span text = start->content;
    for (int lines = 0; text.size && lines < LINES_PROBED; lines++)
        if (starts_with_placement(take_content_line(&text)))
            return lines ? FITS_LIKELY : FITS_SURELY;
    shape->cure = starts_table_of_games(start->content) ? GAMES_CURE : NULL;
    return FITS_AT_A_PINCH;
}

const form_reader LINES_READER = {.description = "lines",
                                  .traits = FORM_HAS_NAMED_FIELDS | FORM_IS_ROWS,
                                  .probe = probe,
                                  .cut = cut_at_line,
                                  .read = read_lines,
                                  .skip = skip_one_line,
                                  .details = {fill_fields, named_field},
                                  .cell_at = cell_at,
                                  .named_cells = named_cells,
                                  .cell_noun = "opcode",
                                  .each_cell = each_cell,
                                  .writer_like = writer_like};
