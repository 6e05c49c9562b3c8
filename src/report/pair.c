#include "report/pair.h"

#include "base/hash.h"
#include "chess/fen.h"
#include "report/html.h"

static void print_squares(printer *to, bitboard squares, const char *quote, const char *separator) {
    while (squares) {
        char name[2];
        print(to, quote);
        print_span(to, span_between(name, square_write(name, take_square(&squares))));
        print(to, quote);
        print(to, squares ? separator : "");
    }
}

static void print_heading(printer *to, bitboard squares) {
    print(to, "The same solution, and ");
    print_counted(to, (uint64_t)count_squares(squares), "differing square");
    print(to, squares ? ": " : ", but other rights");
    print_squares(to, squares, "", " ");
}

static void as_text(printer *to, const near_pair *pair) {
    print_heading(to, pair->puzzles[0].squares);
    print(to, "\n");
    for (const near_puzzle *each = pair->puzzles; each < pair->puzzles + 2; each++) {
        print(to, "        ");
        print_visible(to, each->fen);
        print(to, "\n");
        text_place(to, &each->place, each->notes);
    }
    print(to, "\n");
}

static void as_json(printer *to, const near_pair *pair) {
    print_format(to, "{\"distance\":%d,\"squares\":[", count_squares(pair->squares));
    print_squares(to, pair->squares, "\"", ",");
    for (const near_puzzle *each = pair->puzzles; each < pair->puzzles + 2; each++) {
        print(to, each == pair->puzzles ? "],\"pair\":[{\"key\":" : "},{\"key\":");
        print_json_string(to, each->key);
        print(to, ",\"fen\":");
        print_json_string(to, each->fen);
        print(to, ",");
        json_place_members(to, &each->place, each->notes);
    }
    print(to, "}]}\n");
}

/* Two rows with one id. */
static void as_csv(printer *to, const near_pair *pair, const report_style *style) {
    int64_t id = hash_of(pair->puzzles[0].key) ^ hash_of(pair->puzzles[1].key);
    for (const near_puzzle *each = pair->puzzles; each < pair->puzzles + 2; each++) {
        print_id(to, id);
        print(to, ",");
        print_csv_cell(to, each->key);
        print(to, ",2,");
        print_csv_cell(to, each->fen);
        print(to, ",1,near");
        csv_place_cells(to, &each->place, each->notes,
                        style->note_columns & ((1U << NOTE_DISTANCE) - 1));
        print_format(to, ",%d,", count_squares(pair->squares));
        print_squares(to, pair->squares, "", " ");
        csv_column_cells(to, each->notes, style);
        print(to, "\n");
    }
}

static void as_html(printer *to, const near_pair *pair) {
    print(to, "<section class=\"group pair\"><p class=\"line\"><b>");
    print_heading(to, pair->puzzles[0].squares);
    print(to, "</b> <span class=\"why\">near</span>");
    if (pair->image)
        print_format(to,
                     " <span class=\"note\">The second is shown as written, which is %s against "
                     "the first.</span>",
                     image_in_words(pair->image));
    print(to, "</p>\n");
    for (const near_puzzle *each = pair->puzzles; each < pair->puzzles + 2; each++) {
        print(to, "<div>");
        html_board(to, each->fen, each->squares, span_of(""));
        html_place(to, &each->place, each->notes);
        print(to, "<div class=\"line\"><code class=\"fen\">");
        print_html(to, each->fen);
        print(to, "</code> <span class=\"note\">id ");
        print_id(to, hash_of(each->key));
        print(to, "</span></div></div>\n");
    }
    print(to, "</section>\n");
}

void pair_print(printer *to, report_format format, const near_pair *pair,
                const report_style *style) {
    if (format == FORMAT_JSON)
        as_json(to, pair);
    else if (format == FORMAT_CSV)
        as_csv(to, pair, style);
    else if (format == FORMAT_HTML)
        as_html(to, pair);
    else
        as_text(to, pair);
}
