#include "unit.h"

#include "chess/fen.h"
#include "chess/key.h"
#include "chess/movetext.h"
#include "chess/notation.h"
#include "properties/properties.h"

static board board_of(const char *text) {
    board position;
    assert_true(key_board(span_of(text), &position));
    return position;
}

/* The counts are those of the Chess Programming Wiki's perft pages. */
TEST(perft_gives_the_published_counts) {
    static const struct {
        const char *position;
        int depth;
        uint64_t nodes;
    } CASES[] = {
        {START_FEN, 4, 197281},
        {"r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -", 3, 97862},
        {"8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 5, 674624},
        {"r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq -", 4, 422333},
        {"rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ -", 3, 62379},
        {"bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf -", 4, 326672},
        {"2nnrbkr/p1qppppp/8/1ppb4/6PP/3PP3/PPP2P2/BQNNRBKR w HEhe -", 4, 667366},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        board position = board_of(CASES[i].position);
        assert_int_equal(perft(&position, CASES[i].depth), CASES[i].nodes);
    }
}

TEST(moves_are_read_as_people_write_them) {
    static const char *const CASES[][2] = {
        {"O-O", "O-O"},
        {"0-0-0+", "O-O-O"},
        {"0\xE2\x80\x93"
         "0",
         "O-O"},
        {"e1g1", "O-O"},
        {"e1h1", "O-O"},
        {"Nb1-d2", "Nbd2"},
        {"Nfd2!?", "Nfd2"},
        {"\xE2\x99\x98g5", "Ng5"},
        {"exd6e.p.", "exd6"},
        {"ed6", "exd6"},
        {"b8Q", "b8=Q+"},
        {"b7b8n", "b8=N"},
        {"Pe6", "e6"},
        {"--", "--"},
        {"Z0", "--"},
        {"--#", "--"},
        {"Nd2", NULL},
        {"b8", NULL},
        {"b8=K", NULL},
        {"d6", NULL},
        {"e6=Q", NULL},
        {"Sf3", NULL},
        {"e4e5", NULL},
    };
    board position = board_of("4k3/1P6/8/3pP3/8/5N2/8/RN2K2R w KQ d6");
    board cleared = board_of("4k3/1P6/8/3pP3/8/5N2/8/R3K2R w KQ d6");
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const board *from = i == 1 ? &cleared : &position;
        move parsed = NULL_MOVE;
        problem found;
        assert_int_equal(move_parse(from, span_of(CASES[i][0]), &parsed, &found),
                         CASES[i][1] != NULL);
        char san[MOVE_TEXT_ROOM];
        move_write_san(from, parsed, san);
        if (CASES[i][1])
            assert_string_equal(san, CASES[i][1]);
    }
}

TEST(a_rook_that_castles_away_may_uncover_a_check) {
    board position = board_of("4k3/8/8/8/8/8/8/rR1K4 w B -");
    assert_int_equal(legal_castling(&position, false), NULL_MOVE);
}

TEST(random_games_survive_both_notations) {
    uint64_t seed = 2;
    buffer text = {0};
    for (int game = 0; game < 60; game++) {
        board position = board_start();
        move moves[MOVES_MAX];
        text.size = 0;
        for (size_t ply = 0, count; ply < 200 && (count = legal_moves(&position, moves)); ply++) {
            move next = moves[random_below(&seed, count)];
            char san[MOVE_TEXT_ROOM];
            move_write_san(&position, next, san);
            buffer_append(&text, span_of(san));
            buffer_append_byte(&text, ' ');
            move_play(&position, next);
        }
        check_san(buffer_span(&text));
        board replayed = board_start();
        uint64_t played;
        problem found;
        assert_true(moves_play(&replayed, (span[]){buffer_span(&text)}, UINT64_MAX, &played,
                               (movetext){0}, &found));
        assert_memory_equal(replayed.letters, position.letters, 64);
    }
    buffer_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {RUN(perft_gives_the_published_counts),
                                       RUN(moves_are_read_as_people_write_them),
                                       RUN(a_rook_that_castles_away_may_uncover_a_check),
                                       RUN(random_games_survive_both_notations)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
