/* What the forms share: from a record's FEN and moves to its key, or to a rejection. */
#pragma once

#include "base/text.h"
#include "formats/form.h"

/* Takes the next line off `text` as a record's raw bytes, and returns it without its line end. */
static inline span reader_take_line(const reader *in, span *text, span *raw) {
    const char *end = span_end(*text);
    span line = span_between(text->data, in->options->simd->find_line_end(text->data, end));
    *raw = (span){line.data, line.size + text_line_end_size(line.data + line.size, end)};
    *text = span_from(*text, raw->size);
    return line;
}

/* These return false. */
bool reader_reject(reader *in, const record *bad, const problem *found);
bool reader_reject_as(reader *in, const record *bad, problem_code code, const char *at,
                      const char *message);

/* False, after rejecting it, for a record past the size limit. */
bool reader_check_size(reader *in, const record *checked);

/* Parses a record's FEN plainly, and applies --strict. Sets the record's key and spelling. */
bool reader_parse(reader *in, record *read, span text, fen *parsed, problem *found);

static inline void reader_take_keyed(const reader *in, record *read) {
    read->key = in->keyed.key;
    read->spelling = in->keyed.spelling;
    read->dropped = in->keyed.dropped;
}

bool reader_identify_plainly(reader *in, record *read, span moves, span *rest);

/* Sets the key of the FEN in `text`, or of the position after `moves` or after a `moves` list that
 * follows the FEN. `rest` receives what follows. False after a rejection. */
static ALWAYS_INLINE bool reader_identify(reader *in, record *read, span text, span moves,
                                          span *rest) {
    const read_options *options = in->options;
    read->written = text;
    read->chess960 = options->rules.chess960;
    if (moves.size || options->strict || !options->simd || read->raw.size > RECORD_MAX ||
        !options->simd->key_tidy_fen(text, &options->rules, &in->keyed))
        return reader_identify_plainly(in, read, moves, rest);
    *rest = in->keyed.rest;
    if (rest->size > 1 && to_lower(rest->data[1]) == 'm')
        return reader_identify_plainly(in, read, moves, rest);
    reader_take_keyed(in, read);
    return true;
}

/* Sets the key and spelling of a position reached by moves. Returns the key's image. */
int reader_identify_played(reader *in, record *read, const board *position);

static inline void reader_accept(reader *in, const record *accepted) {
    in->sink.accept(in->sink.context, accepted);
}

#define TOO_LONG_MESSAGE "the record is longer than 16 MiB"
#define TOO_DEEP_MESSAGE "the nesting is deeper than 256"
