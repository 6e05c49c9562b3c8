/* Settles a source's field map. The form reads the source's start as it will later, once for each
 * question, since each answer changes what the next reading sees. */
#include "forms/field_map.h"

#include <math.h>

#define UNNAMED_MAX 8
/* A question is settled by a number of records and not of bytes, so that all forms agree. It reads
 * on to the end of the start only for want of telling ones. */
#define RECORDS_ENOUGH 1000
#define TELLING_ENOUGH 200
/* Neighbouring plies say much the same, and one game must not speak for all. */
#define COMMENT_PAIRS_A_RECORD 5
/* For a job that only asks which cells a table has. */
#define ROWS_GLANCED_AT 100

typedef struct {
    size_t filled;
    size_t numbers;
    size_t decimals;
    size_t fractions;           /* 35.0 is a decimal, and no fraction */
    size_t points_of_thousands; /* or so they may be */
    size_t large;               /* too large for pawns */
    size_t outside;             /* of 0 to 1 */
    size_t zeros;
    size_t signs; /* or mates, other than the -1 of a result */
    size_t halves;
    size_t ones_and_zeros;
    size_t minus_ones;
    size_t twos;
    size_t result_words;
    size_t move_like;
    size_t legal_moves;
} value_tally;

typedef struct {
    layout *shape;
    field_map *map;
    chunk start;
    read_options options;
    failure *error;
    size_t records;
    size_t records_most;
    value_tally roles[ROLE_COUNT];
    value_tally unnamed[UNNAMED_MAX];
} survey;

static bool names_centipawns(const field_map *map) {
    return text_is_any(span_of(map->names[ROLE_SCORE].text), "cp ce");
}

static void tally_number(value_tally *tally, const field_cell *value) {
    double number = value->number;
    tally->numbers++;
    if (fabs(number) >= SCORE_MAX || may_mark_thousands(value->text, ','))
        return;
    tally->decimals += value->kind == CELL_DECIMAL;
    tally->fractions += number != (double)(int32_t)number;
    tally->points_of_thousands += may_mark_thousands(value->text, '.');
    tally->large += fabs(number) >= PAWNS_MOST;
    tally->outside += number < 0 || number > 1;
    tally->zeros += number == 0;
    tally->signs += (number < 0 && number != -1) || span_starts(value->text, "+");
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
        tally->signs++;
    } else if (looks_like_move(moves_first_word(value.text))) {
        tally->move_like++;
        tally->legal_moves += first_legal_move(record_board(of), value.text) != NULL_MOVE;
    }
}

static void tally_record(void *context, const record *of) {
    survey *seen = context;
    field_map *map = seen->map;
    field_cell found[ROLE_COUNT];
    reader_of(of)->has_enough = ++seen->records >= seen->records_most;
    cells_find(of, found);
    for (field_role role = 0; role < ROLE_COUNT; role++) {
        if (!found[role].kind || (role == ROLE_MOVES && (of->played || of->game.whole)))
            continue;
        if (!map->names[role].text[0])
            cell_name_set(&map->names[role], found[role].name);
        map->has_movers_score |= found[role].is_movers;
        tally_cell(&seen->roles[role], of, found[role]);
    }
    for (size_t i = 0; map->has_unnamed_cells && i < UNNAMED_MAX; i++)
        if (i != map->fen_column)
            tally_cell(&seen->unnamed[i], of, reader_of(of)->layout->form->cell_at(of, i));
}

static evidence survey_with(survey *seen, void (*visit)(void *context, const record *of)) {
    seen->records = 0;
    return read_start(seen->shape, seen->start, &seen->options,
                      (record_sink){visit, .context = seen}, seen->error);
}

/* ---- The FENs ---- */

static void look_at_fen(void *context, const record *of) {
    survey *seen = context;
    rights_evidence *rights = &of->cache->notes.found_by_boards.rights;
    span lone = seen->shape->form == &LINES_READER ? lone_number_of(of) : (span){0};
    seen->map->has_lone_clocks |= lone.size > 0;
    seen->map->has_lone_cells |= lone.size && !can_be_clock(lone);
    if (record_fen(of))
        note_rights(rights, record_fen(of));
    reader_of(of)->has_enough = ++seen->records >= RECORDS_ENOUGH &&
                                (!rights->stripped || rights->stripped >= TELLING_ENOUGH);
}

static void settle_fens(survey *seen) {
    field_map *map = seen->map;
    /* Moves that castle as in Chess960 must not hide their FENs. */
    read_options usual = seen->options;
    seen->options.has_play = true;
    seen->options.play = 0;
    map->at_start.rights = survey_with(seen, look_at_fen).rights;
    seen->options = usual;
    map->has_lone_clocks &= !map->has_lone_cells;
    map->is_chess960 = !usual.is_standard && !usual.rules.chess960 &&
                       judge_standard(&map->at_start.rights) == OVERRULED;
}

