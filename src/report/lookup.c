#include "report/lookup.h"

#include "query/places.h"

#include <inttypes.h>

#define BAR_WIDTH 20

static void draw_board(printer *to, const char *key) {
    board position;
    if (!key_board(span_of(key), &position))
        return;
    for (int rank = 7; rank >= 0; rank--) {
        char line[] = "  8  . . . . . . . .\n";
        line[2] = (char)('1' + rank);
        for (int file = 0; file < 8; file++)
            if (position.letters[square_at(file, rank)])
                line[5 + 2 * file] = position.letters[square_at(file, rank)];
        print(to, line);
    }
    print_format(to, "     a b c d e f g h   %s to move\n\n", side_name(position.turn));
}

static void print_bar(printer *to, const fendex_move *played) {
    static const char *const SHADES[] = {"░", "▒", "█"};
    const uint64_t ends[] = {played->white, played->white + played->draws,
                             played->white + played->draws + played->black};
    uint64_t drawn = 0;
    print(to, ends[2] ? "  " : "");
    for (size_t part = 0; ends[2] && part < 3; part++)
        for (; drawn < (ends[part] * BAR_WIDTH + ends[2] / 2) / ends[2]; drawn++)
            print(to, SHADES[part]);
}

static void text_moves(printer *to, fendex_move_cursor *moves) {
    size_t shown = 0;
    for (const fendex_move *next; fendex_moves_next(moves, &next) == FENDEX_OK; shown++) {
        if (!shown)
            print(to, "  move         games   ░ White   ▒ draws   █ Black\n");
        print_format(to, "  %-8s", next->san);
        const uint64_t counts[] = {next->games, next->white, next->draws, next->black};
        for (size_t i = 0; i < COUNT_OF(counts); i++)
            print_count(to, counts[i], 10);
        print_bar(to, next);
        print(to, "\n");
    }
    print(to, shown ? "\n" : "");
}

void lookup_text(printer *to, fendex_index *index, const fendex_position *position) {
    if (!position->count) {
        print_format(to, "%s   (not in the index)\n", position->key);
        return;
    }
    text_heading(to, position, PLAIN_STYLE);
    print(to, "\n");
    draw_board(to, position->key);
    fendex_move_cursor *moves;
    if (fendex_moves_open(index, position, &moves) != FENDEX_OK)
        return;
    text_moves(to, moves);
    fendex_moves_close(moves);
    fendex_place_cursor *places;
    if (fendex_places_open(index, position, &places) == FENDEX_OK)
        text_places(to, &places->list, PLAIN_STYLE);
    fendex_places_close(places);
}

static void json_position(printer *to, fendex_index *index, const fendex_position *position) {
    print(to, position->count ? ",\"found\":true," : ",\"found\":false,");
    fendex_place_cursor *places;
    if (fendex_places_open(index, position, &places) != FENDEX_OK)
        return;
    json_group_members(to, position, &places->list);
    fendex_places_close(places);
    fendex_move_cursor *moves;
    if (fendex_moves_open(index, position, &moves) != FENDEX_OK)
        return;
    print(to, ",\"moves\":[");
    const char *comma = "";
    for (const fendex_move *next; fendex_moves_next(moves, &next) == FENDEX_OK; comma = ",")
        print_format(to,
                     "%s{\"uci\":\"%s\",\"san\":\"%s\",\"games\":%" PRIu64 ",\"white\":%" PRIu64
                     ",\"draws\":%" PRIu64 ",\"black\":%" PRIu64 "}",
                     comma, next->uci, next->san, next->games, next->white, next->draws,
                     next->black);
    print(to, "]");
    fendex_moves_close(moves);
}

void lookup_json(printer *to, fendex_index *index, span query, const fendex_position *position) {
    print(to, "{\"query\":");
    print_json_string(to, query);
    if (position) {
        json_position(to, index, position);
    } else {
        print_format(to, ",\"found\":false,\"code\":\"%s\",\"error\":", index->unreadable.code);
        print_json_string(to, span_of(index->unreadable.message));
    }
    print(to, "}\n");
}
