#include "web/explorer.h"

#include "base/text.h"
#include "chess/attacks.h"
#include "index/query/browsing.h"
#include "index/query/index.h"
#include "index/query/nearby.h"
#include "report/group.h"
#include "trees/trees.h"
#include "web/assets.h"

#include <inttypes.h>
#include <stdio.h>

#define JSON_TYPE "application/json"
#define PGN_TYPE "application/x-chess-pgn"
#define USUAL_LIMIT 1000
#define LIMIT_MAX 10000
#define GROUPS_ON_PAGE 20
#define PLACES_OF_GROUP 100

enum { OK = 200, BAD_REQUEST = 400, NOT_FOUND = 404, SERVER_ERROR = 500, UNAVAILABLE = 503 };

/* Boards and moves are sent worked out, so that the page needs no rules of chess. */
static void print_fen_member(printer *to, const fendex_index *index, board position) {
    position_key room;
    ep_mode mode = index->reading.rules.ep == EP_WRITTEN ? EP_WRITTEN : EP_PSEUDO;
    print(to, "\"fen\":");
    print_json_string(to, whole_fen_of(position, mode, CASTLING_AS_KEY, &room));
}

/* Plays the move, and leaves its object open. `image` takes the position to its key. */
static void print_move(printer *to, const fendex_index *index, board *position, move played,
                       int image) {
    char san[MOVE_TEXT_ROOM];
    char uci[MOVE_TEXT_ROOM];
    char in_index[MOVE_TEXT_ROOM];
    char to_rook[MOVE_TEXT_ROOM];
    move_write_san(position, played, san);
    move_write_uci(move_for_key(position, played, IMAGE_SAME), uci);
    move_write_uci(move_for_key(position, played, image), in_index);
    move_write_uci(played, to_rook);
    print_format(to, "{\"san\":\"%s\",\"uci\":\"%s\",\"uci960\":\"%s\",\"indexed\":\"%s\",", san,
                 uci, to_rook, in_index);
    move_play(position, played);
    print_fen_member(to, index, *position);
}

static void end_with_name(printer *to, fendex_index *index, const board *position) {
    position_key key;
    span eco = {0};
    span name = {0};
    key_make(position, &index->reading.rules, &key);
    key.text[key.size] = '\0';
    if (!failed(index->error))
        fendex_index_name(index, &(fendex_position){.key = key.text}, &eco, &name);
    json_name_members(to, eco, name);
    print(to, "}");
}

/* Ends an object with each position, its name, and the move that led to it. */
static void end_with_line(printer *to, fendex_index *index, board position, const buffer *moves) {
    print(to, "\"line_of_play\":[{");
    print_fen_member(to, index, position);
    end_with_name(to, index, &position);
    for (size_t i = 0; i < BUFFER_COUNT(move, moves); i++) {
        print(to, ",");
        print_move(to, index, &position, BUFFER_ITEMS(move, moves)[i], IMAGE_SAME);
        end_with_name(to, index, &position);
    }
    print(to, "]}\n");
}

span request_value(const request *asked, const char *name) {
    const parameter *all = BUFFER_ITEMS(parameter, &asked->parameters);
    for (size_t i = 0; i < BUFFER_COUNT(parameter, &asked->parameters); i++)
        if (text_is_any(all[i].name, name))
            return all[i].value;
    return span_of("");
}

void request_refuse(request *asked, unsigned status, const char *message) {
    asked->status = status;
    asked->type = JSON_TYPE;
    asked->is_refusal = true;
    asked->body.text.size = 0;
    print(&asked->body, "{\"error\":");
    print_json_string(&asked->body, span_of(message));
    print(&asked->body, "}\n");
}

/* False after a refusal. `number` stays where the parameter is missing. */
static bool take_number(request *asked, const char *name, uint64_t most, uint64_t *number) {
    span text = request_value(asked, name);
    if (!text.size || (text_to_count(text, number) && *number <= most))
        return true;
    char message[96];
    snprintf(message, sizeof message, "%s takes a whole number up to %" PRIu64, name, most);
    request_refuse(asked, BAD_REQUEST, message);
    return false;
}

/* NULL after a refusal, and on failure. */
static const fendex_position *take_position(fendex_index *index, request *asked) {
    span query = request_value(asked, "q");
    const fendex_position *position;
    if (fendex_index_lookup(index, query.data, query.size, &position) == FENDEX_UNREADABLE)
        request_refuse(asked, BAD_REQUEST, fendex_index_error(index));
    return position;
}

