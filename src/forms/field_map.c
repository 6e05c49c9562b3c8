/* A record's fields, from its cells and its source's field map. */
#include "forms/field_map.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Of a chunk, only so many records add to the evidence, which takes time. */
#define WEIGHED_RECORDS 256

#define LICHESS_DRAWS "draw stalemate outoftime timeout insufficientMaterialClaim"

bool is_missing_text(span text) {
    text = span_trim(text);
    return !text.size ||
           (text.size <= 4 && text_is_any(text, "NA N/A #N/A <NA> NULL NaN None \\N - ? *"));
}

/* Gives what the rest of cell_parse() would, for such as -35 and 0.5. */
static ALWAYS_INLINE bool parse_short_number(field_cell *parsed) {
    static const double POWERS[] = {1, 1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7};
    const char *at = parsed->text.data;
    const char *end = span_end(parsed->text);
    if (parsed->text.size - 1 >= 8 || !is_digit(end[-1]))
        return false;
    bool is_negative = *at == '-';
    const char *point = end;
    int32_t digits = 0;
    for (at += is_negative; at < end; at++) {
        if (is_digit(*at))
            digits = digits * 10 + (*at - '0');
        else if (*at == '.' && point == end)
            point = at;
        else
            return false;
    }
    parsed->kind = point < end ? CELL_DECIMAL : CELL_WHOLE;
    parsed->number = (is_negative ? -1 : 1) * (digits / POWERS[end - point]);
    return true;
}

void cell_parse(field_cell *parsed) {
    if (parsed->kind != CELL_TEXT)
        return;
    if (parse_short_number(parsed))
        return;
    span text = parsed->text = span_trim(parsed->text);
    if (number_parse(text, &parsed->number)) {
        parsed->kind = CELL_WHOLE;
        for (size_t i = 0; i < text.size; i++)
            if (text.data[i] == '.' || text.data[i] == ',' ||
                (i && text.data[i] == '-' && is_letter(text.data[i - 1])))
                parsed->kind = CELL_DECIMAL;
    } else if (is_missing_text(text)) {
        parsed->kind = CELL_MISSING;
    }
}

void cells_find(const record *of, field_cell found[ROLE_COUNT]) {
    const layout *shape = reader_of(of)->layout;
    for (field_role role = 0; role < ROLE_COUNT; role++)
        found[role].kind = CELL_MISSING;
    if (shape->form->named_cells)
        shape->form->named_cells(of, found);
    for (field_role role = 0; role < ROLE_COUNT; role++) {
        if (!found[role].kind && shape->map.columns[role] != NO_COLUMN)
            found[role] = shape->form->cell_at(of, shape->map.columns[role]);
        if (found[role].kind && role <= ROLE_LIKELY_RESULT)
            cell_parse(&found[role]);
    }
}

static void doubt_cell(const record *of, doubt_kind kind, doubt_cause cause,
                       const field_cell *value) {
    char digits[32] = "";
    if (!value->text.size && !of->cache->notes.doubts[kind].count)
        snprintf(digits, sizeof digits, "%g", value->number);
    record_doubt(of, kind, cause, value->text.size ? value->text : span_of(digits));
}

bool may_mark_thousands(span number, char mark) {
    const char *at = span_find(number, mark);
    if (!at || span_end(number) - at != 4)
        return false;
    const char *first = at;
    while (first > number.data && is_digit(first[-1]))
        first--;
    return first < at && at - first <= 3 && *first != '0';
}

static bool is_weighed(const record *of) {
    return of->cache->notes.asked < WEIGHED_RECORDS && !of->cache->is_counted;
}

