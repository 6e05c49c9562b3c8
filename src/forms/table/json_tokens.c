#include "forms/table/json_tokens.h"

#include "base/text.h"
#include "record/record.h"

enum {
    EXPECT_VALUE,
    EXPECT_VALUE_OR_CLOSE,
    EXPECT_NAME,
    EXPECT_NAME_OR_CLOSE,
    EXPECT_COMMA_OR_CLOSE
};

static bool is_in_object(const json_state *state) {
    uint64_t level = (state->depth - 1) % NESTING_MAX;
    return state->depth && state->in_object[level / 64] >> level % 64 & 1;
}

static const char *skip_blanks(const char *at, const char *end) {
    while (at < end) {
        span left = span_between(at, end);
        if (is_space(*at) || !*at)
            at++;
        else if (*at == '#' || (*at == '/' && span_starts(left, "//")) ||
                 (*at == '`' && span_starts(left, "```")))
            at = span_end(text_take_line(&left));
        else
            break;
    }
    return at;
}

static bool expects_value(const json_state *state) {
    return state->expected <= EXPECT_VALUE_OR_CLOSE;
}

static void end_value(json_state *state) {
    state->expected = state->depth ? EXPECT_COMMA_OR_CLOSE : EXPECT_VALUE;
}

static bool is_escape(span text) {
    if (text.size < 2 || text.data[1] != 'u')
        return text.size >= 2 && is_one_of(text.data[1], "\"\\/bfnrt");
    for (size_t i = 2; i < 6; i++)
        if (i >= text.size || hex_digit(text.data[i]) < 0)
            return false;
    return true;
}

static bool read_string(json_state *state, span *left, json_token *token) {
    const char *at = left->data + 1;
    const char *end = span_end(*left);
    bool valid = true;
    for (; at < end && *at != '"' && !is_line_end(*at); at++) {
        if (*at == '\\') {
            valid &= is_escape(span_between(at, end));
            at += at + 1 < end && !is_line_end(at[1]);
        }
    }
    bool closed = at < end && *at == '"';
    token->text = span_between(left->data + 1, at);
    at += closed;
    const char *next = at;
    while (next < end && is_space(*next))
        next++;
    bool is_name = next < end && *next == ':';
    *left = span_between(is_name ? next + 1 : at, end);
    token->kind = !closed ? JSON_ATOM : is_name ? JSON_NAME : JSON_STRING;
    bool wants_name = state->expected == EXPECT_NAME || state->expected == EXPECT_NAME_OR_CLOSE;
    valid &= closed && (is_name ? wants_name : expects_value(state));
    if (is_name)
        state->expected = EXPECT_VALUE;
    else
        end_value(state);
    return valid;
}

static bool is_atom_byte(char c) {
    return is_digit(c) || is_letter(c) || c == '-' || c == '+' || c == '.';
}

static bool read_atom(json_state *state, span *left, json_token *token) {
    size_t size = 1;
    bool is_number = is_digit(left->data[0]) || left->data[0] == '-';
    for (; size < left->size && is_atom_byte(left->data[size]); size++)
        is_number &= !is_letter(left->data[size]) || to_lower(left->data[size]) == 'e';
    *token = (json_token){JSON_ATOM, span_head(*left, size)};
    *left = span_from(*left, size);
    /* Python writes NaN and Infinity. */
    bool valid = expects_value(state) &&
                 (is_number || text_is_any(token->text, "true false null NaN Infinity -Infinity"));
    end_value(state);
    return valid;
}

