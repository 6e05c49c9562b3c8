#include "report/stats.h"

#include "report/totals.h"

#include <inttypes.h>

/* Wider tables of pairs do not fit a terminal; JSON has them. */
#define PAIRED_COLUMNS_MAX 8
#define COLUMN_WIDTH 12

static void print_ladder(printer *to, const total_list *totals) {
    print_total(to, totals, "records", "records");
    print_total(to, totals, "white_to_move", "with White to move");
    print_total(to, totals, "black_to_move", "with Black to move");
    if (total_of(totals, "white_wins") || total_of(totals, "draws") ||
        total_of(totals, "black_wins")) {
        print_total(to, totals, "white_wins", "won by White");
        print_total(to, totals, "draws", "drawn");
        print_total(to, totals, "black_wins", "won by Black");
    }
    print(to, "\nDistinct, from the strictest match to the loosest:\n");
    print_total(to, totals, "strings", "whole strings");
    print_total(to, totals, "without_clocks", "without clocks");
    print_total(to, totals, "positions", "positions");
    print_total(to, totals, "without_ep", "without en passant");
    print_total(to, totals, "without_castling", "without castling");
    print_total(to, totals, "boards", "boards alone");
    print(to, "\n");
    print_dropped(to, totals);
}

void stats_begin(printer *to, report_format format, const total_list *totals,
                 const histograms *spread) {
    if (format == FORMAT_TEXT) {
        print_ladder(to, totals);
        histograms_print(to, format, spread);
        return;
    }
    print(to, "{");
    print_total_members(to, totals);
    histograms_print(to, format, spread);
    print(to, ",\"sources\":[");
}

static void print_source_row(printer *to, const fendex_source_stats *source, size_t number) {
    size_t pairs = source->source_count > 2 && source->source_count <= PAIRED_COLUMNS_MAX
                       ? source->source_count
                       : 0;
    if (number == 0) {
        print(to, "\nOverlap between sources (shared: positions that another source has too):\n"
                  "   #     records   positions      shared");
        for (size_t i = 0; i < pairs; i++)
            print_format(to, "       in #%zu", i + 1);
        print(to, "  source\n");
    }
    print_count(to, number + 1, 4);
    print_count(to, source->records, COLUMN_WIDTH);
    print_count(to, source->positions, COLUMN_WIDTH);
    print_count(to, source->shared, COLUMN_WIDTH);
    for (size_t i = 0; i < pairs; i++)
        print_count(to, source->overlap[i], COLUMN_WIDTH);
    print(to, "  ");
    print_visible(to, span_of(source->path));
    print(to, "\n");
}

static void print_source_json(printer *to, const fendex_source_stats *source, size_t number) {
    print(to, number ? ",{\"path\":" : "{\"path\":");
    print_json_string(to, span_of(source->path));
    print_format(to, ",\"records\":%" PRIu64 ",\"positions\":%" PRIu64 ",\"shared\":%" PRIu64,
                 source->records, source->positions, source->shared);
    for (size_t i = 0; source->overlap && i < source->source_count; i++)
        print_format(to, "%s%" PRIu64, i ? "," : ",\"overlap\":[", source->overlap[i]);
    print(to, source->overlap ? "]}" : "}");
}

void stats_source(printer *to, report_format format, const fendex_source_stats *source,
                  size_t number) {
    if (format == FORMAT_JSON)
        print_source_json(to, source, number);
    else if (source->source_count > 1)
        print_source_row(to, source, number);
    printer_relieve(to);
}

void stats_end(printer *to, report_format format) {
    print(to, format == FORMAT_JSON ? "]}\n" : "");
}
