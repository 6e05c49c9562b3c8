#include "report/stats.h"

#include "report/totals.h"

/* Wider tables of pairs do not fit a terminal; JSON has them. */
#define PAIRED_COLUMNS_MAX 8
#define COLUMN_WIDTH 12

#define BAR_WIDTH 40
#define NO_END INT32_MAX

static const int32_t PLIES[] = {0, 10, 20, 30, 40, 60, 80, 100, 120, 160, 200, 300};
static const int32_t SCORES[] = {-NO_END, -29999, -999, -499, -199, -99,  -49,
                                 50,      100,    200,  500,  1000, 30000};

/* The least number in a bucket; NO_END past the last. */
static int32_t start_of(histogram_kind kind, size_t bucket) {
    if (kind == BY_PIECES)
        return (int32_t)bucket - 1;
    if (kind == BY_PLY)
        return bucket <= COUNT_OF(PLIES) ? PLIES[bucket - 1] : NO_END;
    return bucket <= COUNT_OF(SCORES) ? SCORES[bucket - 1] : NO_END;
}

uint8_t histogram_bucket(histogram_kind kind, int64_t value) {
    uint8_t bucket = kind == BY_PIECES ? (uint8_t)(value + 1) : 1;
    while (start_of(kind, bucket + 1U) <= MIN(value, NO_END - 1))
        bucket++;
    return bucket;
}

static void print_bucket_json(printer *to, int32_t from, int32_t next, uint64_t count) {
    print_format(to, from == -NO_END ? "{\"from\":null" : "{\"from\":%d", from);
    print_format(to, next == NO_END ? ",\"to\":null" : ",\"to\":%d", next - 1);
    print_number_after(to, ",\"count\":", count);
    print(to, "}");
}

static void print_bucket(printer *to, int32_t from, int32_t next, uint64_t count,
                         uint64_t largest) {
    print_count(to, count, 13);
    size_t begin = to->text.size;
    if (from == -NO_END)
        print_format(to, "  up to %d", next - 1);
    else if (next == NO_END)
        print_format(to, "  from %d", from);
    else
        print_format(to, next == from + 1 ? "  %d" : "  %d to %d", from, next - 1);
    print_format(to, "%*s", 20 - (int)(to->text.size - begin), "");
    for (uint64_t drawn = 0; drawn * largest < count * BAR_WIDTH; drawn++)
        print(to, "▇");
    print(to, "\n");
}

static void print_histogram(printer *to, histogram_kind kind, const uint64_t *counts,
                            bool is_json) {
    static const char *const TITLES[HISTOGRAMS] = {"piece count", "ply",
                                                   "White's score, with mates at the ends"};
    static const char *const STARTS[HISTOGRAMS] = {",\"histograms\":{\"pieces\":[", "],\"ply\":[",
                                                   "],\"score\":["};
    uint64_t largest = 0;
    for (size_t bucket = 1; bucket < BUCKETS_MAX; bucket++)
        largest = MAX(largest, counts[bucket]);
    if (is_json)
        print(to, STARTS[kind]);
    else if (largest)
        print_format(to, "\nRecords by %s:\n", TITLES[kind]);
    for (size_t bucket = 1, shown = 0; bucket < BUCKETS_MAX; bucket++) {
        if (!counts[bucket])
            continue;
        int32_t from = start_of(kind, bucket);
        int32_t next = start_of(kind, bucket + 1);
        print(to, is_json && shown++ ? "," : "");
        if (is_json)
            print_bucket_json(to, from, next, counts[bucket]);
        else
            print_bucket(to, from, next, counts[bucket], largest);
    }
}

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
    /* An index made with --places has not kept every spelling. */
    if (total_of(totals, "strings") || !total_of(totals, "records")) {
        print_total(to, totals, "strings", "whole strings");
        print_total(to, totals, "without_clocks", "without clocks");
    }
    print_total(to, totals, "positions", "positions");
    print_total(to, totals, "without_ep", "without en passant");
    print_total(to, totals, "without_castling", "without castling");
    print_total(to, totals, "boards", "boards alone");
    print(to, "\n");
    print_dropped(to, totals);
}

void stats_begin(const stats_report *report, span readings, const total_list *totals,
                 const histograms *spread) {
    printer *to = report->to;
    bool is_json = report->format == FORMAT_JSON;
    if (is_json) {
        print(to, "{");
        print_total_members(to, totals);
    } else {
        print_span(to, readings);
        print(to, readings.size ? "\n" : "");
        print_ladder(to, totals);
    }
    for (histogram_kind kind = 0; kind < HISTOGRAMS; kind++)
        print_histogram(to, kind, spread->counts[kind], is_json);
    print(to, is_json ? "]},\"sources\":[" : "");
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
    print_number_after(to, ",\"records\":", source->records);
    print_number_after(to, ",\"positions\":", source->positions);
    print_number_after(to, ",\"shared\":", source->shared);
    for (size_t i = 0; source->overlap && i < source->source_count; i++)
        print_number_after(to, i ? "," : ",\"overlap\":[", source->overlap[i]);
    print(to, source->overlap ? "]}" : "}");
}

void stats_add_source(void *context, const fendex_source_stats *source) {
    stats_report *report = context;
    if (report->format == FORMAT_JSON)
        print_source_json(report->to, source, report->sources_shown++);
    else if (source->source_count > 1)
        print_source_row(report->to, source, report->sources_shown++);
    printer_relieve(report->to);
}
