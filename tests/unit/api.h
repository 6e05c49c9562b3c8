/* What the tests of the public headers share. Each test runs in a folder of its own. */
#pragma once

#include "unit.h"

#include <fendex/fendex.h>

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AFTER_E4 "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq "
#define GAMES "1. e4 e5 1-0\n\n1. e4 e5 0-1\n\n1. e4 c5 *\n"
#define OK(call) assert_int_equal((call), FENDEX_OK)
#define RUN_IN_FOLDER(name) cmocka_unit_test_setup_teardown(name, enter_folder, leave_folder)

static inline int enter_folder(void **state) {
    char name[] = "api-XXXXXX";
    *state = mkdtemp(name) ? strdup(name) : NULL;
    return *state ? chdir(name) : -1;
}

static inline int remove_entry(const char *path, const struct stat *status, int kind,
                               struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static inline int leave_folder(void **state) {
    int result = chdir("..") ? -1 : nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}

static inline fendex_job *job_on(const char *text, const char *output) {
    fendex_job *job = fendex_job_new();
    OK(fendex_job_add_memory(job, "memory", text, strlen(text)));
    if (output)
        OK(fendex_job_set(job, "output", output));
    return job;
}

/* `option` may be NULL. */
static inline void make_index(const char *text, const char *path, const char *option,
                              const char *value) {
    fendex_job *job = job_on(text, path);
    if (option)
        OK(fendex_job_set(job, option, value));
    OK(fendex_build_index(job));
    OK(fendex_job_commit(job));
    fendex_job_free(job);
}

static inline void assert_text(fendex_text text, const char *expected) {
    assert_int_equal(text.size, strlen(expected));
    assert_memory_equal(text.data, expected, text.size);
}

/* Two kings in 3,000 ways, each `copies` times. */
static inline char *many_positions(int copies) {
    char *text = NULL;
    size_t size;
    FILE *to = open_memstream(&text, &size);
    for (int i = 0; i < 3000 * copies; i++) {
        char squares[] = "11111111/11111111/11111111/11111111/11111111/11111111/11111111/11111111";
        int white = i % 3000 / 63;
        int black = (white + 1 + i % 3000 % 63) % 64;
        squares[white + white / 8] = 'K';
        squares[black + black / 8] = 'k';
        fprintf(to, "%s w - - 0 1\n", squares);
    }
    fclose(to);
    return text;
}
