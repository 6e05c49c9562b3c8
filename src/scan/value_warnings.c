/* What a scan has to say about the values beside the keys. */
#include "forms/field_map.h"
#include "scan/scan.h"

#include <inttypes.h>

/* More would bury the report under a folder's many files. */
#define READINGS_SHOWN 8

static const char *advice_on(doubt_kind kind, doubt_cause cause) {
    static const char *const ADVICE[] = {
        [FOR_WHOLE_COLUMN] =
            "most at the start are illegal, so this is no column of moves, and none "
            "is taken; --moves plays a column's moves",
        [FOR_NO_NAME] = "nothing says what this number is; --score and --result take a cell by its "
                        "number",
        [FOR_PARITY] = "the mates at the start count plies, and this one cannot",
        [FOR_DECIMALS] =
            "the start has no such decimals; say what the scores are with --unit pawns "
            "or --unit cp",
        [FOR_POINT] = "the few points among these scores may mark thousands; take them out, or say "
                      "with --unit that they mark decimals",
        [FOR_COMMA] = "a comma may mark thousands or decimals; say which with --unit cp or --unit "
                      "pawns",
        [FOR_UNIT] =
            "the scores could be pawns or centipawns; say which with --unit pawns or --unit "
            "cp, or name a cell of results with --result",
        [FOR_CHANCES] = "all lie within 1 of 0, as chances of winning do; take them as such with "
                        "--result, or as scores with --unit pawns",
        [FOR_ROLE] = "only 1 and 0 are there, so they may be results; say which with --result 1 or "
                     "--score 1",
        [FOR_NO_CLOCK] = "the lone numbers at the start were read as clocks, and this can be none; "
                         "--score 1 reads them all as scores",
        [FOR_SIDE] =
            "the comments fit neither White's side nor the mover's; say whose they are with "
            "--pov white or --pov mover",
        [FOR_SCALE] = "the start shows another scale of results; write them as 1, 0.5 and 0, or "
                      "pick another cell with --result",
        [FOR_ORDER] = "2, 1 and 0 do not follow the material as a win, a draw and a loss would; "
                      "write the results as 1-0 and its like, or confirm them with --pov white"};
    if (cause == FOR_RIVAL)
        return kind == UNREAD_SCORE
                   ? "it is a mate beside a score, which is taken; keep one of them"
                   : "it ends the moves of a game whose tag has another, which is taken";
    return cause                  ? ADVICE[cause]
           : kind == UNREAD_MOVE  ? "a move must be legal in its position"
           : kind == UNREAD_SCORE ? "it is left out; --score picks another cell"
                                  : "it is left out; --result picks another cell";
}

static const char *noun_of(doubt_kind kind) {
    return (const char *[]){"score", "result", "move", "score", "result"}[kind];
}

static bool is_in_use(const scan *state, doubt_kind kind) {
    return kind < DOUBTFUL_SCORE ||
           (fields_in_use(&state->reading) & (kind == DOUBTFUL_SCORE ? HAS_SCORE : HAS_RESULT));
}

bool scan_check_values(const scan *state, const source *from, const value_notes *notes) {
    for (doubt_kind kind = DOUBTFUL_SCORE; kind < DOUBT_KINDS; kind++) {
        const doubt *first = &notes->doubts[kind];
        if (first->count && is_in_use(state, kind) && !state->sink.shows_readings)
            return fail(&state->job->error, FENDEX_BAD_INPUT,
                        "%s:%" PRIu64 ": the %s '%s' is in doubt: %s", shown_name(from),
                        first->first_line, noun_of(kind), first->first_value.text,
                        advice_on(kind, first->first_cause));
    }
    return true;
}

bool scan_check_reading(const scan *state, const source *from, const evidence *found) {
    const char *cause = field_map_refuted(&from->shape, &state->reading, found);
    if (cause && state->sink.shows_readings)
        job_notice(state->job, true, "%s: %s", shown_name(from), cause);
    return !cause || state->sink.shows_readings ||
           fail(&state->job->error, FENDEX_BAD_INPUT, "%s: %s", shown_name(from), cause);
}

void scan_tell_reading(const scan *state, const source *from) {
    printer notes = {0};
    if (!state->sink.shows_readings)
        field_map_list_overruled(&notes, &from->shape.map);
    for (span left = buffer_span(&notes.text);
         buffer_ok(&notes.text, &state->job->error) && left.size;)
        job_notice(state->job, false, "%s is read %s", shown_name(from),
                   take_terminated(&left).data);
    buffer_free(&notes.text);
}

static void warn_of_doubt(const scan *state, doubt_kind kind) {
    const doubt *all = &state->notes.values.doubts[kind];
    const source *from = state->chunks.first;
    while (from && !from->notes.values.doubts[kind].count)
        from = from->next;
    if (!from || !is_in_use(state, kind))
        return;
    const doubt *first = &from->notes.values.doubts[kind];
    job_notice(state->job, true, "%s:%" PRIu64 "%s: %" PRIu64 " %s%s unread, %s '%s': %s",
               from->in.name, first->first_line, all->count > 1 ? " and later" : "", all->count,
               noun_of(kind), all->count > 1 ? "s are" : " is",
               all->count > 1 ? "the first" : "namely", first->first_value.text,
               from->shape.form->cell_noun || first->first_cause
                   ? advice_on(kind, first->first_cause)
                   : "it is left out of its record");
}

void scan_conclude_values(const scan *state) {
    for (const source *from = state->chunks.first; from; from = from->next)
        if (!scan_check_reading(state, from, &from->notes.values.found_by_boards))
            return;
    if (value_notes_unread(&state->notes.values) && !state->is_of_filters)
        job_set_total(state->job, "unread", value_notes_unread(&state->notes.values));
    if (state->reading.assumed.has && !state->is_of_filters)
        job_set_total(state->job, "assumed", state->notes.values.assumed);
    for (doubt_kind kind = 0; kind < DOUBT_KINDS; kind++)
        warn_of_doubt(state, kind);
    scan_check_fields(state);
}

void scan_describe_readings(const scan *state, printer *to) {
    printer last = {0};
    printer own = {0};
    size_t shown = 0;
    for (const source *from = state->chunks.first; from; from = from->next) {
        own.text.size = 0;
        field_map_describe(&own, &from->shape, &state->reading, &from->notes.values);
        if (!own.text.size || shown++ >= READINGS_SHOWN)
            continue;
        print_visible(to, span_of(from->in.name));
        print_format(to, " is read as %s", from->shape.form->description);
        bool is_same = span_equal(buffer_span(&own.text), buffer_span(&last.text));
        print(to, is_same ? ", in the same way\n" : ":\n");
        if (!is_same)
            print_span(to, buffer_assign(&last.text, buffer_span(&own.text)));
    }
    if (shown > READINGS_SHOWN)
        print_format(to, "and %zu more inputs; name one alone to see its reading\n",
                     shown - READINGS_SHOWN);
    to->text.failed |= own.text.failed || last.text.failed;
    BUFFERS_FREE(&own.text, &last.text);
}