static void answer_index(explorer *site, request *asked) {
    const tally *totals = &site->index->set.contents.totals;
    print(&asked->body, "{\"path\":");
    print_json_string(&asked->body, span_of(site->index->path));
    print_format(&asked->body,
                 ",\"records\":%" PRIu64 ",\"positions\":%" PRIu64 ",\"groups\":%" PRIu64
                 ",\"places\":%" PRIu64 ",\"has_games\":%s}\n",
                 totals->records, totals->positions, totals->groups,
                 site->index->set.contents.places,
                 index_set_stores_games(&site->index->set) ? "true" : "false");
}

static void answer_position(explorer *site, request *asked) {
    span query = request_value(asked, "q");
    uint64_t limit = USUAL_LIMIT;
    uint64_t squares = 0;
    const fendex_position *position;
    if (!take_number(asked, "limit", LIMIT_MAX, &limit) ||
        !take_number(asked, "near", NEIGHBOUR_DISTANCE_MAX, &squares) ||
        fendex_index_near(site->index, (unsigned)squares) != FENDEX_OK)
        return;
    if (fendex_index_lookup(site->index, query.data, query.size, &position) == FENDEX_UNREADABLE)
        asked->status = BAD_REQUEST;
    if (!failed(site->index->error))
        lookup_json(&asked->body, site->index, query, position, limit);
}

static bool take_board(fendex_index *index, request *asked) {
    const fendex_position *position = take_position(index, asked);
    if (position && !position->key[0])
        request_refuse(asked, NOT_FOUND, "the index has no position with that id");
    return position && position->key[0];
}

/* The FEN, and each legal move with the FEN that it leads to and its name in the index. */
static void answer_board(explorer *site, request *asked) {
    if (!take_board(site->index, asked))
        return;
    printer *to = &asked->body;
    const board *position = &site->index->asked;
    position_key key;
    key_make(position, &site->index->reading.rules, &key);
    move legal[MOVES_MAX];
    size_t count = legal_moves(position, legal);
    print(to, "{");
    print_fen_member(to, site->index, *position);
    print_format(to, ",\"check\":%s,\"moves\":[",
                 checkers(position, position->turn) ? "true" : "false");
    for (size_t i = 0; i < count; i++) {
        board after = *position;
        print(to, i ? "," : "");
        print_move(to, site->index, &after, legal[i], key.image);
        print(to, "}");
    }
    print_format(to, "],\"flipped\":%s}\n", key.image & IMAGE_FLIP ? "true" : "false");
}

static void answer_line(explorer *site, request *asked) {
    fendex_index *index = site->index;
    if (!take_board(index, asked))
        return;
    buffer moves = {0};
    board end = index->asked;
    span more = request_value(asked, "moves");
    uint64_t played;
    problem found;
    buffer_assign(&moves, buffer_span(&index->asked_moves));
    if (!moves_play(&end, &more, UNLIMITED, &played, (movetext){0}, &found))
        request_refuse(asked, BAD_REQUEST, found.message);
    else
        line_parse(&index->asked, request_value(asked, "moves"), &moves);
    if (asked->status == OK && buffer_ok(&moves, index->error)) {
        print(&asked->body, "{");
        end_with_line(&asked->body, index,
                      index->asked_moves.size ? index->asked_start : index->asked, &moves);
    }
    buffer_free(&moves);
}

static void answer_game(explorer *site, request *asked) {
    uint64_t id = 0;
    if (!take_number(asked, "id", INT64_MAX, &id))
        return;
    stored_game game = {0};
    if (!index_set_stores_games(&site->index->set) ||
        !game_load(site->index, (int64_t)id, false, &game))
        request_refuse(asked, NOT_FOUND, "the index has no game with that id");
    else if (game_load_moves(site->index, &game) && strcmp(asked->type, PGN_TYPE) == 0)
        game_print(&asked->body, &game);
    else if (!failed(site->index->error)) {
        print(&asked->body, "{");
        json_game_members(&asked->body, &game.about);
        print(&asked->body, ",");
        end_with_line(&asked->body, site->index, game.start, &game.moves);
    }
    game_free(&game);
}

typedef struct {
    fendex_index *index;
    printer *to;
} game_printing;

