#include "forms/columns.h"

void column_list_add(buffer *list, listed_column head, span name, span value) {
    name = name.size > COLUMN_NAME_MAX ? text_head(name, COLUMN_NAME_MAX) : name;
    head.name_size = (uint8_t)name.size;
    head.value_size = (uint32_t)value.size;
    char *room = buffer_extend(list, sizeof head + name.size + value.size);
    if (room)
        span_copy(span_copy((char *)memcpy(room, &head, sizeof head) + sizeof head, name), value);
}

bool column_value_is_lacking(column_value value) {
    if (value.kind == CARRIED_OPERANDS || (value.text.size && is_digit(value.text.data[0])))
        return false;
    return is_missing_text(value.text) || span_equal(value.text, span_of("????.??.??"));
}

bool names_an_id(span name) {
    return span_is(name, "id") || span_ends(name, "Id") || span_ends(name, "ID") ||
           span_ends(name, "_id") || span_ends(name, " id");
}

uint32_t column_name_hash(span name) {
    uint32_t hash = 0;
    for (size_t i = 0; i < name.size; i++)
        hash = (hash ^ ((uint8_t)name.data[i] | 0x20U)) * 0x9E3779B1;
    return hash ^ hash >> 16;
}

static bool is_named(const table_entry *column, span name) {
    if (column->name_size != name.size || memcmp(column->name, name.data, name.size) == 0)
        return column->name_size == name.size;
    for (size_t i = 0; i < name.size; i++)
        if (to_lower(column->name[i]) != to_lower(name.data[i]))
            return false;
    return true;
}

size_t columns_find(const column_table *in, span name) {
    size_t next = carried_count(in) ? in->chains[column_name_hash(name) % COUNT_OF(in->chains)] : 0;
    while (next && !is_named(column_at(in, next - 1), name))
        next = column_at(in, next - 1)->earlier;
    return next ? next - 1 : NO_COLUMN;
}

/* Neighbouring cells are mostly neighbouring columns, so `guess` is tried first. */
static size_t find_column(const column_table *in, span name, size_t guess) {
    return guess < carried_count(in) && is_named(column_at(in, guess), name)
               ? guess
               : columns_find(in, name);
}

/* ---- From a record to its list ---- */

typedef struct {
    const carry_rule *how;
    const record *of;
    buffer *list;
    size_t number;                            /* of the cell */
    unsigned roles;                           /* that a cell before it has taken */
    uint64_t found[CARRIED_COLUMNS_MAX / 64]; /* of the wanted ones */
} listing;

static bool is_label(const listing *l, const named_cell *each) {
    const reader *in = reader_of(l->of);
    bool is_name = l->how->writer->writes_label ? in->layout->label_is_name : is_named_by_label(in);
    return is_name ? span_equal(each->value, l->of->label) : span_is(each->name, "id");
}

static bool is_clock(const named_cell *each) {
    return each->kind == CARRIED_OPERANDS && each->name.size == 4 &&
           text_is_any(each->name, "hmvc fmvn");
}

/* Whether the writer has a place of its own for all that the cell says. */
static bool is_field(listing *l, const named_cell *each) {
    const form_writer *writer = l->how->writer;
    unsigned bit = 1U << each->role;
    if (each->makes_position)
        return true;
    if (each->role == ROLE_COUNT && is_clock(each))
        return !writer->writes_move_sets;
    if (each->role == ROLE_COUNT)
        return !writer->keeps_games && is_label(l, each) &&
               (text_is_any(each->name, "id label") || puzzle_id_name(each->name));
    if (each->role == ROLE_STATUS || (reader_of(l->of)->layout->map.refused & bit) ||
        ((l->roles & bit) && each->value.size))
        return false;
    l->roles |= each->value.size ? bit : 0;
    if (each->role < ROLE_MOVE || writer->writes_move_sets)
        return true;
    if (each->role == ROLE_MOVE)
        return span_is(each->name, "move");
    return each->role != ROLE_AVOIDED && (l->how->options->has_solutions || writer->keeps_games);
}

/* A name that the output's reader gives a meaning may stay only on a cell that had it in the input.
 */
static bool had_meaning(const listing *l, const named_cell *each) {
    const layout *shape = reader_of(l->of)->layout;
    if (each->name.size == 7 && span_is(each->name, "Variant"))
        return shape->has_variants || !shape->form->each_cell ||
               l->of->cache->details->named_field != shape->form->details.named_field;
    if (each->role == ROLE_COUNT)
        return is_clock(each) || ((shape->form->traits & FORM_HAS_COLUMNS) &&
                                  text_is_any(each->name, "pgn movetext rules"));
    return !each->makes_position && (each->role != ROLE_MOVES || !l->how->writer->writes_move_sets);
}

