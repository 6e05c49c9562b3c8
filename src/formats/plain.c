/* Stockfish's plain training format: an entry runs from a `fen` line to an `e` line. */
#include "chess/fen_text.h"
#include "formats/reader.h"

static bool starts_entry(span line) {
    return span_is(text_take_word(&line), "fen");
}

/* Cuts before the last `fen` line. */
static size_t cut_entries(const layout *shape, const kernel *simd, span text, bool give_up,
                          text_place *place) {
    (void)shape, (void)simd, (void)give_up, (void)place;
    for (size_t end = whole_lines(text); end;) {
        size_t begin = end;
        while (begin && is_line_end(text.data[begin - 1]))
            begin--;
        while (begin && !is_line_end(text.data[begin - 1]))
            begin--;
        if (starts_entry((span){text.data + begin, end - begin}))
            return begin;
        end = begin;
    }
    return 0;
}

/* Extends the record through its `e` line; false if another entry or the end comes first. */
static bool take_entry(reader *in, span *text, record *entry, uint64_t *lines) {
    const char *wanted = in->options->label ? in->options->label : "result";
    while (text->size) {
        span left = *text;
        span raw;
        span line = reader_take_line(in, &left, &raw);
        if (starts_entry(line))
            break;
        *text = left;
        entry->raw.size += raw.size;
        ++*lines;
        span name = text_take_word(&line);
        if (span_is(name, "e"))
            return true;
        if (!in->options->no_labels && span_is(name, wanted))
            entry->label = span_trim(line);
    }
    return false;
}

static void read_entries(reader *in, const chunk *piece) {
    span text = piece->text;
    for (uint64_t number = piece->place.line; text.size; number++) {
        record entry = {.line = number};
        span line = reader_take_line(in, &text, &entry.raw);
        span rest;
        if (is_blank_or_comment(line))
            continue;
        if (!starts_entry(line))
            reader_reject_as(in, &entry, PROBLEM_SYNTAX, line.data, "expected a 'fen' line");
        else if (!take_entry(in, &text, &entry, &number))
            reader_reject_as(in, &entry, PROBLEM_SYNTAX, line.data, "the entry has no 'e' line");
        else if (reader_identify(in, &entry, skip_lead(line), (span){0}, &rest))
            reader_accept(in, &entry);
    }
}

static bool resumes_at(span line, text_place *place) {
    (void)place;
    return starts_entry(line);
}

static size_t skip_entry(const kernel *simd, span text, bool is_last, text_place *place) {
    return skip_lines(simd, text, is_last, place, resumes_at);
}

const form PLAIN_FORM = {"plain", cut_entries, read_entries, skip_entry};
