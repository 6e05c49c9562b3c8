/* Finds the columns that matter. */
#include "forms/pgn/game.h"
#include "forms/table/arrow_table.h"
#include "forms/table/row.h"

#include <stdlib.h>

#define ROWS_SAMPLED 200

static bool is_named(span name, const char *option) {
    return option && span_is(name, option);
}

bool table_depends_on(span name, const read_options *options) {
    return text_is_any(name, FEN_NAMES " moves movetext pgn " VARIANT_NAMES " " START_NAMES) ||
           puzzle_id_name(name) || is_named(name, options->column) ||
           is_named(name, options->moves) || is_named(name, options->label) ||
           is_named(name, options->score) || is_named(name, options->result);
}

table_column *table_column_named(const arrow_table *table, const char *name) {
    for (size_t i = 0; table->columns && i < table->count; i++)
        if (is_named(table->columns[i].name, name) && table->columns[i].kind != CELLS_NESTED)
            return &table->columns[i];
    return NULL;
}

static span name_at(const arrow_table *table, int64_t child) {
    const char *name = table->batches.schema.children[child]->name;
    return span_of(name ? name : "");
}

static bool check_column(const arrow_table *table, const char *name, const char *option) {
    if (!name || table_column_named(table, name))
        return true;
    printer names = {0};
    for (int64_t i = 0; i < table->batches.schema.n_children; i++) {
        if (span_is(name_at(table, i), name))
            fail(table->error, FENDEX_BAD_INPUT,
                 "the column '%s' of %s holds neither text nor numbers", name, table->name);
        print(&names, i ? ", " : "");
        print_span(&names, name_at(table, i));
    }
    fail(table->error, FENDEX_BAD_INPUT, "%s has no column '%s'; --%s takes one of: %.*s",
         table->name, name, option, (int)MIN(names.text.size, 512), buffer_span(&names.text).data);
    buffer_free(&names.text);
    return false;
}

static void add_column(arrow_table *table, table_column added) {
    added.kind = cells_of(added.type);
    added.role = added.kind == CELLS_NESTED ? ROLE_COUNT : role_of(added.name, table->options);
    added.is_weighed = table_depends_on(added.name, table->options);
    added.style = added.role == ROLE_SCORE                       ? AS_SCORE
                  : text_is_any(added.name, DATE_NAMES)          ? AS_DATE
                  : added.is_weighed || added.role != ROLE_COUNT ? AS_WORDS
                                                                 : AS_IT_IS;
    table->has_nested |= added.kind == CELLS_NESTED;
    names_note(&table->names, added.kind == CELLS_NESTED ? span_of("") : added.name);
    table->columns[table->count++] = added;
}

static bool list_columns(arrow_table *table) {
    const struct ArrowSchema *schema = &table->batches.schema;
    const read_options *options = table->options;
    table->columns = allocate((size_t)schema->n_children + 1, sizeof *table->columns, table->error);
    if (!table->columns)
        return false;
    if (strcmp(schema->format, "+s") == 0) {
        for (int64_t i = 0; i < schema->n_children; i++)
            add_column(table, (table_column){schema->children[i], name_at(table, i), i});
        return check_column(table, options->column, "column") &&
               check_column(table, options->moves, "moves") &&
               check_column(table, options->label, "label") &&
               check_column(table, options->score, "score") &&
               check_column(table, options->result, "result");
    }
    add_column(table,
               (table_column){schema, span_of(options->column ? options->column : "fen"), -1});
    if (options->label || options->moves)
        return fail(table->error, FENDEX_BAD_USAGE, "a single column has no label or moves");
    return is_text_kind(cells_of(schema)) ||
           fail(table->error, FENDEX_BAD_INPUT, "the column holds no text");
}

/* The first column that may hold moves to play, from this one of their names on. */
static const char *moves_name(const arrow_table *table, size_t *number) {
    const char *name;
    while ((name = moves_name_at((*number)++, table->options)) && !table_column_named(table, name))
        continue;
    return names_puzzles(&table->names) && !table->options->moves ? NULL : name;
}

bool table_may_have_games(const arrow_table *table) {
    return moves_name(table, &(size_t){0});
}

static const char *usual_label(const arrow_table *table) {
    if (table_column_named(table, "id"))
        return "id";
    if (table->moves)
        return "Site";
    return table->fen == table->columns && table_column_named(table, "move") ? "label" : NULL;
}

static void choose_by_names(arrow_table *table, const char *moves) {
    const read_options *options = table->options;
    chosen_columns chosen = choose_columns(&table->names, moves, options);
    table->fen = table_column_named(table, chosen.fen);
    if (table->fen && !options->column && !table->names.has_fen && !moves) {
        table->fen->name = span_of("fen");
        table->names.has_fen = true;
        chosen = choose_columns(&table->names, moves, options);
    }
    table->moves = table_column_named(table, chosen.moves);
    table->variant = table_column_named(table, chosen.variant);
    table->start = chosen.start == NO_COLUMN ? NULL : &table->columns[chosen.start];
    table->label = table_column_named(table, chosen.label ? chosen.label : usual_label(table));
    table->label_style = table->label ? table->label->style : AS_IT_IS;
    if (table->ranks_by_label && options->label && table->label &&
        table->label->kind == CELLS_PRINTED && table->label_style != AS_SCORE)
        table->label_style = AS_RANK;
    table->seeks_fen = !table->fen && !table->start;
    for (table_column *each = table->columns; each < table->columns + table->count; each++)
        each->is_weighed |= each == table->label || (table->seeks_fen && each->kind == CELLS_TEXT);
}

