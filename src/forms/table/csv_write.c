#include "forms/table/csv_table.h"
#include "forms/writing.h"

static void begin(printer *to, const write_options *options) {
    if (!options->has_only_columns)
        print(to, options->has_solutions ? WRITTEN_HEADER ",solution" : WRITTEN_HEADER);
    for (size_t i = 0; i < carried_count(options->columns); i++) {
        print(to, i || !options->has_only_columns ? "," : "");
        print_csv_cell(to, column_name(options->columns, i));
    }
    print(to, options->has_counts ? ",count\n" : "\n");
}

static void print_fields(printer *to, const record *of, const write_options *options) {
    const fields *known = record_fields(of);
    print_fen(to, of, options);
    print(to, ",");
    if (known->has & HAS_SCORE)
        print_signed(to, known->score);
    print(to, ",");
    if (known->has & HAS_MATE)
        print_signed(to, known->mate);
    print(to, ",");
    print_points(to, known);
    print(to, ",");
    if (known->has & HAS_MOVE)
        print_uci(to, record_board(of), known->best);
    print(to, ",");
    print_csv_cell(to, label_to_write(of, options));
    if (options->has_solutions) {
        print(to, ",");
        print_line(to, *record_board(of), solution_of(of), print_uci);
    }
}

static write_outcome encode(printer *to, const record *of, const write_options *options) {
    if (!options->has_only_columns)
        print_fields(to, of, options);
    for (size_t i = 0; i < carried_count(options->columns); i++) {
        print(to, i || !options->has_only_columns ? "," : "");
        print_csv_cell(to, options->values[i].text);
    }
    if (options->has_counts) {
        print(to, ",");
        print_number(to, options->count);
    }
    print(to, "\n");
    return WRITTEN;
}

static void encode_count(printer *to, const record *of, uint64_t count,
                         const write_options *options) {
    print_fen(to, of, options);
    print(to, ",");
    print_number(to, count);
    print(to, "\n");
}

const form_writer CSV_WRITER = {.own_columns = FIELD_COLUMN_NAMES,
                                .meaningful_columns = MEANINGFUL_COLUMN_NAMES " epd",
                                .writes_label = true,
                                .begin = begin,
                                .encode = encode,
                                .count_header = "fen,count\n",
                                .encode_count = encode_count};
