#include "scan/scan.h"

#include <inttypes.h>
#include <sys/statvfs.h>

static bool has_records(const source *from) {
    return from->info.counts.records || from->notes.unwanted;
}

static bool has_columns(const source *from) {
    return has_trait(from, FORM_HAS_COLUMNS);
}

static void warn_of_nothing_read(const scan *state, const source *from) {
    const char *name = from->in.name;
    if (from->notes.without_fen && from->shape.cure)
        job_notice(state->job, true, "%s %s", name, from->shape.cure);
    if (from->info.counts.rejected || from->notes.low_rated || from->shape.is_empty ||
        !has_trait(from, FORM_HAS_NO_SLICES))
        return;
    if (state->reading.column && has_columns(from))
        fail(&state->job->error, FENDEX_BAD_INPUT, "%s has no FEN in a member '%s' for --column",
             name, state->reading.column);
    else if (!state->is_of_filters)
        job_notice(state->job, true, "%s (%s) holds no position", name,
                   from->shape.form->description);
}

static void warn_of_remarks(const scan *state, remark_kind kind) {
    static const char *const WORDS[REMARK_KINDS][3] = {
        {"repaired ", "flaw", "where only one reading was possible; 'fendex check' lists each"},
        {"", "line",
         "with a second FEN, which is read as a part of the label; --from text reads every FEN"},
        {"", "line",
         "with one number after the FEN, which is read as a clock; if it is a label, use --label "
         "1"}};
    uint64_t count = state->notes.remarks[kind].count;
    if (!count)
        return;
    const source *first = state->chunks.first;
    while (!first->notes.remarks[kind].count)
        first = first->next;
    job_notice(state->job, true, "%s:%" PRIu64 "%s: %s%" PRIu64 " %s%s %s", first->in.name,
               first->notes.remarks[kind].first_line, count > 1 ? " and later" : "", WORDS[kind][0],
               count, WORDS[kind][1], plural(count), WORDS[kind][2]);
}

/* A compressed file counts by its own size, so the need is never overstated for that reason. */
void scan_warn_of_space(const scan *state, uint64_t records, uint64_t bytes) {
    fendex_job *job = state->job;
    double needed = (double)inputs_size(&job->files) / (double)bytes * (double)records *
                    (double)state->sink.spill_a_record;
    struct statvfs disk;
    if (job->options.slice || needed < (double)job->options.memory ||
        statvfs(job->options.tmp, &disk) != 0)
        return;
    double available = (double)disk.f_bavail * (double)disk.f_frsize;
    if (needed > available)
        job_notice(
            job, true,
            "by its start, this input may need %.3g GB of temporary files, but %s has %.3g GB "
            "free; --tmp names another folder",
            needed / 1e9, job->options.tmp, available / 1e9);
}

void scan_warn(const scan *state) {
    uint64_t count = state->notes.chess960_like;
    if (count && !state->reading.is_standard)
        job_notice(state->job, true,
                   "%" PRIu64
                   " record%s lost stale castling rights, too few to be a sign of Chess960; "
                   "--chess960 would keep them",
                   count, plural(count));
    for (remark_kind kind = 0; kind < REMARK_KINDS; kind++)
        warn_of_remarks(state, kind);
    if (!state->sink.reads_values_later)
        scan_conclude_values(state);
    bool hints_at_text = false;
    for (const source *from = state->chunks.first; from; from = from->next) {
        if (!has_records(from))
            warn_of_nothing_read(state, from);
        hints_at_text |= from->notes.without_fen && !has_columns(from) &&
                         (has_records(from) || !from->shape.cure);
    }
    if (hints_at_text && !state->sink.lists_remarks)
        job_notice(state->job, false, "for lines that do not start with a FEN: %s",
                   problem_hint(PROBLEM_NOT_FEN));
}
