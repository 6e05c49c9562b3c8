/* The rows of positions and repeats. */
#include "index/store/codec.h"
#include "index/store/pages/cell.h"

enum { SOURCE, LINE, CUT, TAIL, LABEL, STEP, GAME, PLY };

#define OCCURRENCE_TYPES                                                                           \
    "source INTEGER, line INTEGER, cut INTEGER, tail TEXT, label TEXT, step INTEGER,"              \
    " game INTEGER, ply INTEGER"

/* The bits of `step`. A branch has the line 0. */
enum {
    STEP_PLAYED = 1,
    STEP_COUNTS_MOVE = 2,
    STEP_RESULT = 2,
    STEP_MOVE = 4,
    STEP_SIDE_LINE = 19,
    STEP_RATING = 20
};

/* A brief row ends after `cut`. Its `line` is its game and rating, negated, and `cut` has these. */
enum { BRIEF_GAME = 12 };
enum {
    BRIEF_RESULT = 12,
    BRIEF_PLY = 14,
    BRIEF_HALFMOVE = 23,
    BRIEF_PROMOTION = 30,
    BRIEF_MOVES_BEFORE = 33
};

static ALWAYS_INLINE uint64_t step_of(const occurrence *of) {
    uint64_t counted =
        STEP_COUNTS_MOVE | (uint64_t)of->result << STEP_RESULT | (uint64_t)of->next << STEP_MOVE;
    return (of->played ? STEP_PLAYED : 0) | (of->counts_move ? counted : 0) |
           (uint64_t)of->in_side_line << STEP_SIDE_LINE | (uint64_t)of->rating << STEP_RATING;
}

static ALWAYS_INLINE uint64_t take_clock(span *tail) {
    uint64_t clock = 0;
    size_t size = 1;
    for (; size < tail->size && is_digit(tail->data[size]); size++)
        clock = clock * 10 + (uint64_t)(tail->data[size] - '0');
    *tail = span_from(*tail, MIN(size, tail->size));
    return clock;
}

/* False where the occurrence needs a full row. One that was played has two clean clocks. */
static ALWAYS_INLINE bool pack_briefly(const occurrence *of, int64_t *line, uint64_t *cut) {
    if (!of->is_brief || !of->played || of->cut || of->in_side_line || !is_record(of) ||
        of->ply > 511 || (of->counts_move && !of->next) || !span_starts(of->tail, " "))
        return false;
    span tail = of->tail;
    uint64_t halfmove = take_clock(&tail);
    uint64_t moves_before = take_clock(&tail) - (of->ply / 2 + 1);
    uint64_t counted = (of->next & 0xFFFU) | (uint64_t)of->result << BRIEF_RESULT |
                       (uint64_t)(of->next >> 12) << BRIEF_PROMOTION;
    *line = -(int64_t)(of->game << BRIEF_GAME | of->rating);
    *cut = (of->counts_move ? counted : 0) | of->ply << BRIEF_PLY | halfmove << BRIEF_HALFMOVE |
           moves_before << BRIEF_MOVES_BEFORE;
    return !tail.size && halfmove < 128 && moves_before < 1U << 24;
}

static ALWAYS_INLINE uint64_t line_of(const occurrence *of) {
    return is_record(of) ? of->line : 0;
}

/* A record may stop early; SQLite reads its other columns as NULL. */
static ALWAYS_INLINE size_t columns_of(const occurrence *of) {
    return 1 + (size_t)(of->game ? PLY : step_of(of) ? STEP : of->label.size ? LABEL : TAIL);
}

static ALWAYS_INLINE char *write_full(row_writer *row, const occurrence *of) {
    size_t columns = columns_of(of);
    row_count(row, line_of(of));
    row_count(row, of->cut);
    row_text(row, of->tail);
    if (of->label.size)
        row_bytes(row, of->label);
    else if (columns > LABEL)
        row_null(row);
    if (columns > STEP)
        row_count(row, step_of(of));
    if (columns > GAME) {
        row_count(row, of->game);
        row_count(row, of->ply);
    }
    return row->value;
}

typedef struct {
    bool is_brief;
    int64_t line;
    uint64_t cut;
    size_t type_bytes;
} row_plan;

static ALWAYS_INLINE row_plan plan_row(const occurrence *of) {
    row_plan plan = {0};
    plan.is_brief = pack_briefly(of, &plan.line, &plan.cut);
    plan.type_bytes = plan.is_brief
                          ? CUT + 1
                          : columns_of(of) + text_type_extra(of->tail) + text_type_extra(of->label);
    return plan;
}

static ALWAYS_INLINE char *write_occurrence(row_writer *row, const occurrence *of, row_plan plan) {
    row_count(row, of->source);
    if (!plan.is_brief)
        return write_full(row, of);
    row_integer(row, plan.line);
    row_count(row, plan.cut);
    return row->value;
}