/* A value that is unlike all those at the start may show that they were misread. */
static doubt_cause doubt_of_unit(const field_map *map, const field_cell *score) {
    double size = fabs(score->number);
    if (size >= SCORE_MAX)
        return FOR_NO_CAUSE;
    if (map->is_in_pawns)
        return size >= 100 && judge_unit(&map->at_start.unit) != ARE_PAWNS ? FOR_UNIT : 0;
    bool is_whole = size == (double)(int32_t)size;
    return score->kind == CELL_DECIMAL &&
                   (is_whole ? size > 0 && size < PAWNS_MOST && !map->has_decimals
                             : !map->has_fractions)
               ? FOR_DECIMALS
               : FOR_NO_CAUSE;
}

static void take_number(const record *of, const field_cell *score, fields *into) {
    const field_map *map = &reader_of(of)->layout->map;
    unsigned unit = reader_of(of)->options->unit;
    bool has_comma = score->kind == CELL_DECIMAL && may_mark_thousands(score->text, ',');
    if (!unit && !has_comma && is_weighed(of) && fabs(score->number) < SCORE_MAX)
        note_number(&of->cache->notes.found_by_boards.unit, score->number,
                    score->kind == CELL_DECIMAL, material_of(record_board(of)),
                    record_board(of)->turn);
    doubt_cause cause = map->score_doubt ? map->score_doubt
                        : unit           ? FOR_NO_CAUSE
                        : has_comma      ? FOR_COMMA
                                         : doubt_of_unit(map, score);
    if (cause)
        doubt_cell(of, DOUBTFUL_SCORE, cause, score);
    else
        fields_set_score(into, score->number * (map->is_in_pawns ? 100 : has_comma ? 1000 : 1));
}

static void take_score(const record *of, const field_cell *score, const field_cell *mate,
                       fields *into) {
    if (score->kind >= CELL_WHOLE)
        take_number(of, score, into);
    else if (score->kind && !fields_read_score(into, score->text, false))
        doubt_cell(of, UNREAD_SCORE, 0, score);
    int32_t size = into->has & HAS_SCORE ? MAX(into->score, -into->score) : 0;
    if (size > EPD_SCORE_MAX && size <= EPD_MATE && score->is_movers &&
        !reader_of(of)->layout->map.is_in_pawns) {
        into->has ^= HAS_SCORE | HAS_MATE;
        into->mate = (EPD_MATE - size + 1) / 2 * (into->score < 0 ? -1 : 1);
        into->score = 0;
    }
    if (!mate->kind || (into->has & HAS_MATE))
        return;
    /* A table without empty cells writes 0 for whichever of the two is not meant. */
    if (into->has & HAS_SCORE) {
        if (mate->kind == CELL_TEXT ? text_is_any(mate->text, "false no") : mate->number == 0)
            return;
        if (into->score) {
            doubt_cell(of, UNREAD_SCORE, FOR_RIVAL, mate);
            return;
        }
        into->has ^= HAS_SCORE;
    }
    if (mate->kind >= CELL_WHOLE && fabs(mate->number) < SCORE_MAX &&
        mate->number == (double)(int32_t)mate->number) {
        into->mate = (int32_t)mate->number;
        into->has |= HAS_MATE;
    } else if (mate->kind != CELL_TEXT || !fields_read_score(into, mate->text, false)) {
        doubt_cell(of, UNREAD_SCORE, 0, mate);
    }
}

static double points_of(const field_map *map, double number) {
    return map->results == RESULTS_SIGNED   ? (number + 1) / 2
           : map->results == RESULTS_0_TO_2 ? number / 2
                                            : number;
}

static void take_result_number(const record *of, const field_cell *result, fields *into) {
    const field_map *map = &reader_of(of)->layout->map;
    double number = result->number;
    double points = points_of(map, number);
    if (map->result_doubt)
        doubt_cell(of, DOUBTFUL_RESULT, map->result_doubt, result);
    else if (points == 0 || points == 0.5 || points == 1 ||
             (map->takes_fractions && points > 0 && points < 1))
        fields_set_points(into, points);
    else if (number == -1 || number == 2 || number == 0.5)
        doubt_cell(of, DOUBTFUL_RESULT, FOR_SCALE, result);
    else
        doubt_cell(of, UNREAD_RESULT, 0, result);
}

