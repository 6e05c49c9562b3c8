#include "formats/column_roles.h"

#include "base/text.h"

field_role role_of(span name, const read_options *options) {
    if (options->score && span_is(name, options->score))
        return span_is(name, "mate") ? ROLE_MATE : ROLE_SCORE;
    if (options->result ? span_is(name, options->result) : text_is_any(name, "result wdl"))
        return ROLE_RESULT;
    if (!options->score && text_is_any(name, "score cp eval evaluation"))
        return ROLE_SCORE;
    return span_is(name, "mate")                ? ROLE_MATE
           : text_is_any(name, "move bm")       ? ROLE_MOVE
           : text_is_any(name, "line solution") ? ROLE_LINE
           : span_is(name, "moves")             ? ROLE_MOVES
                                                : ROLE_COUNT;
}

void units_note(field_units *units, field_role role, span name, span value) {
    double number;
    if (role == ROLE_SCORE && !span_is(name, "cp") && number_parse(value, &number) &&
        MAX(number, -number) < 1e9) {
        units->has_points |= span_find(value, '.') || span_find(value, ',');
        units->has_fractions |= number != (double)(int64_t)number;
        units->has_large_scores |= MAX(number, -number) >= 20;
    }
    if (role == ROLE_RESULT && text_is_any(value, "-1 -1.0"))
        units->results = RESULTS_SIGNED;
    if (role == ROLE_RESULT && text_is_any(value, "2 2.0"))
        units->results = RESULTS_0_TO_2;
}

void label_note_part(label_shape *labels, size_t part, field_role role, field_units units) {
    bool is_negated =
        role == ROLE_SCORE || (role == ROLE_MATE && !labels->score_part) ||
        (role == ROLE_RESULT && units.results == RESULTS_SIGNED && !labels->score_part);
    if (part <= UINT8_MAX && (is_negated || role == ROLE_RESULT))
        *(is_negated ? &labels->score_part : &labels->result_part) = (uint8_t)part;
}

void fields_take(const record *of, fields *into, field_role role, span value, field_units units) {
    /* A data frame writes 35.0 in a column of centipawns that has gaps. */
    if (role == ROLE_SCORE)
        fields_read_score(into, value,
                          units.has_fractions || (units.has_points && !units.has_large_scores));
    else if (role == ROLE_MATE)
        fields_read_mate(into, value);
    else if (role == ROLE_RESULT)
        fields_read_result(into, value, units.results);
    else if (role == ROLE_MOVE && !into->best_text.size)
        into->best_text = value;
    else if ((role == ROLE_LINE || (role == ROLE_MOVES && !of->played)) && !into->line_text.size)
        into->line_text = value;
}

const char *puzzle_id_name(span name) {
    static const char *const NAMES[] = {"PuzzleId", "Puzzle_Id", "Puzzle Id", "Puzzle-Id"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (span_is(name, NAMES[i]))
            return NAMES[i];
    return NULL;
}
