/* The bulk writer against the SQL writer. */
#include "index/store/bulk.h"
#include "index/store/sql_writer.h"
#include "properties/properties.h"

#include <sys/stat.h>
#include <unistd.h>

#define LABEL_MAX (2 * MIB)

typedef struct {
    int64_t hash;
    size_t key;
    size_t line;
} planned_row;

static int in_order(const void *first, const void *second) {
    const planned_row *a = first;
    const planned_row *b = second;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->line < b->line ? -1 : 1;
}

static planned_row *plan_rows(writer_trial *trial) {
    planned_row *rows = calloc(trial->rows + 1, sizeof *rows);
    REQUIRE(rows);
    for (size_t i = 0; i < trial->rows; i++) {
        size_t key = trial->keys ? random_below(&trial->seed, trial->keys) : i;
        int64_t hash = hash_of((span){(const char *)&key, sizeof key});
        if (trial->collides && trial->segments > 1) {
            hash_range range =
                hash_part_range((uint64_t)hash % (trial->segments - 1), trial->segments);
            hash = range.last + 2 - (int64_t)(key % 7);
        } else if (trial->collides) {
            hash = (int64_t)(key % 7) - 3;
        }
        rows[i] = (planned_row){hash, key, i + 1};
    }
    qsort(rows, trial->rows, sizeof *rows, in_order);
    return rows;
}

static occurrence make_occurrence(writer_trial *trial, const planned_row *row) {
    static char labels[LABEL_MAX + 32];
    if (!labels[0])
        for (size_t i = 0; i < sizeof labels; i++)
            labels[i] = (char)(i % 5003 == 20 ? 0xE9 : 'a' + i % 23);
    size_t kind = random_below(&trial->seed, 4);
    return (occurrence){
        .source = 1,
        .line = row->line << (kind * 11),
        .cut = kind,
        .tail = {" 12 345", 2 * kind},
        .label = {labels + row->line % 32,
                  trial->label_least + random_below(&trial->seed, trial->label_spread + 1)},
        .played = kind == 2,
        .counts_move = kind == 2,
        .next = 4375,
        .game = kind == 3 ? row->line : 0,
        .ply = kind == 3 ? row->key % 300 : 0};
}

static void write_both(writer_trial *trial, bulk_writer *bulk, sql_writer *plain) {
    planned_row *rows = plan_rows(trial);
    const planned_row *row = rows;
    bulk_segment segment = {
        .run = {.limit = (trial->seed % 2 ? 4 : 4096) * (size_t)PAGE_SIZE_BYTES}};
    for (size_t number = 0; number < trial->segments; number++) {
        hash_range range = hash_part_range(number, trial->segments);
        bulk_segment_begin(&segment, bulk, number, range);
        for (; row < rows + trial->rows && row->hash <= range.last; row++) {
            char text[FENDEX_KEY_CAPACITY];
            snprintf(text, sizeof text, "%012zu%.*s", row->key, (int)(row->key % 60),
                     "/rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR/pppppppp w KQkq -");
            occurrence added = make_occurrence(trial, row);
            REQUIRE(bulk_segment_add(&segment, row->hash, span_of(text), &added,
                                     row[1].hash == row->hash));
            REQUIRE(sql_writer_add(plain, row->hash, span_of(text), &added));
        }
        REQUIRE(bulk_segment_end(&segment));
    }
    bulk_segment_free(&segment);
    free(rows);
}

static int64_t number_of(database *db, const char *sql) {
    int64_t number = -1;
    if (!database_number(db, sql, &number))
        fprintf(stderr, "%s\n", failure_message(db->error));
    return number;
}

#define OCCURRENCE_OF(t)                                                                           \
#t ".source," #t ".line," #t ".cut," #t ".tail," #t ".label," #t ".step," #t ".game," #t ".ply"

/* Each row of the reference is searched for, which finds what a scan would not: a wrong separator.
 */
