/* One JSON object a line. */
#include "chess/fen_text.h"
#include "forms/line_text.h"
#include "forms/table/json_members.h"

/* The deepest analysis has the greatest depth, which is quicker to find than the analysis. */
static span greatest_depth(span line, span first) {
    static const char NAME[] = "\"depth\":";
    uint64_t most = 0;
    text_to_count(first, &most);
    for (const char *at = span_end(first);
         (at = memmem(at, (size_t)(span_end(line) - at), NAME, sizeof NAME - 1));) {
        at += sizeof NAME - 1 + (at[sizeof NAME - 1] == ' ');
        span digits = {at, 0};
        while (is_digit(at[digits.size]))
            digits.size++;
        uint64_t depth = 0;
        first = text_to_count(digits, &depth) && depth > most ? digits : first;
        most = MAX(most, depth);
    }
    return first;
}

static span label_in(reader *in, span line, const wanted_member *label) {
    if (!label->value.data || label->depth < 3)
        return label->value;
    bool is_as_lichess_writes = span_starts(line, "{\"fen\":") && span_ends(line, "}]}") &&
                                memmem(line.data, MIN(line.size, 128), "\",\"evals\":[", 11);
    return is_as_lichess_writes && span_equal(label->name, span_of("depth")) &&
                   !in->options->switches.reads_plainly
               ? greatest_depth(line, label->value)
               : json_of_deepest(in, line, label->name.data, label->value);
}

/* Where a game starts: at a member that says so, else at its `fen`, else at any FEN beside its
 * moves that is not named as its end. */
static span start_of_game(span line, span named_fen) {
    json_members_walk walk = {.left = line};
    span name;
    for (json_token token; (token = json_next_member(&walk, &name)).kind != JSON_END;) {
        if (token.kind != JSON_STRING || !token.text.size)
            continue;
        if (text_is_any(name, START_NAMES))
            return token.text;
        if (!named_fen.data && walk.depth == 1 && !text_is_any(name, END_NAMES) &&
            token.text.size < KEY_ROOM && prose_find_placement(token.text).data == token.text.data)
            named_fen = token.text;
    }
    return named_fen;
}

static void read_line(reader *in, record *read, span line, const wanted_member *sought) {
    wanted_member wanted[WANTED_MEMBERS];
    memcpy(wanted, sought, sizeof wanted);
    json_token end = {JSON_CLOSE, line};
    if (in->options->switches.reads_plainly || !json_find_quickly(line, wanted)) {
        memcpy(wanted, sought, sizeof wanted);
        end = json_find_members(in, line, wanted);
    }
    json_members members = {wanted[WANTED_FEN].value, label_in(in, line, &wanted[WANTED_LABEL]),
                            wanted[WANTED_MOVES].value, line};
    if (json_layout_of(in)->seeks_start && members.moves.data)
        members.fen = start_of_game(line, members.fen);
    bool has_own_moves = json_layout_of(in)->moves_member && !in->layout->has_puzzles;
    problem found;
    if (end.kind != JSON_CLOSE) {
        json_reject_token(in, read, end);
    } else if (members.fen.data || (has_own_moves && members.moves.data)) {
        json_read_record(in, read, &members);
    } else {
        problem_set(&found, PROBLEM_NOT_FEN, line.data,
                    "the line has no member '%s' (%s names another)",
                    excerpt_of(sought[has_own_moves ? WANTED_MOVES : WANTED_FEN].name).text,
                    has_own_moves ? "--moves" : "--column");
        reader_reject(in, read, &found);
    }
}

static uint64_t read_next_line(reader *in, const void *sought, span *text, uint64_t number) {
    record read = {.line = number};
    span line = skip_gaps(take_raw_line(in->options->simd, text, &read.raw));
    if (!is_blank_or_comment(line) && reader_check_size(in, &read))
        read_line(in, &read, line, sought);
    return 1;
}

#define OUTLINES_KEPT 1024

/* Lines are mostly alike but for their values. Where the FEN comes first and is all that is wanted,
 * one with an outline that has been valid needs no parsing. */
static bool find_members(reader *in, span line, wanted_member wanted[WANTED_MEMBERS]) {
    span name = wanted[WANTED_FEN].name;
    span value = span_from(line, name.size + sizeof "{\"\":" - 1);
    value = span_from(value, span_starts(value, " "));
    uint64_t outline = in->outlines.size && !wanted[WANTED_LABEL].name.size &&
                               !wanted[WANTED_MOVES].name.size && span_starts(value, "\"") &&
                               line.data[1] == '"' && line.data[2 + name.size] == '"' &&
                               memcmp(line.data + 2, name.data, name.size) == 0
                           ? in->options->simd->json_outline(line)
                           : 0;
    if (!outline)
        return json_find_quickly(line, wanted);
    uint64_t *kept = &BUFFER_ITEMS(uint64_t, &in->outlines)[outline % OUTLINES_KEPT];
    if (*kept != outline)
        return json_find_quickly(line, wanted) && (*kept = outline);
    value = span_from(value, 1);
    wanted[WANTED_FEN].value = span_between(value.data, span_find(value, '"'));
    return true;
}

static ALWAYS_INLINE bool find_line(reader *in, const void *sought, span *text, tidy_row *found) {
    wanted_member wanted[WANTED_MEMBERS];
    memcpy(wanted, sought, sizeof wanted);
    span left = *text;
    span line = take_raw_line(in->options->simd, &left, &found->raw);
    if (*line.data != '{' || found->raw.size > RECORD_MAX || !find_members(in, line, wanted) ||
        !wanted[WANTED_FEN].value.size || wanted[WANTED_MOVES].value.data)
        return false;
    found->fen = wanted[WANTED_FEN].value;
    found->label = label_in(in, line, &wanted[WANTED_LABEL]);
    if (!row_meets_needs(in, found, (span){0}, (span){0}))
        return false;
    *text = left;
    return true;
}

static void read_lines(reader *in, const chunk *claimed) {
    const json_layout *own = json_layout_of(in);
    const char *names[WANTED_MEMBERS] = {own->fen_member, own->label_member, own->moves_member};
    wanted_member sought[WANTED_MEMBERS];
    for (size_t i = 0; i < WANTED_MEMBERS; i++)
        sought[i] = (wanted_member){names[i] ? span_of(names[i]) : (span){0}, {0}, UNLIMITED};
    if (in->batch && in->options->simd->json_outline && !in->outlines.size &&
        buffer_extend(&in->outlines, OUTLINES_KEPT * sizeof(uint64_t)))
        memset(in->outlines.data, 0, in->outlines.size);
    if (rows_take_batch(in, false))
        rows_read(in, claimed, sought, find_line, read_next_line);
    else
        rows_read(in, claimed, sought, NULL, read_next_line);
}

const form_reader JSON_LINES_READER = {.description = "json",
                                       .traits =
                                           FORM_HAS_COLUMNS | FORM_HAS_NAMED_FIELDS | FORM_IS_ROWS,

                                       .cut = cut_at_line,
                                       .read = read_lines,
                                       .skip = skip_one_line,
                                       JSON_FUNCTIONS};
