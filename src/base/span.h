/* A borrowed run of bytes, and ASCII tests on it that ignore the locale. */
#pragma once

#include <fendex/fendex.h>

#include <string.h>

typedef fendex_text span;

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

static inline span span_of(const char *text) {
    return (span){text, strlen(text)};
}

static inline span span_between(const char *begin, const char *end) {
    return (span){begin, (size_t)(end - begin)};
}

/* A missing span has no data, to which C forbids adding even 0. The test compiles to nothing. */
static inline const char *span_end(span text) {
    return text.size ? text.data + text.size : text.data;
}

static inline span span_from(span text, size_t offset) {
    return (span){offset ? text.data + offset : text.data, text.size - offset};
}

/* What follows a part of `text`. */
static inline span span_after(span text, span part) {
    return span_between(span_end(part), span_end(text));
}

static inline span span_head(span text, size_t most) {
    return (span){text.data, MIN(text.size, most)};
}

static inline bool span_equal(span a, span b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

static inline int span_compare(span a, span b) {
    size_t common = MIN(a.size, b.size);
    int order = common ? memcmp(a.data, b.data, common) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static inline bool span_starts(span text, const char *prefix) {
    return span_equal(span_head(text, strlen(prefix)), span_of(prefix));
}

static inline bool span_ends(span text, const char *suffix) {
    size_t size = strlen(suffix);
    return text.size >= size && memcmp(span_end(text) - size, suffix, size) == 0;
}

static inline const char *span_find(span text, char wanted) {
    return text.size ? memchr(text.data, wanted, text.size) : NULL;
}

static inline size_t span_common_prefix(span a, span b) {
    size_t most = MIN(a.size, b.size);
    if (most == 0 || memcmp(a.data, b.data, most) == 0)
        return most;
    size_t size = 0;
    while (size + 8 <= most && memcmp(a.data + size, b.data + size, 8) == 0)
        size += 8;
    while (a.data[size] == b.data[size])
        size++;
    return size;
}

/* Returns the end of the copy. Keys and clocks are short enough for a call to memcpy() to show. */
static ALWAYS_INLINE char *span_copy(char *to, span text) {
    if (text.size - 32 <= 32) {
        memcpy(to, text.data, 32);
        memcpy(to + text.size - 32, text.data + text.size - 32, 32);
    } else if (text.size - 4 <= 4) {
        memcpy(to, text.data, 4);
        memcpy(to + text.size - 4, text.data + text.size - 4, 4);
    } else if (text.size - 16 <= 16) {
        memcpy(to, text.data, 16);
        memcpy(to + text.size - 16, text.data + text.size - 16, 16);
    } else if (text.size - 8 <= 8) {
        memcpy(to, text.data, 8);
        memcpy(to + text.size - 8, text.data + text.size - 8, 8);
    } else if (text.size) {
        memcpy(to, text.data, text.size);
    }
    return to + text.size;
}

static inline bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static inline bool is_lower(char c) {
    return c >= 'a' && c <= 'z';
}

static inline bool is_letter(char c) {
    return is_upper(c) || is_lower(c);
}

static inline bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

/* Control-Z ends files saved under DOS. */
static inline bool is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r') || c == '\x1a';
}

static inline bool is_one_of(char c, const char *set) {
    return c != '\0' && strchr(set, c) != NULL;
}

static inline char to_lower(char c) {
    return (char)(is_upper(c) ? c + ('a' - 'A') : c);
}

static inline char to_upper(char c) {
    return (char)(is_lower(c) ? c - ('a' - 'A') : c);
}

static inline span span_trim(span text) {
    while (text.size && is_space(text.data[0]))
        text = span_from(text, 1);
    while (text.size && is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* Equality in any letter case. */
static inline bool span_is(span text, const char *word) {
    for (size_t i = 0; i < text.size; i++)
        if (word[i] == '\0' || to_lower(text.data[i]) != to_lower(word[i]))
            return false;
    return word[text.size] == '\0';
}
