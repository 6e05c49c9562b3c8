#include "forms/pgn/lexer.h"

#include "base/text.h"
#include "chess/fen_text.h"

/* How far a tag may go on past a line end. */
#define GAP_MAX 32
#define WRAPPED_VALUE_MAX KIB

static span skip_gap(span text) {
    if (text.size && (signed char)text.data[0] > ' ')
        return text;
    for (size_t i = 0;
         i < GAP_MAX && text.size &&
         (is_space(text.data[0]) || text.data[0] == '\xA0' || span_starts(text, "\xC2\xA0"));) {
        i += is_line_end(text.data[0]) ? GAP_MAX / 8 : 0;
        text = span_from(text, 1);
    }
    return text;
}

span pgn_tag_name(span text) {
    text = skip_gap(span_from(text, 1));
    size_t size = 0;
    for (; size < text.size; size++) {
        char c = text.data[size];
        if (!is_letter(c) && !is_digit(c) && !(size && is_one_of(c, "_+#=:-/.")))
            break;
    }
    return span_head(text, size);
}

bool pgn_starts_tag(span text) {
    if (!span_starts(text, "["))
        return false;
    span name = pgn_tag_name(text);
    return name.size && quote_size(skip_gap(span_after(text, name)));
}

/* The size of the quote, gap and bracket that end a tag, if `text` starts with them. */
static size_t tag_end_size(span text) {
    size_t quote = quote_size(text);
    span rest = skip_gap(span_from(text, quote));
    return quote && span_starts(rest, "]") ? text.size - rest.size + 1 : 0;
}

/* Unescaped quotes inside a value are common, so it runs to a quote that a bracket follows. `quote`
 * is the opening one's first byte, or 0. Returns the tag's end, or NULL and the line's. */
static const char *find_end(span text, char quote, span *value, const char **line_end) {
    const char *end = NULL;
    const char *at = text.data;
    for (; at < span_end(text); at++) {
        if ((signed char)*at > '\'' && *at != ']' && *at != '`')
            continue;
        if (is_line_end(*at))
            break;
        size_t size = !quote ? *at == ']'
                      : *at == '"' || *at == '\xE2' || *at == quote
                          ? tag_end_size(span_between(at, span_end(text)))
                          : 0;
        if (!size)
            continue;
        *value = span_between(value->data, at);
        end = at + size;
        if (at[-1] != '\\' || at[-2] == '\\')
            break;
    }
    *line_end = at;
    return end;
}

/* A value that an editor has wrapped ends before any empty line or other tag. */
static const char *find_wrapped_end(span text, char quote, span *value, const char **searched) {
    for (const char *at = text.data; at < span_end(text) && at < text.data + WRAPPED_VALUE_MAX;) {
        span line = span_between(at + text_line_end_size(at, span_end(text)), span_end(text));
        *searched = line.data;
        if (!line.size || is_one_of(line.data[0], "[\r\n"))
            return NULL;
        const char *end = find_end(line, quote, value, &at);
        *searched = at;
        if (end)
            return span_find(span_between(line.data, end), '[') ? NULL : end;
    }
    return NULL;
}

pgn_token pgn_take_tag(span *text, span name, bool is_all) {
    span rest = skip_gap(span_after(*text, name));
    size_t quote_bytes = quote_size(rest);
    char quote = (char)(quote_bytes ? rest.data[0] : 0);
    rest = quote ? span_from(rest, quote_bytes) : span_after(*text, name);
    pgn_token token = {PGN_TAG, .text = name, .value = rest};
    const char *line_end;
    const char *end = find_end(rest, quote, &token.value, &line_end);
    const char *searched = line_end;
    span line = span_trim(span_between(rest.data, line_end));
    if (!end && quote && (span_ends(line, "]") || span_ends(line, "\""))) {
        token.flaw = span_ends(line, "]") ? "the tag has no closing quote"
                                          : "the tag has no closing bracket";
        token.value = span_head(line, line.size - 1);
        end = line_end;
    } else if (!end && quote &&
               (end = find_wrapped_end(span_between(line_end, span_end(*text)), quote, &token.value,
                                       &searched))) {
        token.flaw = "the tag's value runs over a line end";
    } else if (!end) {
        token =
            (pgn_token){PGN_BAD, .text = span_head(*text, 1), .flaw = "this tag is never closed"};
        end = line_end;
    }
    *text = span_between(!is_all && searched == span_end(*text) ? searched : end, span_end(*text));
    return token;
}

size_t pgn_wrapper_size(span text) {
    text = span_head(text, 60);
    if (span_starts(text, "```")) {
        span line = text_take_line(&text);
        return line.size == 3 || text_is_any(span_trim(span_from(line, 3)), "pgn text chess")
                   ? line.size
                   : 3;
    }
    if (!span_starts(text, "[") && !span_starts(text, "<"))
        return 0;
    const char *close = span_find(text, text.data[0] == '[' ? ']' : '>');
    if (!close || close[-1] == '"')
        return 0;
    span name = span_from(text, 1 + span_starts(span_from(text, 1), "/"));
    size_t size = 0;
    while (size < name.size && is_letter(name.data[size]))
        size++;
    bool is_wrapper =
        text_is_any(span_head(name, size), "pgn code quote chess pre") && !pgn_starts_tag(text);
    return is_wrapper ? (size_t)(close - text.data) + 1 : 0;
}
