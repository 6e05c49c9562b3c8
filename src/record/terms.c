#include "record/terms.h"

#include "base/text.h"
#include "chess/attacks.h"
#include "chess/fen_text.h"

#include <math.h>

#define TERM(name)                                                                                 \
    static double name(const record *of, const term_argument *given __attribute__((unused)))

TERM(piece_count) {
    return count_squares(occupied(record_board(of)));
}

TERM(pawn_count) {
    return count_squares(record_board(of)->kinds[PAWN]);
}

TERM(material) {
    return material_of(record_board(of));
}

TERM(ply) {
    return record_has_ply(of) ? (double)fields_ply(record_fields(of), record_board(of)) : NAN;
}

TERM(halfmove) {
    return record_board(of)->halfmove;
}

TERM(white) {
    return record_board(of)->turn == WHITE;
}

TERM(score) {
    return record_fields(of)->has & HAS_SCORE ? (double)record_fields(of)->score : NAN;
}

TERM(mate) {
    return record_fields(of)->has & HAS_MATE ? (double)record_fields(of)->mate : NAN;
}

TERM(result) {
    return record_fields(of)->has & HAS_RESULT ? fields_points(record_fields(of)) : NAN;
}

TERM(check) {
    return checkers(record_board(of), record_board(of)->turn) != 0;
}

TERM(checkmate) {
    move legal[MOVES_MAX];
    return check(of, given) == 1 && !legal_moves(record_board(of), legal);
}

TERM(plies) {
    return of->game.whole ? (double)of->game.whole->all_plies : NAN;
}

TERM(capture) {
    const fields *known = record_fields(of);
    return known->has & HAS_MOVE ? (double)move_captures(record_board(of), known->best) : NAN;
}

TERM(promotion) {
    const fields *known = record_fields(of);
    return known->has & HAS_MOVE ? (double)(move_promotion(known->best) != PAWN) : NAN;
}

TERM(castling) {
    const fields *known = record_fields(of);
    return known->has & HAS_MOVE ? (double)move_is_castling(record_board(of), known->best) : NAN;
}

TERM(count) {
    bitboard counted = 0;
    for (const char *letter = given->name; *letter; letter++)
        counted |= pieces(record_board(of), side_of(*letter), kind_of(*letter));
    return count_squares(counted);
}

/* Of a control with several periods, as in 40/5400+30:1800+30, the first counts. */
TERM(seconds) {
    span control = record_field(of, "TimeControl");
    control = control.size ? control : record_field(of, "time_control");
    span increment = text_take_part(&control, ":");
    span base = text_take_part(&increment, "+");
    const char *slash = span_find(base, '/');
    double each = 0;
    double first;
    base = span_from(base, slash ? (size_t)(slash + 1 - base.data) : span_starts(base, "*"));
    return number_parse(base, &first) && (!increment.size || number_parse(increment, &each))
               ? first + 40 * each
               : NAN;
}

static double plays(const record *of, const term_argument *given, const char *side) {
    static failure lacking_locale; /* then only ASCII letters are compared */
    char room[PLAYER_MAX];
    span name = record_field(of, side);
    return name.size ? (double)players_match(
                           player_words(name, ACCOUNTS_STAY_WHOLE, room, &lacking_locale),
                           span_of(given->player))
                     : NAN;
}

TERM(white_player) {
    return plays(of, given, "White");
}

TERM(black_player) {
    return plays(of, given, "Black");
}

TERM(player) {
    double as_white = white_player(of, given);
    double as_black = as_white == 1 ? 1 : black_player(of, given);
    return isnan(as_black) ? as_white : as_black;
}

TERM(elo) {
    return record_elo(of) ? (double)record_elo(of) : NAN;
}

TERM(year) {
    return record_year(of) ? (double)record_year(of) : NAN;
}

/* Takes the next part of a date or a time. It is 0 where it is unknown. */
static uint64_t take_part_of_date(span *text) {
    uint64_t part = 0;
    return text_to_count(text_take_part(text, ".-/:T Z"), &part) && part < 100 ? part : 0;
}