static unsigned bonds_of(const named_cell *each) {
    return each->makes_position || each->role == ROLE_MOVES ? BOUND_TO_IMAGE | BOUND_TO_WRITTEN
           : each->role == ROLE_LINE                        ? BOUND_TO_IMAGE | BOUND_TO_SCORE
           : each->role == ROLE_COUNT || each->role == ROLE_STATUS ? 0
                                                                   : BOUND_TO_IMAGE;
}

static void list_cell(void *context, const named_cell *each) {
    listing *l = context;
    char numbered[32];
    span name = each->name;
    l->number++;
    if (!name.size)
        name = span_between(numbered, text_write_count(stpcpy(numbered, "column_"), l->number));
    if (l->how->wanted) {
        size_t number = find_column(l->how->wanted, name, 0);
        if (number == NO_COLUMN)
            return;
        l->found[number / 64] |= (uint64_t)1 << number % 64;
    } else if ((!l->how->options->has_only_columns && is_field(l, each)) ||
               (!each->name.size && !each->value.size)) {
        return;
    }
    column_list_add(l->list,
                    (listed_column){.kind = (uint8_t)each->kind,
                                    .bonds = (uint8_t)bonds_of(each),
                                    .had_no_meaning = !had_meaning(l, each)},
                    name, each->value);
}

static void list_tags(listing *l) {
    buffer *room = &reader_of(l->of)->tags_room;
    room->size = 0;
    l->of->cache->details->append_tags(l->of, room);
    for (span tags = buffer_span(room); tags.size && !room->failed;) {
        span name = take_terminated(&tags);
        span value = take_terminated(&tags);
        list_cell(l, &(named_cell){name, value, CARRIED_UNTYPED,
                                   span_is(name, "Result") ? ROLE_RESULT : ROLE_COUNT,
                                   text_is_any(name, "FEN SetUp")});
    }
}

void columns_list(const carry_rule *how, const record *of, buffer *list) {
    const layout *shape = reader_of(of)->layout;
    const record_details *details = of->cache->details;
    listing l;
    l.how = how, l.of = of, l.list = list, l.number = l.roles = 0;
    if (how->wanted)
        memset(l.found, 0, sizeof l.found);
    /* A row with a whole game in one cell has that game's tags too. */
    if (shape->form->each_cell && !reader_of(of)->has_tags_in_cell)
        shape->form->each_cell(of, list_cell, &l);
    else if (details->append_tags)
        list_tags(&l);
    /* These are nested members, numbered cells and the like. */
    for (size_t i = 0; i < carried_count(how->wanted); i++) {
        const char *name = column_at(how->wanted, i)->name;
        if (!(l.found[i / 64] >> i % 64 & 1))
            column_list_add(list, (listed_column){0}, span_of(name), record_field(of, name));
    }
    bool is_remark = !l.number && !shape->label_is_name && of->label.size;
    if (is_remark && !how->wanted && !how->writer->writes_label && !record_fields(of)->has)
        column_list_add(list, (listed_column){.kind = CARRIED_TEXT}, span_of("c0"), of->label);
}

/* ---- From lists to a table ---- */

/* Text is a number only where JSON would write it so, which keeps 007 and +5 as they are. */
static column_type type_of(column_value value) {
    if (value.kind == CARRIED_TEXT || value.kind == CARRIED_NESTED)
        return value.text.size ? COLUMN_TEXT : COLUMN_EMPTY;
    span text = span_from(value.text, span_starts(value.text, "-"));
    size_t whole = text_leading_digits(text);
    span rest = span_from(text, whole);
    if (!whole || whole > 18 || (whole > 1 && text.data[0] == '0'))
        return value.kind != CARRIED_OPERANDS && is_missing_text(value.text) ? COLUMN_EMPTY
                                                                             : COLUMN_TEXT;
    if (!rest.size)
        return COLUMN_WHOLE;
    bool has_decimals = rest.size > 1 && rest.data[0] == '.' &&
                        text_leading_digits(span_from(rest, 1)) == rest.size - 1;
    /* A double would lose what comes after 17 significant digits. */
    while (has_decimals && text.size > 18 && (text.data[0] == '0' || text.data[0] == '.'))
        text = span_from(text, 1);
    if (has_decimals && text.size > 18)
        return COLUMN_TEXT;
    return has_decimals || value.kind == CARRIED_LITERAL ? COLUMN_DECIMAL : COLUMN_TEXT;
}

void columns_add_name(column_table *to, span name) {
    if (BUFFER_COUNT(table_entry, &to->entries) == CARRIED_COLUMNS_MAX) {
        to->is_too_wide = true;
        return;
    }
    if (!to->entries.size)
        memset(to->chains, 0, sizeof to->chains);
    name = span_head(name, COLUMN_NAME_MAX);
    uint16_t *chain = &to->chains[column_name_hash(name) % COUNT_OF(to->chains)];
    table_entry added = {.name_size = name.size, .earlier = *chain};
    span_copy(added.name, name);
    BUFFER_PUSH(&to->entries, &added);
    *chain = to->entries.failed ? *chain : (uint16_t)carried_count(to);
}

