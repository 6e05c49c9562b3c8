#include "formats/reader.h"

#include "chess/fen_text.h"
#include "chess/validity.h"

bool reader_reject(reader *in, const record *bad, const problem *found) {
    rejection rejected = {
        .raw = bad->raw, .line = bad->line, .code = found->code, .message = found->message};
    record_locate(bad, found->at, &rejected.fault_line, &rejected.fault_column);
    in->sink.reject(in->sink.context, &rejected);
    return false;
}

bool reader_reject_as(reader *in, const record *bad, problem_code code, const char *at,
                      const char *message) {
    problem found;
    problem_set(&found, code, at, "%s", message);
    return reader_reject(in, bad, &found);
}

bool reader_check_size(reader *in, const record *checked) {
    span text = checked->raw;
    if (text.size <= RECORD_MAX)
        return true;
    while (text.size && is_line_end(text.data[text.size - 1]))
        text.size--;
    return text.size <= RECORD_MAX ||
           reader_reject_as(in, checked, PROBLEM_TOO_LONG, text.data, TOO_LONG_MESSAGE);
}

bool reader_parse(reader *in, record *read, span text, fen *parsed, problem *found) {
    key_rules rules = in->options->rules;
    rules.chess960 = read->chess960;
    if (!key_plainly(text, &rules, &in->keyed, parsed, found))
        return false;
    reader_take_keyed(in, read);
    if (in->options->strict) {
        findings errors;
        errors.count = 0;
        find_errors(parsed, &errors);
        if (errors.count) {
            *found = errors.items[0];
            return false;
        }
    }
    return true;
}

int reader_identify_played(reader *in, record *read, const board *position) {
    const key_rules *rules = &in->options->rules;
    key_make_exact(position, rules->ep, &in->ranks, &in->exact);
    read->played = true;
    read->spelling = key_with_clocks(&in->exact, position);
    const position_key *key = &in->exact;
    if (rules->ignore || rules->symmetry) {
        key_make(position, rules, &in->keyed.room);
        key = &in->keyed.room;
    }
    read->key = key_span(key);
    return key->image;
}

/* Splits `moves e2e4 e7e5 | 0.5` into the list and what follows it. */
static bool take_move_list(span *rest, span *moves) {
    span text = skip_gaps(*rest);
    if (!span_is(first_field(text), "moves"))
        return false;
    size_t size = 5;
    while (size < text.size && !is_one_of(text.data[size], ";|[\""))
        size++;
    *moves = span_from(span_head(text, size), 5);
    *rest = span_from(text, size + span_starts(span_from(text, size), "\""));
    return true;
}

bool reader_identify_plainly(reader *in, record *read, span moves, span *rest) {
    const read_options *options = in->options;
    span text = read->written;
    span listed;
    if (!reader_check_size(in, read))
        return false;
    bool from_start = options->moves && moves.data && !span_trim(text).size;
    fen parsed;
    problem found;
    if (!reader_parse(in, read, from_start ? span_of(START_FEN) : text, &parsed, &found))
        return reader_reject(in, read, &found);
    *rest = parsed.rest;
    if (take_move_list(rest, &listed) && !moves.size)
        moves = listed;
    uint64_t played;
    if (!moves_play(&parsed.position, moves, in->layout->play, &played, &found))
        return reader_reject(in, read, &found);
    if (played)
        reader_identify_played(in, read, &parsed.position);
    return true;
}

size_t whole_lines(span text) {
    size_t size = text.size - span_ends(text, "\r");
    const char *feed = size ? memrchr(text.data, '\n', size) : NULL;
    size_t after_feed = feed ? (size_t)(feed - text.data) + 1 : 0;
    const char *carriage = size ? memrchr(text.data + after_feed, '\r', size - after_feed) : NULL;
    return carriage ? (size_t)(carriage - text.data) + 1 : after_feed;
}

size_t cut_at_line(const layout *shape, const kernel *simd, span text, bool give_up,
                   text_place *place) {
    (void)shape, (void)simd, (void)give_up, (void)place;
    return whole_lines(text);
}

size_t skip_lines(const kernel *simd, span text, bool is_last, text_place *place,
                  bool (*starts_record)(span line, text_place *place)) {
    enum { LINE_HEAD = 256 };
    const char *end = span_end(text);
    for (const char *at = text.data; (at = simd->find_line_end(at, end)) < end;) {
        const char *line = at + text_line_end_size(at, end);
        if (!is_last && end - line < LINE_HEAD)
            return (size_t)(at - text.data);
        span head = span_head(span_between(line, end), LINE_HEAD);
        if (!starts_record || starts_record(text_take_line(&head), place)) {
            place->is_oversize = false;
            return (size_t)(line - text.data);
        }
        at = line;
    }
    return text.size;
}

size_t skip_one_line(const kernel *simd, span text, bool is_last, text_place *place) {
    return skip_lines(simd, text, is_last, place, NULL);
}

bool reader_ok(const reader *in, failure *error) {
    return buffer_ok(&in->items, error) && buffer_ok(&in->boards, error) &&
           buffer_ok(&in->fen_room, error) && buffer_ok(&in->label_room, error) &&
           buffer_ok(&in->other_room, error);
}

void reader_free(reader *in) {
    buffer_free(&in->items);
    buffer_free(&in->boards);
    buffer_free(&in->fen_room);
    buffer_free(&in->label_room);
    buffer_free(&in->other_room);
}