/* As in 20240501.1830, with the time of day after the point. */
TERM(date) {
    uint64_t number = record_year(of);
    span day = record_field(of, "Date");
    if (text_leading_digits(day) != 4)
        day = record_field(of, "UTCDate");
    day = text_leading_digits(day) == 4 ? span_from(day, 5) : span_of("");
    for (int i = 0; i < 5; i++) {
        if (i == 2 && !day.size && !(day = record_field(of, "UTCTime")).size)
            day = record_field(of, "Time");
        number = number * 100 + take_part_of_date(&day);
    }
    return record_year(of) ? (double)number / 1e6 : NAN;
}

TERM(endgame) {
    for (int side = WHITE; side <= BLACK; side++)
        for (int kind = PAWN; kind <= KING; kind++)
            if (count_squares(pieces(record_board(of), side, kind)) !=
                count_squares(pieces(&given->pattern, side, kind)))
                return 0;
    return 1;
}

TERM(has) {
    const board *position = record_board(of);
    bitboard missing = 0;
    for (int side = WHITE; side <= BLACK; side++)
        for (int kind = PAWN; kind <= KING; kind++)
            missing |= pieces(&given->pattern, side, kind) & ~pieces(position, side, kind);
    return !missing;
}

TERM(structure) {
    return pieces(record_board(of), WHITE, PAWN) == pieces(&given->pattern, WHITE, PAWN) &&
           pieces(record_board(of), BLACK, PAWN) == pieces(&given->pattern, BLACK, PAWN);
}

static bool read_name(span text, term_argument *into) {
    into->name = text.data;
    return text.size > 0;
}

static bool read_letters(span text, term_argument *into) {
    return read_name(text, into) && strspn(text.data, "PNBRQKpnbrqk") == text.size;
}

static bool read_player(span text, term_argument *into) {
    return player_words(text, ACCOUNTS_STAY_WHOLE, into->player, &(failure){0}).size;
}

/* The pieces go on any squares. */
static bool read_material(span text, term_argument *into) {
    int side = WHITE;
    for (size_t i = 0; i < text.size; i++) {
        if (to_lower(text.data[i]) == 'v' && side == WHITE)
            side = BLACK;
        else if (kind_of(text.data[i]) == NO_KIND || i >= 64)
            return false;
        else
            board_put(&into->pattern, (int)i, letter_of(side, kind_of(text.data[i])));
    }
    return pieces(&into->pattern, WHITE, KING) && pieces(&into->pattern, BLACK, KING);
}

static bool read_placement(span text, term_argument *into) {
    problem found;
    return placement_parse(first_field(skip_lead(text)), &into->pattern, &found);
}

static const term TERMS[] = {
    {"pieces", piece_count},
    {"pawns", pawn_count},
    {"material", material, .is_sided = true},
    {"ply", ply},
    {"halfmove", halfmove},
    {"white", white, .is_sided = true},
    {"score", score},
    {"mate", mate},
    {"result", result, .is_of_game = true},
    {"check", check},
    {"checkmate", checkmate},
    {"capture", capture},
    {"promotion", promotion},
    {"castling", castling},
    {"count", count, read_letters, "count(\"Rr\")", .is_sided = true},
    {"elo", elo, .is_of_game = true},
    {"plies", plies, .is_of_game = true},
    {"year", year, .is_of_game = true},
    {"date", date, .is_of_game = true},
    {"seconds", seconds, .is_of_game = true},
    {"player", player, read_player, "player(\"Carlsen, Magnus\")", true},
    {"white_player", white_player, read_player, "white_player(\"Carlsen, Magnus\")", true},
    {"black_player", black_player, read_player, "black_player(\"Carlsen, Magnus\")", true},
    {"field", NULL, read_name, "field(\"Rating\")", true},
    {"endgame", endgame, read_material, "endgame(\"KRPvKR\")", .is_sided = true},
    {"has", has, read_placement, "has(\"8/8/8/3P4/8/8/8/8\")", .is_sided = true},
    {"structure", structure, read_placement, "structure(\"8/pp3ppp/4p3/8/3P4/8/PP3PPP/8\")",
     .is_sided = true},
};

const term *term_at(size_t number) {
    return number < COUNT_OF(TERMS) ? &TERMS[number] : NULL;
}