bool cells_take_result(const record *of, field_cell found[ROLE_COUNT], fields *into) {
    const field_map *map = &reader_of(of)->layout->map;
    field_role role = found[ROLE_RESULT].kind || map->refused >> ROLE_LIKELY_RESULT & 1
                          ? ROLE_RESULT
                          : ROLE_LIKELY_RESULT;
    const field_cell *result = &found[role];
    if (result->kind >= CELL_WHOLE)
        take_result_number(of, result, into);
    else if (result->kind && !fields_read_result(into, result->text))
        doubt_cell(of, UNREAD_RESULT, 0, result);
    else if (!result->kind && found[ROLE_STATUS].kind && !(map->refused >> ROLE_STATUS & 1) &&
             text_is_any(found[ROLE_STATUS].text, LICHESS_DRAWS))
        fields_set_points(into, 0.5);
    return result->kind < CELL_WHOLE;
}

/* Engines write these where they have no move. */
static bool is_no_move(span text) {
    return is_missing_text(text) || is_null_move(span_trim(text)) || span_is(text, "(none)");
}

void fields_take_move(const record *of, fields *into) {
    span text = into->best_text.size ? into->best_text : into->line_text;
    if (!text.size)
        return;
    if ((into->best = first_legal_move(record_board(of), text)) != NULL_MOVE)
        into->has |= HAS_MOVE;
    else if (!is_no_move(text) && moves_first_word(text).size)
        record_doubt(of, UNREAD_MOVE, 0, span_trim(text));
}

/* Each move of EPD's `bm` and `am` is from the same position. */
static void check_move_set(const record *of, span moves) {
    problem found;
    for (span word; (word = moves_take_word(&moves)).size;)
        if (!move_parse(record_board(of), word, &(move){0}, &found) && !is_no_move(word))
            record_doubt(of, UNREAD_MOVE, 0, word);
}

static void take_moves(const record *of, field_cell found[ROLE_COUNT], fields *into) {
    const reader *in = reader_of(of);
    const field_cell *refused = NULL;
    found[ROLE_MOVES].kind = of->played ? CELL_MISSING : found[ROLE_MOVES].kind;
    for (field_role role = ROLE_MOVE; role < ROLE_COUNT; role++) {
        span *text = role == ROLE_MOVE      ? &into->best_text
                     : role == ROLE_AVOIDED ? &into->avoid_text
                                            : &into->line_text;
        if (!found[role].kind || text->size ||
            (found[role].kind == CELL_TEXT && is_missing_text(found[role].text)))
            continue;
        if (found[role].kind == CELL_TEXT && !(in->layout->map.refused >> role & 1))
            *text = found[role].text;
        else if (!refused)
            refused = &found[role];
    }
    fields_take_move(of, into);
    if (refused && !(into->has & HAS_MOVE))
        doubt_cell(of, UNREAD_MOVE, FOR_WHOLE_COLUMN, refused);
    if (into->best_text.size > 4 && span_is(found[ROLE_MOVE].name, "bm")) {
        span others = into->best_text;
        moves_take_word(&others);
        check_move_set(of, others);
    }
    if (into->avoid_text.size)
        check_move_set(of, into->avoid_text);
    /* `check` lists each illegal move, whatever the others in its column are. */
    if (in->options->switches.lists_illegal_moves && refused && refused->kind == CELL_TEXT &&
        (refused == &found[ROLE_MOVE] || refused == &found[ROLE_AVOIDED]))
        *(refused == &found[ROLE_MOVE] ? &into->best_text : &into->avoid_text) = refused->text;
}

/* `weighed` are those of its fields whose side is open to question. */
static void weigh_sides(const record *of, const fields *known, unsigned weighed) {
    evidence *found = &of->cache->notes.found_by_boards;
    const board *position = record_board(of);
    int material = material_of(position);
    int32_t score = fields_number(known, WHITE, position->turn);
    if ((weighed & HAS_SCORE) && (score >= 100 || score <= -100))
        note_side(&found->scores, score, material, position->turn);
    if (!(weighed & known->has & HAS_RESULT))
        return;
    note_side(&found->results, result_sign(known->result, WHITE), material, position->turn);
    note_order(&found->order, known->result, material);
}

