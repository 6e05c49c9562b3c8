/* position.h, job.h, records.h and command.h, as another program would use them. */
#include "api.h"

#include <sys/wait.h>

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

TEST(a_batch_gives_each_key_or_nothing) {
    const char *texts[] = {AFTER_E4 "e3 0 1", "junk", "", "fen 4k3/8/8/8/8/8/8/R3K3_w_KQ"};
    fendex_text fens[4];
    for (size_t i = 0; i < 4; i++)
        fens[i] = (fendex_text){texts[i], strlen(texts[i])};
    char keys[4 * FENDEX_KEY_CAPACITY];
    uint64_t ends[4];
    int64_t hashes[4];
    assert_int_equal(fendex_keys(fens, 4, NULL, keys, ends, hashes), FENDEX_UNREADABLE);
    assert_text((fendex_text){keys, ends[3]}, AFTER_E4 "-4k3/8/8/8/8/8/8/R3K3 w Q -");
    assert_true(ends[0] == ends[1] && ends[1] == ends[2]);
    assert_int_equal(hashes[0], 0x8bdfea71173f1045);
    OK(fendex_keys(fens, 1, "--ep written", keys, ends, NULL));
    assert_text((fendex_text){keys, ends[0]}, AFTER_E4 "e3");
    assert_int_equal(fendex_keys(fens, 1, "--colour", keys, ends, NULL), FENDEX_BAD_USAGE);
}

TEST(an_index_appears_at_the_commit) {
    fendex_job *job = job_on(GAMES, "api.db");
    OK(fendex_build_index(job));
    assert_int_not_equal(access("api.db", F_OK), 0);
    OK(fendex_job_commit(job));
    assert_int_equal(access("api.db", F_OK), 0);
    assert_int_equal(fendex_job_total(job, "positions"), 4);
    fendex_job_free(job);
}

TEST(a_failure_sticks_and_nothing_is_written) {
    fendex_job *job = job_on(GAMES, "api.db");
    assert_int_equal(fendex_job_set(job, "colour", "red"), FENDEX_BAD_USAGE);
    assert_int_equal(fendex_build_index(job), FENDEX_BAD_USAGE);
    assert_int_equal(fendex_job_commit(job), FENDEX_BAD_USAGE);
    assert_non_null(strstr(fendex_job_error(job), "colour"));
    fendex_job_free(job);

    job = job_on(GAMES, "api.db");
    assert_int_equal(fendex_build_index(job), FENDEX_OK);
    fendex_job_cancel(job);
    assert_int_equal(fendex_job_commit(job), FENDEX_CANCELLED);
    fendex_job_free(job);
    assert_int_not_equal(access("api.db", F_OK), 0);
}

TEST(a_second_index_in_one_job_is_refused_until_the_commit) {
    fendex_job *job = job_on(GAMES, "first.db");
    OK(fendex_build_index(job));
    OK(fendex_job_commit(job));
    OK(fendex_job_set(job, "output", "second.db"));
    OK(fendex_build_index(job));
    OK(fendex_job_set(job, "output", "third.db"));
    assert_int_equal(fendex_build_index(job), FENDEX_BAD_USAGE);
    fendex_job_free(job);
    assert_true(access("first.db", F_OK) == 0 && access("second.db", F_OK) != 0);
}

static void count_problem(void *context, const fendex_problem *found) {
    *(uint64_t *)context += found->line;
}

TEST(records_come_one_by_one_with_their_fields) {
    fendex_job *job = job_on("4k3/8/8/8/8/8/8/R3K3 b KQ - 3 9 bm Kd7; ce 25; c9 \"0-1\";\n"
                             "junk\n" AFTER_E4 "e3 | #-2 | 0.5\n",
                             NULL);
    uint64_t rejected_lines = 0;
    fendex_job_on_problem(job, count_problem, &rejected_lines);
    fendex_records *records = fendex_records_open(job);
    const fendex_record *next;
    OK(fendex_records_next(records, &next));
    assert_text(next->fen, "4k3/8/8/8/8/8/8/R3K3 b Q - 3 9");
    assert_int_equal(next->has, FENDEX_HAS_SCORE | FENDEX_HAS_RESULT | FENDEX_HAS_MOVE);
    assert_true(next->score == -25 && next->result == 0 && next->ply == 17);
    assert_string_equal(next->move, "e8d7");
    OK(fendex_records_next(records, &next));
    assert_text(next->key, AFTER_E4 "-");
    assert_text(next->label, "| #-2 | 0.5");
    assert_true(next->line == 3 && next->mate == -2 && next->result == 0.5);
    for (int i = 0; i < 2; i++)
        assert_int_equal(fendex_records_next(records, &next), FENDEX_END);
    assert_true(rejected_lines == 2 && fendex_job_total(job, "records") == 2);
    fendex_records_close(records);
    fendex_job_free(job);
}

