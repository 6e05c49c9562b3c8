#include "index/store/catalog.h"

#include "job/job.h"

#include <stdlib.h>

/* Keeps a damaged id from taking all memory. */
#define SOURCES_MAX ((uint64_t)1 << 24)

bool catalog_add_source(catalog *to, const source_info *added, failure *error) {
    source_info copy = *added;
    if (!buffer_reserve(&to->sources, sizeof copy) ||
        !(copy.path = allocate_text(error, "%s", added->path)))
        return fail_memory(error);
    copy.recipe = added->recipe ? allocate_text(error, "%s", added->recipe) : NULL;
    BUFFER_PUSH(&to->sources, &copy);
    return copy.recipe || !added->recipe;
}

source_counts catalog_counts(const catalog *of) {
    source_counts sum = {0};
    for (EACH_ITEM(source_info, each, &of->sources))
        source_counts_add(&sum, &each->counts);
    return sum;
}

void job_summarize_index(fendex_job *job, const catalog *contents) {
    source_counts counts = catalog_counts(contents);
    summarize(&job->totals, &contents->totals, &counts);
}

static uint64_t mix(uint64_t hash, const char *text) {
    return XXH3_64bits_withSeed(text, strlen(text), hash);
}

uint64_t catalog_build_id(const catalog *of) {
    uint64_t hash =
        of->shards + (of->min_count << 16) + (of->places << 48) + ((uint64_t)of->is_bare << 47);
    for (rule which = 0; which < RULE_COUNT; which++)
        hash = mix(hash, rules_get(&of->rules, which));
    for (EACH_ITEM(source_info, source, &of->sources)) {
        hash = source->recipe ? mix(hash, source->recipe) : hash + source->recipe_hash;
        hash = mix(mix(hash, source->path) + source->counts.records, source->digest);
    }
    return hash >> 1;
}

static bool read_meta(catalog *into, database *db) {
    const struct {
        const char *name;
        uint64_t *value;
    } numbers[] = {{"records", &into->totals.records}, {"positions", &into->totals.positions},
                   {"groups", &into->totals.groups},   {"shard", &into->shard},
                   {"shards", &into->shards},          {"build", &into->build},
                   {"min_count", &into->min_count},    {"places", &into->places}};
    unsigned rules_found = 0;
    sqlite3_stmt *row = database_statement(db, "SELECT name, value FROM fx_meta");
    while (database_step(db, row)) {
        span name = column_bytes(row, 0);
        rule which = rule_named(name);
        if (which != RULE_COUNT &&
            rules_set(&into->rules, which, column_bytes(row, 1), &(failure){0}))
            rules_found |= 1U << which;
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            if (span_is(name, numbers[i].name))
                *numbers[i].value = column_count(row, 1);
        into->is_bare |= span_is(name, "places") && !into->places;
    }
    return rules_found == (1U << RULE_COUNT) - 1 ||
           database_damaged(db, "its key options are lost");
}

bool catalog_read(catalog *into, database *db) {
    if (!catalog_read_totals(into, db))
        return false;
    sqlite3_stmt *row = database_statement(
        db, "SELECT id, path, digest, records, rejected, ep_dropped, castling_dropped, chess960,"
            " slice, recipe FROM fx_source ORDER BY id");
    while (database_step(db, row)) {
        /* A later shard may list only the sources that it uses. */
        while (into->shard > 0 && column_count(row, 0) <= SOURCES_MAX &&
               catalog_source_count(into) + 1 < column_count(row, 0) &&
               catalog_add_source(into, &(source_info){.path = (char[]){""}}, db->error))
            continue;
        if (column_count(row, 0) != catalog_source_count(into) + 1)
            return database_damaged(db, "source %zu is missing", catalog_source_count(into) + 1);
        span path = column_bytes(row, 1);
        uint64_t flags = column_count(row, 7);
        source_info source = {
            .path = allocate_text(db->error, "%.*s", (int)path.size, path.data),
            .counts = {column_count(row, 3), column_count(row, 4), column_count(row, 5),
                       column_count(row, 6)},
            .chess960 = flags & 1,
            .stores_games = flags >> 1 & 1,
            .is_as_is = flags >> 56 & 1,
            .labels = {(uint8_t)(flags >> 8), (uint8_t)(flags >> 16), flags >> 2 & 1,
                       flags >> 6 & 1, flags >> 7 & 1},
            .selection = (uint32_t)(flags >> 24),
            .slice = column_count(row, 8),
        };
        if (sqlite3_column_type(row, 9) == SQLITE_INTEGER) {
            source.recipe_hash = column_count(row, 9);
        } else {
            span recipe = column_bytes(row, 9);
            source.recipe = allocate_text(db->error, "%.*s", (int)recipe.size, recipe.data);
        }
        span_copy(source.digest, span_head(column_bytes(row, 2), DIGEST_DIGITS));
        if (source.path)
            catalog_add_source(into, &source, db->error);
        free(source.path);
        free(source.recipe);
    }
    return !failed(db->error);
}

