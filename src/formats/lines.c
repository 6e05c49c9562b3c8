/* One FEN a line, with anything after it as the label. */
#include "chess/fen_text.h"
#include "formats/reader.h"

/* Takes text up to a separator that is outside double quotes. */
static span take_part(span *text, char separator) {
    bool quoted = false;
    size_t size = 0;
    for (; size < text->size && (quoted || text->data[size] != separator); size++)
        quoted ^= text->data[size] == '"';
    span part = span_head(*text, size);
    *text = span_from(*text, MIN(size + 1, text->size));
    return span_trim(part);
}

static span unquote(span value) {
    bool quoted = value.size >= 2 && value.data[0] == '"' &&
                  span_find(span_from(value, 1), '"') == span_end(value) - 1;
    return quoted ? (span){value.data + 1, value.size - 2} : value;
}

static span operand_of(span operations, const char *opcode) {
    while (operations.size) {
        span operation = take_part(&operations, ';');
        if (span_is(text_take_word(&operation), opcode))
            return unquote(span_trim(operation));
    }
    return operations;
}

/* The fields of `| 12 | 0.5`, `; a; b` or `12 0.5`. */
static span numbered_field(span rest, uint64_t number) {
    char separator = span_find(rest, '|') ? '|' : ';';
    bool by_words = !span_find(rest, separator);
    rest = span_from(rest, rest.size && rest.data[0] == separator);
    span field = span_head(rest, 0);
    for (; number && rest.size; number--)
        field = by_words ? text_take_word(&rest) : take_part(&rest, separator);
    return number ? rest : unquote(field);
}

static span label_of(const read_options *options, span rest) {
    if (options->no_labels || !rest.size)
        return span_head(rest, 0);
    rest = span_trim(rest);
    uint64_t number;
    if (!options->label)
        return rest;
    return text_to_count(span_of(options->label), &number) ? numbered_field(rest, number)
                                                           : operand_of(rest, options->label);
}

static void read_lines(reader *in, const chunk *piece) {
    span text = piece->text;
    record read = {.line = piece->place.line};
    for (; text.size; read.line++) {
        span line = reader_take_line(in, &text, &read.raw);
        bool starts_plainly = line.size && (signed char)line.data[0] > '/' && line.data[0] != '_';
        span rest;
        read.played = false;
        if ((!starts_plainly && is_blank_or_comment(line)) ||
            !reader_identify(in, &read, line, (span){0}, &rest))
            continue;
        read.label = label_of(in->options, rest);
        reader_accept(in, &read);
    }
}

const form LINES_FORM = {"lines", cut_at_line, read_lines, skip_one_line};
