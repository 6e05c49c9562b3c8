/* The public header, as another program would use it. */
#include "unit.h"

#include <fendex/fendex.h>

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define AFTER_E4 "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq "

static fendex_status key_of(const char *text, const char *options, fendex_key_result *result) {
    return fendex_key(text, strlen(text), options, result);
}

TEST(one_fen_gives_its_key_and_id) {
    fendex_key_result result;
    assert_int_equal(key_of(AFTER_E4 "e3 0 1", NULL, &result), FENDEX_OK);
    assert_string_equal(result.key, AFTER_E4 "-");
    assert_int_equal(result.hash, 0x8bdfea71173f1045);
    assert_int_equal(key_of(AFTER_E4 "e3", "--ep written", &result), FENDEX_OK);
    assert_string_equal(result.key, AFTER_E4 "e3");
    assert_int_equal(key_of(AFTER_E4 "e4", NULL, &result), FENDEX_UNREADABLE);
    assert_string_equal(result.code, "en-passant");
    assert_int_equal(key_of("", NULL, &result), FENDEX_UNREADABLE);
    assert_int_equal(key_of(AFTER_E4 "-", "--ep sometimes", &result), FENDEX_BAD_USAGE);
}

static bool keep_move(void *context, const fendex_move *move) {
    *(fendex_move *)context = *move;
    return false;
}

static fendex_job *index_job(void) {
    FILE *games = fopen("api.pgn", "w");
    assert_non_null(games);
    fputs("1. e4 e5 1-0\n\n1. e4 e5 0-1\n\n1. e4 c5 *\n", games);
    fclose(games);
    unlink("api.db");
    fendex_job *job = fendex_job_new();
    fendex_job_add_input(job, "api.pgn");
    fendex_job_set(job, "output", "api.db");
    return job;
}

TEST(an_index_appears_at_the_commit_and_answers_queries) {
    fendex_job *job = index_job();
    assert_int_equal(fendex_build_index(job), FENDEX_OK);
    assert_int_not_equal(access("api.db", F_OK), 0);
    assert_int_equal(fendex_job_commit(job), FENDEX_OK);
    assert_int_equal(fendex_job_total(job, "positions"), 4);

    fendex_index *index = fendex_index_open(job, "api.db");
    const fendex_position *position;
    assert_int_equal(fendex_index_lookup(index, "1. d4", 5, &position), FENDEX_NOT_FOUND);
    assert_int_equal(fendex_index_lookup(index, "1. d5", 5, &position), FENDEX_UNREADABLE);
    assert_int_equal(fendex_index_lookup(index, "1. e4", 5, &position), FENDEX_OK);
    assert_int_equal(position->count, 3);
    fendex_move most_played = {0};
    assert_int_equal(fendex_index_moves(index, position, keep_move, &most_played), FENDEX_OK);
    assert_string_equal(most_played.san, "e5");
    assert_int_equal(most_played.games, 2);
    fendex_index_close(index);
    fendex_job_free(job);
}

TEST(a_failure_sticks_and_nothing_is_written) {
    fendex_job *job = index_job();
    assert_int_equal(fendex_job_set(job, "colour", "red"), FENDEX_BAD_USAGE);
    assert_int_equal(fendex_build_index(job), FENDEX_BAD_USAGE);
    assert_int_equal(fendex_job_commit(job), FENDEX_BAD_USAGE);
    assert_non_null(strstr(fendex_job_error(job), "colour"));
    fendex_job_free(job);

    job = index_job();
    assert_int_equal(fendex_build_index(job), FENDEX_OK);
    fendex_job_cancel(job);
    assert_int_equal(fendex_job_commit(job), FENDEX_CANCELLED);
    fendex_job_free(job);
    assert_int_not_equal(access("api.db", F_OK), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {RUN(one_fen_gives_its_key_and_id),
                                       RUN(an_index_appears_at_the_commit_and_answers_queries),
                                       RUN(a_failure_sticks_and_nothing_is_written)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
