#include "index/store/bulk.h"

#include <stdlib.h>

/* Serial types, integers, and the bytes that a writer may store past the end. */
#define ROW_OVERHEAD 160
#define ROWS_PER_LEAF_RUN 65536
/* With more, only the first shard lists them all. */
#define SOURCES_IN_EVERY_SHARD 64

static const char *const TREE_TABLES[TREE_COUNT] = {"fx_position", "fx_repeat", "fx_summary",
                                                    "fx_game",     "fx_copy",   "fx_reject",
                                                    "fx_source",   "fx_name"};

bool fail_ids_exhausted(failure *error) {
    return fail(error, FENDEX_BAD_INPUT, "hashes collide at the very end of the range of ids");
}

bool bulk_begin(bulk_writer *writer, int fd, const char *name, catalog *contents, failure *error) {
    *writer =
        (bulk_writer){.file = {.fd = fd, .name = name, .gate = TURNSTILE_INIT, .error = error},
                      .contents = contents,
                      .entries_most = catalog_counts(contents).records,
                      .next_id = INT64_MIN};
    contents->totals = (tally){0};
    writer->trees[TREE_REPEATS].is_index = writer->trees[TREE_SUMMARIES].is_index = true;
    int64_t number = 0;
    if (!database_open_memory(&writer->image, error) || !schema_create(&writer->image))
        return false;
    size_t sources = catalog_source_count(contents);
    if (contents->shard > 0 && sources > SOURCES_IN_EVERY_SHARD)
        writer->uses_source = allocate(sources + 1, sizeof *writer->uses_source, error);
    for (int tree = 0; tree < TREE_COUNT; tree++)
        writer->trees[tree].root = table_root(&writer->image, TREE_TABLES[tree]);
    database_number(&writer->image, "PRAGMA page_count", &number);
    writer->file.pages = (uint64_t)number;
    writer->image_size = (size_t)number * PAGE_SIZE_BYTES;
    return !failed(error);
}

static ALWAYS_INLINE bool write_position(bulk_segment *segment, span key, const occurrence *first) {
    tally_position(&segment->totals, segment->id, key, 0, segment->count);
    char *bytes = leaf_run_start_row(&segment->leaves[TREE_POSITIONS], segment->id,
                                     ROW_OVERHEAD + key.size + first->tail.size + first->label.size,
                                     segment->writer->file.error);
    if (!bytes)
        return false;
    return leaf_run_end_row(
        &segment->leaves[TREE_POSITIONS], &segment->run,
        layout_write_position(bytes, key, segment->count,
                              first->kind == OCCURRENCE_UNLISTED ? NULL : first));
}

static span held_key(const bulk_segment *segment) {
    return (span){segment->first_text.data, segment->key_size};
}

static bool write_values(leaf_run *leaves, page_run *run, int64_t id, const sql_value *row,
                         size_t count) {
    char *bytes = leaf_run_start_row(leaves, id, values_size_most(row, count), run->file->error);
    return bytes && leaf_run_end_row(leaves, run, values_write(bytes, row, count));
}

static bool write_summary(bulk_segment *segment) {
    bool done = buffer_ok(&segment->summary.moves, segment->writer->file.error);
    /* Without places there are no top games. */
    for (size_t number = segment->writer->contents->is_bare;
         done && number <= BUFFER_COUNT(move_total, &segment->summary.moves); number++) {
        sql_value row[VALUES_MAX];
        size_t count = summary_row(&segment->summary, segment->id, number, row);
        done = write_values(&segment->leaves[TREE_SUMMARIES], &segment->run, 0, row, count);
    }
    return done;
}

static bool write_held_position(bulk_segment *segment) {
    segment->holds_position = false;
    return write_position(segment, held_key(segment), &segment->first) &&
           ((segment->rows < POPULAR_ROWS && !segment->summary.has_unlisted) ||
            write_summary(segment));
}

static bool write_repeat(bulk_segment *segment, const occurrence *added) {
    if (added->game || added->kind == OCCURRENCE_UNLISTED)
        summary_add(&segment->summary, segment->writer->contents, added);
    if (added->kind == OCCURRENCE_UNLISTED) {
        segment->count += added->line;
        return true;
    }
    char *bytes = leaf_run_start_row(&segment->leaves[TREE_REPEATS], 0,
                                     ROW_OVERHEAD + added->tail.size + added->label.size,
                                     segment->writer->file.error);
    if (!bytes)
        return false;
    segment->count += is_record(added);
    return leaf_run_end_row(&segment->leaves[TREE_REPEATS], &segment->run,
                            layout_write_repeat(bytes, segment->id, segment->rows++, added));
}