static bool print_next_game(void *context, game_player *game) {
    const game_printing *plan = context;
    printer_relieve(plan->to);
    return print_played_game(plan->to, plan->index, game);
}

static void answer_games_pgn(explorer *site, request *asked) {
    uint64_t limit = USUAL_LIMIT;
    const fendex_position *position = take_position(site->index, asked);
    if (position && take_number(asked, "limit", LIMIT_MAX, &limit) && limit &&
        index_set_stores_games(&site->index->set))
        index_each_game(site->index, position, limit, print_next_game,
                        &(game_printing){site->index, &asked->body});
}

static void answer_recent(explorer *site, request *asked) {
    const fendex_position *position = take_position(site->index, asked);
    if (!position)
        return;
    top_game recent[TOP_GAMES];
    size_t count = index_set_stores_games(&site->index->set)
                       ? index_recent_games(site->index, position, recent)
                       : 0;
    stored_game game = {0};
    print(&asked->body, "{\"games\":[");
    for (size_t i = 0; i < count && game_load(site->index, recent[i].id, true, &game); i++) {
        game.about.ply = recent[i].ply;
        print(&asked->body, i ? "," : "");
        json_reaching_game(&asked->body, &game.about);
    }
    print(&asked->body, "]}\n");
    game_free(&game);
}

static void answer_players(explorer *site, request *asked) {
    buffer counts = {0};
    const char *start = "{\"name\":";
    print(&asked->body, "{\"players\":[");
    if (index_set_stores_games(&site->index->set) &&
        index_count_players(site->index, request_value(asked, "name"), &counts))
        for (EACH_ITEM(player_count, each, &counts)) {
            json_text_member(&asked->body, start, buffer_span(&each->name));
            print_format(&asked->body, ",\"games\":%" PRIu64 "}", each->games);
            start = ",{\"name\":";
        }
    print(&asked->body, "]}\n");
    player_counts_free(&counts);
}

static void answer_tree(explorer *site, request *asked) {
    fendex_index *index = site->index;
    tree_plan plan = {index->error, index->tmp, index->memory, index->reading.simd, UNLIMITED};
    const fendex_position *position = take_position(index, asked);
    if (position && take_number(asked, "max_ply", UINT32_MAX, &plan.max_ply) &&
        take_number(asked, "min_count", UINT32_MAX, &plan.min_count) &&
        index_set_stores_games(&index->set))
        tree_of_index(&plan, index, position, &asked->body);
}

/* Ranking takes a walk over the whole index, so it is done once for each state of it. */
static bool rank_groups(explorer *site) {
    if (site->groups_opening == site->index->openings)
        return true;
    buffer_free(&site->group_ids);
    fendex_position_query query = {sizeof query, .min_count = 2, .by_count = true};
    fendex_position_cursor *groups;
    if (fendex_positions_open(site->index, &query, &groups) == FENDEX_OK)
        for (const fendex_position *next; fendex_positions_next(groups, &next) == FENDEX_OK;)
            BUFFER_ADD(int64_t, &site->group_ids, next->id);
    fendex_positions_close(groups);
    bool is_whole = buffer_ok(&site->group_ids, site->index->error) && !failed(site->index->error);
    site->groups_opening = is_whole ? site->index->openings : 0;
    return is_whole;
}

static void print_group(fendex_index *index, int64_t id, printer *to) {
    ranked_position found;
    fendex_place_cursor *places;
    if (!index_find_id(index, id, &found))
        return;
    fendex_position position = {found.id, found.key, found.count};
    if (places_open(index, &position, PLACES_OF_GROUP, &places) != FENDEX_OK)
        return;
    print(to, "{");
    json_group_members(to, &position, &places->list, &(json_source){0});
    print(to, "}");
    fendex_places_close(places);
}

static void answer_duplicates(explorer *site, request *asked) {
    uint64_t page = 0;
    if (!take_number(asked, "page", UINT32_MAX, &page) || !rank_groups(site))
        return;
    size_t count = BUFFER_COUNT(int64_t, &site->group_ids);
    print_format(&asked->body, "{\"total\":%zu,\"pages\":%zu,\"groups\":[", count,
                 (count + GROUPS_ON_PAGE - 1) / GROUPS_ON_PAGE);
    size_t first = page * GROUPS_ON_PAGE;
    for (size_t i = first; i < MIN(count, first + GROUPS_ON_PAGE) && !failed(site->index->error);
         i++) {
        print(&asked->body, i > first ? "," : "");
        print_group(site->index, BUFFER_ITEMS(int64_t, &site->group_ids)[i], &asked->body);
    }
    print(&asked->body, "]}\n");
}

