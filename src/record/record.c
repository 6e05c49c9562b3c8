#include "record/record.h"

#include "base/text.h"

const fields *record_fields(const record *of) {
    record_cache *cache = of->cache;
    if (!cache->has_fields) {
        cache->known = (fields){0};
        if (cache->details && cache->details->fill_fields)
            cache->details->fill_fields(of, &cache->known);
    }
    cache->has_fields = true;
    return &cache->known;
}

span record_field(const record *of, const char *name) {
    const record_details *details = of->cache->details;
    return details && details->named_field ? details->named_field(of, name) : (span){0};
}

void record_find_errors(const record *of, findings *list) {
    const fen *parsed = record_fen(of);
    const kernel *simd = of->cache->simd;
    if (parsed && !(simd && simd->is_plainly_valid(&parsed->position)))
        find_errors(parsed, list);
}

static bool lies_in(const char *at, span text) {
    return (uintptr_t)at - (uintptr_t)text.data <= text.size;
}

const char *record_origin(const record *of, const char *at) {
    if (lies_in(at, of->raw))
        return at;
    if (!of->escaped.size)
        return of->raw.data;
    return lies_in(at, of->written)
               ? of->cache->details->escaped_place(of->escaped, (size_t)(at - of->written.data))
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

/* The four fields of the written FEN without the looser matches. Mostly that is the key itself. */
static span clean_fields(const record *of, const key_rules *rules, position_key *room) {
    if (!of->played && !rules->ignore && !rules->symmetry)
        return of->key;
    key_make(&record_fen(of)->position, &(key_rules){.ep = rules->ep}, room);
    return key_span(room);
}

void record_append_fixed(buffer *to, const record *of, const key_rules *rules) {
    if (!of->written.size || of->key.data == of->written.data) {
        buffer_append(to, of->raw);
        return;
    }
    position_key room;
    span clean = clean_fields(of, rules, &room);
    const fen *parsed = record_fen(of);
    span old = fen_without_clocks(parsed);
    if (!parsed->fields[FIELD_TURN].size) { /* a side to move would be an invention */
        old = parsed->fields[FIELD_PLACEMENT];
        clean = span_between(clean.data, span_find(clean, ' '));
    }
    if (span_equal(old, clean)) {
        buffer_append(to, of->raw);
        return;
    }
    buffer_append(to, span_between(of->raw.data, record_origin(of, old.data)));
    buffer_append(to, clean);
    buffer_append(to, span_between(record_origin(of, span_end(old)), span_end(of->raw)));
}
