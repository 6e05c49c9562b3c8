/* The fuzzers' properties on their seeds and finds, and on seeded mutants of those. */
#include "unit.h"

#include "base/printer.h"
#include "chess/notation.h"
#include "io/path.h"
#include "kernel/kernel.h"
#include "properties/properties.h"

#define MUTANTS 1500

static void check_folder(const char *name, void (*property)(span input)) {
    failure error = {0};
    char *folder = allocate_text(&error, "%s/%s", FINDS, name);
    buffer paths = {0};
    buffer room = {0};
    assert_true(folder_list(folder, &paths, &error) && paths.size);
    uint64_t seed = 3;
    for (size_t i = 0; i < BUFFER_COUNT(char *, &paths); i++) {
        char text[8192];
        FILE *file = fopen(BUFFER_ITEMS(char *, &paths)[i], "rb");
        assert_non_null(file);
        span sample = {text, fread(text, 1, sizeof text, file)};
        fclose(file);
        property(sample);
        for (size_t round = 0; round < MUTANTS; round++)
            property(mutate(&seed, sample, &room));
    }
    path_list_free(&paths);
    buffer_free(&room);
    free(folder);
}

/* Each input is read five times, and most mutants keep a readable record. */
static void check_form_folder(const char *name, void (*property)(span input)) {
    records_compared = 0;
    check_folder(name, property);
    assert_true(records_compared > (size_t)5 * MUTANTS);
}

TEST(fens) {
    check_folder("fen", check_fen);
}

TEST(kernels) {
    check_folder("kernels", check_kernels);
}

TEST(san) {
    check_folder("san", check_san);
}

TEST(csv) {
    check_form_folder("csv", check_csv);
}

TEST(json) {
    check_form_folder("json", check_json);
}

/* In a template, F, S, R and D stand for a FEN, a score, a result and a depth. */
static void print_random_row(printer *to, const char *template, uint64_t *seed) {
    static const char *const RESULTS[] = {"1", "0", "0.5", "1.0", "0.0", "1-0", "1/2-1/2"};
    static const char *const ODDITIES[] = {"",   " 7",  "7  ",     "'7",    "\"7\"", "\"a,\n\"",
                                           "-",  "1e2", "#3",      "40000", "0.25",  ".5",
                                           "07", "\t",  "\\u0041", "1-2"};
    board position = random_position(seed);
    for (const char *at = template; *at; at++) {
        if (*at == 'F')
            print_span(to, whole_fen_of(position, EP_WRITTEN, CASTLING_AS_KEY, &(position_key){0}));
        else if (is_upper(*at) && !random_below(seed, 25))
            print(to, ODDITIES[random_below(seed, COUNT_OF(ODDITIES))]);
        else if (*at == 'R')
            print(to, RESULTS[random_below(seed, template[0] == '{' ? 5 : COUNT_OF(RESULTS))]);
        else if (is_upper(*at))
            print_format(to, "%d",
                         *at == 'S' ? (int)random_below(seed, 2000) - 1000
                                    : (int)random_below(seed, 30));
        else
            buffer_append_byte(&to->text, *at);
    }
}

TEST(tidy_rows) {
    static const char *const TABLES[][2] = {
        {"fen,score,result,depth\n", "F,S,R,D\n"},
        {"fen,score,result,depth\r\n", "\"F\", S, R, D\r\n"},
        {"depth\tfen\tresult\tscore\n", "D\tF\tR\tS\n"},
        {"depth,fen\n", "D,F,\n"},
        {"fen;depth\n", "F;D\n"},
        {"", "F | S | R\n"},
        {"", "F ce S; depth D;\n"},
        {"", "{\"fen\":\"F\",\"score\":S,\"depth\":D,\"more\":[{\"a\":R},null]}\n"},
        {"", "{\"fen\": \"F\", \"id\": \"S\"}\n"}};
    uint64_t seed = 35;
    buffer room = {0};
    for (size_t round = 0; round < 90 * COUNT_OF(TABLES); round++) {
        printer table = {0};
        print(&table, TABLES[round % COUNT_OF(TABLES)][0]);
        for (size_t rows = round % 7 ? 12 : 150; rows; rows--)
            print_random_row(&table, TABLES[round % COUNT_OF(TABLES)][1], &seed);
        check_rows(buffer_span(&table.text), round / COUNT_OF(TABLES));
        check_rows(mutate(&seed, buffer_span(&table.text), &room), round / COUNT_OF(TABLES));
        buffer_free(&table.text);
    }
    buffer_free(&room);
    assert_true(rows_batched[NEEDS_KEYS] > 1000);
    assert_true(!kernel_choose()->split_row ||
                MIN(rows_batched[NEEDS_RANKS], rows_batched[NEEDS_VALUES]) > 1000);
}