typedef struct {
    const char *path;
    const char *type;
    const char *texts[10];
    void (*answer)(explorer *site, request *asked);
    const char *parameters;
} route;

static const route ROUTES[] = {
    {"/", "text/html; charset=utf-8", {EXPLORER_HTML}},
    {"/explorer.css", "text/css; charset=utf-8", {PAGE_CSS, EXPLORER_CSS}},
    {"/explorer.js",
     "text/javascript; charset=utf-8",
     {POSITION_JS, BOARD_JS, GROUP_JS, PANELS_JS, STATE_JS, VIEWS_JS, LOADING_JS, EXPLORER_JS}},
    {"/pieces.svg", "text/plain; charset=utf-8", {PIECES_SVG}},
    {"/api/index", JSON_TYPE, .answer = answer_index, ""},
    {"/api/position", JSON_TYPE, .answer = answer_position, "q limit where near"},
    {"/api/board", JSON_TYPE, .answer = answer_board, "q"},
    {"/api/line", JSON_TYPE, .answer = answer_line, "q moves"},
    {"/api/game", JSON_TYPE, .answer = answer_game, "id"},
    {"/api/game.pgn", PGN_TYPE, .answer = answer_game, "id"},
    {"/api/games.pgn", PGN_TYPE, .answer = answer_games_pgn, "q limit where"},
    {"/api/tree.pgn", PGN_TYPE, .answer = answer_tree, "q where max_ply min_count"},
    {"/api/recent", JSON_TYPE, .answer = answer_recent, "q where"},
    {"/api/players", JSON_TYPE, .answer = answer_players, "name"},
    {"/api/duplicates", JSON_TYPE, .answer = answer_duplicates, "page"},
};

static const route *route_of(const request *asked) {
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++)
        if (strcmp(ROUTES[i].path, asked->path) == 0)
            return &ROUTES[i];
    return NULL;
}

bool explorer_answer_without_index(request *asked) {
    const route *found = route_of(asked);
    if (!found) {
        request_refuse(asked, NOT_FOUND, "there is no such page");
        return true;
    }
    asked->status = OK;
    asked->type = found->type;
    print_assets(&asked->body, found->texts);
    return !found->answer;
}

/* Opens the reply's object again. */
static void add_warning(printer *to, size_t number, const char *text) {
    if (to->text.failed)
        return;
    to->text.size -= number ? strlen("]}\n") : strlen("}\n");
    json_text_member(to, number ? "," : ",\"warnings\":[", span_of(text));
    print(to, "]}\n");
}

static void add_warnings(const fendex_index *index, request *asked, const char *known) {
    const parameter *all = BUFFER_ITEMS(parameter, &asked->parameters);
    size_t count = 0;
    for (size_t i = 0; i < BUFFER_COUNT(parameter, &asked->parameters); i++) {
        if (!all[i].name.size || text_is_any(all[i].name, known))
            continue;
        char text[256];
        snprintf(text, sizeof text, "the parameter '%s' is unknown here, and was ignored",
                 excerpt_of(all[i].name).text);
        add_warning(&asked->body, count++, text);
    }
    failure unmet = {0};
    if (!index_check_terms(index, &unmet))
        add_warning(&asked->body, count, failure_message(&unmet));
}

void explorer_answer(explorer *site, request *asked) {
    const route *found = route_of(asked);
    span filter = request_value(asked, "where");
    bool has_filter = span_trim(filter).size && text_is_any(span_of("where"), found->parameters);
    failure *error = site->index->error;
    if (index_enter(site->index)) {
        if (index_apply_filter(site->index, has_filter ? filter.data : NULL, false) == FENDEX_OK)
            found->answer(site, asked);
        fendex_index_release(site->index);
    }
    fendex_status status = failure_status(error);
    if (failed(error))
        request_refuse(asked,
                       status == FENDEX_BUSY        ? UNAVAILABLE
                       : status == FENDEX_BAD_USAGE ? BAD_REQUEST
                                                    : SERVER_ERROR,
                       failure_message(error));
    if (strcmp(asked->type, JSON_TYPE) == 0 && span_ends(buffer_span(&asked->body.text), "}\n"))
        add_warnings(site->index, asked, found->parameters);
}
