#include "cli/totals.h"

#define TOTAL_WIDTH 13

void print_total(printer *to, const fendex_job *job, const char *name, const char *meaning) {
    print_count(to, fendex_job_total(job, name), TOTAL_WIDTH);
    print_format(to, "  %s\n", meaning);
}

void print_dropped(printer *to, const fendex_job *job) {
    print_total(to, job, "ep_dropped", "en passant squares dropped");
    print_total(to, job, "castling_dropped", "records with castling rights dropped");
    print_total(to, job, "rejected", "rejected");
}

void print_summary(printer *to, const fendex_job *job) {
    print_total(to, job, "records", "records");
    print_total(to, job, "positions", "positions");
    print_total(to, job, "duplicates", "duplicates");
    print_total(to, job, "groups", "groups");
    print_dropped(to, job);
}

void print_total_members(printer *to, const fendex_job *job) {
    const char *name;
    for (size_t i = 0; (name = fendex_job_total_name(job, i)); i++) {
        print_format(to, "%s\"%s\":", i ? "," : "", name);
        print_number(to, fendex_job_total(job, name));
    }
}
