#include "server/boards.h"

#include "report/lookup.h"

static void print_fen_member(printer *to, board position) {
    position_key room;
    position.fullmove = MAX(position.fullmove, 1);
    clean_fen_of(&position, EP_PSEUDO, CASTLING_AS_KEY, &room);
    print(to, "\"fen\":");
    print_json_string(to, key_with_clocks(&room, &position));
}

/* Plays the move. `image` takes the position to its key. */
static void print_move(printer *to, board *position, move played, int image) {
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
    print_fen_member(to, *position);
    print(to, "}");
}

void json_board(printer *to, const board *position, const key_rules *rules) {
    position_key key;
    key_make(position, rules, &key);
    move legal[MOVES_MAX];
    size_t count = legal_moves(position, legal);
    print(to, "{");
    print_fen_member(to, *position);
    print(to, ",\"moves\":[");
    for (size_t i = 0; i < count; i++) {
        board after = *position;
        print(to, i ? "," : "");
        print_move(to, &after, legal[i], key.image);
    }
    print_format(to, "],\"flipped\":%s}\n", key.image & IMAGE_FLIP ? "true" : "false");
}

static void print_line_member(printer *to, board position, const buffer *moves) {
    print(to, "\"line_of_play\":[{");
    print_fen_member(to, position);
    print(to, "}");
    for (size_t i = 0; i < BUFFER_COUNT(move, moves); i++) {
        print(to, ",");
        print_move(to, &position, BUFFER_ITEMS(move, moves)[i], IMAGE_SAME);
    }
    print(to, "]");
}

void json_line(printer *to, board position, const buffer *moves) {
    print(to, "{");
    print_line_member(to, position, moves);
    print(to, "}\n");
}

void json_game(printer *to, const stored_game *game) {
    print(to, "{");
    json_game_members(to, &game->about);
    print(to, ",");
    print_line_member(to, game->start, &game->moves);
    print(to, "}\n");
}
