#include "index/query/index.h"
#include "report/group.h"

#include <inttypes.h>

#define BAR_WIDTH 20

static void draw_board(printer *to, board position) {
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
    if (!ends[2] && (played->rating || played->name.size))
        print_format(to, "%*s", BAR_WIDTH + 2, "");
}

static void print_name(printer *to, span eco, span name) {
    print(to, "  ");
    print_visible(to, eco);
    print(to, eco.size ? " " : "");
    print_visible(to, name);
}

static void text_moves(printer *to, const fendex_index *index, fendex_move_cursor *moves) {
    size_t shown = 0;
    if (index->filter.is_on) {
        print(to, "  --where holds for ");
        print_counted(to, index->matching_games, "game");
        print(to, " here\n\n");
    }
    for (const fendex_move *of_key; fendex_moves_next(moves, &of_key) == FENDEX_OK; shown++) {
        const fendex_move *next =
            (fendex_move[]){move_turned(*of_key, index->asked, index->asked_image)};
        if (!shown)
            print(to, "  move         games   ░ White   ▒ draws   █ Black                        "
                      "rating\n");
        print_format(to, "  %-8s", next->san);
        const uint64_t counts[] = {next->games, next->white, next->draws, next->black};
        for (size_t i = 0; i < COUNT_OF(counts); i++)
            print_count(to, counts[i], 10);
        print_bar(to, next);
        if (next->rating)
            print_format(to, "%8" PRIu64, next->rating);
        if (next->name.size) {
            print(to, next->rating ? "" : "        ");
            print_name(to, next->eco, next->name);
        }
        print(to, "\n");
    }
    print(to, shown ? "\n" : "");
}

static void print_player(printer *to, span name, uint64_t elo) {
    print_visible(to, name.size ? name : span_of("?"));
    if (elo)
        print_format(to, " (%" PRIu64 ")", elo);
}

static void text_games(printer *to, fendex_game_cursor *games) {
    size_t shown = 0;
    for (const fendex_game *next; fendex_games_next(games, &next) == FENDEX_OK; shown++) {
        print_format(to, "%s  %-8s  ", shown ? "" : "  top games\n", next->result);
        print_player(to, next->white, next->white_elo);
        print(to, " - ");
        print_player(to, next->black, next->black_elo);
        const span facts[] = {next->event, next->date};
        for (size_t i = 0; i < COUNT_OF(facts); i++) {
            if (facts[i].size && facts[i].data[0] != '?') {
                print(to, ", ");
                print_visible(to, facts[i]);
            }
        }
        print(to, "\n");
    }
    print(to, shown ? "\n" : "");
}

void lookup_text(printer *to, fendex_index *index, const fendex_position *position,
                 uint64_t places) {
    span eco;
    span name;
    if (fendex_index_name(index, position, &eco, &name) != FENDEX_OK)
        return;
    if (position->count) {
        text_heading(to, position, PLAIN_STYLE);
    } else {
        if (!position->key[0])
            print_id(to, position->id);
        print_format(to, "%s   (not in the index%s)\n", position->key,
                     index->set.contents.min_count ? ", which was made with --min-count" : "");
    }
    if (name.size) {
        print_name(to, eco, name);
        print(to, "\n");
    }
    if (!position->count)
        return;
    print(to, "\n");
    board shown = index->asked;
    if (index->asked_image)
        print(to, "  The key is an image of the query. The board and moves are the query's.\n\n");
    else
        key_board(span_of(position->key), &shown);
    draw_board(to, shown);
    fendex_move_cursor *moves;
    fendex_game_cursor *games = NULL;
    fendex_place_cursor *listed = NULL;
    if (fendex_moves_open(index, position, &moves) == FENDEX_OK)
        text_moves(to, index, moves);
    if (!failed(index->error) && fendex_games_open(index, position, TOP_GAMES, &games) == FENDEX_OK)
        text_games(to, games);
    if (!failed(index->error) && places_open(index, position, places, &listed) == FENDEX_OK) {
        text_places(to, &listed->list, PLAIN_STYLE);
        uint64_t read = listed->list.count;
        if (index->filter.is_on && read == places)
            print(to, "    ... and perhaps more (--limit N reads N places)\n");
        else if (read < position->count && !index->filter.is_on)
            text_rest(to, 4, position->count - read, "record",
                      read < listed_count(&index->set.contents, position->count)
                          ? "--limit N reads N places"
                          : "the index was made with --places");
    }
    fendex_moves_close(moves);
    fendex_games_close(games);
    fendex_places_close(listed);
}
