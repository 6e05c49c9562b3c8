/* A record as a table's row: of CSV, of JSON Lines, or packed on its way into Arrow's columns. They
 * have the same cells, and differ only in how a cell is spelled. */
#include "forms/arrow.h"
#include "forms/writing.h"

/* The last is for read(), and has the ply too. */
typedef enum { CSV, JSON, PACKED, PACKED_WITH_PLY } syntax;

static const column_shape SHAPES[] = {{"fen", "U"},  {"score", "i"}, {"mate", "i"}, {"result", "g"},
                                      {"move", "U"}, {"label", "U"}, {"ply", "l"}};
const column_list RECORD_COLUMNS = {SHAPES, COUNT_OF(SHAPES)};

/* ---- Cells ---- */

/* For any cell but a row's first. `lead` is JSON's. Returns whether the value is to follow. */
static ALWAYS_INLINE bool begin_cell(printer *to, syntax as, const char *lead, bool has_value) {
    if (as < PACKED)
        print(to, as == JSON ? lead : ",");
    if (!has_value && as == JSON)
        print(to, "null");
    else if (!has_value && as >= PACKED)
        pack_cell(&to->text, span_of(""));
    return has_value;
}

/* These two stand around text that needs no escapes. */
static ALWAYS_INLINE size_t open_text(printer *to, syntax as) {
    if (as == JSON)
        print(to, "\"");
    return as >= PACKED ? pack_begin(&to->text) : 0;
}

static ALWAYS_INLINE void close_text(printer *to, syntax as, size_t start) {
    if (as == JSON)
        print(to, "\"");
    else if (as >= PACKED)
        pack_end(&to->text, start);
}

/* Arrow's text must be UTF-8. */
static void pack_text(printer *to, syntax as, span text) {
    size_t start = pack_begin(&to->text);
    if (text_is_utf8(text))
        print_span(to, text);
    else if (as == PACKED_WITH_PLY)
        print_visible(to, text);
    else
        while (text.size) {
            int32_t character = text_take_character(&text);
            to->has_replaced |= character == NOT_A_CHARACTER;
            text_append_code_point(&to->text,
                                   character == NOT_A_CHARACTER ? 0xFFFD : (uint32_t)character);
        }
    pack_end(&to->text, start);
}

static ALWAYS_INLINE void put_text(printer *to, syntax as, span text) {
    if (as >= PACKED)
        pack_text(to, as, text);
    else
        (as == CSV ? print_csv_cell : print_json_string)(to, text);
}

static ALWAYS_INLINE void put_whole(printer *to, syntax as, int64_t number, size_t width) {
    if (as >= PACKED)
        pack_cell(&to->text, (span){(const char *)&number, width});
    else
        print_signed(to, number);
}

static void pack_number(printer *to, span text, column_type type) {
    double number = 0;
    uint64_t size = 0;
    bool is_negative = span_starts(text, "-");
    if (type == COLUMN_DECIMAL) {
        number_parse(text, &number);
        PACK_VALUE(&to->text, number);
    } else {
        text_to_count(span_from(text, is_negative), &size);
        put_whole(to, PACKED, (int64_t)(is_negative ? -size : size), sizeof size);
    }
}

/* ---- Rows ---- */

static ALWAYS_INLINE void put_fen(printer *to, syntax as, const record *of,
                                  const write_options *options) {
    if (as == JSON)
        print(to, "{\"fen\":");
    size_t start = open_text(to, as);
    if (as == PACKED_WITH_PLY) { /* as fendex_record has it, where a move number of 0 stays */
        position_key room;
        record_clean_fen(of, &options->reading->rules, CASTLING_AS_KEY, &room);
        print_span(to, key_with_clocks(&room, record_board(of)));
    } else {
        print_fen(to, of, options);
    }
    close_text(to, as, start);
}

static ALWAYS_INLINE void put_fields(printer *to, syntax as, const record *of, span label,
                                     const write_options *options) {
    const fields *known = record_fields(of);
    put_fen(to, as, of, options);
    if (begin_cell(to, as, ",\"score\":", known->has & HAS_SCORE))
        put_whole(to, as, known->score, sizeof known->score);
    if (begin_cell(to, as, ",\"mate\":", known->has & HAS_MATE))
        put_whole(to, as, known->mate, sizeof known->mate);
    if (begin_cell(to, as, ",\"result\":", known->has & HAS_RESULT)) {
        if (as >= PACKED)
            PACK_VALUE(&to->text, (double){fields_points(known)});
        else
            print_points(to, known);
    }
    if (begin_cell(to, as, ",\"move\":", known->has & HAS_MOVE)) {
        size_t start = open_text(to, as);
        print_uci(to, record_board(of), known->best);
        close_text(to, as, start);
    }
    if (begin_cell(to, as, ",\"label\":", label.size))
        put_text(to, as, label);
    const buffer *line = options->has_solutions ? solution_of(of) : NULL;
    if (line && begin_cell(to, as, ",\"solution\":", line->size)) {
        size_t start = open_text(to, as);
        print_line(to, *record_board(of), line, print_uci);
        close_text(to, as, start);
    }
    if (as == PACKED_WITH_PLY)
        put_whole(to, as, of->game.number ? of->game.ply : fields_ply(known, record_board(of)),
                  sizeof(int64_t));
}

