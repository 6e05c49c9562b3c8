#include "games/lines.h"

#include "record/player_names.h"

/* Each line repeats the moves that lead to it, which deep side lines could make endless. */
#define LINES_SIZE_MAX (256 * MIB)

/* Where a side line left the line around it. */
typedef struct {
    size_t size;
    move replaced;
    bool has_move;
} fork_point;

bool is_game_of_lines(const record *game, failure *error) {
    char room[PLAYER_MAX];
    bool has_player = false;
    for (int side = WHITE; side <= BLACK; side++)
        has_player |=
            player_words(record_field(game, side_name(side)), NUMBERS_STAND_APART, room, error)
                .size > 0;
    return !game->game.whole->result || !has_player;
}

/* Returns the size of the key so far. */
static size_t begin_line(buffer *line, const record *game) {
    board_key packed;
    span start = record_board_key(game, &packed);
    buffer_reset(line);
    buffer_append(line, (span){(char[]){0, (char)start.size}, 2});
    buffer_append(line, start);
    return line->size;
}

static void add_line(grouping *groups, size_t worker, const buffer *line, size_t start_size,
                     uint64_t order) {
    span key = buffer_span(line);
    if (buffer_ok(line, &groups->job->error) && key.size > start_size)
        grouping_add(groups, worker, hash_of(span_head(key, start_size + sizeof(move))), order, key,
                     span_of(""));
}

void lines_add_game(grouping *groups, size_t worker, buffer *rooms, const record *game,
                    uint64_t order) {
    const whole_game *whole = game->game.whole;
    size_t start_size = begin_line(rooms, game);
    for (size_t i = 0; i < whole->plies; i++)
        BUFFER_PUSH(rooms, &(move){move_image(whole->moves[i], record_image(game))});
    add_line(groups, worker, rooms, start_size, order);
}

void lines_add_each(grouping *groups, size_t worker, buffer *rooms, const record *game,
                    uint64_t order) {
    const whole_game *whole = game->game.whole;
    buffer *line = &rooms[0];
    buffer *forks = &rooms[1];
    size_t start_size = begin_line(line, game);
    size_t added = 0;
    fork_point now = {0};
    forks->size = 0;
    for (size_t i = 0; i <= whole->step_count && !line->failed && !forks->failed; i++) {
        unsigned step = i < whole->step_count ? whole->steps[i] : SIDE_LINE_CLOSES;
        if (step == SIDE_LINE_OPENS) {
            line->size -= now.has_move ? sizeof(move) : 0;
            BUFFER_ADD(fork_point, forks, line->size, now.replaced, now.has_move);
            now.has_move = false;
            continue;
        }
        if (step == SIDE_LINE_CLOSES) {
            if (now.has_move && (added += line->size) > LINES_SIZE_MAX) {
                fail(&groups->job->error, FENDEX_BAD_INPUT,
                     "a filter's game has over 100 million moves in all its lines; split it");
                return;
            }
            if (now.has_move)
                add_line(groups, worker, line, start_size, order);
            if (!forks->size)
                return;
            forks->size -= sizeof now;
            now = BUFFER_ITEMS(fork_point, forks)[BUFFER_COUNT(fork_point, forks)];
            line->size = now.size;
        } else {
            now = (fork_point){0, move_image((move)step, record_image(game)), true};
        }
        if (now.has_move)
            BUFFER_PUSH(line, &now.replaced);
    }
}
