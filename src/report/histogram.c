#include "report/histogram.h"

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

static void print_json(printer *to, histogram_kind kind, const uint64_t *counts) {
    const char *comma = "";
    for (size_t bucket = 1; bucket < BUCKETS_MAX; bucket++) {
        if (!counts[bucket])
            continue;
        int32_t from = start_of(kind, bucket);
        int32_t next = start_of(kind, bucket + 1);
        print(to, comma);
        print_format(to, from == -NO_END ? "{\"from\":null" : "{\"from\":%d", from);
        print_format(to, next == NO_END ? ",\"to\":null" : ",\"to\":%d", next - 1);
        print(to, ",\"count\":");
        print_number(to, counts[bucket]);
        print(to, "}");
        comma = ",";
    }
}

static void print_text(printer *to, histogram_kind kind, const uint64_t *counts) {
    static const char *const TITLES[HISTOGRAMS] = {"piece count", "ply",
                                                   "White's score, with mates at the ends"};
    uint64_t largest = 0;
    for (size_t bucket = 1; bucket < BUCKETS_MAX; bucket++)
        largest = MAX(largest, counts[bucket]);
    if (largest)
        print_format(to, "\nRecords by %s:\n", TITLES[kind]);
    for (size_t bucket = 1; largest && bucket < BUCKETS_MAX; bucket++) {
        if (!counts[bucket])
            continue;
        int32_t from = start_of(kind, bucket);
        int32_t next = start_of(kind, bucket + 1);
        print_count(to, counts[bucket], 13);
        size_t begin = to->text.size;
        if (from == -NO_END)
            print_format(to, "  up to %d", next - 1);
        else if (next == NO_END)
            print_format(to, "  from %d", from);
        else
            print_format(to, next == from + 1 ? "  %d" : "  %d to %d", from, next - 1);
        print_format(to, "%*s", 20 - (int)(to->text.size - begin), "");
        for (uint64_t drawn = 0; drawn * largest < counts[bucket] * BAR_WIDTH; drawn++)
            print(to, "▇");
        print(to, "\n");
    }
}

void histograms_print(printer *to, report_format format, const histograms *all) {
    static const char *const STARTS[HISTOGRAMS] = {",\"histograms\":{\"pieces\":[", "],\"ply\":[",
                                                   "],\"score\":["};
    for (histogram_kind kind = 0; kind < HISTOGRAMS; kind++) {
        print(to, format == FORMAT_JSON ? STARTS[kind] : "");
        (format == FORMAT_JSON ? print_json : print_text)(to, kind, all->counts[kind]);
    }
    print(to, format == FORMAT_JSON ? "]}" : "");
}
