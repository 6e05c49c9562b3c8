#include "forms/table/json_members.h"

typedef signed char bytes16 __attribute__((vector_size(16)));

/* `at` is an opening quote. Returns the place after the closing one, or NULL. */
static ALWAYS_INLINE const char *skip_string(const char *at, const char *end) {
    for (at++; at < end; at += 16) {
        bytes16 bytes;
        memcpy(&bytes, at, 16);
        bytes = (bytes == '"') | (bytes == '\\');
        uint64_t halves[2];
        memcpy(halves, &bytes, 16);
        if (halves[0] | halves[1]) {
            at += halves[0] ? __builtin_ctzll(halves[0]) / 8 : 8 + __builtin_ctzll(halves[1]) / 8;
            return at < end && *at == '"' ? at + 1 : NULL;
        }
    }
    return NULL;
}

static ALWAYS_INLINE const char *skip_atom(const char *at, const char *end) {
    if (is_digit(*at) || *at == '-') {
        for (at++; at < end && (is_digit(*at) || *at == '.');)
            at++;
        return at;
    }
    span left = span_between(at, end);
    return span_starts(left, "null") || span_starts(left, "true") ? at + 4
           : span_starts(left, "false")                           ? at + 5
                                                                  : NULL;
}

static ALWAYS_INLINE const char *skip_space(const char *at, const char *end) {
    return at + (at < end && *at == ' ');
}

/* Takes `"name":`. `*found` is set where the value that follows is wanted. */
static ALWAYS_INLINE const char *take_name(const char *at, const char *end, uint64_t depth,
                                           wanted_member *wanted, wanted_member **found) {
    const char *after = at < end && *at == '"' ? skip_string(at, end) : NULL;
    if (!after || after == end || *after != ':')
        return NULL;
    span name = span_between(at + 1, after - 1);
    for (wanted_member *each = wanted; each < wanted + WANTED_MEMBERS; each++) {
        if (each->name.size != name.size || depth >= each->depth || !name.size ||
            !span_is(name, each->name.data))
            continue;
        if (*found)
            return NULL;
        *found = each;
        each->depth = depth;
    }
    return skip_space(after + 1, end);
}

/* A wanted value that is an array or an object ends when the depth is its own again. */
static ALWAYS_INLINE void end_values(wanted_member *wanted, uint64_t depth, const char *end) {
    for (wanted_member *each = wanted; each < wanted + WANTED_MEMBERS; each++)
        if (each->depth == depth && each->value.size == SIZE_MAX)
            each->value = span_between(each->value.data, end);
}

bool json_find_quickly(span line, wanted_member wanted[WANTED_MEMBERS]) {
    const char *at = line.data;
    const char *end = span_end(line);
    uint64_t depth = 0;
    uint64_t in_object = 0; /* a bit for each level, the innermost lowest */
    bool has_open_value = false;
    for (;;) {
        wanted_member *found = NULL;
        if (((in_object & 1) && !(at = take_name(at, end, depth, wanted, &found))) || at >= end)
            return false;
        const char *value = at;
        if (*at == '{' || *at == '[') {
            if (found)
                found->value = (span){at, SIZE_MAX};
            has_open_value |= found != NULL;
            in_object = in_object << 1 | (*at++ == '{');
            if (++depth == 64)
                return false;
            if (at == end || *at != value[0] + 2) /* not its closing bracket at once */
                continue;
        } else if (!depth || !(at = *at == '"' ? skip_string(at, end) : skip_atom(at, end))) {
            return false;
        } else if (found) {
            found->value = *value == '"' ? span_between(value + 1, at - 1)
                                         : span_between(value, *value == 'n' ? value : at);
        }
        for (; at < end && *at == (in_object & 1 ? '}' : ']'); in_object >>= 1) {
            at++;
            if (!--depth)
                return at == end;
            if (has_open_value)
                end_values(wanted, depth, at);
        }
        if (at == end || *at != ',')
            return false;
        at = skip_space(at + 1, end);
    }
}
