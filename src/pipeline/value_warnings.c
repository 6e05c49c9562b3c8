/* What a scan has to say about the values beside the keys. */
#include "formats/reading.h"
#include "pipeline/scan.h"

#include <inttypes.h>

/* More would bury the report under a folder's many files. */
#define READINGS_SHOWN 8

static const char *advice_on(doubt_kind kind, unsigned causes) {
    /* The first that fits is given. */
    static const struct {
        doubt_kind kind;
        unsigned cause;
        const char *advice;
    } ADVICE[] = {
        {UNREAD_SCORE, FOR_DECIMALS,
         "the start has no such decimals; say what the scores are with --unit pawns or --unit cp"},
        {UNREAD_SCORE, FOR_COMMA,
         "a comma may mark thousands or decimals; say which with --unit cp or --unit pawns"},
        {UNREAD_SCORE, FOR_UNIT, "with its decimals it is in pawns, against --unit cp"},
        {UNREAD_SCORE, FOR_RIVAL, "it is a mate beside a score, which is taken; keep one of them"},
        {UNREAD_SCORE, FOR_NO_NAME,
         "nothing says what this number is; --score and --result take a cell by its number"},
        {UNREAD_SCORE, 0, "--score picks another cell"},
        {UNREAD_RESULT, FOR_SCALE,
         "the start shows another scale of results, so earlier rows may be misread; write them as "
         "1, 0.5 and 0, or pick another cell with --result"},
        {UNREAD_RESULT, FOR_RIVAL,
         "it ends the moves of a game whose tag has another, which is taken"},
        {UNREAD_RESULT, 0, "--result picks another cell"},
        {UNREAD_MOVE, FOR_WHOLE_COLUMN,
         "most at the start are illegal, so this is no column of moves, and none is taken; --moves "
         "plays a column's moves, and Chess960 needs --chess960"},
        {UNREAD_MOVE, 0, "a move must be legal in its position; for Chess960, use --chess960"},
        {DOUBT_OF_UNIT, FOR_DECIMALS,
         "decimals are rounded as centipawns; --unit pawns or --unit cp settles it"},
        {DOUBT_OF_UNIT, 0,
         "decimals stand beside values of 100 or more, or among whole numbers, and all are read as "
         "pawns; --unit pawns or --unit cp settles it"},
        {DOUBT_OF_ROLE, 0,
         "only 1 and 0 are there, so they may be results; --result 1 or --score 1 settles it"}};
    size_t i = 0;
    while (ADVICE[i].kind != kind || (ADVICE[i].cause & ~causes))
        i++;
    return ADVICE[i].advice;
}

static void warn_of_doubt(const scan *state, doubt_kind kind) {
    static const char *const NOUNS[] = {"score", "result", "move", "score", "score"};
    const doubt *all = &state->notes.values.doubts[kind];
    for (uint64_t number = 1; all->count; number++) {
        const source *from = chunker_source(&state->chunks, number);
        const doubt *first = &from->notes.values.doubts[kind];
        if (!first->count)
            continue;
        job_notice(state->job, true, "%s:%" PRIu64 "%s: %" PRIu64 " %s%s %s, %s '%s': %s",
                   from->in.name, first->first_line, all->count > 1 ? " and later" : "", all->count,
                   NOUNS[kind], all->count > 1 ? "s are" : " is",
                   kind < DOUBT_OF_UNIT ? "unread" : "in doubt",
                   all->count > 1 ? "the first" : "namely", first->first_value.text,
                   kind == UNREAD_MOVE || from->shape.form->cell_noun || all->causes
                       ? advice_on(kind, all->causes)
                       : "it is left out of its record");
        return;
    }
}

static void warn_of_contradiction(const scan *state) {
    for (uint64_t number = 1; number <= chunker_source_count(&state->chunks); number++) {
        const source *from = chunker_source(&state->chunks, number);
        evidence sides = from->notes.values.of_sides;
        evidence mates = from->notes.values.of_mates;
        bool swings = sides.contradicting > sides.agreeing;
        /* Mates that are read at half their length still fall rightly every other time. */
        if (!swings && 3 * mates.contradicting <= 2 * mates.agreeing)
            continue;
        job_notice(state->job, true, "the games of %s contradict how their comments are read: %s",
                   from->in.name,
                   swings
                       ? "the scores swing by their whole size every ply; say whose they are with "
                         "--pov white or --pov mover"
                       : "the mates do not fall by one with each move, so they may count moves "
                         "and not plies, or the reverse");
        return;
    }
}

void scan_conclude_values(const scan *state) {
    if (value_notes_unread(&state->notes.values) && !state->is_of_filters)
        job_set_total(state->job, "unread", value_notes_unread(&state->notes.values));
    if (state->reading.assumed.has && !state->is_of_filters)
        job_set_total(state->job, "assumed", state->notes.values.assumed);
    for (doubt_kind kind = 0; kind < DOUBT_KINDS; kind++)
        warn_of_doubt(state, kind);
    warn_of_contradiction(state);
    scan_check_fields(state);
}

void scan_describe_readings(const scan *state, printer *to) {
    printer last = {0};
    printer own = {0};
    size_t shown = 0;
    for (uint64_t number = 1; number <= chunker_source_count(&state->chunks); number++) {
        const source *from = chunker_source(&state->chunks, number);
        own.text.size = 0;
        reading_describe(&own, &from->shape, &state->reading, &from->notes.values);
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
    buffer_free(&own.text);
    buffer_free(&last.text);
}