TEST(pgn) {
    check_form_folder("pgn", check_pgn);
}

static void print_random_game(printer *to, uint64_t *seed) {
    static const char *const GAPS[] = {" ", " ", " ", " ", "\n", "\r\n", "  "};
    static const char *const NOTES[] = {"{ [%eval 0.3] } ", "{a\n b}", "{}", "$14 ", "{+0.31/15} "};
    board position = random_below(seed, 3) ? board_start() : random_position(seed);
    print(to, "[Event \"x\"]\n[Result \"*\"]\n");
    if (position.fullmove > 1 || position.turn == BLACK) {
        print(to, "[FEN \"");
        print_span(to, whole_fen_of(position, EP_WRITTEN, CASTLING_AS_KEY, &(position_key){0}));
        print(to, "\"]\n");
    }
    move moves[MOVES_MAX];
    for (size_t left = random_below(seed, 200), count;
         left-- && (count = legal_moves(&position, moves));) {
        move played = moves[random_below(seed, count)];
        char text[MOVE_TEXT_ROOM];
        move_write_san(&position, played, text);
        if (position.turn == WHITE || !random_below(seed, 3))
            print_format(to, "%u%s%s", position.fullmove, position.turn == WHITE ? "." : "...",
                         random_below(seed, 4) ? " " : "");
        print_format(to, "%s%s%s", text, strlen(text) > 5 || random_below(seed, 20) ? "" : "?!",
                     GAPS[random_below(seed, COUNT_OF(GAPS))]);
        print(to, random_below(seed, 3) ? "" : NOTES[random_below(seed, COUNT_OF(NOTES))]);
        move_play(&position, played);
    }
    print(to, "1-0\n\n");
}

TEST(tidy_games) {
    enum { ROUNDS = 150 };
    uint64_t seed = 5;
    printer games = {.limit = SIZE_MAX};
    buffer room = {0};
    games_packed = 0;
    for (size_t round = 0; round < ROUNDS; round++) {
        games.text.size = 0;
        for (size_t i = 0; i < 3; i++)
            print_random_game(&games, &seed);
        size_t before = games_packed;
        check_pgn(buffer_span(&games.text));
        assert_true(games_packed > before || !kernel_choose()->pack_game);
        for (size_t i = 0; i < 4; i++)
            check_pgn(mutate(&seed, buffer_span(&games.text), &room));
    }
    BUFFERS_FREE(&games.text, &room);
}

TEST(text) {
    check_form_folder("text", check_text);
}

TEST(training) {
    records_compared = 0;
    check_folder("plain", check_plain);
    check_folder("binpack", check_binpack);
    check_folder("sfbin", check_sfbin);
    check_folder("marlin", check_marlin);
    check_folder("viri", check_viri);
    check_folder("bullet", check_bullet);
    assert_true(records_compared > (size_t)10 * MUTANTS);
}

TEST(where) {
    records_compared = 0;
    check_folder("where", check_where);
    assert_true(records_compared > 20);
}

TEST(pages) {
    check_folder("pages", check_pages);
    assert_true(damage_reported > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {RUN(fens), RUN(kernels),  RUN(san),        RUN(csv),
                                       RUN(json), RUN(pgn),      RUN(tidy_games), RUN(tidy_rows),
                                       RUN(text), RUN(training), RUN(where),      RUN(pages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