static bool read_punctuation(json_state *state, span *left, json_token *token) {
    char sign = left->data[0];
    bool was_object = is_in_object(state);
    bool valid;
    token->text = span_head(*left, 1);
    *left = span_from(*left, 1);
    if (sign == ',') {
        token->kind = JSON_COMMA;
        valid = state->expected == EXPECT_COMMA_OR_CLOSE;
        state->expected = was_object ? EXPECT_NAME : EXPECT_VALUE;
    } else if (sign == '{' || sign == '[') {
        token->kind = JSON_OPEN;
        valid = expects_value(state);
        uint64_t level = state->depth++ % NESTING_MAX;
        state->in_object[level / 64] &= ~((uint64_t)1 << level % 64);
        state->in_object[level / 64] |= (uint64_t)(sign == '{') << level % 64;
        state->expected = sign == '{' ? EXPECT_NAME_OR_CLOSE : EXPECT_VALUE_OR_CLOSE;
    } else {
        token->kind = JSON_CLOSE;
        valid = state->depth && was_object == (sign == '}') && state->expected != EXPECT_VALUE &&
                state->expected != EXPECT_NAME;
        state->depth -= state->depth > 0;
        end_value(state);
    }
    return valid;
}

json_token json_next(json_state *state, span *left) {
    *left = span_between(skip_blanks(left->data, span_end(*left)), span_end(*left));
    json_token token = {JSON_END, *left};
    if (!left->size)
        return token;
    span start = *left;
    uint64_t depth = state->depth;
    char first = left->data[0];
    bool valid;
    if (first == '"')
        valid = read_string(state, left, &token);
    else if (first == ',' || first == '{' || first == '}' || first == '[' || first == ']')
        valid = read_punctuation(state, left, &token);
    else
        valid = read_atom(state, left, &token);
    if (state->lax || (valid && state->depth <= NESTING_MAX))
        return token;
    /* The token is read again, unchecked, by the next call. */
    *left = start;
    state->depth = depth;
    state->lax = true;
    return (json_token){valid ? JSON_TOO_DEEP : JSON_BAD, start};
}

span json_value(json_state state, span left, json_token first) {
    if (first.kind != JSON_OPEN)
        return first.kind == JSON_ATOM && span_is(first.text, "null") ? span_head(first.text, 0)
                                                                      : first.text;
    for (uint64_t depth = state.depth; state.depth >= depth && left.size;)
        json_next(&state, &left);
    return span_between(first.text.data, left.data);
}

static uint32_t hex_value(const char *digits) {
    uint32_t value = 0;
    for (int i = 0; i < 4; i++)
        value = value << 4 | (uint32_t)hex_digit(digits[i]);
    return value;
}

/* Takes a valid escape off `text`. */
static uint32_t take_escape(span *text) {
    char name = text->data[1];
    if (name != 'u') {
        *text = span_from(*text, 2);
        const char *names = "b\bf\fn\nr\rt\t\"\"\\\\//";
        return (uint32_t)strchr(names, name)[1];
    }
    uint32_t code = hex_value(text->data + 2);
    *text = span_from(*text, 6);
    if (code >> 10 == 0x36 && span_starts(*text, "\\u") && is_escape(*text) &&
        hex_value(text->data + 2) >> 10 == 0x37) {
        code = 0x10000 + ((code & 0x3FF) << 10 | (hex_value(text->data + 2) & 0x3FF));
        *text = span_from(*text, 6);
    }
    return code >> 11 == 0x1B ? 0xFFFD : code;
}

static bool starts_with_escape(span text) {
    return text.data[0] == '\\' && is_escape(text);
}

span json_unescape(span text, buffer *room) {
    if (!span_find(text, '\\'))
        return text;
    room->size = 0;
    while (text.size) {
        if (starts_with_escape(text)) {
            text_append_code_point(room, take_escape(&text));
        } else {
            buffer_append_byte(room, text.data[0]);
            text = span_from(text, 1);
        }
    }
    return buffer_span(room);
}

const char *json_escaped_place(span text, size_t offset) {
    for (size_t size = 0; size < offset && text.size; size++) {
        if (starts_with_escape(text)) {
            uint32_t code = take_escape(&text);
            size += (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        } else {
            text = span_from(text, 1);
        }
    }
    return text.data;
}
