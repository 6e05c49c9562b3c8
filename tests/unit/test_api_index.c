/* index.h, as another program would use it. */
#include "api.h"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/wait.h>

static fendex_index *connect_to(const char *path) {
    fendex_index *index;
    OK(fendex_index_connect(path, &index));
    return index;
}

static fendex_status look_up(fendex_index *index, const char *query,
                             const fendex_position **found) {
    return fendex_index_lookup(index, query, strlen(query), found);
}

/* Asked from another process, to which alone a lock shows. */
static bool is_locked(const char *path) {
    pid_t child = fork();
    if (child == 0) {
        struct flock wanted = {.l_type = F_WRLCK};
        _exit(fcntl(open(path, O_RDWR), F_GETLK, &wanted) == 0 && wanted.l_type != F_UNLCK);
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WEXITSTATUS(status);
}

TEST(errors_belong_to_one_call) {
    fendex_index *index;
    const fendex_position *found;
    assert_int_equal(fendex_index_connect("a.db", &index), FENDEX_IO_ERROR);
    assert_non_null(strstr(fendex_index_error(index), "a.db"));
    make_index(GAMES, "a.db", NULL, NULL);
    assert_int_equal(look_up(index, "1. d5", &found), FENDEX_UNREADABLE);
    assert_string_equal(fendex_index_error(index), "1. d5 is illegal");
    assert_int_equal(look_up(index, "1. d4", &found), FENDEX_NOT_FOUND);
    fendex_position_cursor *cursor;
    assert_int_equal(fendex_positions_open(index, &(fendex_position_query){0}, &cursor),
                     FENDEX_BAD_USAGE);
    OK(look_up(index, "1. e4", &found));
    assert_string_equal(fendex_index_error(index), "");
    assert_true(found->count == 3 && fendex_index_total(index, "positions") == 4);
    fendex_index_close(index);
}

TEST(cursors_give_positions_places_and_moves) {
    make_index(GAMES, "a.db", NULL, NULL);
    fendex_index *index = connect_to("a.db");
    fendex_position_cursor *positions;
    OK(fendex_positions_open(
        index, &(fendex_position_query){sizeof(fendex_position_query), 2, .by_count = true},
        &positions));
    const fendex_position *position;
    OK(fendex_positions_next(positions, &position));
    assert_string_equal(position->key, AFTER_E4 "-");

    fendex_place_cursor *places[2];
    const fendex_spelling *spelling;
    const fendex_place *place;
    OK(fendex_places_open(index, position, &places[0]));
    OK(fendex_places_open(index, position, &places[1]));
    for (uint64_t i = 0; i < 6; i++) {
        OK(fendex_places_next(places[i % 2], &spelling, &place));
        assert_text(spelling->fen, AFTER_E4 "- 0 1");
        assert_true(spelling->count == 3 && place->game == 1 + i / 2 && place->ply == 1);
    }
    assert_int_equal(fendex_places_next(places[0], &spelling, &place), FENDEX_END);
    fendex_places_close(places[0]);
    fendex_places_close(places[1]);

    fendex_move_cursor *moves;
    const fendex_move *played;
    OK(fendex_moves_open(index, position, &moves));
    OK(fendex_moves_next(moves, &played));
    assert_string_equal(played->san, "e5");
    assert_true(played->games == 2 && played->white == 1 && played->black == 1);
    OK(fendex_moves_next(moves, &played));
    assert_int_equal(fendex_moves_next(moves, &played), FENDEX_END);
    fendex_moves_close(moves);

    for (uint64_t count = 3; count >= 2; count--) {
        OK(fendex_positions_next(positions, &position));
        assert_int_equal(position->count, count);
    }
    assert_int_equal(fendex_positions_next(positions, &position), FENDEX_END);
    fendex_positions_close(positions);
    fendex_index_close(index);
}

TEST(a_query_from_a_newer_header_works_if_it_asks_nothing_new) {
    make_index(GAMES, "a.db", NULL, NULL);
    fendex_index *index = connect_to("a.db");
    struct {
        fendex_position_query known;
        uint64_t later;
    } query = {{.size = sizeof query}, 0};
    fendex_position_cursor *cursor;
    OK(fendex_positions_open(index, &query.known, &cursor));
    fendex_positions_close(cursor);
    query.later = 1;
    assert_int_equal(fendex_positions_open(index, &query.known, &cursor), FENDEX_BAD_USAGE);
    fendex_index_close(index);
}

TEST(an_idle_index_holds_no_lock_and_follows_changes) {
    make_index(GAMES, "a.db", NULL, NULL);
    fendex_index *index = connect_to("a.db");
    const fendex_position *found;
    OK(look_up(index, "1. e4", &found));
    assert_false(is_locked("a.db"));
    OK(fendex_index_hold(index));
    assert_true(is_locked("a.db"));
    fendex_index_release(index);
    make_index("1. d4 *", "a.db", "append", NULL);
    OK(look_up(index, "1. d4", &found));
    make_index("1. c4 *", "a.db", "force", NULL);
    OK(look_up(index, "1. c4", &found));
    assert_int_equal(look_up(index, "1. d4", &found), FENDEX_NOT_FOUND);
    fendex_index_close(index);
}

TEST(the_lock_of_a_host_program_survives) {
    make_index(GAMES, "a.db", NULL, NULL);
    sqlite3 *host;
    sqlite3_open("a.db", &host);
    assert_int_equal(sqlite3_exec(host, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
    const char *const COMMANDS[] = {"stats", "dupes", "verify", "canon"};
    for (size_t i = 0; i < 4; i++) {
        fendex_job *job = fendex_job_new();
        fendex_job_add_input(job, "a.db");
        assert_int_equal(fendex_job_run(job, COMMANDS[i]), i < 3 ? FENDEX_OK : FENDEX_BAD_INPUT);
        fendex_job_free(job);
        assert_true(is_locked("a.db"));
    }
    sqlite3_close(host);
}

TEST(a_cursor_lets_others_query_an_index_of_many_shards) {
    char *text = many_positions(2);
    make_index(text, "shards", "shards", "100");
    free(text);
    fendex_index *index = connect_to("shards");
    fendex_position_cursor *positions;
    OK(fendex_positions_open(index, NULL, &positions));
    uint64_t count = 0;
    for (const fendex_position *each; fendex_positions_next(positions, &each) == FENDEX_OK;) {
        const fendex_position *found;
        char other[FENDEX_KEY_CAPACITY];
        snprintf(other, sizeof other, "%s", each->key);
        strchr(other, ' ')[1] = 'b';
        assert_int_equal(look_up(index, other, &found), FENDEX_NOT_FOUND);
        fendex_place_cursor *places;
        const fendex_spelling *spelling;
        OK(fendex_places_open(index, each, &places));
        for (const fendex_place *place; fendex_places_next(places, &spelling, &place) == FENDEX_OK;)
            count += place->line > 0;
        fendex_places_close(places);
    }
    assert_int_equal(count, 6000);
    fendex_positions_close(positions);
    fendex_index_close(index);
}

TEST(games_names_and_whole_answers) {
    FILE *names = fopen("names.csv", "w");
    fputs("eco,name,pgn\nB20,Sicilian,1. e4 c5\n", names);
    fclose(names);
    make_index(GAMES "\n[White \"Ann\"]\n[WhiteElo \"2000\"]\n\n1. e4 c5 2. c3 1-0\n", "a.db",
               "names", "names.csv");
    fendex_index *index = connect_to("a.db");
    const fendex_position *position;
    OK(look_up(index, "e4 c5", &position));
    fendex_text eco;
    fendex_text text;
    OK(fendex_index_name(index, position, &eco, &text));
    assert_text(eco, "B20");
    assert_text(text, "Sicilian");

    fendex_game_cursor *games;
    const fendex_game *game;
    OK(fendex_games_open(index, position, 0, &games));
    assert_int_equal(fendex_games_pgn(games, &text), FENDEX_BAD_USAGE);
    OK(fendex_games_next(games, &game));
    assert_true(game->white_elo == 2000 && game->ply == 2 && game->plies == 3 && game->line == 7);
    assert_text(game->white, "Ann");
    OK(fendex_games_pgn(games, &text));
    assert_non_null(memmem(text.data, text.size, "\n1. e4 c5 2. c3 1-0\n", 20));
    OK(fendex_games_next(games, &game));
    assert_string_equal(game->result, "*");
    assert_int_equal(fendex_games_next(games, &game), FENDEX_END);
    fendex_games_close(games);

    assert_int_equal(fendex_index_filter(index, "nonsense"), FENDEX_BAD_USAGE);
    OK(fendex_index_filter(index, "not player('Ann')"));
    OK(fendex_games_open(index, position, 0, &games));
    OK(fendex_games_next(games, &game));
    assert_string_equal(game->result, "*");
    fendex_games_close(games);
    OK(fendex_index_filter(index, NULL));

    OK(fendex_index_answer(index, "e4", 2, 1, &text));
    assert_non_null(memmem(text.data, text.size, "\"unlisted\":3", 12));
    assert_int_equal(fendex_index_answer(index, "e5", 2, 1, &text), FENDEX_UNREADABLE);
    assert_non_null(memmem(text.data, text.size, "illegal", 7));
    assert_false(is_locked("a.db"));
    fendex_index_close(index);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RUN_IN_FOLDER(errors_belong_to_one_call),
        RUN_IN_FOLDER(games_names_and_whole_answers),
        RUN_IN_FOLDER(cursors_give_positions_places_and_moves),
        RUN_IN_FOLDER(a_query_from_a_newer_header_works_if_it_asks_nothing_new),
        RUN_IN_FOLDER(an_idle_index_holds_no_lock_and_follows_changes),
        RUN_IN_FOLDER(the_lock_of_a_host_program_survives),
        RUN_IN_FOLDER(a_cursor_lets_others_query_an_index_of_many_shards)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