/* ---- The roles of the cells ---- */

static bool holds_three_numbers(const value_tally *tally) {
    return tally->filled && tally->halves + tally->ones_and_zeros == tally->filled;
}

/* Without a draw among them, 1.0 and 0.0 could be scores too. They are results where they directly
 * follow the FEN, as in the files for Texel's tuning. */
static bool holds_results(const survey *seen, size_t column) {
    const value_tally *tally = &seen->unnamed[column];
    bool is_texel = !column && !seen->map->has_bars && tally->decimals == tally->filled;
    return (tally->filled && tally->result_words == tally->filled) ||
           (holds_three_numbers(tally) && (tally->halves || is_texel));
}

static bool holds_numbers(const survey *seen, size_t column) {
    return 2 * seen->unnamed[column].numbers > seen->unnamed[column].filled;
}

static bool holds_scores(const survey *seen, size_t column) {
    return holds_numbers(seen, column) &&
           (seen->unnamed[column].signs || (!column && seen->map->has_lone_cells));
}

static bool holds_moves(const survey *seen, size_t column) {
    return 2 * seen->unnamed[column].move_like > seen->unnamed[column].filled;
}

static bool is_free(const survey *seen, size_t column) {
    for (field_role role = 0; role < ROLE_COUNT; role++)
        if (seen->map->columns[role] == column)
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
    if (column >= UNNAMED_MAX || seen->map->columns[role] != NO_COLUMN)
        return;
    seen->map->columns[role] = column;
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
    field_map *map = seen->map;
    for (size_t column = 0; column < UNNAMED_MAX; column++)
        map->has_seen_cells |= seen->unnamed[column].filled > 0;
    if (!options->result)
        give_role(seen, ROLE_RESULT, only_free_column(seen, holds_results));
    if (map->has_bars)
        give_role(seen, ROLE_MOVE, only_free_column(seen, holds_moves));
    /* A result in brackets is known by its look, also where its values are fractions. */
    if (!map->has_bars && !map->names[ROLE_LIKELY_RESULT].text[0] &&
        seen->roles[ROLE_LIKELY_RESULT].filled && is_free(seen, 0))
        map->columns[ROLE_LIKELY_RESULT] = 0;
    if (!options->score &&
        (map->columns[ROLE_RESULT] != NO_COLUMN || map->columns[ROLE_LIKELY_RESULT] != NO_COLUMN))
        give_role(seen, ROLE_SCORE, only_free_column(seen, holds_numbers));
    if (!options->score && !map->has_bars && !seen->roles[ROLE_SCORE].filled)
        give_role(seen, ROLE_SCORE, only_free_column(seen, holds_scores));
    size_t first = map->fen_column == 0;
    map->has_stray_numbers = !map->has_bars && !options->score && !options->result &&
                             !seen->roles[ROLE_SCORE].filled && is_free(seen, first) &&
                             holds_numbers(seen, first);
    if (!map->has_bars)
        return;
    if (!options->score)
        give_role(seen, ROLE_SCORE, first_free_column(seen));
    const value_tally *scores = &seen->roles[ROLE_SCORE];
    /* --score has passed over the first cell, which need not be a result for that. */
    if (!options->result && first_free_column(seen) > 0)
        give_role(seen, ROLE_RESULT, first_free_column(seen));
    else if (!options->result && !seen->unnamed[0].large)
        give_role(seen, ROLE_RESULT, 0);
    if (!options->score && !seen->roles[ROLE_RESULT].filled && holds_three_numbers(scores) &&
        scores->decimals)
        map->score_doubt = FOR_ROLE;
    if (is_free(seen, 2) && (!seen->unnamed[2].filled || holds_moves(seen, 2)))
        give_role(seen, ROLE_MOVE, 2);
}

static void settle_results(survey *seen) {
    field_map *map = seen->map;
    const value_tally *likely = &seen->roles[ROLE_LIKELY_RESULT];
    size_t fitting = likely->result_words + likely->numbers - likely->outside + likely->minus_ones;
    bool is_winner = span_is(span_of(map->names[ROLE_LIKELY_RESULT].text), "winner");
    /* A winner of 1 or 0 could be either side. */
    bool refuses_likely = 2 * (is_winner ? likely->result_words : fitting) < likely->filled;
    map->refused |= (unsigned)refuses_likely << ROLE_LIKELY_RESULT;
    const char *name = map->names[ROLE_RESULT].text;
    if (name[0] ? !span_is(span_of(name), "winner") : refuses_likely)
        map->refused |= 1U << ROLE_STATUS;

    const value_tally *results =
        seen->roles[ROLE_RESULT].filled || refuses_likely ? &seen->roles[ROLE_RESULT] : likely;
    if (MAX(results->minus_ones, results->twos) > results->fractions)
        map->results = results->minus_ones >= results->twos ? RESULTS_SIGNED : RESULTS_0_TO_2;
    map->takes_fractions = !results->outside;
}

