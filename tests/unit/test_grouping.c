#include "unit.h"

#include "base/machine.h"
#include "dedup/seen.h"
#include "properties/properties.h"
#include "sort/partitions.h"

#include <sys/stat.h>
#include <unistd.h>

#define ENTRIES 120000

/* Few hashes for many keys, so that the keys must be compared. */
static void sort_through_partitions(size_t memory, size_t hashes) {
    static const char LARGE[600 * KIB] = {0};
    failure error = {0};
    partitions all;
    assert_true(partitions_init(&all, 7, 2, memory, ".", &error));
    uint64_t seed = hashes;
    for (uint64_t order = 0; order < ENTRIES; order++) {
        uint32_t key = (uint32_t)random_below(&seed, ENTRIES / 2);
        span payload = {LARGE, order % 30000 ? order % 50 : sizeof LARGE};
        open_entry opened;
        char *to = partitions_start_entry(
            &all, order / 1000 % 2, hash_of((span){(char *)&(size_t){key % hashes}, 8}), order,
            (span){(char *)&key, sizeof key}, payload.size, &opened);
        assert_non_null(to);
        partitions_end_entry(&opened, span_copy(to, payload));
    }
    assert_int_equal(partitions_close(&all) == 0, memory < 8 * MIB);
    sorter entries = sorter_new(memory / 4, ".", &error);
    buffer previous = {0};
    uint64_t order_sum = 0;
    for (size_t part = 0; part < 7; part++) {
        sorter_reset(&entries);
        assert_true(partitions_load(&all, part, &entries) && sorter_sort(&entries));
        for (const entry *next; (next = sorter_next(&entries));) {
            assert_true(!previous.size || entry_before(BUFFER_ITEMS(entry, &previous), next, NULL));
            assert_int_equal(next->payload_size,
                             next->order % 30000 ? next->order % 50 : sizeof LARGE);
            order_sum += next->order + 1;
            buffer_assign(&previous, entry_bytes(next));
        }
        partitions_release(&all, part);
    }
    assert_int_equal(order_sum, (uint64_t)ENTRIES * (ENTRIES + 1) / 2);
    buffer_free(&previous);
    sorter_free(&entries);
    partitions_free(&all);
}

TEST(entries_come_back_in_order_at_any_memory) {
    for (size_t hashes = 1; hashes <= ENTRIES; hashes *= 300) {
        sort_through_partitions(512 * MIB, hashes);
        sort_through_partitions(MIB, hashes);
    }
}

/* Each letter is a key, and all have one hash. Capitals are long keys that differ only at their
 * end. */
static void assert_fates(seen_set *set, seen_worker *worker, uint64_t ticket, const char *letters,
                         bool adds, const char *fates) {
    record_batch records = {0};
    for (const char *each = letters; *each; each++) {
        board_key key = {is_upper(*each) ? 0 : (uint64_t)*each,
                         is_upper(*each) ? STATE_IS_LONG : 0};
        key.planes[1][3] = (uint32_t)*each;
        BUFFER_ADD(batch_key, &records.keys, 7, key);
        BUFFER_ADD(batch_place, &records.places, 0);
    }
    assert_int_equal(seen_visit(set, worker, ticket, &records, false), adds);
    for (size_t i = 0; fates[i]; i++)
        assert_int_equal("OKR"[batch_places(&records)[i].fate], fates[i]);
    batch_free(&records);
}

TEST(the_seen_set_compares_keys_and_stops_when_full) {
    failure error = {0};
    seen_set set;
    seen_worker worker = {0};
    seen_init(&set, 1, 1 << 20, &error);
    assert_fates(&set, &worker, 0, "abaaABA", true, "KKRRKKR");
    set.limit = set.reserved;
    assert_fates(&set, &worker, 1, "bccdBC", false, "OOOOOO");
    assert_int_equal(seen_find(&set, 7, &(board_key){'a', .planes[1][3] = 'a'}), SEEN_MORE);
    assert_int_equal(seen_find(&set, 7, &(board_key){'b', .planes[1][3] = 'b'}), SEEN_ONCE);
    assert_int_equal(seen_find(&set, 7, &(board_key){'c', .planes[1][3] = 'c'}), SEEN_NEVER);
    buffer_free(&worker.ordered);
    seen_free(&set);
}

TEST(hash_ranges_tile_the_signed_order) {
    for (size_t parts = 1; parts < 5000; parts = parts * 3 + 1) {
        assert_true(hash_part_range(0, parts).first == INT64_MIN);
        assert_true(hash_part_range(parts - 1, parts).last == INT64_MAX);
        for (size_t part = 0; part < parts; part++) {
            hash_range range = hash_part_range(part, parts);
            assert_int_equal(hash_part(range.first, parts), part);
            assert_int_equal(hash_part(range.last, parts), part);
            assert_true(part == 0 || hash_part_range(part - 1, parts).last == range.first - 1);
        }
    }
}

TEST(the_lowest_cgroup_limit_on_the_way_up_counts) {
    static const char *const FILES[][2] = {{"groups/self", "0::/a/b\n"},
                                           {"groups/a/memory.max", "5000\n"},
                                           {"groups/a/b/memory.max", "max\n"},
                                           {"groups/a/cpu.max", "max 100000\n"},
                                           {"groups/a/b/cpu.max", "250000 100000\n"},
                                           {"groups/old", "5:memory:/\n4:cpu,cpuacct:/docker/1\n"},
                                           {"groups/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
                                           {"groups/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}};
    static const char *const FOLDERS[] = {"groups", "groups/a", "groups/a/b", "groups/cpu,cpuacct"};
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++)
        mkdir(FOLDERS[i], 0777);
    for (size_t i = 0; i < COUNT_OF(FILES); i++) {
        FILE *file = fopen(FILES[i][0], "w");
        assert_non_null(file);
        fputs(FILES[i][1], file);
        fclose(file);
    }
    assert_int_equal(cgroup_memory_limit("groups/self", "groups"), 5000);
    assert_int_equal(cgroup_memory_limit("groups/self", "elsewhere"), UINT64_MAX);
    assert_int_equal(cgroup_memory_limit("groups/old", "groups"), UINT64_MAX);
    assert_int_equal(cgroup_core_limit("groups/self", "groups"), 3);
    assert_int_equal(cgroup_core_limit("groups/old", "groups"), 1);
    for (size_t i = 0; i < COUNT_OF(FILES); i++)
        unlink(FILES[i][0]);
    for (size_t i = COUNT_OF(FOLDERS); i-- > 0;)
        rmdir(FOLDERS[i]);
}

/* The end-to-end tests of collisions rest on this. XXH3 multiplies a key's first two planes by its
 * last two, each after an XOR with a constant, and in these positions the latter equal theirs. */
TEST(the_colliding_boards_collide) {
    FILE *file = fopen(FIXTURES "/board-collision.fen", "r");
    assert_non_null(file);
    board_key keys[5];
    size_t count = 0;
    for (char line[128] = ""; count < COUNT_OF(keys) && fgets(line, KEY_ROOM, file); count++) {
        assert_true(board_key_from_text(span_trim(span_of(line)), &keys[count]));
        assert_true(board_key_hash(&keys[count]) == board_key_hash(keys));
    }
    assert_int_equal(count, COUNT_OF(keys));
    fclose(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RUN(entries_come_back_in_order_at_any_memory),
        RUN(the_seen_set_compares_keys_and_stops_when_full), RUN(the_colliding_boards_collide),
        RUN(hash_ranges_tile_the_signed_order), RUN(the_lowest_cgroup_limit_on_the_way_up_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
