/* What must hold for any bytes at all. The fuzzers and the seeded tests both call these; each
 * aborts with the broken condition. */
#pragma once

#include "base/buffer.h"
#include "chess/moves.h"
#include "io/database/database.h"

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : requirement_failed(#condition, __FILE__, __LINE__))

static inline _Noreturn void requirement_failed(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: broken: %s\n", file, line, condition);
    abort();
}

void check_fen(span input);
void check_kernels(span input);
void check_san(span input);
void check_csv(span input);
void check_json(span input);
void check_pgn(span input);
void check_text(span input);
void check_plain(span input);
void check_binpack(span input);
void check_sfbin(span input);
void check_marlin(span input);
void check_viri(span input);
void check_bullet(span input);
void check_where(span input);
void check_writers(span input);
void check_pages(span input);

/* `variant` chooses the options. */
void check_rows(span input, size_t variant);

/* How many rows it has seen go through a batch, by what that needs of them. */
extern size_t rows_batched[];

/* How many records the checks of the forms have read. */
extern size_t records_compared;

/* How many inputs of check_pgn() have started with a tidy game. */
extern size_t games_packed;

/* How often check_pages() has seen the reader notice damage. */
extern size_t damage_reported;

/* How often check_kernels() has seen a kernel key a FEN itself. */
extern size_t tidy_fens_seen, tidy_lines_seen;

typedef struct {
    uint64_t seed;
    size_t rows;
    size_t keys; /* 0: every row has its own */
    size_t label_least;
    size_t label_spread;
    size_t segments;
    bool collides; /* hashes crowd just below the segments' boundaries */
} writer_trial;

/* Writes the same rows with the bulk and the SQL writer, and compares the files. Returns the size
 * of the bulk one. */
uint64_t compare_writers(writer_trial trial);

/* Reads both tables by pages and by SQL, in that many ranges. Returns the number of rows. */
size_t compare_readers(database *db, size_t ranges);

static inline size_t random_below(uint64_t *state, size_t limit) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (size_t)((*state >> 32) % limit);
}

board random_position(uint64_t *state);

/* `sample` with a few bytes changed, mostly to others of its own. */
span mutate(uint64_t *state, span sample, buffer *room);

uint64_t perft(const board *position, int depth);