TEST(the_iterator_crosses_chunks_and_may_stop_early) {
    char *text = many_positions(4);
    for (uint64_t wanted = 5000; wanted <= 15000; wanted += 10000) {
        fendex_job *job = job_on(text, NULL);
        fendex_records *records = fendex_records_open(job);
        uint64_t count = 0;
        for (const fendex_record *next;
             count < wanted && fendex_records_next(records, &next) == FENDEX_OK;)
            assert_int_equal(next->line, ++count);
        assert_int_equal(count, wanted < 12000 ? wanted : 12000);
        fendex_records_close(records);
        fendex_job_free(job);
    }
    free(text);
}

TEST(a_command_writes_its_report_and_describes_itself) {
    fendex_job *job = job_on(AFTER_E4 "e3\n" AFTER_E4 "-\njunk\n", "report.json");
    OK(fendex_job_run(job, "dupes"));
    OK(fendex_job_commit(job));
    assert_true(fendex_job_has_findings(job));
    fendex_job_free(job);
    char line[512] = "";
    FILE *report = fopen("report.json", "r");
    assert_non_null(fgets(line, sizeof line, report));
    fclose(report);
    assert_non_null(strstr(line, "\"differs\":[\"en-passant\"],\"at\":[{\"source\":\"memory\""));

    job = job_on(AFTER_E4 "e3\n" AFTER_E4 "-\n", NULL);
    OK(fendex_job_run(job, "dedup"));
    assert_text(fendex_job_describe(job), "fendex: kept 1 of 2 records; removed 1 duplicate\n");
    assert_int_equal(fendex_job_run(job, "juggle"), FENDEX_BAD_USAGE);
    fendex_job_free(job);
}

TEST(every_option_in_help_is_taken_by_a_command_and_has_its_choices) {
    const fendex_option *option;
    for (size_t i = 0; (option = fendex_option_at(i)); i++) {
        bool is_taken = false;
        for (size_t n = 0; fendex_command_at(n); n++)
            is_taken |= fendex_command_takes(fendex_command_at(n), option);
        assert_true(is_taken == (option->section != NULL));
        fendex_text choice;
        for (size_t n = 0; (choice = fendex_option_choice(option, n)).size; n++) {
            char word[32];
            snprintf(word, sizeof word, "%.*s", (int)choice.size, choice.data);
            fendex_job *job = fendex_job_new();
            OK(fendex_job_set(job, option->name, word));
            fendex_job_free(job);
        }
    }
}

static uint64_t count_on_two_threads(const char *text) {
    fendex_job *job = job_on(text, NULL);
    fendex_job_set(job, "threads", "2");
    fendex_dedup(job);
    uint64_t kept = fendex_job_total(job, "kept");
    fendex_job_free(job);
    return kept;
}

TEST(a_threaded_job_runs_after_fork) {
    char *text = many_positions(4);
    assert_int_equal(count_on_two_threads(text), 3000);
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(count_on_two_threads(text) == 3000 ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RUN_IN_FOLDER(one_fen_gives_its_key_and_id),
        RUN_IN_FOLDER(a_batch_gives_each_key_or_nothing),
        RUN_IN_FOLDER(an_index_appears_at_the_commit),
        RUN_IN_FOLDER(a_failure_sticks_and_nothing_is_written),
        RUN_IN_FOLDER(a_second_index_in_one_job_is_refused_until_the_commit),
        RUN_IN_FOLDER(records_come_one_by_one_with_their_fields),
        RUN_IN_FOLDER(the_iterator_crosses_chunks_and_may_stop_early),
        RUN_IN_FOLDER(a_command_writes_its_report_and_describes_itself),
        RUN_IN_FOLDER(every_option_in_help_is_taken_by_a_command_and_has_its_choices),
        RUN_IN_FOLDER(a_threaded_job_runs_after_fork)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
