/* Records as packed rows, on their way into Arrow's columns. */
#include "base/text.h"
#include "forms/arrow.h"
#include "forms/writing.h"

static const column_shape SHAPES[] = {{"fen", "U"},  {"score", "i"}, {"mate", "i"}, {"result", "g"},
                                      {"move", "U"}, {"label", "U"}, {"ply", "l"}};
const column_list RECORD_COLUMNS = {SHAPES, COUNT_OF(SHAPES)};

static void pack_fen(printer *to, const record *of, const write_options *options) {
    size_t start = pack_begin(&to->text);
    print_fen(to, of, options);
    pack_end(&to->text, start);
}

static void pack_values(printer *to, const record *of) {
    const fields *known = record_fields(of);
    double points = fields_points(known);
    PACK_VALUE(&to->text, known->has & HAS_SCORE, known->score);
    PACK_VALUE(&to->text, known->has & HAS_MATE, known->mate);
    PACK_VALUE(&to->text, known->has & HAS_RESULT, points);
    size_t start = pack_begin(&to->text);
    if (known->has & HAS_MOVE)
        print_uci(to, record_board(of), known->best);
    pack_end(&to->text, start);
}

/* Arrow's text must be UTF-8. `mend` prints any other. */
static void pack_label(printer *to, span label, void (*mend)(printer *to, span text)) {
    size_t start = pack_begin(&to->text);
    if (text_is_utf8(label))
        print_span(to, label);
    else
        mend(to, label);
    pack_end(&to->text, start);
}

/* As in JSON. */
static void print_replacing(printer *to, span text) {
    while (text.size) {
        long character = text_take_character(&text);
        to->has_replaced |= character == NOT_A_CHARACTER;
        text_append_code_point(&to->text,
                               character == NOT_A_CHARACTER ? 0xFFFD : (uint32_t)character);
    }
}

static void pack_with_ply(printer *to, const record *of, const key_rules *rules, span label) {
    position_key room;
    const board *position = record_board(of);
    record_clean_fen(of, rules, CASTLING_AS_KEY, &room);
    pack_cell(&to->text, key_with_clocks(&room, position));
    pack_values(to, of);
    pack_label(to, label, print_visible);
    uint64_t ply = of->game.number ? of->game.ply : fields_ply(record_fields(of), position);
    PACK_VALUE(&to->text, true, ply);
}

void pack_record_with_ply(printer *to, const record *of, const key_rules *rules) {
    pack_with_ply(to, of, rules, of->label);
    print(to, "\n");
}

static void print_shape(printer *to, span name, const char *format) {
    print(to, to->text.size ? ",[" : "[[");
    print_json_string(to, name);
    print_format(to, ",\"%s\"]", format);
}

static void print_shapes(printer *to, const write_options *options, bool has_ply) {
    for (size_t i = 0; i < COUNT_OF(SHAPES) - !has_ply; i++)
        print_shape(to, span_of(SHAPES[i].name), SHAPES[i].format);
    if (options->has_solutions)
        print_shape(to, span_of("solution"), "U");
    for (size_t i = 0; i < carried_count(options->columns); i++) {
        column_type type = column_type_at(options->columns, i);
        print_shape(to, column_name(options->columns, i),
                    type == COLUMN_WHOLE     ? "l"
                    : type == COLUMN_DECIMAL ? "g"
                                             : "U");
    }
    if (options->has_counts)
        print_shape(to, span_of("count"), "l");
    print(to, "]\n");
}

static void begin(printer *to, const write_options *options) {
    print_shapes(to, options, false);
}

static void begin_with_ply(printer *to, const write_options *options) {
    print_shapes(to, options, true);
}

static void pack_number(printer *to, span text, column_type type) {
    bool is_there = !is_missing_text(text);
    if (type == COLUMN_DECIMAL) {
        double number = 0;
        number_parse(text, &number);
        PACK_VALUE(&to->text, is_there, number);
        return;
    }
    uint64_t size = 0;
    text_to_count(span_from(text, span_starts(text, "-")), &size);
    int64_t whole = span_starts(text, "-") ? -(int64_t)size : (int64_t)size;
    PACK_VALUE(&to->text, is_there, whole);
}

static void pack_columns(printer *to, const write_options *options) {
    for (size_t i = 0; i < carried_count(options->columns); i++) {
        if (column_type_at(options->columns, i) == COLUMN_TEXT)
            pack_label(to, options->values[i].text, print_replacing);
        else
            pack_number(to, options->values[i].text, column_type_at(options->columns, i));
    }
    if (options->has_counts)
        PACK_VALUE(&to->text, true, options->count);
    print(to, "\n");
}

static write_outcome encode_with_ply(printer *to, const record *of, const write_options *options) {
    pack_with_ply(to, of, &options->reading->rules, label_to_write(of, options));
    pack_columns(to, options);
    return WRITTEN;
}

static write_outcome encode(printer *to, const record *of, const write_options *options) {
    pack_fen(to, of, options);
    pack_values(to, of);
    pack_label(to, label_to_write(of, options), print_replacing);
    if (options->has_solutions) {
        size_t start = pack_begin(&to->text);
        print_line(to, *record_board(of), solution_of(of), print_uci);
        pack_end(&to->text, start);
    }
    pack_columns(to, options);
    return WRITTEN;
}

static void encode_count(printer *to, const record *of, uint64_t count,
                         const write_options *options) {
    pack_fen(to, of, options);
    PACK_VALUE(&to->text, true, count);
    print(to, "\n");
}

static const form_writer PACKED_WRITER = {.own_columns = FIELD_COLUMN_NAMES,
                                          .meaningful_columns = MEANINGFUL_COLUMN_NAMES,
                                          .writes_label = true,
                                          .begin = begin,
                                          .encode = encode,
                                          .count_header = "[[\"fen\",\"U\"],[\"count\",\"l\"]]\n",
                                          .encode_count = encode_count};
static const form_writer PACKED_WRITER_WITH_PLY = {.own_columns = FIELD_COLUMN_NAMES " ply",
                                                   .meaningful_columns = "",
                                                   .is_record_stream = true,
                                                   .writes_label = true,
                                                   .begin = begin_with_ply,
                                                   .encode = encode_with_ply};
const form PACKED_ROWS = {"parquet", .writer = &PACKED_WRITER};
const form PACKED_ROWS_WITH_PLY = {"records", .writer = &PACKED_WRITER_WITH_PLY};
