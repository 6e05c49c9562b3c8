#include "pipeline/scan.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/statvfs.h>

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static const source *source_at(const scan *state, size_t index) {
    return index < chunker_source_count(&state->chunks) ? chunker_source(&state->chunks, index + 1)
                                                        : NULL;
}

static bool has_records(const source *from) {
    return from->info.counts.records || from->notes.unwanted;
}

static bool has_games(const source *from) {
    return from->shape.has_games;
}

static bool has_columns(const source *from) {
    return has_trait(from, FORM_HAS_COLUMNS);
}

static bool has_named_fields(const source *from) {
    return has_trait(from, FORM_HAS_NAMED_FIELDS);
}

static bool is_text_with_fields(const source *from) {
    return has_games(from) ||
           (!has_trait(from, FORM_IS_BINARY) && from->shape.form->details.fill_fields);
}

static bool has_scores_in_any_unit(const source *from) {
    const source_reading *reading = &from->shape.reading;
    bool is_cp =
        text_is_any(span_of(reading->names[ROLE_SCORE].text), "cp ce") && !reading->has_fractions;
    return has_games(from) || (has_named_fields(from) && !is_cp);
}

static void warn_unless(const scan *state, bool (*can_act)(const source *from), const char *option,
                        const char *why) {
    const source *first = NULL;
    uint64_t others = 0;
    for (size_t i = 0; source_at(state, i); i++) {
        if (can_act(source_at(state, i)) || !has_records(source_at(state, i)))
            continue;
        others += first != NULL;
        first = first ? first : source_at(state, i);
    }
    char more[48] = "";
    if (others)
        snprintf(more, sizeof more, " and %" PRIu64 " more input%s", others, plural(others));
    if (first)
        job_notice(state->job, true, "--%s cannot act on %s (%s)%s: %s", option, first->in.name,
                   first->shape.form->description, more, why);
}

static void warn_of_idle_options(const scan *state) {
    static const char FOR_GAMES[] =
        "it is for games, which are PGN, or a table's rows with --moves and --take";
    static const char FOR_TABLES[] = "it is for CSV and JSON";
    static const char FOR_NAMED[] = "it is for lines, CSV and JSON";
    const read_options *given = &state->reading;
    bool any_games = false;
    for (size_t i = 0; source_at(state, i); i++)
        any_games |= has_games(source_at(state, i));
    /* Beside games, a plain position fits --take start and --take all, so those need no warning. */
    bool takes_in_vain =
        given->has_take && given->take != TAKE_START && (given->take != TAKE_ALL || !any_games);
    const struct {
        bool is_given;
        bool (*can_act)(const source *from);
        const char *option, *why;
    } CHECKS[] = {{given->max_ply != UNLIMITED, has_games, "max-ply", FOR_GAMES},
                  {given->variations, has_games, "variations", FOR_GAMES},
                  {given->min_elo > 0, has_games, "min-elo", FOR_GAMES},
                  {takes_in_vain, has_games, "take", FOR_GAMES},
                  {given->column, has_columns, "column", FOR_TABLES},
                  {given->moves, has_columns, "moves", FOR_TABLES},
                  {given->has_play, has_named_fields, "play",
                   "it is for a list of moves beside a FEN; a game has --max-ply and --take"},
                  {given->score, has_named_fields, "score", FOR_NAMED},
                  {given->result, has_named_fields, "result", FOR_NAMED},
                  {given->pov != POV_OF_FORM, is_text_with_fields, "pov",
                   "that form says whose its scores are"},
                  {given->unit == UNIT_PAWNS, has_scores_in_any_unit, "unit",
                   "its scores are always centipawns"}};
    for (size_t i = 0; i < COUNT_OF(CHECKS); i++)
        if (CHECKS[i].is_given)
            warn_unless(state, CHECKS[i].can_act, CHECKS[i].option, CHECKS[i].why);
    if (given->variations && given->take != TAKE_ALL && !given->switches.keeps_side_lines &&
        any_games)
        job_notice(state->job, true,
                   "--variations cannot act on a game that is one record; it needs --take all");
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
    else
        job_notice(state->job, true, "%s (%s) holds no position", name,
                   from->shape.form->description);
}

/* An option that found nothing is probably mistyped, or meant for another file. */
static void warn_of_source(const scan *state, const source *from) {
    const read_options *reading = &state->reading;
    const char *name = from->in.name;
    if (!has_records(from))
        warn_of_nothing_read(state, from);
    if (!from->info.counts.records)
        return;
    if (reading->label && !from->notes.labelled)
        job_notice(state->job, true, "no record of %s has a '%s' for --label", name,
                   reading->label);
    if (from->notes.played || (reading->has_play && !reading->play) || has_games(from) ||
        from->shape.has_puzzles || state->is_of_filters)
        return;
    if (reading->moves && has_columns(from))
        job_notice(state->job, true, "no record of %s has moves in '%s' for --moves", name,
                   reading->moves);
    else if (reading->has_play && has_named_fields(from))
        job_notice(state->job, true,
                   "no record of %s has moves for --play; name their column with --moves", name);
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
    size_t first = 0;
    while (count && !source_at(state, first)->notes.remarks[kind].count)
        first++;
    if (count)
        job_notice(state->job, true, "%s:%" PRIu64 "%s: %s%" PRIu64 " %s%s %s",
                   source_at(state, first)->in.name,
                   source_at(state, first)->notes.remarks[kind].first_line,
                   count > 1 ? " and later" : "", WORDS[kind][0], count, WORDS[kind][1],
                   plural(count), WORDS[kind][2]);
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
    if (count)
        job_notice(state->job, true,
                   "%" PRIu64 " record%s lost castling rights that would hold in Chess960%s; if "
                   "this is Chess960 data, use --chess960",
                   count, plural(count),
                   state->job->options.fix ? ", and --fix writes the FEN without those rights"
                                           : "");
    for (remark_kind kind = 0; kind < REMARK_KINDS; kind++)
        warn_of_remarks(state, kind);
    if (!state->sink.reads_values_later)
        scan_conclude_values(state);
    bool hints_at_text = false;
    for (size_t i = 0; source_at(state, i); i++) {
        const source *from = source_at(state, i);
        warn_of_source(state, from);
        hints_at_text |= from->notes.without_fen && !has_columns(from) &&
                         (has_records(from) || !from->shape.cure);
    }
    if (hints_at_text && !state->sink.lists_remarks)
        job_notice(state->job, false, "for lines that do not start with a FEN: %s",
                   problem_hint(PROBLEM_NOT_FEN));
    if (!state->is_of_filters)
        warn_of_idle_options(state);
    uint64_t warned = 0;
    for (size_t i = 0; state->reading.filter && source_at(state, i); i++)
        job_warn_of_terms(state->job, state->reading.filter, &source_at(state, i)->notes.terms,
                          &warned, source_at(state, i)->in.name);
}
