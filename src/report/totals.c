#include "report/totals.h"

#define TOTAL_WIDTH 13

void print_total(printer *to, const total_list *totals, const char *name, const char *meaning) {
    print_count(to, total_of(totals, name), TOTAL_WIDTH);
    print_format(to, "  %s\n", meaning);
}

void print_dropped(printer *to, const total_list *totals) {
    print_total(to, totals, "ep_dropped", "en passant squares dropped");
    print_total(to, totals, "castling_dropped", "records with castling rights dropped");
    print_total(to, totals, "rejected", "rejected");
}

void print_summary(printer *to, const total_list *totals) {
    print_total(to, totals, "records", "records");
    print_total(to, totals, "positions", "positions");
    print_total(to, totals, "duplicates", "duplicates");
    print_total(to, totals, "groups", "groups");
    print_dropped(to, totals);
}

void print_total_members(printer *to, const total_list *totals) {
    for (size_t i = 0; i < totals->count; i++) {
        print_format(to, "%s\"%s\":", i ? "," : "", totals->items[i].name);
        print_number(to, totals->items[i].value);
    }
}
