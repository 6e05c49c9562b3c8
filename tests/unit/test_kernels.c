/* Every kernel against the plain parser. Free of cmocka, so that it can be cross-compiled alone. */
#include "chess/key.h"
#include "kernel/kernel.h"
#include "properties/properties.h"

#define EXIT_SKIPPED 77
#define ROUNDS 1500
#define MUTANTS 40

static const char *const EDGE_CASES[] = {
    "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1",
    "r3k1kr/8/8/8/8/8/8/RK2K2R w KQkq - 0 1",
    "r2k3r/8/8/8/8/8/8/1R2K1R1 b qkQK - 99 120 [1.0]",
    "8/8/8/8/8/8/8/8 w KQkq e6",
    "position fen 4k3/8/8/8/8/8/8/4K2R_w\tK_-_3_99999999999 x",
    "\"3kk3/8/8/1p4p1/1P4P1/8/8/3KK3 b - b3 0 1\" ",
    "4k3/8/8/pP5p/Pp4pP/8/8/4K3 b - a3 0 9;D1 5",
    "rnbqkbnr/pppppppp/p1p1p1p1/1p1p1p1p/P1P1P1P1/8/PPPPPPPP/RNBQKBN1 w Qkq - 0 1",
    "rnbqkbnr/pppppppp/p1p1p1p1/1p1p1p1p/P1P1P1P1/8/PPPPPPPP/RNBQKB2 w Qkq - bm e4;",
    "rnbqkbnr/pppppppp/pppppppp/8/8/PPPPPPPP/PPPPPPPP/RNBQKBNR b Kq -\r\n8/8/8/8/8/8/8/Kk6 w - -",
    "8p8p8p8p8p8p8p8p8p8p8p8p8p8p8p8p8p8p8p8p8p8p8p8p8/8/8/8/8/8/8/8 w - -",
    "a\r\nb\n\rc\r\r\n\n                                                     \r\nd\r",
};

/* Every byte value in every place of one FEN. */
static void check_every_byte(void) {
    char text[] = "r3k2r/1p6/8/3pP3/8/5N2/PPP5/R3K2R w KQkq a6 10 2";
    for (size_t at = 0; at < sizeof text - 1; at++) {
        char original = text[at];
        for (int byte = 0; byte < 256; byte++) {
            text[at] = (char)byte;
            check_kernels((span){text, sizeof text - 1});
        }
        text[at] = original;
        check_kernels((span){text, at});
    }
}

int main(void) {
    check_every_byte();
    uint64_t seed = 1;
    buffer room = {0};
    for (size_t round = 0; round < ROUNDS; round++) {
        board position = random_position(&seed);
        position_key key;
        key_make(&position, &(key_rules){.ep = EP_WRITTEN}, &key);
        span sample = round % 3 ? key_with_clocks(&key, &position)
                                : span_of(EDGE_CASES[round / 3 % COUNT_OF(EDGE_CASES)]);
        for (size_t i = 0; i < MUTANTS; i++)
            check_kernels(mutate(&seed, sample, &room));
    }
    buffer_free(&room);
    REQUIRE(MIN(tidy_fens_seen, tidy_lines_seen) > (size_t)ROUNDS * MUTANTS / 2);
    bool has_all = true;
    for (size_t number = 0; kernel_at(number); number++) {
        has_all &= kernel_at(number)->is_supported();
        printf("%s: %s\n", kernel_at(number)->name,
               kernel_at(number)->is_supported() ? "tested" : "skipped, the CPU lacks it");
    }
    return has_all ? 0 : EXIT_SKIPPED;
}
