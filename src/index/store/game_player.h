/* Gives the positions of a stored game again, just as reading it gave them. */
#pragma once

#include "forms/record_maker.h"
#include "index/store/games.h"
#include "index/store/recipe.h"

/* A record costs several times as much as a move, so each board is sifted first. */
typedef enum { SKIP_POSITION, TAKE_POSITION, SKIP_REST } sifting;
typedef sifting sift_fn(void *context, const board *position);
typedef void take_fn(void *context, const record *position);

/* It must not move. */
typedef struct {
    record_maker maker;
    read_options reading;
    failure *error;
    const char *path; /* of the index, for a message */
    const sql_value *row;
    stored_line game;
    bool has_moves;
    term_usage terms; /* of player_holds() */
    uint64_t max_ply;
    sift_fn *sift;
    take_fn *take;
    void *context;
} game_player;

/* Of `reading`, only the kernel and the key options count. */
void player_init(game_player *player, const read_options *reading, failure *error);
void player_free(game_player *freed);

/* The row must have passed game_check_heading(), and must last for the calls below. */
bool player_load(game_player *player, const sql_value *row);

/* Only for the game's `whole`, since the calls below do this themselves. */
bool player_load_moves(game_player *player);

/* Whether it holds at any ply from `first` to `last`. False also on failure. */
bool player_holds(game_player *player, const where *expression, uint32_t first, uint32_t last);

uint64_t player_count_records(game_player *player, const game_rule *by);

/* ---- Only for player_play() ---- */

void player_walk(game_player *player, const game_rule *by);
void player_take_at(game_player *player, const board *position, uint32_t ply, bool has_move);
void player_refuse_move(game_player *player);

/* Goes through the positions that the rule takes of the game. */
static ALWAYS_INLINE void player_play(game_player *player, const game_rule *by, sift_fn *sift,
                                      take_fn *take, void *context) {
    if (!player_load_moves(player))
        return;
    const whole_game *whole = &player->game.whole;
    player->sift = sift;
    player->take = take;
    player->context = context;
    if (by->take != TAKE_ALL || by->filter || whole->step_count) {
        player_walk(player, by);
        return;
    }
    board position = *whole->start;
    const move *moves = whole->moves;
    for (uint32_t ply = 0, last = (uint32_t)MIN(whole->plies, by->max_ply);; ply++) {
        sifting sifted = sift(context, &position);
        if (sifted == TAKE_POSITION)
            player_take_at(player, &position, ply, ply < last);
        if (sifted == SKIP_REST || ply == last)
            return;
        /* Enough to keep a damaged game from spoiling the board. `verify` checks all the rules. */
        if (!move_is_plain(&position, moves[ply]) && moves[ply] != NULL_MOVE &&
            !move_is_legal(&position, moves[ply])) {
            player_refuse_move(player);
            return;
        }
        move_play(&position, moves[ply]);
    }
}

/* Words the failure for games whose positions are needed, but do not follow from them. Returns
 * false. */
bool fail_cannot_replay(failure *error, const char *path, const source_info *of);