bool catalog_rank(catalog *into, database *db, const char *sql) {
    for (sqlite3_stmt *row = database_statement(db, sql); database_step(db, row);)
        tally_rank(&into->totals, sqlite3_column_int64(row, 0), column_bytes(row, 1),
                   column_count(row, 2));
    return !failed(db->error);
}

bool catalog_read_totals(catalog *into, database *db) {
    return read_meta(into, db) &&
           catalog_rank(into, db,
                        "SELECT id, key, count FROM fx_largest CROSS JOIN fx_position USING (id)");
}

void source_row(const source_info *source, sql_value row[SOURCE_COLUMNS]) {
    const source_counts *counts = &source->counts;
    uint64_t flags =
        (uint64_t)(source->chess960 | source->stores_games << 1 | source->labels.is_movers << 2 |
                   source->labels.are_picked << 6 | source->labels.hide_fields << 7 |
                   source->labels.score_part << 8 | source->labels.result_part << 16) |
        (uint64_t)source->selection << 24 | (uint64_t)source->is_as_is << 56;
    uint64_t numbers[] = {
        counts->records, counts->rejected, counts->ep_dropped, counts->castling_dropped,
        flags,           source->slice,    source->recipe_hash};
    row[0] = (sql_value){VALUE_NULL};
    row[1] = string_value(span_of(source->path));
    row[2] = string_value(span_of(source->digest));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        row[3 + i] = number_value(numbers[i]);
    if (source->recipe)
        row[SOURCE_COLUMNS - 1] = string_value(span_of(source->recipe));
}

bool catalog_write_sources(const catalog *from, uint64_t first, database *db) {
    for (uint64_t id = first; id <= catalog_source_count(from); id++) {
        sql_value row[SOURCE_COLUMNS];
        source_row(catalog_source(from, id), row);
        row[0] = number_value(id);
        values_insert(db, "INSERT OR REPLACE INTO fx_source VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                      row, SOURCE_COLUMNS);
    }
    return !failed(db->error);
}

static void write_meta(database *db, const char *name, sql_value value) {
    values_insert(db, "INSERT INTO fx_meta VALUES (?, ?)",
                  (sql_value[]){string_value(span_of(name)), value}, 2);
}

/* What belongs to no position stands in the first shard, so that the shards add up. */
static total_list summary_of_file(const catalog *of_file, const catalog *with_sources) {
    source_counts counts = of_file->shard == 0 ? catalog_counts(with_sources) : (source_counts){0};
    total_list summary = {0};
    summarize(&summary, &of_file->totals, &counts);
    return summary;
}

bool catalog_check_meta(const catalog *whole, database *db) {
    catalog own = {0};
    read_meta(&own, db);
    total_list summary = summary_of_file(&own, whole);
    for (size_t i = 0; i < summary.count; i++) {
        sqlite3_stmt *row = query_with(db, "SELECT value FROM fx_meta WHERE name = ?",
                                       string_value(span_of(summary.items[i].name)));
        if (!database_step(db, row) || column_count(row, 0) != summary.items[i].value)
            return database_damaged(db, "its total '%s' does not follow from the others",
                                    summary.items[i].name);
    }
    return true;
}

bool catalog_write_totals(const catalog *from, database *db) {
    database_run(db, "DELETE FROM fx_meta; DELETE FROM fx_largest");
    for (rule which = 0; which < RULE_COUNT; which++)
        write_meta(db, rule_name(which), string_value(span_of(rules_get(&from->rules, which))));
    total_list summary = summary_of_file(from, from);
    if (from->min_count)
        total_set(&summary, "min_count", from->min_count);
    if (catalog_caps_places(from))
        total_set(&summary, "places", from->places);
    if (from->shards) {
        total_set(&summary, "shard", from->shard);
        total_set(&summary, "shards", from->shards);
        total_set(&summary, "build", from->build);
    }
    for (size_t i = 0; i < summary.count; i++)
        write_meta(db, summary.items[i].name, number_value(summary.items[i].value));
    for (size_t i = 0; i < from->totals.largest_count; i++)
        database_finish(db, query_with(db, "INSERT INTO fx_largest VALUES (?)",
                                       number_value((uint64_t)from->totals.largest[i].id)));
    return !failed(db->error);
}

void catalog_free(catalog *freed) {
    for (EACH_ITEM(source_info, each, &freed->sources)) {
        free(each->path);
        free(each->recipe);
    }
    buffer_free(&freed->sources);
}
