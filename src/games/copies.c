#include "games/copies.h"

#include "base/letters.h"
#include "forms/field_map.h"
#include "games/occasion.h"

#define ORIGINALS_TRIED 64

/* A key ends with a mark that sorts after any move, the number of unknown players, and the rank. */
#define KEY_ENDING 11
enum { ENDS_MOVES = 0xFFFE, ENDS_LINE = 0xFFFF };

/* A payload is this, the two names, and the caller's extra. */
typedef struct __attribute__((packed, may_alias)) {
    occasion when;
    uint64_t notes;
    uint8_t sizes[2];
} players_head;

/* Where two neighbouring games part, and how far each list had grown by then. */
typedef struct {
    size_t shared;
    uint64_t ends[GAME_LISTS];
} fork_point;

static void append_big16(buffer *to, unsigned value) {
    BUFFER_PUSH(to, &(uint16_t){__builtin_bswap16((uint16_t)value)});
}

static bool names_player(const record *game, int side) {
    span name = record_field(game, side_name(side));
    return !is_missing_text(name) && name.data[0] != '{';
}

/* A table may call its players anything, so without known names all its columns must agree. So must
 * the tags of a stored game, which has no form and may have come from a table. */
static void append_roster_tags(buffer *to, const record *game) {
    static const char *const ROSTER[] = {"Event", "Site",  "Date",  "Round",
                                         "White", "Black", "Result"};
    if (!game->game.whole)
        return;
    for (size_t i = 0; i < COUNT_OF(ROSTER); i++) {
        append_as_utf8(to, record_field(game, ROSTER[i]));
        buffer_append_byte(to, '\0');
    }
    const form_reader *read_as = reader_of(game)->layout->form;
    if ((!read_as || (read_as->traits & FORM_HAS_COLUMNS)) &&
        !(names_player(game, WHITE) && names_player(game, BLACK)))
        game->cache->details->append_tags(game, to);
}

/* The end of the key, and the start of the payload. Returns the size of the key. */
static size_t append_players(buffer *to, const record *game, take_rule take, uint64_t rank,
                             failure *error) {
    char rooms[2][PLAYER_MAX];
    span names[2] = {{0}, {0}};
    bool has_players = take == TAKE_GAME && game->game.whole;
    for (int side = WHITE; has_players && side <= BLACK; side++)
        names[side] = player_words(record_field(game, side_name(side)), NUMBERS_STAND_APART,
                                   rooms[side], error);
    append_big16(to, ENDS_LINE);
    buffer_append_byte(to, (char)(!names[WHITE].size + !names[BLACK].size));
    BUFFER_PUSH(to, &(uint64_t){__builtin_bswap64(rank)});
    size_t key_size = to->size;
    BUFFER_ADD(players_head, to, has_players ? occasion_of(game, error) : (occasion){0},
               game->game.whole ? game->game.whole->notes : 0,
               {(uint8_t)names[0].size, (uint8_t)names[1].size});
    buffer_append(to, names[0]);
    buffer_append(to, names[1]);
    return key_size;
}

void game_entry_add(grouping *groups, size_t worker, buffer *room, const record *game,
                    take_rule take, uint64_t rank, uint64_t order, span extra) {
    const whole_game *whole = game->game.whole;
    size_t plies = whole ? whole->plies : 0;
    bool is_long = take == TAKE_GAME && plies >= LONG_GAME;
    board_key packed;
    span start = record_board_key(game, &packed);
    buffer_reset(room);
    buffer_append_byte(room, (char)start.size);
    buffer_append(room, start);
    size_t hashed = room->size + LONG_GAME * sizeof(move);
    char *to = buffer_extend(room, plies * sizeof(move));
    int image = record_image(game);
    const move *moves = whole ? whole->moves : NULL;
    for (size_t i = 0; to && i < plies; i++)
        memcpy(to + i * sizeof(move), &(uint16_t){__builtin_bswap16(move_image(moves[i], image))},
               sizeof(move));
    if (!is_long)
        append_big16(room, ENDS_MOVES);
    if (!is_long && take == TAKE_GAME)
        append_roster_tags(room, game);
    hashed = is_long ? hashed : room->size;
    size_t key_size = append_players(room, game, take, rank, &groups->job->error);
    buffer_append(room, extra);
    span all = buffer_span(room);
    if (buffer_ok(room, &groups->job->error))
        grouping_add(groups, worker, hash_of(span_head(all, hashed)), order,
                     span_head(all, key_size), span_from(all, key_size));
}