/* Collisions in earlier ranges can take ids from this one, though not more than there are entries.
 * Only a first hash that close to the range's start needs to wait and see. */
static bool give_first_id(bulk_segment *segment, int64_t hash) {
    const bulk_writer *writer = segment->writer;
    segment->id = hash;
    if ((uint64_t)hash - (uint64_t)segment->range.first > writer->entries_most)
        return true;
    if (!page_run_take_turn(&segment->run))
        return false;
    segment->id = MAX(hash, writer->next_id);
    return !writer->ids_exhausted || fail_ids_exhausted(writer->file.error);
}

static bool give_next_id(bulk_segment *segment, int64_t hash) {
    if (segment->id == INT64_MAX)
        return fail_ids_exhausted(segment->writer->file.error);
    segment->id = next_position_id(segment->id, hash);
    return true;
}

void bulk_segment_begin(bulk_segment *segment, bulk_writer *writer, uint64_t number,
                        hash_range range) {
    segment->writer = writer;
    segment->range = range;
    segment->totals = (tally){0};
    segment->rows = 0;
    page_run_begin(&segment->run, &writer->file, number);
    for (int tree = 0; tree < SEGMENT_TREES; tree++)
        leaf_run_begin(&segment->leaves[tree], &writer->trees[tree]);
}

bool bulk_segment_add(bulk_segment *segment, int64_t hash, span key, const occurrence *added,
                      bool may_repeat) {
    atomic_bool *uses = segment->writer->uses_source;
    if (uses && !atomic_load_explicit(&uses[added->source], memory_order_relaxed))
        uses[added->source] = true;
    if (segment->holds_position) {
        if (hash == segment->hash && span_equal(key, held_key(segment)))
            return write_repeat(segment, added);
        if (!write_held_position(segment))
            return false;
    }
    if (!(segment->rows ? give_next_id(segment, hash) : give_first_id(segment, hash)))
        return false;
    segment->rows = 1;
    segment->count = added->kind == OCCURRENCE_UNLISTED ? added->line : 1;
    if (!may_repeat)
        return write_position(segment, key, added);
    segment->first_text.size = 0;
    char *text =
        buffer_extend(&segment->first_text, key.size + added->tail.size + added->label.size);
    if (!text)
        return fail_memory(segment->writer->file.error);
    summary_reset(&segment->summary);
    if (added->game || added->kind == OCCURRENCE_UNLISTED)
        summary_add(&segment->summary, segment->writer->contents, added);
    segment->holds_position = true;
    segment->hash = hash;
    segment->key_size = key.size;
    segment->first = *added;
    segment->first.tail.data = text = span_copy(text, key);
    segment->first.label.data = text = span_copy(text, added->tail);
    span_copy(text, added->label);
    return true;
}

static bool write_record(leaf_run *leaves, page_run *run, int64_t id, span bytes) {
    char *room = leaf_run_start_row(leaves, id, bytes.size + ROW_OVERHEAD, run->file->error);
    return room && leaf_run_end_row(leaves, run, span_copy(room, bytes));
}

bool bulk_segment_add_game(bulk_segment *segment, bool is_copy, int64_t id, span bytes) {
    return write_record(&segment->leaves[is_copy ? TREE_COPIES : TREE_GAMES], &segment->run, id,
                        bytes);
}

bool bulk_segment_end(bulk_segment *segment) {
    bulk_writer *writer = segment->writer;
    if (failed(writer->file.error) || (segment->holds_position && !write_held_position(segment)) ||
        !page_run_take_turn(&segment->run))
        return false;
    for (int tree = 0; tree < SEGMENT_TREES; tree++)
        if (!btree_join(&writer->trees[tree], &segment->leaves[tree], &segment->run))
            return false;
    tally_add(&writer->contents->totals, &segment->totals);
    if (segment->rows) {
        writer->ids_exhausted = segment->id == INT64_MAX;
        writer->next_id = segment->id + !writer->ids_exhausted;
    }
    return page_run_end(&segment->run);
}

