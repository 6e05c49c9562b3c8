#include "verify/replay.h"

/* An entry's hash is its game's id times SCATTER, which times GATHER is the id again. */
#define SCATTER 0x9E3779B97F4A7C15U
#define GATHER 0xF1DE83E19937733DU
_Static_assert(SCATTER *GATHER == 1, "each undoes the other");

/* An entry's payload. Its order is the ply. */
typedef struct {
    uint32_t key_hash;
    uint32_t next : 15;
    uint32_t rating : 12;
    uint32_t result : 2;
    uint32_t counts_move : 1;
} noted_place;

void replay_note(grouping *places, size_t worker, span key, const occurrence *found) {
    noted_place noted = {(uint32_t)hash_of(key), found->next & 0x7FFFU, found->rating & 0xFFFU,
                         found->result & 3U, found->counts_move};
    grouping_add(places, worker, (int64_t)((uint64_t)game_id(found->source, found->game) * SCATTER),
                 found->ply, span_of(""), BYTES_OF(&noted));
}

typedef struct {
    board position;
    size_t ply;
    game_result result;
    uint16_t rating;
} game_in_play;

static bool begin_game(replayer *own, database *db, int64_t id, game_in_play *game) {
    sql_value row[GAME_COLUMNS];
    *game = (game_in_play){0};
    if (!game_read(db, id, GAME_COLUMNS, row) ||
        !game_read_moves(db, row, &game->position, &own->moves))
        return false;
    result_parse(row[GAME_RESULT].bytes, &game->result);
    game->rating = game_rating(row);
    return true;
}

static const char *misfit_of(replayer *own, game_in_play *game, const entry *place) {
    const move *moves = BUFFER_ITEMS(move, &own->moves);
    size_t plies = BUFFER_COUNT(move, &own->moves);
    noted_place noted;
    memcpy(&noted, entry_payload(place).data, sizeof noted);
    if (place->order > plies || (noted.counts_move && place->order == plies))
        return "length";
    while (game->ply < place->order)
        move_play(&game->position, moves[game->ply++]);
    record reached = {0};
    int image = reader_identify_played(&own->in, &reached, &game->position);
    if (noted.key_hash != (uint32_t)hash_of(reached.key))
        return "position";
    if (noted.rating != game->rating)
        return "rating";
    if (!noted.counts_move)
        return NULL;
    if (noted.next != move_for_key(&game->position, moves[game->ply], image))
        return "move";
    game_result result = image & IMAGE_FLIP ? result_turned(game->result) : game->result;
    return noted.result != result ? "result" : NULL;
}

const char *replay_next_misfit(replayer *own, database *db, sorter *places) {
    game_in_play game = {0};
    int64_t in_play = 0; /* no game has that id */
    for (const entry *next; (next = sorter_next(places));) {
        int64_t id = (int64_t)((uint64_t)next->sort_code * GATHER);
        if (id == own->game)
            continue;
        if (id != in_play && !begin_game(own, db, id, &game))
            return NULL;
        in_play = id;
        const char *misfit = misfit_of(own, &game, next);
        if (misfit) {
            own->game = id;
            own->ply = next->order;
            return misfit;
        }
    }
    return NULL;
}
