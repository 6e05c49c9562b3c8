/* One FEN a line, with anything after it as the label. */
#include "chess/fen_text.h"
#include "chess/placement.h"
#include "formats/column_roles.h"
#include "formats/fen_finder.h"
#include "formats/line_text.h"
#include "formats/reader.h"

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

static void read_operations(span operations, fields *into) {
    while (operations.size) {
        span operand = text_take_part(&operations, ";");
        span opcode = text_take_word(&operand);
        operand = unquote(span_trim(operand));
        if (span_is(opcode, "dm")) {
            into->has &= ~(unsigned)HAS_SCORE;
            fields_read_mate(into, operand);
        } else if (span_is(opcode, "ce")) {
            fields_read_score(into, operand, false);
        } else if (span_is(opcode, "c9")) {
            fields_read_result(into, operand, RESULTS_0_TO_1);
        } else if (text_is_any(opcode, "bm am pv")) {
            *(span_is(opcode, "bm")   ? &into->best_text
              : span_is(opcode, "am") ? &into->avoid_text
                                      : &into->line_text) = operand;
        }
    }
}

/* `[0.5]`, `1-0` or `"1-0";`. A bare whole number could be anything. */
static void read_lone_result(span rest, fields *into) {
    span word = span_trim(span_from(rest, is_one_of(rest.data[0], ";,")));
    const char *close = span_starts(word, "[") ? span_find(word, ']') : NULL;
    word = close ? span_between(word.data + 1, close) : text_take_word(&word);
    word = unquote(text_take_part(&word, ";"));
    uint64_t number;
    if (close || (!text_to_count(word, &number) && word.size && is_digit(word.data[0])))
        fields_read_result(into, word, RESULTS_0_TO_1);
}

static void fill_fields(const record *of, fields *into) {
    const read_options *options = reader_of(of)->options;
    span rest = rest_of(of);
    if (!rest.size)
        return;
    bool has_bars = rest.data[0] == '|';
    if (has_bars) {
        span left = span_from(rest, 1);
        fields_read_score(into, text_take_part(&left, "|"), false);
        fields_read_result(into, text_take_part(&left, "|"), RESULTS_0_TO_1);
        into->best_text = text_take_part(&left, "|");
    } else {
        read_operations(rest, into);
        read_lone_result(rest, into);
    }
    if (options->score) {
        span value = pick(rest, options->score);
        into->has &= ~(unsigned)(HAS_SCORE | HAS_MATE);
        fields_read_score(into, value, span_find(value, '.'));
    }
    if (options->result) {
        into->has &= ~(unsigned)HAS_RESULT;
        fields_read_result(into, pick(rest, options->result), RESULTS_0_TO_1);
    }
    bool is_epd_score = options->score ? text_is_any(span_of(options->score), "ce dm") : !has_bars;
    reader_orient(of, into, is_epd_score ? HAS_SCORE : 0);
    fields_read_move(into, record_board(of));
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
    for (size_t i = 0; number.size && i < COUNT_OF(wanted); i++)
        if (wanted[i] && strcmp(wanted[i], "1") == 0 && !span_trim(*rest).size)
            *rest = number;
    if (number.size && rest->data != number.data)
        reader_remark(in, read, PROBLEM_CLOCK, number.data, "a lone number");
    span other = rest->size >= PLACEMENT_MIN ? prose_find_placement(*rest) : (span){0};
    if (other.size)
        reader_remark(in, read, PROBLEM_SECOND_FEN, other.data,
                      "this FEN is read as a part of the label");
}

static void read_lines(reader *in, const chunk *piece) {
    span text = piece->text;
    record read = {.line = piece->place.line};
    span rest;
    in->current = &rest;
    for (; text.size; read.line++) {
        span line = take_raw_line(in->options->simd, &text, &read.raw);
        bool starts_plainly = line.size && (signed char)line.data[0] > '/' && line.data[0] != '_';
        read.played = false;
        if ((!starts_plainly && is_blank_or_comment(line)) ||
            !reader_identify(in, &read, line, (span){0}, &rest))
            continue;
        if (in->cache.has_parsed || rest.size >= PLACEMENT_MIN)
            weigh_what_follows(in, &read, &rest);
        read.label = label_of(in->options, rest);
        reader_accept(in, &read);
    }
    in->current = NULL;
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

static fit probe(const source_start *start, layout *shape) {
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
                                  .count = count_lines,
                                  .read = read_lines,
                                  .skip = skip_one_line,
                                  .details = {fill_fields, named_field}};