void bulk_segment_free(bulk_segment *segment) {
    BUFFERS_FREE(&segment->run.unwritten, &segment->first_text);
    for (int tree = 0; tree < SEGMENT_TREES; tree++)
        leaf_run_free(&segment->leaves[tree]);
    buffer_free(&segment->summary.moves);
}

/* Writes the other tables one after another, in the last turn. */
typedef struct {
    btree *tree;
    page_run run;
    leaf_run leaves;
    int64_t rows;
} table_writer;

/* Joins the rows so far to their tree, and sends the next to `next`. */
static bool go_on_in(table_writer *to, btree *next) {
    bool joined = btree_join(to->tree, &to->leaves, &to->run);
    leaf_run_begin(&to->leaves, to->tree = next);
    return joined;
}

static bool count_row(table_writer *to) {
    return ++to->rows % ROWS_PER_LEAF_RUN != 0 || go_on_in(to, to->tree);
}

static bool write_reject(void *context, const sql_value *row) {
    table_writer *to = context;
    return write_values(&to->leaves, &to->run, to->rows + 1, row, REJECT_COLUMNS) && count_row(to);
}

static bool write_sources(table_writer *to, const bulk_writer *writer) {
    for (uint64_t id = 1; id <= catalog_source_count(writer->contents); id++) {
        if (writer->uses_source && !writer->uses_source[id])
            continue;
        sql_value row[SOURCE_COLUMNS];
        source_row(catalog_source(writer->contents, id), row);
        if (!write_values(&to->leaves, &to->run, (int64_t)id, row, SOURCE_COLUMNS) ||
            !count_row(to))
            return false;
    }
    return true;
}

static bool write_fed(table_writer *to, row_feed rows) {
    int64_t id;
    for (span bytes; rows.next && rows.next(rows.context, &id, &bytes);)
        if (!write_record(&to->leaves, &to->run, id, bytes) || !count_row(to))
            return false;
    return !failed(to->run.file->error);
}

static bool finish_trees(bulk_writer *writer, const other_rows *others, char *image) {
    btree *trees = writer->trees;
    table_writer last = {.tree = &trees[TREE_REJECTS], .run = {.limit = 2 * MIB}};
    page_run_begin(&last.run, &writer->file, writer->file.gate.serving);
    leaf_run_begin(&last.leaves, last.tree);
    bool done = page_run_take_turn(&last.run) && reject_log_replay(others, write_reject, &last) &&
                go_on_in(&last, &trees[TREE_SOURCES]) && write_sources(&last, writer) &&
                go_on_in(&last, &trees[TREE_NAMES]) && write_fed(&last, others->names) &&
                btree_join(last.tree, &last.leaves, &last.run);
    for (btree *tree = trees; done && tree < trees + TREE_COUNT; tree++)
        done = btree_finish(tree, &last.run, image + (size_t)(tree->root - 1) * PAGE_SIZE_BYTES);
    done = done && page_run_end(&last.run);
    buffer_free(&last.run.unwritten);
    leaf_run_free(&last.leaves);
    return done;
}

/* The page count in the header counts only while the two change counters agree. */
static void set_page_count(char *header, uint32_t pages) {
    put_big_endian(header + 24, 1, 4);
    put_big_endian(header + 28, pages, 4);
    put_big_endian(header + 92, 1, 4);
}

bool bulk_finish(bulk_writer *writer, const other_rows *others) {
    /* The totals fit the root pages that their tables already have. */
    if (!catalog_write_totals(writer->contents, &writer->image))
        return false;
    sqlite3_int64 size = 0;
    char *image = (char *)sqlite3_serialize(writer->image.connection, "main", &size, 0);
    bool is_whole = image && (size_t)size == writer->image_size &&
                    sqlite3_errcode(writer->image.connection) != SQLITE_NOMEM;
    if (!is_whole)
        fail_memory(writer->file.error);
    bool done = is_whole && finish_trees(writer, others, image);
    if (done) {
        set_page_count(image, page_number(writer->file.pages - 1));
        done = page_file_write(&writer->file, 1, (span){image, writer->image_size});
    }
    sqlite3_free(image);
    return done;
}

void bulk_free(bulk_writer *writer) {
    database_close(&writer->image);
    free(writer->uses_source);
    for (int tree = 0; tree < TREE_COUNT; tree++)
        btree_free(&writer->trees[tree]);
}