static bool is_taken(const carry_rule *how, span name) {
    return (!how->options->has_only_columns && text_is_any(name, how->writer->own_columns)) ||
           (how->options->has_counts && span_is(name, "count")) ||
           (how->options->has_solutions && how->writer->writes_label && span_is(name, "solution"));
}

/* The column of a cell, or else NO_COLUMN and the name that a new one should have. `values` may be
 * NULL, and otherwise tells the columns that earlier cells have taken. */
static size_t column_for(const carry_rule *how, const column_table *table, span *name, size_t guess,
                         const column_value *values, char room[COLUMN_NAME_MAX + 1]) {
    for (;;) {
        size_t number = find_column(table, *name, guess);
        bool is_free =
            number == NO_COLUMN ? !is_taken(how, *name) : !values || !values[number].text.data;
        if (is_free || name->size == COLUMN_NAME_MAX)
            return number;
        memmove(room, name->data, name->size);
        room[name->size] = '_';
        *name = (span){room, name->size + 1};
    }
}

static column_value *clear_values(buffer *values, size_t count) {
    values->size = 0;
    column_value *cleared = buffer_extend(values, count * sizeof *cleared);
    return cleared ? memset(cleared, 0, count * sizeof *cleared) : NULL;
}

void columns_survey(const carry_rule *how, column_table *table, span list, buffer *values) {
    char room[COLUMN_NAME_MAX + 1];
    size_t number = 0;
    clear_values(values, carried_count(table));
    for (const listed_column *each; !values->failed && (each = column_list_take(&list)); number++) {
        span name = listed_name(each);
        column_value value = {listed_value(each), each->kind};
        number = column_for(how, table, &name, number, BUFFER_ITEMS(column_value, values), room);
        if (number == NO_COLUMN) {
            number = carried_count(table);
            columns_add_name(table, name);
            BUFFER_PUSH(values, &value);
            if (number == carried_count(table) || values->failed)
                return;
        }
        table_entry *column = column_at(table, number);
        BUFFER_ITEMS(column_value, values)[number] = value;
        if (each->had_no_meaning && !column->is_checked) {
            column->is_checked = true;
            column->is_misread = !how->options->has_only_columns &&
                                 text_is_any(name, how->writer->meaningful_columns);
        }
        column->is_needed = column->is_needed || !column_value_is_lacking(value);
        if (column->type == COLUMN_TEXT)
            continue;
        column_type type = type_of(value);
        /* Round 1.10 is not round 1.1, and an id is a name. */
        bool is_name = type && !column->type && value.kind == CARRIED_UNTYPED &&
                       (span_is(name, "Round") || span_is(name, "id") || span_ends(name, "Id"));
        column->type = is_name ? COLUMN_TEXT : MAX(column->type, type);
    }
}

void columns_join(column_table *to, const column_table *more) {
    to->is_too_wide |= more->is_too_wide;
    for (size_t i = 0, number = 0; i < carried_count(more); i++, number++) {
        const table_entry *next = column_at(more, i);
        span name = {next->name, next->name_size};
        if ((number = find_column(to, name, number)) == NO_COLUMN) {
            number = carried_count(to);
            columns_add_name(to, name);
        }
        if (number == carried_count(to))
            return;
        column_at(to, number)->type = MAX(column_at(to, number)->type, next->type);
        column_at(to, number)->is_needed |= next->is_needed;
        column_at(to, number)->is_misread |= next->is_misread;
    }
    for (size_t i = 0; i < carried_count(to); i++) {
        table_entry *column = column_at(to, i);
        for (size_t size = column->name_size;
             column->is_misread && size < COLUMN_NAME_MAX &&
             columns_find(to, (span){column->name, size}) != NO_COLUMN;)
            column->name[size++] = '_';
    }
}

void columns_place(const carry_rule *how, const column_table *table, span list, buffer *values) {
    char room[COLUMN_NAME_MAX + 1];
    column_value *all = clear_values(values, carried_count(table));
    size_t number = 0;
    for (const listed_column *each; all && (each = column_list_take(&list)); number++)
        if ((number = column_for(how, table, (span[]){listed_name(each)}, number, all, room)) !=
            NO_COLUMN)
            all[number] = (column_value){listed_value(each), each->kind};
}

bool columns_fill(const carry_rule *how, const column_table *table, span list, buffer *values) {
    char room[COLUMN_NAME_MAX + 1];
    column_value *all = BUFFER_ITEMS(column_value, values);
    bool has_filled = false;
    size_t number = 0;
    for (const listed_column *each; !values->failed && (each = column_list_take(&list)); number++) {
        number = column_for(how, table, (span[]){listed_name(each)}, number, NULL, room);
        if (number != NO_COLUMN && column_value_is_lacking(all[number])) {
            all[number] = (column_value){listed_value(each), each->kind};
            has_filled = true;
        }
    }
    return has_filled;
}
