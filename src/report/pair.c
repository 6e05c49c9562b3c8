#include "report/pair.h"

#include "base/hash.h"
#include "chess/fen.h"

void print_squares(printer *to, bitboard squares, const char *quote, const char *separator) {
    while (squares) {
        char name[2];
        print(to, quote);
        print_span(to, span_between(name, square_write(name, take_square(&squares))));
        print(to, quote);
        print(to, squares ? separator : "");
    }
}

static int64_t id_of(const near_puzzle *puzzle) {
    return hash_of(span_of(puzzle->record.key));
}

static void as_text(printer *to, const near_pair *pair) {
    bitboard squares = pair->puzzles[0].squares;
    print(to, "One solution, and ");
    print_counted(to, (uint64_t)count_squares(squares), "differing square");
    print(to, squares ? ": " : ", but other rights");
    print_squares(to, squares, "", " ");
    print(to, "\n");
    for (const near_puzzle *each = pair->puzzles; each < pair->puzzles + 2; each++) {
        print(to, "        ");
        print_visible(to, each->record.spelling.fen);
        if (each->count > 1)
            print_number_after(to, "   (exact duplicates: ", each->count - 1);
        print(to, each->count > 1 ? ")\n" : "\n");
        text_place(to, &each->record);
    }
    print(to, "\n");
}

static void as_json(printer *to, const near_pair *pair) {
    print_format(to, "{\"distance\":%d,\"squares\":[", count_squares(pair->squares));
    print_squares(to, pair->squares, "\"", ",");
    for (const near_puzzle *each = pair->puzzles; each < pair->puzzles + 2; each++) {
        print(to, each == pair->puzzles ? "],\"pair\":[{\"key\":" : "]},{\"key\":");
        print_json_string(to, span_of(each->record.key));
        print(to, ",\"fen\":");
        print_json_string(to, each->record.spelling.fen);
        print(to, ",");
        json_place_members(to, &each->record);
        print_number_after(to, ",\"count\":", each->count);
        print(to, ",\"id\":\"");
        print_id(to, id_of(each));
        print(to, "\",\"squares\":[");
        print_squares(to, each->squares, "\"", ",");
    }
    print_format(to, pair->image ? "]}],\"image\":\"%s\"}\n" : "]}]}\n", image_name(pair->image));
}

/* Two rows with one id. */
static void as_csv(printer *to, const near_pair *pair, const report_style *style) {
    int64_t id = id_of(&pair->puzzles[0]) ^ id_of(&pair->puzzles[1]);
    for (const near_puzzle *each = pair->puzzles; each < pair->puzzles + 2; each++) {
        print_id(to, id);
        print(to, ",");
        print_csv_cell(to, span_of(each->record.key));
        print(to, ",2,");
        print_csv_cell(to, each->record.spelling.fen);
        print(to, ",1,near");
        csv_place_cells(to, &each->record, style->note_columns & ((1U << NOTE_DISTANCE) - 1));
        print_format(to, ",%d,", count_squares(pair->squares));
        print_squares(to, pair->squares, "", " ");
        csv_column_cells(to, each->record.notes, style);
        csv_end_row(to, &each->record, style);
    }
}

void pair_print(printer *to, report_format format, const near_pair *pair,
                const report_style *style) {
    if (format == FORMAT_TEXT)
        as_text(to, pair);
    else if (format == FORMAT_CSV)
        as_csv(to, pair, style);
    else
        as_json(to, pair);
}