static void compare_files(database *db, size_t rows) {
    REQUIRE(
        number_of(db, "SELECT group_concat(integrity_check) = 'ok' FROM pragma_integrity_check") ==
        1);
    REQUIRE(
        number_of(db,
                  "SELECT (SELECT count(*) FROM fx_position) + (SELECT count(*) FROM fx_repeat)") ==
        (int64_t)rows);
    REQUIRE(number_of(db, "SELECT count(*) FROM plain.fx_position a CROSS JOIN main.fx_position b "
                          "USING (id) WHERE"
                          " (a.key, a.count, " OCCURRENCE_OF(
                              a) ") IS (b.key, b.count, " OCCURRENCE_OF(b) ")") +
                number_of(db, "SELECT count(*) FROM plain.fx_repeat a CROSS JOIN main.fx_repeat b "
                              "USING (position_id, n)"
                              " WHERE (" OCCURRENCE_OF(a) ") IS (" OCCURRENCE_OF(b) ")") ==
            (int64_t)rows);
    REQUIRE(number_of(db, "SELECT count(*) FROM (SELECT rowid, * FROM plain.fx_reject EXCEPT "
                          "SELECT rowid, * FROM main.fx_reject)") == 0);
    REQUIRE(
        number_of(
            db, "SELECT count(*) FROM (SELECT * FROM plain.meta EXCEPT SELECT * FROM main.meta)") ==
        0);
    REQUIRE(number_of(db, "SELECT count(*) FROM (SELECT * FROM plain.fx_largest EXCEPT SELECT * "
                          "FROM main.fx_largest)") == 0);
    REQUIRE(
        number_of(db,
                  "SELECT count(*) FROM dbstat WHERE path <> '/' AND"
                  " ncell < CASE pagetype WHEN 'internal' THEN 2 WHEN 'leaf' THEN 1 ELSE 0 END") ==
        0);
}

static void plan_rejects(const writer_trial *trial, spill *log) {
    for (size_t line = 1; line <= trial->rows / 3; line++)
        REQUIRE(reject_log_add(
            log, &(stored_reject){1,
                                  line,
                                  span_of("piece"),
                                  span_of("a message"),
                                  {"text that is not always \xFF UTF-8", line % 32}}));
}

uint64_t compare_writers(writer_trial trial) {
    failure error = {0};
    const char *folder = getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp";
    char *paths[] = {allocate_text(&error, "%s/fendex-bulk-XXXXXX", folder),
                     allocate_text(&error, "%s/fendex-sql-XXXXXX", folder)};
    int bulk_fd = mkstemp(paths[0]);
    close(mkstemp(paths[1]));
    catalog contents[2] = {{.shard = 0}, {.shard = 0}};
    for (int i = 0; i < 2; i++)
        catalog_add_source(&contents[i],
                           &(source_info){.path = (char[]){"input"}, .counts = {trial.rows}},
                           &error);
    spill rejects = spill_new(folder, &error);
    plan_rejects(&trial, &rejects);

    database db = {.path = allocate_text(&error, "the reference"), .error = &error};
    REQUIRE(sqlite3_open(paths[1], &db.connection) == SQLITE_OK);
    REQUIRE(database_run(&db, "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; BEGIN") &&
            schema_create(&db));
    bulk_writer bulk;
    sql_writer plain = {.db = &db, .contents = &contents[1]};
    REQUIRE(bulk_begin(&bulk, bulk_fd, paths[0], &contents[0], &error));
    write_both(&trial, &bulk, &plain);
    other_rows others = {&rejects, .source_ids = (uint64_t[]){0, 1}};
    REQUIRE(bulk_finish(&bulk, &others) && sql_writer_finish(&plain, &others));
    sql_writer_free(&plain);
    REQUIRE(catalog_write_totals(&contents[1], &db) && database_run(&db, "COMMIT"));
    REQUIRE(compare_readers(&db, trial.segments) == trial.rows);
    database_close(&db);
    bulk_free(&bulk);

    char *attach =
        allocate_text(&error, "COMMIT; PRAGMA trusted_schema = ON; ATTACH '%s' AS plain", paths[1]);
    REQUIRE(database_open(&db, paths[0], FOR_READING, &error) && database_run(&db, attach));
    unlink(paths[0]);
    unlink(paths[1]);
    compare_files(&db, trial.rows);
    REQUIRE(compare_readers(&db, 3) == trial.rows);
    struct stat file;
    REQUIRE(fstat(bulk_fd, &file) == 0 &&
            file.st_size == number_of(&db, "PRAGMA page_count") * PAGE_SIZE_BYTES);
    database_close(&db);
    close(bulk_fd);
    spill_free(&rejects);
    free(attach);
    for (int i = 0; i < 2; i++) {
        catalog_free(&contents[i]);
        free(paths[i]);
    }
    return (uint64_t)file.st_size;
}

void check_writers(span input) {
    uint16_t knobs[7] = {0};
    span_copy((char *)knobs, span_head(input, sizeof knobs));
    compare_writers((writer_trial){knobs[0], knobs[1] % 700, knobs[2] % 400, knobs[3] % 9000,
                                   knobs[4] % 1200, 1 + knobs[5] % 12, knobs[6] % 2});
}