arrow_table *table_open(struct ArrowArrayStream source, const char *name,
                        const read_options *options, bool ranks_by_label, failure *error) {
    arrow_table *table = failed(error) ? NULL : allocate(1, sizeof *table, error);
    if (!table) {
        batches_end(&(batch_reader){source});
        return NULL;
    }
    *table = (arrow_table){{source}, name, options, error, .ranks_by_label = ranks_by_label};
    if (!batches_begin(&table->batches, name, error) || !list_columns(table)) {
        table_close(table);
        return NULL;
    }
    choose_by_names(table, moves_name(table, &(size_t){0}));
    return table;
}

arrow_table *table_adopt(arrow_table *table, const char *name, const read_options *options) {
    table->name = name;
    table->options = options;
    return table;
}

void table_close(arrow_table *closed) {
    if (!closed)
        return;
    batches_end(&closed->batches);
    free(closed->columns);
    free(closed);
}

/* Of the column's first `most` cells that have text, how many fit. `*filled` counts those cells. */
static size_t count_fitting(const table_column *column, const table_rows *rows, size_t most,
                            bool (*fits)(span text), size_t *filled) {
    size_t fitting = 0;
    char padded[256 + BUFFER_SLACK] = "";
    FOR_EACH_ROW (row, &rows->runs) {
        span text = is_text_kind(column->kind) ? cell_text(CELL_IN(column, row)) : (span){0};
        if (text.size && (*filled)++ < most)
            fitting += fits(span_between(padded, span_copy(padded, span_head(text, 256))));
    }
    return fitting;
}

static bool find_fen_by_content(arrow_table *table, const table_rows *first) {
    for (size_t i = 0; table->columns && i < table->count; i++) {
        table_column *each = &table->columns[i];
        if (each == table->moves || (table->moves && text_is_any(each->name, END_NAMES)) ||
            !count_fitting(each, first, ROWS_SAMPLED, starts_like_placement, &(size_t){0}))
            continue;
        if (table->fen)
            return fail(table->error, FENDEX_BAD_INPUT,
                        "%s has FENs in the columns '%s' and '%s'; pick one with --column",
                        table->name, table->fen->name.data, each->name.data);
        table->fen = each;
    }
    return table->fen || table->moves || check_column(table, "fen", "column");
}

/* In a table of openings, a `Variant` is a variation. */
static bool names_variants(const arrow_table *table, const table_rows *first) {
    const table_column *column = table->variant;
    size_t filled = 0;
    return column && is_text_kind(column->kind) &&
           (count_fitting(column, first, SIZE_MAX, is_variant_name, &filled) || !filled);
}

static bool lay_out(arrow_table *table, const table_rows *first, const char *moves, layout *shape) {
    const read_options *options = table->options;
    choose_by_names(table, moves);
    if (table->seeks_fen && !find_fen_by_content(table, first))
        return false;
    *shape = (layout){.form = &ARROW_READER,
                      .is_empty = !first->runs.size,
                      .has_games = options->has_take && table->moves,
                      .has_puzzles = names_puzzles(&table->names),
                      .has_variants = names_variants(table, first),
                      .label_is_name = true,
                      .labels = {.is_movers = options->pov == POV_MOVER},
                      .map = field_map_new()};
    OWN(own_pointer, shape)->address = table;
    for (size_t i = 0; i < table->count; i++) {
        if (table->columns[i].kind == CELLS_NESTED)
            continue;
        field_map_name_column(&shape->map, i, table->columns[i].name, options);
        if (!table->moves && text_is_any(table->columns[i].name, MOVES_NAMES))
            shape->cure = GAMES_CURE;
    }
    if (table->label && !options->no_labels)
        label_note_part(&shape->labels, 1, table->label->role);
    if (table->start || table->fen)
        cell_name_set(&shape->map.fen_name, (table->start ? table->start : table->fen)->name);
    if (table->moves)
        cell_name_set(&shape->map.played_name, table->moves->name);
    return true;
}

bool table_lay_out(arrow_table *table, table_rows *first, layout *shape) {
    size_t number = 0;
    for (const char *moves; (moves = moves_name(table, &number));) {
        chunk start;
        if (!lay_out(table, first, moves, shape) || !table_make_chunk(table, first, &start))
            return false;
        bool are_played = rows_settle(shape, start, table->options, moves, table->error);
        first->text.text.size = 0;
        if (are_played || (shape->is_empty && !table->fen))
            return !failed(table->error);
    }
    return lay_out(table, first, NULL, shape);
}

bool table_peek(arrow_table *table, layout *shape) {
    table_rows first = {0};
    if (buffer_reserve(&first.runs, sizeof(row_run)) &&
        batches_have_row(&table->batches, table->name, table->error)) {
        row_run taken = batches_take(&table->batches, ROWS_SAMPLED);
        table->batches.left.first = taken.first;
        BUFFER_PUSH(&first.runs, &taken);
    }
    bool done = buffer_ok(&first.runs, table->error) && !failed(table->error) &&
                table_lay_out(table, &first, shape);
    table_rows_free(&first);
    return done;
}
