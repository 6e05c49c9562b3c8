#include "index/store/game_player.h"

#include <inttypes.h>

static void hand_over(void *context, const record *read) {
    game_player *player = context;
    if (!player->sift || read->game.ply > player->max_ply ||
        (read->game.ply == player->max_ply && read->game.kind == STEP_BRANCH))
        return;
    sifting sifted = player->sift(player->context, record_board(read));
    player->sift = sifted == SKIP_REST ? NULL : player->sift;
    if (sifted != TAKE_POSITION)
        return;
    /* The steps were stored up to a --max-ply that may since have been lowered. */
    record taken = *read;
    taken.game.has_move &= read->game.ply < player->max_ply;
    player->take(player->context, &taken);
}

static void pass_over(void *context, const record *of, aside_kind kind) {
    (void)context, (void)of, (void)kind;
}

void player_init(game_player *player, const read_options *reading, failure *error) {
    *player =
        (game_player){.reading = {reading->rules, reading->simd, .switches = {USES_NO_FIELDS}},
                      .error = error,
                      .path = "an index"};
    record_maker_init(&player->maker, &player->reading);
    player->maker.in.sink = (record_sink){hand_over, NULL, pass_over, player};
}

void player_free(game_player *freed) {
    if (freed->error)
        reader_ok(&freed->maker.in, freed->error);
    reader_free(&freed->maker.in);
    stored_line_free(&freed->game);
}

static bool fail_game(const game_player *player, const char *fault) {
    return buffer_ok(&player->game.moves, player->error) &&
           buffer_ok(&player->game.steps, player->error) &&
           fail(player->error, FENDEX_BAD_INDEX, "%s is damaged: game %" PRId64 " %s", player->path,
                player->row[GAME_ID].number, fault);
}

void player_refuse_move(game_player *player) {
    fail_game(player, "has an illegal move");
}

static void begin_game(game_player *player) {
    const stored_line *game = &player->game;
    record_maker_begin_game(&player->maker, &game->whole, buffer_span(&game->heading),
                            game->other_tags);
}

bool player_load(game_player *player, const sql_value *row) {
    player->row = row;
    player->has_moves = false;
    bool is_taken = stored_line_take_tags(&player->game, row, player->error);
    begin_game(player);
    return is_taken;
}

bool player_load_moves(game_player *player) {
    if (!player->has_moves &&
        (player->has_moves = stored_line_take_moves(&player->game, player->row)))
        begin_game(player);
    return player->has_moves || fail_game(player, "has lost its first position or its moves");
}

bool player_holds(game_player *player, const where *expression, uint32_t first, uint32_t last) {
    record_maker *maker = &player->maker;
    if (where_is_of_game(expression))
        return where_holds(expression, record_of_tags(maker), &player->terms);
    if (!player_load_moves(player))
        return false;
    const whole_game *whole = &player->game.whole;
    bool holds = false;
    begin_game(player);
    player->reading.switches.needs_no_text = true;
    for (uint32_t ply = 0; !holds && ply <= MIN(last, whole->plies); ply++) {
        const record *reached = record_at_ply(maker, ply);
        if (ply < whole->plies && whole->moves[ply] != NULL_MOVE &&
            !move_is_legal(&maker->position, whole->moves[ply])) {
            player_refuse_move(player);
            break;
        }
        holds = ply >= first && where_holds(expression, reached, &player->terms);
    }
    player->reading.switches.needs_no_text = false;
    return holds;
}

static record record_of_game(const game_player *player) {
    const sql_value *row = player->row;
    return (record){.line = (uint64_t)row[GAME_LINE].number,
                    .label = row[GAME_LABEL].bytes,
                    .game = {(uint32_t)row[GAME_ID].number, &player->game.whole}};
}

/* The first position keeps its spelling, whose rights may be those of Chess960. */
static bool identify_first(game_player *player, record *first) {
    reader *in = &player->maker.in;
    const stored_line *game = &player->game;
    if (game->starts_played) {
        reader_identify_played(in, first, &game->start);
        return true;
    }
    span text = buffer_assign(&in->fen_room, game->first_fen);
    for (int tries = 0; tries < 2 && buffer_ok(&in->fen_room, player->error);
         tries++, first->chess960 = true)
        if (reader_parse(in, first, text, &(problem){0}) &&
            record_board(first)->castling == game->start.castling)
            return true;
    fail_game(player, "has no first position");
    return false;
}

void player_take_at(game_player *player, const board *position, uint32_t ply, bool has_move) {
    const whole_game *whole = &player->game.whole;
    record read = record_of_game(player);
    if (ply)
        reader_identify_played(&player->maker.in, &read, position);
    else if (!identify_first(player, &read))
        return;
    read.game.ply = ply;
    if ((read.game.has_move = has_move)) {
        int image = record_image(&read);
        read.game.next = move_for_key(position, whole->moves[ply], image);
        read.game.result = image & IMAGE_FLIP ? result_turned(whole->result) : whole->result;
    }
    player->take(player->context, &read);
}

void player_walk(game_player *player, const game_rule *by) {
    whole_game whole = player->game.whole;
    record first = record_of_game(player);
    whole.plies = (uint32_t)MIN(whole.plies, by->max_ply);
    if (!whole.step_count) {
        whole.steps = whole.moves;
        whole.step_count = whole.plies;
    }
    player->max_ply = by->max_ply;
    player->reading.take = by->take;
    player->reading.filter = by->filter;
    if (identify_first(player, &first) && !reader_replay(&player->maker.in, &whole, &first))
        player_refuse_move(player);
}

static sifting take_all(void *context, const board *position) {
    (void)context, (void)position;
    return TAKE_POSITION;
}

static void count_record(void *count, const record *position) {
    *(uint64_t *)count += position->game.kind == STEP_RECORD;
}

uint64_t player_count_records(game_player *player, const game_rule *by) {
    uint64_t count = 0;
    if (!by->filter && !player->game.written_steps.size)
        return 1 + (by->take == TAKE_ALL
                        ? MIN((uint64_t)player->row[GAME_PLIES].number, by->max_ply)
                        : 0);
    player_play(player, by, take_all, count_record, &count);
    return count;
}

bool fail_cannot_replay(failure *error, const char *path, const source_info *of) {
    if (of->recipe)
        return fail(error, FENDEX_BAD_USAGE,
                    "%s cannot give the positions of %s again, since its --where needs more than "
                    "the stored games have; build it again from its files",
                    path, of->path);
    return fail(
        error, FENDEX_BAD_USAGE,
        "%s is from an earlier release, and does not say how %s was read; give its --max-ply "
        "again, as in 'fendex merge %s --max-ply N -o NEW'. With side lines, or a --where on "
        "positions, build it again from its files",
        path, of->path, path);
}