void cells_fill_fields(const record *of, fields *into) {
    const layout *shape = reader_of(of)->layout;
    field_cell found[ROLE_COUNT];
    cells_find(of, found);
    take_score(of, &found[ROLE_SCORE], &found[ROLE_MATE], into);
    unsigned turnable = cells_take_result(of, found, into) ? HAS_SCORE : HAS_SCORE | HAS_RESULT;
    const field_cell *score = &found[found[ROLE_SCORE].kind ? ROLE_SCORE : ROLE_MATE];
    unsigned movers = score->kind && score->is_movers ? HAS_SCORE : 0;
    /* EPD's `dm` is the mover's whatever its `ce` is. */
    unsigned weighed = movers && score == &found[ROLE_MATE] ? turnable & HAS_RESULT : turnable;
    if (into->has & (HAS_SCORE | HAS_MATE | HAS_RESULT)) {
        reader_orient(of, into, record_board(of)->turn, movers ^ (shape->map.turned & weighed),
                      turnable);
        if (is_weighed(of))
            weigh_sides(of, into, weighed);
    }
    take_moves(of, found, into);
    if (shape->map.has_stray_numbers && !into->has) {
        field_cell stray = shape->form->cell_at(of, shape->map.fen_column == 0);
        if (stray.kind)
            doubt_cell(of, UNREAD_SCORE, FOR_NO_NAME, &stray);
    }
}

bool field_map_is_plain(const field_map *map) {
    bool is_plain = !map->score_doubt && !map->result_doubt;
    for (field_role role = 0; role < ROLE_COUNT; role++)
        is_plain &=
            (map->columns[role] != NO_COLUMN) == (role == ROLE_SCORE || role == ROLE_RESULT) ||
            (map->has_bars && role == ROLE_MOVE);
    return is_plain;
}

bool row_read_values(const reader *in, tidy_row *row, span score, span result) {
    const field_map *map = &in->layout->map;
    unsigned pov = in->options->pov;
    field_cell number = {.text = score};
    if (in->cache.notes.asked < WEIGHED_RECORDS || !parse_short_number(&number) ||
        (!in->options->unit && doubt_of_unit(map, &number)))
        return false;
    int32_t centipawns = score_rounded(number.number * (map->is_in_pawns ? 100 : 1));
    row->score = (int16_t)centipawns;
    row->movers = (uint8_t)(pov == POV_OF_FORM ? map->turned
                            : pov == POV_MOVER ? HAS_SCORE | HAS_RESULT
                                               : 0);
    number.text = result;
    game_result written = RESULT_UNKNOWN;
    double points = parse_short_number(&number) ? points_of(map, number.number) : -1;
    if (points < 0 && result_parse(result, &written) && written) {
        points = result_points(written);
        row->movers &= HAS_SCORE;
    }
    row->result_sign = (int8_t)((points > 0.5) - (points < 0.5));
    return abs(centipawns) < MATE_SCORE && 2 * points - 1 == row->result_sign;
}

span lone_number_of(const record *of) {
    const fen *parsed = record_fen(of);
    if (!parsed || parsed->fields[FIELD_FULLMOVE].size || of->played)
        return span_of("");
    if (parsed->fields[FIELD_HALFMOVE].size)
        return parsed->fields[FIELD_HALFMOVE];
    span word = text_first_word(parsed->rest);
    word = text_take_part(&word, ";");
    return word.size && !is_letter(word.data[0]) && fields_read_score(&(fields){0}, word, false)
               ? word
               : span_of("");
}

bool can_be_clock(span number) {
    uint64_t count;
    return text_to_count(number, &count) && count <= 150;
}
