#include "chess/fen_text.h"

#include "base/text.h"

/* The last byte of a character from U+2000 to U+203F, or 0. */
static unsigned punctuation(span text) {
    return text.size >= 3 && span_starts(text, "\xE2\x80") ? (unsigned char)text.data[2] : 0;
}

size_t dash_size(span text) {
    if (span_starts(text, "-"))
        return 1;
    unsigned last = punctuation(text);
    return (last >= 0x90 && last <= 0x95) || span_starts(text, "\xE2\x88\x92") ? 3 : 0;
}

size_t quote_size(span text) {
    if (text.size && (text.data[0] == '"' || text.data[0] == '\'' || text.data[0] == '`'))
        return 1;
    unsigned last = punctuation(text);
    return last >= 0x98 && last <= 0x9E ? 3 : 0;
}

static size_t gap_size(span text) {
    if (!text.size)
        return 0;
    if (is_space(text.data[0]) || text.data[0] == '_')
        return 1;
    if (span_starts(text, "\xC2\xA0"))
        return 2;
    /* A byte-order mark lands inside a file when two are joined. */
    return span_starts(text, "%20") || punctuation(text) == 0xAF || span_starts(text, UTF8_BOM) ? 3
                                                                                                : 0;
}

span skip_gaps(span text) {
    for (size_t size = gap_size(text); size; size = gap_size(text))
        text = span_from(text, size);
    return text;
}

static bool ends_field(span text) {
    char first = text.data[0];
    return first == ';' || first == ',' || first == '|' || first == '[' || !first ||
           gap_size(text) || quote_size(text);
}

/* A letter, digit or slash. Their order in a placement is random, so this must not branch. */
static bool is_ordinary(char c) {
    return ((unsigned char)(c - '/') <= '9' - '/') +
           ((unsigned char)((c | 0x20) - 'a') <= 'z' - 'a');
}

span first_field(span text) {
    size_t size = 0;
    for (; size < text.size; size++) {
        if (!is_ordinary(text.data[size]) && ends_field(span_from(text, size)))
            break;
    }
    return span_head(text, size);
}

static size_t keyword_size(span text) {
    size_t size = 0;
    while (size < text.size && size <= 8 && is_letter(text.data[size]))
        size++;
    span after = span_from(text, size);
    bool has_colon = span_starts(after, ":");
    if (size < 3 || !(has_colon || gap_size(after)))
        return 0;
    return text_is_any(span_head(text, size), "fen epd pos position") ? size + has_colon : 0;
}

span skip_lead(span text) {
    for (;;) {
        text = skip_gaps(text);
        size_t size = quote_size(text) + keyword_size(text);
        if (!size)
            return text;
        text = span_from(text, size);
    }
}

bool is_blank_or_comment(span line) {
    while (line.size && !line.data[line.size - 1])
        line.size--;
    line = skip_gaps(line);
    return !line.size || line.data[0] == '#' || span_starts(line, "//") ||
           (span_starts(line, "```") && !span_find(line, '/'));
}
