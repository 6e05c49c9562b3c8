/* The fuzzers' properties on their seeds and finds, and on seeded mutants of those. */
#include "unit.h"

#include "io/path.h"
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

TEST(fen) {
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

TEST(pgn) {
    check_form_folder("pgn", check_pgn);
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
    const struct CMUnitTest tests[] = {RUN(fen),   RUN(kernels), RUN(san),  RUN(csv),
                                       RUN(json),  RUN(pgn),     RUN(text), RUN(training),
                                       RUN(where), RUN(pages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