static pairing players_of(const entry *of) {
    const players_head *head = (const players_head *)entry_payload(of).data;
    const char *text = (const char *)(head + 1);
    return (pairing){
        {{text, head->sizes[0]}, {text + head->sizes[0], head->sizes[1]}}, head->when, head->notes};
}

span game_entry_extra(const entry *of) {
    return span_between(span_end(players_of(of).names[1]), span_end(entry_payload(of)));
}

game_walk *game_walks_new(fendex_job *job, size_t memory, size_t lists_used) {
    game_walk *walks = WORKER_POOL(game_walk, job);
    for (EACH_WORKER(game_walk, own, walks))
        for (size_t list = 0; list < GAME_LISTS; list++)
            own->lists[list] = roster_new(memory / job->options.threads / lists_used,
                                          job->options.tmp, &job->error);
    return walks;
}

void game_walks_free(game_walk *walks) {
    for (EACH_WORKER(game_walk, own, walks))
        for (size_t list = 0; list < GAME_LISTS; list++)
            roster_free(&own->lists[list]);
    WORKER_POOL_FREE(walks, &walks->line, &walks->forks);
}

void game_walk_restart(game_walk *walk) {
    for (size_t list = 0; list < GAME_LISTS; list++)
        roster_clear(&walk->lists[list]);
    walk->line.size = walk->forks.size = 0;
}

void game_walk_step(game_walk *walk, const entry *next) {
    span line = span_head(entry_key(next), next->key_size - KEY_ENDING);
    if (next->sort_code != walk->hash)
        game_walk_restart(walk);
    walk->hash = next->sort_code;
    walk->players = players_of(next);
    fork_point here = {span_common_prefix(line, buffer_span(&walk->line))};
    for (size_t list = 0; list < GAME_LISTS; list++) {
        here.ends[list] = roster_end(&walk->lists[list]);
        if (!span_equal(line, buffer_span(&walk->line)))
            walk->ranges[list].first_equal = here.ends[list];
    }
    buffer_assign(&walk->line, line);
    /* The forks that are kept share more and more, so the last one short of the whole line is where
     * the games start that have all of it. */
    size_t count = BUFFER_COUNT(fork_point, &walk->forks);
    while (count && BUFFER_ITEMS(fork_point, &walk->forks)[count - 1].shared >= here.shared)
        count--;
    walk->forks.size = count * sizeof here;
    if (here.shared < line.size)
        BUFFER_PUSH(&walk->forks, &here);
    failure *error = walk->lists[0].games.error;
    if (buffer_ok(&walk->forks, error) && buffer_ok(&walk->line, error))
        here = BUFFER_ITEMS(fork_point, &walk->forks)[BUFFER_COUNT(fork_point, &walk->forks) - 1];
    for (size_t list = 0; list < GAME_LISTS; list++)
        walk->ranges[list].first = here.ends[list];
}

typedef struct {
    original found;
    uint64_t notes;
} original_search;

static bool try_original(void *context, uint64_t id, const pairing *game) {
    original_search *search = context;
    original *found = &search->found;
    bool has_notes = !search->notes || game->notes == search->notes;
    if (has_notes || !found->count)
        *found = (original){found->count, id, game->place, has_notes};
    return ++found->count == ORIGINALS_TRIED || has_notes;
}

original game_walk_find(game_walk *walk, size_t list) {
    original_search search = {.notes = walk->players.notes};
    game_walk_search(walk, list, try_original, &search);
    return search.found;
}
