#include "cli/totals.h"

#include <inttypes.h>

/* Wider tables of pairs do not fit a terminal; JSON has them. */
#define PAIRED_COLUMNS_MAX 8
#define COLUMN_WIDTH 12

typedef struct {
    invocation *call;
    size_t sources_shown;
} stats;

static void print_ladder(printer *to, const fendex_job *job) {
    print_total(to, job, "records", "records");
    print_total(to, job, "white_to_move", "with White to move");
    print_total(to, job, "black_to_move", "with Black to move");
    print(to, "\nDistinct, from the strictest match to the loosest:\n");
    print_total(to, job, "strings", "whole strings");
    print_total(to, job, "without_clocks", "without clocks");
    print_total(to, job, "positions", "positions");
    print_total(to, job, "without_ep", "without en passant");
    print_total(to, job, "without_castling", "without castling");
    print_total(to, job, "boards", "boards alone");
    print(to, "\n");
    print_dropped(to, job);
}

static void start(stats *s) {
    open_report(s->call);
    printer *to = &s->call->out;
    if (s->call->format == FORMAT_TEXT) {
        print_ladder(to, s->call->job);
        return;
    }
    print(to, "{");
    print_total_members(to, s->call->job);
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
    print_visible(to, text_of(source->path));
    print(to, "\n");
}

static void print_source_json(printer *to, const fendex_source_stats *source, size_t number) {
    print(to, number ? ",{\"path\":" : "{\"path\":");
    print_json_string(to, text_of(source->path));
    print_format(to, ",\"records\":%" PRIu64 ",\"positions\":%" PRIu64 ",\"shared\":%" PRIu64,
                 source->records, source->positions, source->shared);
    for (size_t i = 0; source->overlap && i < source->source_count; i++)
        print_format(to, "%s%" PRIu64, i ? "," : ",\"overlap\":[", source->overlap[i]);
    print(to, source->overlap ? "]}" : "}");
}

static void show_source(void *context, const fendex_source_stats *source) {
    stats *s = context;
    if (!s->sources_shown)
        start(s);
    if (s->call->format == FORMAT_JSON)
        print_source_json(&s->call->out, source, s->sources_shown);
    else if (source->source_count > 1)
        print_source_row(&s->call->out, source, s->sources_shown);
    s->sources_shown++;
}

static void run(invocation *call) {
    stats s = {call, 0};
    if (!open_report(call) || fendex_stats(call->job, show_source, &s) != FENDEX_OK)
        return;
    if (!s.sources_shown)
        start(&s);
    print(&call->out, call->format == FORMAT_JSON ? "]}\n" : "");
}

const command STATS_COMMAND = {
    .name = "stats",
    .purpose = "count distinct records, from the strictest match to the loosest",
    .usage = "DB | INPUT...\n\nCounts distinct records at each strictness, and the positions that "
             "sources share.\n"
             "--format is text or json.\n",
    .options = " output format ",
    .last_format = FORMAT_JSON,
    .reads_records = true,
    .run = run,
};
