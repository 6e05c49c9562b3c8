#include "formats/json/members.h"

#include "chess/fen_text.h"
#include "chess/placement.h"

#define LINES_SAMPLED 20

bool json_name_is(reader *in, span name, const char *wanted) {
    return wanted && span_is(json_unescape(name, &in->other_room), wanted);
}

void json_read_record(reader *in, record *read, const json_members *members) {
    span text =
        members->fen.data ? json_unescape(members->fen, &in->fen_room) : span_head(read->raw, 0);
    if (members->fen.data && text.data != members->fen.data)
        read->escaped = members->fen;
    span rest;
    if (in->fen_room.failed ||
        !reader_identify(in, read, text, json_unescape(members->moves, &in->other_room), &rest))
        return;
    read->label = json_unescape(members->label, &in->label_room);
    reader_accept(in, read);
}

void json_reject_token(reader *in, const record *bad, json_token token) {
    problem found;
    span rest = span_head(token.text, 64);
    if (token.kind == JSON_TOO_DEEP)
        problem_set(&found, PROBLEM_TOO_LONG, rest.data, TOO_DEEP_MESSAGE);
    else if (token.kind == JSON_END)
        problem_set(&found, PROBLEM_SYNTAX, rest.data, "the JSON ends inside an object or array");
    else
        problem_set(&found, PROBLEM_SYNTAX, rest.data, "invalid JSON at '%s'",
                    excerpt_of(text_take_line(&rest)).text);
    reader_reject(in, bad, &found);
}

/* What the first value is made of. */
typedef struct {
    const char *puzzle_id;
    bool has_fen, has_moves;
    size_t fen_members;
    size_t placements;
    bool fills_one_line;
} survey;

static survey survey_start(span sample, const char *fen_member) {
    survey seen = {0};
    json_state state = {0};
    span left = sample;
    json_token token;
    do {
        token = json_next(&state, &left);
        bool is_name = token.kind == JSON_NAME;
        if (is_name && !seen.puzzle_id)
            seen.puzzle_id = puzzle_id_name(token.text);
        seen.has_fen |= is_name && span_is(token.text, "FEN");
        seen.has_moves |= is_name && span_is(token.text, "Moves");
        seen.fen_members += is_name && span_is(token.text, fen_member);
        seen.placements +=
            (is_name || token.kind == JSON_STRING) && starts_like_placement(token.text);
    } while (token.kind != JSON_END && state.depth);
    span value = span_between(sample.data, left.data);
    seen.fills_one_line = !state.depth && !span_find(value, '\n') && !span_find(value, '\r');
    return seen;
}

static bool is_json_lines(span sample, const survey *first, const read_options *options) {
    size_t lines = 0;
    size_t objects = 0;
    for (span text = sample; text.size && lines < LINES_SAMPLED;) {
        span line = span_trim(text_take_line(&text));
        lines += !is_blank_or_comment(line);
        objects += span_starts(line, "{") && span_ends(line, "}");
    }
    if (!span_starts(sample, "{") ||
        span_trim(text_take_line(&(span){sample.data, sample.size})).size == 1)
        return false;
    if (lines > 1)
        return first->fills_one_line || objects * 2 >= lines;
    return first->fills_one_line &&
           (first->fen_members == 1 || (!first->placements && options->moves));
}

void json_detect(span sample, const read_options *options, layout *shape) {
    survey first = survey_start(sample, options->column ? options->column : "fen");
    shape->form = is_json_lines(sample, &first, options) ? &JSON_LINES_FORM : &JSON_DOCUMENT_FORM;
    shape->has_puzzles = first.puzzle_id && first.has_fen && first.has_moves;
    shape->label_member = shape->has_puzzles ? first.puzzle_id : "id";
    shape->moves_member = shape->has_puzzles ? "Moves" : NULL;
    if (options->label || options->no_labels)
        shape->label_member = options->no_labels ? NULL : options->label;
    if (options->moves)
        shape->moves_member = options->moves;
}
