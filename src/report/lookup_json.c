#include "index/query/index.h"
#include "report/findings.h"

#include <inttypes.h>

void json_text_member(printer *to, const char *start, span value) {
    print(to, start);
    if (value.size)
        print_json_string(to, value);
    else
        print(to, "null");
}

static void rating_member(printer *to, const char *start, uint64_t rating) {
    print(to, start);
    if (rating)
        print_number(to, rating);
    else
        print(to, "null");
}

void json_name_members(printer *to, span eco, span name) {
    json_text_member(to, ",\"eco\":", eco);
    json_text_member(to, ",\"name\":", name);
}

void json_game_members(printer *to, const fendex_game *game) {
    print_format(to, "\"id\":%" PRId64, game->id);
    json_text_member(to, ",\"white\":", game->white);
    json_text_member(to, ",\"black\":", game->black);
    rating_member(to, ",\"white_elo\":", game->white_elo);
    rating_member(to, ",\"black_elo\":", game->black_elo);
    json_text_member(to, ",\"date\":", game->date);
    json_text_member(to, ",\"event\":", game->event);
    json_text_member(to, ",\"source\":", span_of(game->source));
    print_format(to, ",\"line\":%" PRIu64 ",\"result\":\"%s\",\"plies\":%" PRIu64, game->line,
                 game->result, game->plies);
}

void json_reaching_game(printer *to, const fendex_game *game) {
    print(to, "{");
    json_game_members(to, game);
    print_format(to, ",\"ply\":%" PRIu64 "}", game->ply);
}

static bool json_places(printer *to, fendex_index *index, const fendex_position *position,
                        uint64_t limit) {
    fendex_place_cursor *places;
    if (places_open(index, position, limit, &places) != FENDEX_OK)
        return false;
    json_group_members(to, position, &places->list, &(json_source){0});
    print_number_after(
        to, ",\"unlisted\":", position->count - MIN(places->list.count, position->count));
    fendex_places_close(places);
    return !failed(index->error);
}

static bool json_moves(printer *to, fendex_index *index, const fendex_position *position) {
    fendex_move_cursor *moves;
    if (fendex_moves_open(index, position, &moves) != FENDEX_OK)
        return false;
    print(to, ",\"moves\":[");
    const char *comma = "";
    for (const fendex_move *next; fendex_moves_next(moves, &next) == FENDEX_OK; comma = ",") {
        print_format(to, "%s{\"uci\":\"%s\",\"san\":\"%s\"", comma, next->uci, next->san);
        json_result_members(to, next);
        rating_member(to, ",\"rating\":", next->rating);
        json_name_members(to, next->eco, next->name);
        if (index->reading.rules.symmetry) {
            fendex_move turned = move_turned(*next, index->asked, index->asked_image);
            print_format(to,
                         ",\"query_uci\":\"%s\",\"query_san\":\"%s\",\"query_white\":%" PRIu64
                         ",\"query_black\":%" PRIu64,
                         turned.uci, turned.san, turned.white, turned.black);
        }
        print(to, "}");
    }
    print(to, "]");
    fendex_moves_close(moves);
    return true;
}

static void json_games(printer *to, fendex_index *index, const fendex_position *position) {
    fendex_game_cursor *games;
    if (fendex_games_open(index, position, TOP_GAMES, &games) != FENDEX_OK)
        return;
    print(to, ",\"top_games\":[");
    const char *comma = "";
    for (const fendex_game *next; fendex_games_next(games, &next) == FENDEX_OK; comma = ",") {
        print(to, comma);
        json_reaching_game(to, next);
    }
    print(to, "]");
    fendex_games_close(games);
}

void lookup_json(printer *to, fendex_index *index, span query, const fendex_position *position,
                 uint64_t places) {
    print(to, "{\"query\":");
    print_json_string(to, query);
    print(to, position && position->count ? ",\"found\":true," : ",\"found\":false,");
    span eco;
    span name;
    if (!position) {
        print_format(to, "\"code\":\"%s\",\"error\":", index->unreadable.code);
        print_json_string(to, span_of(index->unreadable.message));
    } else if (json_places(to, index, position, places) && json_moves(to, index, position) &&
               fendex_index_name(index, position, &eco, &name) == FENDEX_OK) {
        json_name_members(to, eco, name);
        json_games(to, index, position);
        if (index->reading.rules.symmetry)
            print_format(to, ",\"image\":\"%s\"",
                         index->asked_image ? image_name(index->asked_image) : "same");
        if (index->filter.is_on)
            print_number_after(to, ",\"matching_games\":", index->matching_games);
        lookup_near(to, index, span_of(position->key), FORMAT_JSON, places);
    }
    print(to, "}\n");
}

fendex_status fendex_index_answer(fendex_index *index, const char *query, size_t size,
                                  uint64_t places, fendex_text *json) {
    *json = span_of("");
    const fendex_position *position;
    if (!index_enter(index))
        return index_status(index);
    fendex_status status = fendex_index_lookup(index, query, size, &position);
    buffer_reset(&index->answer.text);
    if (!failed(index->error))
        lookup_json(&index->answer, index, (span){query, size}, position, places);
    buffer_ok(&index->answer.text, index->error);
    if (index_leave(index) != FENDEX_OK)
        return index_status(index);
    *json = buffer_span(&index->answer.text);
    return status;
}
