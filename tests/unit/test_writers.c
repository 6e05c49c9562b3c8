#include "unit.h"

#include "properties/properties.h"

TEST(no_row_and_one) {
    compare_writers((writer_trial){.rows = 0, .segments = 256});
    compare_writers((writer_trial){.rows = 1, .segments = 256});
    compare_writers((writer_trial){.rows = 2, .keys = 1, .segments = 1});
}

/* Four such rows fill a page, so every count up to here passes the boundaries of three levels. */
TEST(every_boundary_of_the_repeats_tree) {
    for (size_t rows = 1; rows <= 160; rows++)
        compare_writers((writer_trial){rows, rows, .keys = 1 + rows % 3, .label_least = 960,
                                       .segments = 1 + rows % 4});
}

/* One such row fills a page, and about 270 of those an interior one. */
TEST(every_boundary_of_the_positions_tree) {
    for (size_t rows = 262; rows <= 284; rows++)
        compare_writers((writer_trial){rows, rows, .label_least = 3000, .segments = 1 + rows % 2});
    compare_writers((writer_trial){1, 220000, 150000, .label_spread = 40, .segments = 256});
}

TEST(labels_on_each_side_of_the_overflow_limits) {
    static const size_t LEAST[] = {930, 3930, 4480, 5020, 8020, 100000};
    for (size_t i = 0; i < COUNT_OF(LEAST); i++)
        compare_writers((writer_trial){i, i < 5 ? 1500 : 40, 700, LEAST[i], 140, .segments = 3});
}

TEST(collisions_take_ids_across_segments) {
    for (size_t segments = 1; segments <= 6; segments++)
        compare_writers((writer_trial){segments, 900, 300, .segments = segments, .collides = true});
}

TEST(random_trials) {
    uint64_t seed = 4;
    for (int round = 0; round < 40; round++) {
        uint16_t knobs[7];
        for (size_t i = 0; i < COUNT_OF(knobs); i++)
            knobs[i] = (uint16_t)random_below(&seed, 65536);
        check_writers((span){(const char *)knobs, sizeof knobs});
    }
}

TEST(a_file_past_the_lock_byte_page) {
    uint64_t size = compare_writers((writer_trial){5, 11000, 30000, 99000, 4000, .segments = 16});
    assert_true(size > (uint64_t)1 << 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {RUN(no_row_and_one),
                                       RUN(every_boundary_of_the_repeats_tree),
                                       RUN(every_boundary_of_the_positions_tree),
                                       RUN(labels_on_each_side_of_the_overflow_limits),
                                       RUN(collisions_take_ids_across_segments),
                                       RUN(random_trials),
                                       RUN(a_file_past_the_lock_byte_page)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