static void settle_roles(survey *seen) {
    field_map *map = seen->map;
    const value_tally *scores = &seen->roles[ROLE_SCORE];
    survey_with(seen, tally_record);
    map->is_settled = true;
    if (map->has_unnamed_cells)
        give_roles_to_unnamed(seen, &seen->options);
    settle_results(seen);
    for (field_role role = 0; role < ROLE_COUNT; role++) {
        const value_tally *own = &seen->roles[role];
        map->filled |= (unsigned)(own->filled > 0) << role;
        map->telling |= (unsigned)(own->numbers > own->zeros) << role;
        map->refused |= (unsigned)(role >= ROLE_MOVE && 2 * own->legal_moves < own->filled) << role;
    }
    map->has_decimals = scores->decimals;
    map->has_fractions = scores->fractions;
    /* A data frame writes 35.0 in a column of centipawns that has gaps. */
    map->is_in_pawns =
        seen->options.unit
            ? seen->options.unit == UNIT_PAWNS
            : !names_centipawns(map) && (scores->fractions || (scores->decimals && !scores->large));
}

/* ---- What the boards say of the values ---- */

static void weigh_record(void *context, const record *of) {
    survey *seen = context;
    value_notes *notes = &of->cache->notes;
    const evidence *found = &notes->found_by_boards;
    notes->asked = 0;
    record_fields(of);
    uint64_t telling = MAX(found->order.telling, side_records(&found->scores, WHITE) +
                                                     side_records(&found->scores, BLACK));
    for (comment_kind kind = 0; kind < COMMENT_KINDS; kind++)
        telling += found->comments[kind].pairs / COMMENT_PAIRS_A_RECORD;
    reader_of(of)->has_enough = ++seen->records >= seen->records_most ||
                                (seen->records >= RECORDS_ENOUGH && telling >= TELLING_ENOUGH);
}

static void settle_unit(survey *seen) {
    field_map *map = seen->map;
    const value_tally *scores = &seen->roles[ROLE_SCORE];
    const unit_evidence *found = &map->at_start.unit;
    map->at_start.unit = survey_with(seen, weigh_record).unit;
    unit_verdict unit = judge_unit(found);
    if (unit == ARE_PAWNS && !map->is_in_pawns && found->numbers < TELLING_RECORDS)
        unit = UNIT_UNTOLD;
    bool has_few_decimals = 3 * scores->decimals + scores->ones_and_zeros < scores->numbers;
    bool is_mixed = names_centipawns(map)
                        ? map->has_fractions
                        : map->is_in_pawns && (found->from_100 || has_few_decimals);
    if (names_centipawns(map) && !map->has_fractions)
        return;
    if (has_few_decimals && scores->decimals && scores->points_of_thousands == scores->decimals) {
        map->score_doubt = FOR_POINT;
    } else if (unit == ARE_PAWNS || unit == ARE_CENTIPAWNS) {
        map->overrules_unit = map->is_in_pawns != (unit == ARE_PAWNS);
        map->is_in_pawns = unit == ARE_PAWNS;
    } else if (unit != UNIT_UNTOLD || is_mixed) {
        map->score_doubt = unit == MAY_BE_CHANCES ? FOR_CHANCES : FOR_UNIT;
    }
}

static void settle_sides(survey *seen) {
    field_map *map = seen->map;
    evidence found = survey_with(seen, weigh_record);
    map->at_start.scores = found.scores;
    map->at_start.results = found.results;
    map->turned = (judge_side(&found.scores) == OVERRULED ? HAS_SCORE : 0U) |
                  (judge_side(&found.results) == OVERRULED ? HAS_RESULT : 0U);
    if (map->results != RESULTS_0_TO_2)
        return;
    map->at_start.order =
        map->turned & HAS_RESULT ? survey_with(seen, weigh_record).order : found.order;
    if (judge_order(&map->at_start.order) == UNCLEAR)
        map->result_doubt = FOR_ORDER;
}

