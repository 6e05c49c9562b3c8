/* Settles a source's reading. The form reads the source's start as it will later, and the values in
 * each role and in each cell without a name are tallied. */
#include "formats/reading.h"

#include "chess/notation.h"

#include <math.h>

#define UNNAMED_MAX 8

typedef struct {
    size_t filled;
    size_t numbers;
    size_t decimals;
    size_t fractions; /* 35.0 is a decimal, and no fraction */
    size_t large;     /* too large for pawns */
    size_t outside;   /* of 0 to 1 */
    size_t zeros;
    size_t halves;
    size_t ones_and_zeros;
    size_t minus_ones;
    size_t twos;
    size_t result_words;
    size_t move_like;
    size_t legal_moves;
} value_tally;

typedef struct {
    source_reading *reading;
    value_tally roles[ROLE_COUNT];
    value_tally unnamed[UNNAMED_MAX];
} survey;

static void tally_number(value_tally *tally, const field_cell *value) {
    double number = value->number;
    tally->numbers++;
    if (fabs(number) >= SCORE_MAX || has_ambiguous_comma(value->text))
        return;
    tally->decimals += value->kind == CELL_DECIMAL;
    tally->fractions += number != (double)(int32_t)number;
    tally->large += fabs(number) >= PAWNS_MOST;
    tally->outside += number < 0 || number > 1;
    tally->zeros += number == 0;
    tally->halves += number == 0.5;
    tally->ones_and_zeros += number == 0 || number == 1;
    tally->minus_ones += number == -1;
    tally->twos += number == 2;
}

static void tally_cell(value_tally *tally, const record *of, field_cell value) {
    cell_parse(&value);
    tally->filled += value.kind != CELL_MISSING;
    if (value.kind >= CELL_WHOLE)
        tally_number(tally, &value);
    if (value.kind != CELL_TEXT)
        return;
    if (fields_read_result(&(fields){0}, value.text)) {
        tally->result_words++;
    } else if (fields_read_score(&(fields){0}, value.text, false)) {
        tally->numbers++;
    } else if (looks_like_move(moves_take_word(&(span){value.text.data, value.text.size}))) {
        tally->move_like++;
        tally->legal_moves += first_legal_move(record_board(of), value.text) != NULL_MOVE;
    }
}

static void tally_record(void *context, const record *of) {
    survey *seen = context;
    source_reading *reading = seen->reading;
    field_cell found[ROLE_COUNT];
    reading_find_cells(of, found);
    for (field_role role = 0; role < ROLE_COUNT; role++) {
        if (!found[role].kind || (role == ROLE_MOVES && (of->played || of->game.whole)))
            continue;
        if (!reading->names[role].text[0])
            cell_name_set(&reading->names[role], found[role].name);
        reading->has_movers_score |= found[role].is_movers;
        tally_cell(&seen->roles[role], of, found[role]);
    }
    for (size_t i = 0; reading->has_unnamed_cells && i < UNNAMED_MAX; i++)
        if (i != reading->fen_column)
            tally_cell(&seen->unnamed[i], of, reader_of(of)->layout->form->cell_at(of, i));
}

static void ignore_record(void *context, const record *of, aside_kind kind) {
    (void)context, (void)of, (void)kind;
}

static bool holds_three_numbers(const value_tally *tally) {
    return tally->filled && tally->halves + tally->ones_and_zeros == tally->filled;
}

/* Without a draw among them, 1.0 and 0.0 could be scores too. They are results where they directly
 * follow the FEN, as in the files for Texel's tuning. */
static bool holds_results(const survey *seen, size_t column) {
    const value_tally *tally = &seen->unnamed[column];
    bool is_texel = !column && !seen->reading->has_bars && tally->decimals == tally->filled;
    return (tally->filled && tally->result_words == tally->filled) ||
           (holds_three_numbers(tally) && (tally->halves || is_texel));
}

static bool holds_numbers(const survey *seen, size_t column) {
    return 2 * seen->unnamed[column].numbers > seen->unnamed[column].filled;
}

static bool holds_moves(const survey *seen, size_t column) {
    return 2 * seen->unnamed[column].move_like > seen->unnamed[column].filled;
}

static bool is_free(const survey *seen, size_t column) {
    for (field_role role = 0; role < ROLE_COUNT; role++)
        if (seen->reading->columns[role] == column)
            return false;
    return true;
}

static size_t only_free_column(const survey *seen, bool (*fits)(const survey *, size_t)) {
    size_t found = NO_COLUMN;
    for (size_t column = 0; column < UNNAMED_MAX; column++) {
        if (!is_free(seen, column) || !fits(seen, column))
            continue;
        if (found != NO_COLUMN)
            return NO_COLUMN;
        found = column;
    }
    return found;
}

/* Unless the role has its column already. */
static void give_role(survey *seen, field_role role, size_t column) {
    if (column >= UNNAMED_MAX || seen->reading->columns[role] != NO_COLUMN)
        return;
    seen->reading->columns[role] = column;
    if (seen->unnamed[column].filled)
        seen->roles[role] = seen->unnamed[column];
}

static size_t first_free_column(const survey *seen) {
    size_t column = 0;
    while (!is_free(seen, column))
        column++;
    return column;
}

