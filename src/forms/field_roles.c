/* What the names of columns and members mean. */
#include "forms/field_map.h"

field_map field_map_new(void) {
    field_map map = {.fen_column = NO_COLUMN, .takes_fractions = true};
    for (field_role role = 0; role < ROLE_COUNT; role++)
        map.columns[role] = NO_COLUMN;
    return map;
}

field_role role_of(span name, const read_options *options) {
    static const struct {
        char name[11];
        uint8_t role;
    } ROLES[] = {{"score", ROLE_SCORE},   {"cp", ROLE_SCORE},
                 {"eval", ROLE_SCORE},    {"evaluation", ROLE_SCORE},
                 {"mate", ROLE_MATE},     {"result", ROLE_RESULT},
                 {"wdl", ROLE_RESULT},    {"winner", ROLE_LIKELY_RESULT},
                 {"status", ROLE_STATUS}, {"move", ROLE_MOVE},
                 {"bm", ROLE_MOVE},       {"line", ROLE_LINE},
                 {"solution", ROLE_LINE}, {"moves", ROLE_MOVES}};
    if (options->score && span_is(name, options->score))
        return text_is_any(name, "mate dm") ? ROLE_MATE : ROLE_SCORE;
    if (options->result && span_is(name, options->result))
        return ROLE_RESULT;
    for (size_t i = 0; name.size && i < COUNT_OF(ROLES); i++) {
        field_role role = ROLES[i].role;
        if (to_lower(name.data[0]) == ROLES[i].name[0] && span_is(name, ROLES[i].name))
            return (role == ROLE_SCORE && options->score) ||
                           ((role == ROLE_RESULT || role == ROLE_LIKELY_RESULT) && options->result)
                       ? ROLE_COUNT
                       : role;
    }
    return ROLE_COUNT;
}

void field_map_name_column(field_map *map, size_t column, span name, const read_options *options) {
    field_role role = role_of(name, options);
    if (role != ROLE_COUNT && map->columns[role] == NO_COLUMN) {
        map->columns[role] = column;
        cell_name_set(&map->names[role], name);
    }
}

void label_note_part(label_shape *labels, size_t part, field_role role) {
    bool is_negated = role == ROLE_SCORE || (role == ROLE_MATE && !labels->score_part);
    if (part <= UINT8_MAX && (is_negated || role == ROLE_RESULT))
        *(is_negated ? &labels->score_part : &labels->result_part) = (uint8_t)part;
}

const char *puzzle_id_name(span name) {
    static const char *const NAMES[] = {"PuzzleId", "Puzzle_Id", "Puzzle Id", "Puzzle-Id"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (span_is(name, NAMES[i]))
            return NAMES[i];
    return NULL;
}

const char *moves_name_at(size_t number, const read_options *options) {
    static const char *const NAMES[] = {"pgn", "movetext", "moves", "uci", "san"};
    if (options->moves || options->column)
        return number ? NULL : options->moves;
    return number < (options->switches.guesses_moves ? COUNT_OF(NAMES) : 3) ? NAMES[number] : NULL;
}