/* The unit says which scores are a pawn or more, and the side which mates are the mover's. */
static void settle_comments(survey *seen) {
    const read_options *options = &seen->options;
    seen->options.take = TAKE_ALL;
    for (bool has_changed = true; has_changed;) {
        evidence all = survey_with(seen, weigh_record);
        has_changed = false;
        for (comment_kind kind = 0; kind < COMMENT_KINDS; kind++) {
            const comment_evidence *found = &all.comments[kind];
            comment_map *own = &seen->map->comments[kind];
            verdict side = options->pov || own->is_turned ? BORNE_OUT : judge_comment_side(found);
            if (!own->is_turned && !own->has_unclear_side)
                seen->map->at_start.comments[kind] = *found;
            if (!options->unit && !own->is_in_centipawns && found->from_40 && !found->decimals)
                has_changed = own->is_in_centipawns = true;
            else if (side == OVERRULED)
                has_changed = own->is_turned = true;
            else if (side == UNCLEAR)
                own->has_unclear_side = true;
            else
                own->counts_otherwise =
                    judge_plies(found) == (kind == COMMENT_ARENA ? BORNE_OUT : OVERRULED);
        }
    }
}

/* An index keeps what turns with the board in a label, and how. */
static void describe_labels(layout *shape) {
    label_shape *labels = &shape->labels;
    /* A result of 1, 0 or -1 turns as a score does. */
    if (shape->map.results == RESULTS_SIGNED && !labels->score_part)
        *labels = (label_shape){labels->result_part, 0, labels->is_movers};
    labels->is_movers |= (shape->map.turned & HAS_SCORE) && !shape->map.has_movers_score;
}

bool field_map_settle(layout *shape, chunk start, const read_options *options, failure *error) {
    field_map *map = &shape->map;
    bool has_columns = shape->form->traits & FORM_HAS_COLUMNS;
    bool uses_cells = options->switches.field_use == USES_FIELDS || options->filter ||
                      options->switches.compares_readings;
    survey seen = {
        shape, map,
        start, *options,
        error, .records_most = uses_cells || shape->has_games ? SIZE_MAX : ROWS_GLANCED_AT};
    seen.options.filter = NULL;
    seen.options.min_elo = 0;
    seen.options.strict = false;
    seen.options.assumed.has = 0;
    seen.options.take = TAKE_START;
    seen.options.max_ply = UNLIMITED;
    seen.options.no_labels = true;
    seen.options.switches.positions_max = 0;
    if (shape->form->traits & FORM_IS_BINARY)
        return true;
    if (!shape->has_games || shape->has_puzzles)
        settle_fens(&seen);
    if (shape->form->cell_noun && (uses_cells || has_columns))
        settle_roles(&seen);
    if (!shape->has_games && (map->telling >> ROLE_SCORE & 1) && !options->unit &&
        !map->score_doubt)
        settle_unit(&seen);
    if (!shape->has_games && map->telling % (1U << ROLE_STATUS) && !options->pov)
        settle_sides(&seen);
    if (shape->has_games && (fields_in_use(options) & HAS_SCORE) &&
        (has_columns || span_find(start.text, '{')))
        settle_comments(&seen);
    describe_labels(shape);
    return !failed(error);
}

const char *field_map_refuted(const layout *shape, const read_options *options,
                              const evidence *found) {
    const field_map *map = &shape->map;
    unsigned used = fields_in_use(options);
    verdict standard = judge_standard(&found->rights);
    if (!options->is_standard && !options->rules.chess960 &&
        (standard == UNCLEAR || standard == (map->is_chess960 ? BORNE_OUT : OVERRULED)))
        return "its castling rights are partly those of Chess960; say which rules hold with "
               "--chess960 or --standard";
    bool has_wrong_side = ((used & HAS_SCORE) && judge_side(&found->scores) == OVERRULED) ||
                          ((used & HAS_RESULT) && judge_side(&found->results) == OVERRULED);
    for (comment_kind kind = 0; kind < COMMENT_KINDS && (used & HAS_SCORE); kind++)
        has_wrong_side |= judge_comment_side(&found->comments[kind]) >= OVERRULED;
    if (has_wrong_side && !options->pov)
        return "the boards show that its start gave the wrong side for its values; say whose they "
               "are "
               "with --pov white or --pov mover";
    if ((used & HAS_RESULT) && !options->pov && map->results == RESULTS_0_TO_2 &&
        judge_order(&found->order) == UNCLEAR)
        return "its results of 2, 1 and 0 do not follow the material as a win, a draw and a loss "
               "would; write them as 1-0 and its like, or confirm them with --pov white";
    unit_verdict unit = judge_unit(&found->unit);
    bool was_untold = judge_unit(&map->at_start.unit) == UNIT_UNTOLD;
    if ((used & HAS_SCORE) && !map->score_doubt && (!names_centipawns(map) || map->has_fractions) &&
        (unit == (map->is_in_pawns ? ARE_CENTIPAWNS : ARE_PAWNS) ||
         (was_untold && unit >= UNIT_UNCLEAR)))
        return "the boards do not bear out the unit that its start suggested; say what its scores "
               "are with --unit pawns or --unit cp";
    return NULL;
}
