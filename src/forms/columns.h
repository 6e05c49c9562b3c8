/* A record's other columns: its cells, members, opcodes and tags beyond the fields that a writer
 * has places for. Each record gives them as a list. A table names all that a job's records have,
 * in the order of their first appearance, and a writer gets one value for each of its columns. */
#pragma once

#include "forms/field_map.h"

#define CARRIED_COLUMNS_MAX 1024
#define COLUMN_NAME_MAX 255
#define FIELD_COLUMN_NAMES "fen score mate result move label"
/* In a table, the columns above come first, and so leave the other names of their fields free. */
#define MEANINGFUL_COLUMN_NAMES "Variant rules winner line solution moves pgn movetext"

/* What a value is true of, so that --fill takes it only for a record that has the same. */
enum {
    BOUND_TO_IMAGE = 1,   /* moves, squares and scores */
    BOUND_TO_WRITTEN = 2, /* moves: to the FEN that they start from */
    BOUND_TO_SCORE = 4    /* what a search says beside its score */
};

/* A list is a run of these, each followed by its name and its value. */
typedef struct __attribute__((packed, may_alias)) {
    uint32_t value_size;
    uint8_t name_size;
    uint8_t kind;  /* a carried_kind */
    uint8_t bonds; /* a list has those that its cell's role tells, and a record's values all */
    bool had_no_meaning; /* in its input, beyond its value */
} listed_column;

static inline span listed_name(const listed_column *of) {
    return (span){(const char *)(of + 1), of->name_size};
}

static inline span listed_value(const listed_column *of) {
    return (span){span_end(listed_name(of)), of->value_size};
}

static inline span listed_bytes(const listed_column *of) {
    return (span){(const char *)of, sizeof *of + of->name_size + of->value_size};
}

/* NULL at the end. */
static inline const listed_column *column_list_take(span *list) {
    const listed_column *next = list->size ? (const listed_column *)list->data : NULL;
    if (next)
        *list = span_from(*list, listed_bytes(next).size);
    return next;
}

void column_list_add(buffer *list, listed_column head, span name, span value);

/* Each type holds the values of those before it. */
typedef enum { COLUMN_EMPTY, COLUMN_WHOLE, COLUMN_DECIMAL, COLUMN_TEXT } column_type;

typedef struct {
    char name[COLUMN_NAME_MAX + 1]; /* as it is written */
    size_t name_size; /* as lists have it, without the underscores of one that would be misread */
    uint16_t earlier; /* in its chain, from 1 */
    bool is_misread;  /* the output's reader would take it for something that it is not */
    bool is_checked;  /* for that */
    column_type type;
    bool is_needed; /* some record has a value in it */
} table_entry;

typedef struct column_table {
    buffer entries;
    bool is_too_wide;
    uint16_t chains[512]; /* by the name's hash; stale while there are no entries */
} column_table;

typedef struct column_value {
    span text;
    carried_kind kind;
} column_value;

/* An EPD operation is there also without operands. */
static inline bool column_value_is_there(column_value value) {
    return value.text.size || value.kind == CARRIED_OPERANDS;
}

/* True also for the words that stand for nothing, such as NA and PGN's ????.??.?? */
bool column_value_is_lacking(column_value value);

/* `of` may be NULL. */
static inline size_t carried_count(const column_table *of) {
    return of ? BUFFER_COUNT(table_entry, &of->entries) : 0;
}

static inline table_entry *column_at(const column_table *of, size_t number) {
    return &BUFFER_ITEMS(table_entry, &of->entries)[number];
}

static inline span column_name(const column_table *of, size_t number) {
    const table_entry *column = column_at(of, number);
    return (span){column->name, column->is_misread ? strlen(column->name) : column->name_size};
}

/* In any letter case; NO_COLUMN where there is none. */
size_t columns_find(const column_table *in, span name);
uint32_t column_name_hash(span name);

/* As `id`, `GameId` and `game_id`. */
bool names_an_id(span name);

static inline column_type column_type_at(const column_table *of, size_t number) {
    return column_at(of, number)->type ? column_at(of, number)->type : COLUMN_TEXT;
}

/* An EPD record's name is its `id`, whichever opcode --label picks. */
static inline bool is_named_by_label(const reader *in) {
    return in->layout->label_is_name &&
           (in->layout->form != &LINES_READER || is_digit(in->options->label[0]));
}

/* What decides which cells are other columns, and what they are called. */
typedef struct {
    const form_writer *writer;
    const write_options *options;
    const column_table *wanted; /* NULL for all */
} carry_rule;

/* Appends the record's other columns to `list`. */
void columns_list(const carry_rule *how, const record *of, buffer *list);

/* Adds a list's columns to the table. A name that the writer uses itself, or that the list has
 * twice, gets an underscore. `values` is room to work in. */
void columns_survey(const carry_rule *how, column_table *table, span list, buffer *values);
void columns_join(column_table *to, const column_table *more);
void columns_add_name(column_table *to, span name);

/* Sets `values` to a column_value for each column of a table that has surveyed the list. */
void columns_place(const carry_rule *how, const column_table *table, span list, buffer *values);

/* The same, but only where `values` lacks one. Returns whether it has set any. */
bool columns_fill(const carry_rule *how, const column_table *table, span list, buffer *values);