char *layout_write_position(char *to, span key, uint64_t count, const occurrence *first) {
    row_plan plan = first ? plan_row(first) : (row_plan){0};
    row_writer row = row_begin(to, POSITION_OCCURRENCE + text_type_extra(key) + plan.type_bytes);
    row_null(&row);
    row_text(&row, key);
    row_count(&row, count);
    return first ? write_occurrence(&row, first, plan) : row.value;
}

char *layout_write_repeat(char *to, int64_t id, uint64_t number, const occurrence *repeat) {
    row_plan plan = plan_row(repeat);
    row_writer row = row_begin(to, REPEAT_OCCURRENCE + plan.type_bytes);
    row_integer(&row, id);
    row_count(&row, number);
    return write_occurrence(&row, repeat, plan);
}

void layout_occurrence_values(const occurrence *of, sql_value *values) {
    row_plan plan = plan_row(of);
    values[SOURCE] = number_value(of->source);
    values[LINE] = number_value(plan.is_brief ? (uint64_t)plan.line : line_of(of));
    values[CUT] = number_value(plan.is_brief ? plan.cut : of->cut);
    if (plan.is_brief)
        return;
    values[TAIL] = string_value(of->tail);
    values[LABEL] = text_value(of->label);
    const uint64_t numbers[] = {step_of(of), of->game, of->ply};
    for (size_t column = STEP; column < columns_of(of); column++)
        values[column] = number_value(numbers[column - STEP]);
}

static void read_briefly(const stored_value *values, occurrence *read, char room[CLOCKS_ROOM]) {
    uint64_t game = -(uint64_t)values[LINE].number;
    uint64_t cut = (uint64_t)values[CUT].number;
    *read = (occurrence){.source = (uint64_t)values[SOURCE].number,
                         .game = game >> BRIEF_GAME,
                         .ply = cut >> BRIEF_PLY & 511,
                         .played = true,
                         .counts_move = cut & 0xFFF,
                         .result = cut >> BRIEF_RESULT & 3,
                         .next = (uint16_t)((cut & 0xFFF) | (cut >> BRIEF_PROMOTION & 7) << 12),
                         .rating = game & RATING_MAX,
                         .is_brief = true};
    room[0] = ' ';
    char *end = text_write_count(room + 1, cut >> BRIEF_HALFMOVE & 127);
    *end++ = ' ';
    read->tail =
        span_between(room, text_write_count(end, read->ply / 2 + 1 + (cut >> BRIEF_MOVES_BEFORE)));
}

void layout_read_occurrence(const stored_value *values, occurrence *read, char room[CLOCKS_ROOM]) {
    if (values[LINE].number < 0) {
        read_briefly(values, read, room);
        return;
    }
    uint64_t step = (uint64_t)values[STEP].number;
    *read = (occurrence){.source = (uint64_t)values[SOURCE].number,
                         .line = (uint64_t)values[LINE].number,
                         .cut = (uint64_t)values[CUT].number,
                         .tail = values[TAIL].bytes,
                         .label = values[LABEL].bytes,
                         .game = (uint64_t)values[GAME].number,
                         .ply = (uint64_t)values[PLY].number,
                         .kind = values[LINE].number ? OCCURRENCE_RECORD : OCCURRENCE_BRANCH,
                         .played = step & STEP_PLAYED,
                         .counts_move = step & STEP_COUNTS_MOVE,
                         .result = step >> STEP_RESULT & 3,
                         .next = step >> STEP_MOVE & 0x7FFF,
                         .rating = step >> STEP_RATING & RATING_MAX,
                         .in_side_line = step >> STEP_SIDE_LINE & 1};
}

#define TEXT_COLUMNS (1U << TAIL | 1U << LABEL)

const table_shape POSITION_TABLE = {
    .name = "fx_position",
    .definition = "CREATE TABLE fx_position(id INTEGER PRIMARY KEY, key TEXT,"
                  " count INTEGER, " OCCURRENCE_TYPES ")",
    .range_query =
        "SELECT id, key, count, " OCCURRENCE_COLUMNS " FROM fx_position WHERE id BETWEEN ? AND ?",
    .insertion = "INSERT INTO fx_position VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    .columns = POSITION_OCCURRENCE + PLY + 1,
    .text_columns = 1U << POSITION_KEY | TEXT_COLUMNS << POSITION_OCCURRENCE};

const table_shape REPEAT_TABLE = {
    .name = "fx_repeat",
    .definition = "CREATE TABLE fx_repeat(position_id INTEGER, n INTEGER, " OCCURRENCE_TYPES
                  ", PRIMARY KEY(position_id, n)) WITHOUT ROWID",
    .range_query = "SELECT position_id, n, " OCCURRENCE_COLUMNS
                   " FROM fx_repeat WHERE position_id BETWEEN ? AND ?",
    .insertion = "INSERT INTO fx_repeat VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
    .is_index = true,
    .columns = REPEAT_OCCURRENCE + PLY + 1,
    .text_columns = TEXT_COLUMNS << REPEAT_OCCURRENCE};
