#include "record/record.h"

#include "base/text.h"
#include "formats/json/tokens.h"

static bool lies_in(const char *at, span text) {
    return (uintptr_t)at - (uintptr_t)text.data <= text.size;
}

const char *record_origin(const record *of, const char *at) {
    if (lies_in(at, of->raw))
        return at;
    if (!of->escaped.size)
        return of->raw.data;
    return lies_in(at, of->written)
               ? json_escaped_place(of->escaped, (size_t)(at - of->written.data))
               : of->escaped.data;
}

void record_locate(const record *of, const char *at, uint64_t *line, uint64_t *column) {
    at = record_origin(of, at);
    *line = of->line;
    span before = span_between(of->raw.data, at);
    for (span last = text_take_line(&before);; last = text_take_line(&before), ++*line) {
        if (span_end(last) == at) {
            *column = last.size + 1;
            return;
        }
    }
}

void record_append_fixed(buffer *to, const record *of, const key_rules *rules) {
    key_rules exact = {.ep = rules->ep, .chess960 = of->chess960};
    fen parsed;
    problem found;
    if (!of->written.size || !fen_parse(of->written, true, &parsed, &found)) {
        buffer_append(to, of->raw);
        return;
    }
    position_key clean;
    fen_resolve_castling(&parsed, exact.chess960);
    key_make(&parsed.position, &exact, &clean);
    span old = fen_without_clocks(&parsed);
    if (!parsed.fields[FIELD_TURN].size) { /* a side to move would be an invention */
        old = parsed.fields[FIELD_PLACEMENT];
        clean.size = (size_t)(span_find(key_span(&clean), ' ') - clean.text);
    }
    bool is_clean = span_equal(old, key_span(&clean));
    const char *begin = record_origin(of, old.data);
    buffer_append(to, span_between(of->raw.data, begin));
    if (!is_clean)
        buffer_append(to, key_span(&clean));
    buffer_append(
        to, span_between(is_clean ? begin : record_origin(of, span_end(old)), span_end(of->raw)));
}
