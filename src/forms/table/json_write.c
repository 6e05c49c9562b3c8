#include "forms/writing.h"

/* Returns whether the value is to follow. */
static bool print_member(printer *to, const char *name, bool has_value) {
    print(to, name);
    print(to, has_value ? "" : "null");
    return has_value;
}

/* Outside its strings, a nested value of a document may have line ends. */
static void print_on_one_line(printer *to, span json) {
    while (json.size)
        print_span(to, span_trim(text_take_line(&json)));
}

static void print_columns(printer *to, const write_options *options) {
    for (size_t i = 0; i < carried_count(options->columns); i++) {
        column_value value = options->values[i];
        bool is_number = column_type_at(options->columns, i) != COLUMN_TEXT;
        print(to, ",");
        print_json_string(to, column_name(options->columns, i));
        if (!print_member(to, ":", is_number ? !is_missing_text(value.text) : value.text.size > 0))
            continue;
        if (is_number || value.kind == CARRIED_LITERAL || value.kind == CARRIED_NESTED)
            print_on_one_line(to, value.text);
        else
            print_json_string(to, value.text);
    }
    if (options->has_counts) {
        print(to, ",\"count\":");
        print_number(to, options->count);
    }
}

static write_outcome encode(printer *to, const record *of, const write_options *options) {
    const fields *known = record_fields(of);
    print(to, "{\"fen\":\"");
    print_fen(to, of, options);
    if (print_member(to, "\",\"score\":", known->has & HAS_SCORE))
        print_signed(to, known->score);
    if (print_member(to, ",\"mate\":", known->has & HAS_MATE))
        print_signed(to, known->mate);
    if (print_member(to, ",\"result\":", known->has & HAS_RESULT))
        print_points(to, known);
    if (print_member(to, ",\"move\":", known->has & HAS_MOVE)) {
        print(to, "\"");
        print_uci(to, record_board(of), known->best);
        print(to, "\"");
    }
    span label = label_to_write(of, options);
    if (print_member(to, ",\"label\":", label.size))
        print_json_string(to, label);
    const buffer *line = options->has_solutions ? solution_of(of) : NULL;
    if (line && print_member(to, ",\"solution\":", line->size)) {
        print(to, "\"");
        print_line(to, *record_board(of), line, print_uci);
        print(to, "\"");
    }
    print_columns(to, options);
    print(to, "}\n");
    return WRITTEN;
}

static void encode_count(printer *to, const record *of, uint64_t count,
                         const write_options *options) {
    print(to, "{\"fen\":\"");
    print_fen(to, of, options);
    print(to, "\",\"count\":");
    print_number(to, count);
    print(to, "}\n");
}

const form_writer JSON_LINES_WRITER = {.own_columns = FIELD_COLUMN_NAMES,
                                       .meaningful_columns = MEANINGFUL_COLUMN_NAMES
                                       " cp eval evaluation wdl status bm",
                                       .writes_label = true,
                                       .encode = encode,
                                       .count_header = "",
                                       .encode_count = encode_count};