static void give_roles_to_unnamed(survey *seen, const read_options *options) {
    source_reading *reading = seen->reading;
    for (size_t column = 0; column < UNNAMED_MAX; column++)
        reading->has_seen_cells |= seen->unnamed[column].filled > 0;
    if (!options->result)
        give_role(seen, ROLE_RESULT, only_free_column(seen, holds_results));
    if (reading->has_bars)
        give_role(seen, ROLE_MOVE, only_free_column(seen, holds_moves));
    /* A result in brackets is known by its look, also where its values are fractions. */
    if (!reading->has_bars && !reading->names[ROLE_LIKELY_RESULT].text[0] &&
        seen->roles[ROLE_LIKELY_RESULT].filled && is_free(seen, 0))
        reading->columns[ROLE_LIKELY_RESULT] = 0;
    if (!options->score && (reading->columns[ROLE_RESULT] != NO_COLUMN ||
                            reading->columns[ROLE_LIKELY_RESULT] != NO_COLUMN))
        give_role(seen, ROLE_SCORE, only_free_column(seen, holds_numbers));
    size_t first = reading->fen_column == 0;
    reading->has_stray_numbers = !reading->has_bars && !options->score && !options->result &&
                                 !seen->roles[ROLE_SCORE].filled && is_free(seen, first) &&
                                 holds_numbers(seen, first);
    if (!reading->has_bars)
        return;
    if (!options->score)
        give_role(seen, ROLE_SCORE, first_free_column(seen));
    const value_tally *scores = &seen->roles[ROLE_SCORE];
    /* --score has passed over the first cell, which need not be a result for that. */
    if (!options->result && first_free_column(seen) > 0)
        give_role(seen, ROLE_RESULT, first_free_column(seen));
    else if (!options->result && !seen->unnamed[0].large)
        give_role(seen, ROLE_RESULT, 0);
    reading->may_hold_results = !options->score && !seen->roles[ROLE_RESULT].filled &&
                                holds_three_numbers(scores) && scores->decimals;
    if (is_free(seen, 2) && (!seen->unnamed[2].filled || holds_moves(seen, 2)))
        give_role(seen, ROLE_MOVE, 2);
}

static void settle_unit(source_reading *reading, const value_tally *scores, unsigned unit) {
    reading->has_decimals = scores->decimals;
    reading->has_fractions = scores->fractions;
    reading->has_few_decimals = 3 * scores->decimals + scores->ones_and_zeros < scores->numbers;
    /* A data frame writes 35.0 in a column of centipawns that has gaps. */
    bool seems_pawns = scores->fractions || (scores->decimals && !scores->large);
    if (text_is_any(span_of(reading->names[ROLE_SCORE].text), "cp ce"))
        reading->is_in_pawns = unit == UNIT_PAWNS && scores->fractions;
    else
        reading->is_in_pawns = unit ? unit == UNIT_PAWNS : seems_pawns;
}

static void settle_results(survey *seen) {
    source_reading *reading = seen->reading;
    const value_tally *likely = &seen->roles[ROLE_LIKELY_RESULT];
    size_t fitting = likely->result_words + likely->numbers - likely->outside + likely->minus_ones;
    bool is_winner = span_is(span_of(reading->names[ROLE_LIKELY_RESULT].text), "winner");
    /* A winner of 1 or 0 could be either side. */
    bool refuses_likely = 2 * (is_winner ? likely->result_words : fitting) < likely->filled;
    reading->refused |= (unsigned)refuses_likely << ROLE_LIKELY_RESULT;
    const char *name = reading->names[ROLE_RESULT].text;
    if (name[0] ? !span_is(span_of(name), "winner") : refuses_likely)
        reading->refused |= 1U << ROLE_STATUS;

    const value_tally *results =
        seen->roles[ROLE_RESULT].filled || refuses_likely ? &seen->roles[ROLE_RESULT] : likely;
    if (MAX(results->minus_ones, results->twos) > results->fractions)
        reading->results = results->minus_ones >= results->twos ? RESULTS_SIGNED : RESULTS_0_TO_2;
    reading->takes_fractions = !results->outside;
}

bool reading_settle(layout *shape, chunk start, const read_options *options, failure *error) {
    bool is_needed = options->switches.field_use == USES_FIELDS || options->filter ||
                     options->switches.compares_readings ||
                     (shape->form->traits & FORM_HAS_COLUMNS);
    if (!shape->form->cell_noun || !is_needed)
        return true;
    read_options surveying = *options;
    surveying.filter = NULL;
    surveying.min_elo = surveying.strict = false;
    surveying.take = TAKE_START;
    surveying.no_labels = true;
    survey seen = {&shape->reading};
    reader in;
    reader_init(&in, &surveying, (record_sink){tally_record, NULL, ignore_record, &seen});
    reader_read(&in, shape, &start);
    reader_ok(&in, error);
    reader_free(&in);

    source_reading *reading = &shape->reading;
    reading->is_settled = true;
    if (reading->has_unnamed_cells)
        give_roles_to_unnamed(&seen, options);
    settle_unit(reading, &seen.roles[ROLE_SCORE], options->unit);
    settle_results(&seen);
    for (field_role role = 0; role < ROLE_COUNT; role++) {
        reading->filled |= (unsigned)(seen.roles[role].filled > 0) << role;
        reading->telling |= (unsigned)(seen.roles[role].numbers > seen.roles[role].zeros) << role;
    }
    for (field_role role = ROLE_MOVE; role < ROLE_COUNT; role++)
        reading->refused |= (unsigned)(2 * seen.roles[role].legal_moves < seen.roles[role].filled)
                            << role;
    /* In a label, a result of 1, 0 or -1 turns with the board as a score does. */
    if (reading->results == RESULTS_SIGNED && !shape->labels.score_part)
        shape->labels = (label_shape){shape->labels.result_part, 0, shape->labels.is_movers};
    return !failed(error);
}