/* In JSON, or packed. */
static void put_typed_column(printer *to, syntax as, const write_options *options, size_t number) {
    column_value value = options->values[number];
    column_type type = column_type_at(options->columns, number);
    if (as == JSON) {
        print(to, ",");
        print_json_string(to, column_name(options->columns, number));
    }
    if (!begin_cell(to, as, ":",
                    type == COLUMN_TEXT ? value.text.size > 0 : !is_missing_text(value.text)))
        return;
    bool is_json = as == JSON && (value.kind == CARRIED_LITERAL || value.kind == CARRIED_NESTED);
    if (type == COLUMN_TEXT && !is_json)
        put_text(to, as, value.text);
    else if (as == PACKED)
        pack_number(to, value.text, type);
    else /* Outside its strings, a nested value of a document may have line ends. */
        while (value.text.size)
            print_span(to, span_trim(text_take_line(&value.text)));
}

static ALWAYS_INLINE void end_row(printer *to, syntax as, bool has_count, uint64_t count) {
    if (has_count && begin_cell(to, as, ",\"count\":", true))
        put_whole(to, as, (int64_t)count, sizeof count);
    print(to, as == JSON ? "}\n" : "\n");
}

static ALWAYS_INLINE void put_row(printer *to, syntax as, const record *of,
                                  const write_options *options) {
    bool has_fields = as != CSV || !options->has_only_columns;
    if (has_fields)
        put_fields(to, as, of, label_to_write(of, options), options);
    for (size_t i = 0; i < carried_count(options->columns); i++) {
        if (as == CSV) {
            print(to, i || has_fields ? "," : "");
            print_csv_cell(to, options->values[i].text);
        } else {
            put_typed_column(to, MIN(as, PACKED), options, i);
        }
    }
    end_row(to, as, options->has_counts, options->count);
}

void pack_record_with_ply(printer *to, const record *of, const read_options *reading) {
    put_fields(to, PACKED_WITH_PLY, of, of->label, &(write_options){reading});
    print(to, "\n");
}

/* ---- Headers ---- */

/* Returns how many columns have been named. */
static size_t name_column(printer *to, syntax as, size_t before, span name, const char *format) {
    print(to, as == CSV ? (before ? "," : "") : before ? ",[" : "[[");
    put_text(to, MIN(as, JSON), name);
    if (as != CSV)
        print_format(to, ",\"%s\"]", format);
    return before + 1;
}

static void put_header(printer *to, syntax as, const write_options *options) {
    static const char *const FORMATS[] = {
        [COLUMN_WHOLE] = "l", [COLUMN_DECIMAL] = "g", [COLUMN_TEXT] = "U"};
    size_t count = 0;
    if (as != CSV || !options->has_only_columns) {
        while (count < COUNT_OF(SHAPES) - (as != PACKED_WITH_PLY))
            count = name_column(to, as, count, span_of(SHAPES[count].name), SHAPES[count].format);
        if (options->has_solutions)
            count = name_column(to, as, count, span_of("solution"), "U");
    }
    for (size_t i = 0; i < carried_count(options->columns); i++)
        count = name_column(to, as, count, column_name(options->columns, i),
                            FORMATS[column_type_at(options->columns, i)]);
    if (options->has_counts)
        name_column(to, as, 1, span_of("count"), "l");
    print(to, as == CSV ? "\n" : "]\n");
}

/* ---- The writers ---- */

/* A function for each syntax, in which that is a constant. */
#define ENCODER(name, as)                                                                          \
    static write_outcome name(printer *to, const record *of, const write_options *options) {       \
        put_row(to, as, of, options);                                                              \
        return WRITTEN;                                                                            \
    }
#define COUNT_ENCODER(name, as)                                                                    \
    static void name(printer *to, const record *of, uint64_t count,                                \
                     const write_options *options) {                                               \
        put_fen(to, as, of, options);                                                              \
        end_row(to, as, true, count);                                                              \
    }

ENCODER(encode_csv, CSV)
ENCODER(encode_json, JSON)
ENCODER(encode_packed, PACKED)
ENCODER(encode_with_ply, PACKED_WITH_PLY)
COUNT_ENCODER(count_csv, CSV)
COUNT_ENCODER(count_json, JSON)
COUNT_ENCODER(count_packed, PACKED)

static void begin_csv(printer *to, const write_options *options) {
    put_header(to, CSV, options);
}

static void begin_packed(printer *to, const write_options *options) {
    put_header(to, PACKED, options);
}

static void begin_with_ply(printer *to, const write_options *options) {
    put_header(to, PACKED_WITH_PLY, options);
}

const form_writer CSV_WRITER = {
    .own_columns = FIELD_COLUMN_NAMES,
    .meaningful_columns = MEANINGFUL_COLUMN_NAMES " epd",
    .writes_label = true,
    .begin = begin_csv,
    .encode = encode_csv,
    .count_header = "fen,count\n",
    .encode_count = count_csv,
};
const form_writer JSON_LINES_WRITER = {
    .own_columns = FIELD_COLUMN_NAMES,
    .meaningful_columns = MEANINGFUL_COLUMN_NAMES " cp eval evaluation wdl status bm",
    .writes_label = true,
    .encode = encode_json,
    .count_header = "",
    .encode_count = count_json,
};
static const form_writer PACKED_WRITER = {
    .own_columns = FIELD_COLUMN_NAMES,
    .meaningful_columns = MEANINGFUL_COLUMN_NAMES,
    .writes_label = true,
    .begin = begin_packed,
    .encode = encode_packed,
    .count_header = "[[\"fen\",\"U\"],[\"count\",\"l\"]]\n",
    .encode_count = count_packed,
};
static const form_writer PACKED_WRITER_WITH_PLY = {
    .own_columns = FIELD_COLUMN_NAMES " ply",
    .meaningful_columns = "",
    .is_record_stream = true,
    .writes_label = true,
    .begin = begin_with_ply,
    .encode = encode_with_ply,
};
const form PACKED_ROWS = {"parquet", .writer = &PACKED_WRITER};
const form PACKED_ROWS_WITH_PLY = {"records", .writer = &PACKED_WRITER_WITH_PLY};
