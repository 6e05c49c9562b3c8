/* SQLite's record format ("Database File Format", section 2.1). These functions may touch up to 8
 * bytes past what they report. */
#pragma once

#include "base/text.h"

#define PAGE_SIZE_BYTES 4096
#define SQL_VARINT_MAX ((size_t)9)

static inline void put_big_endian(char *to, uint64_t value, size_t size) {
    uint64_t bytes = __builtin_bswap64(value << (64 - 8 * size));
    memcpy(to, &bytes, size);
}

/* Signed, of 1 to 8 bytes. */
static inline int64_t get_big_endian(const char *from, size_t size) {
    uint64_t bytes;
    memcpy(&bytes, from, 8);
    return (int64_t)__builtin_bswap64(bytes) >> (64 - 8 * size);
}

static inline uint32_t get_page_number(const char *from) {
    uint32_t bytes;
    memcpy(&bytes, from, 4);
    return __builtin_bswap32(bytes);
}

static inline size_t sql_varint_size(uint64_t value) {
    return value < 0x80 ? 1 : MIN((size_t)(70 - __builtin_clzll(value)) / 7, SQL_VARINT_MAX);
}

/* Spreads 56 bits over the low seven bits of each byte. */
static inline uint64_t spread_by_sevens(uint64_t value) {
    value = (value & 0x000000000FFFFFFF) | (value & 0x00FFFFFFF0000000) << 4;
    value = (value & 0x00003FFF00003FFF) | (value & 0x0FFFC0000FFFC000) << 2;
    return (value & 0x007F007F007F007F) | (value & 0x3F803F803F803F80) << 1;
}

/* Writes exactly sql_varint_size() bytes. */
static inline char *put_sql_varint(char *to, uint64_t value) {
    if (value >> 56) {
        put_big_endian(to, spread_by_sevens(value >> 8) | 0x8080808080808080, 8);
        to[8] = (char)value;
        return to + 9;
    }
    size_t size = sql_varint_size(value);
    for (size_t i = size; i-- > 0; value >>= 7)
        to[i] = (char)((value & 0x7F) | (i + 1 < size ? 0x80 : 0));
    return to + size;
}

static inline size_t sql_varint_size_at(const char *from) {
    size_t size = 1;
    while (size < SQL_VARINT_MAX && (from[size - 1] & 0x80))
        size++;
    return size;
}

static inline uint64_t take_sql_varint(const char **from) {
    uint64_t value = 0;
    for (size_t i = 1; i < SQL_VARINT_MAX; i++) {
        uint8_t byte = (uint8_t) * (*from)++;
        value = value << 7 | (byte & 0x7FU);
        if (byte < 0x80)
            return value;
    }
    return value << 8 | (uint8_t) * (*from)++;
}

/* Writes a record's serial types and its values side by side. */
typedef struct {
    char *type;
    char *value;
} row_writer;

/* The bytes that a text's serial type takes beyond the first. */
static inline size_t text_type_extra(span text) {
    size_t type = 2 * text.size + 13;
    return type >> 14 ? sql_varint_size(type) - 1 : type >= 0x80;
}

/* `type_bytes` must be under 127. */
static inline row_writer row_begin(char *to, size_t type_bytes) {
    *to = (char)(type_bytes + 1);
    return (row_writer){to + 1, to + 1 + type_bytes};
}

static inline void row_null(row_writer *row) {
    *row->type++ = 0;
}

static inline void row_integer(row_writer *row, int64_t value) {
    static const uint8_t TYPES[8] = {1, 2, 3, 4, 5, 5, 6, 6};
    static const uint8_t SIZES[8] = {1, 2, 3, 4, 6, 6, 8, 8};
    if ((uint64_t)value < 2) {
        *row->type++ = (char)(8 + value);
        return;
    }
    size_t class = (size_t)(64 - __builtin_clzll((uint64_t)(value ^ value >> 63) | 1)) / 8;
    put_big_endian(row->value, (uint64_t)value << (64 - 8 * SIZES[class]), 8);
    *row->type++ = (char)TYPES[class];
    row->value += SIZES[class];
}

static inline void row_count(row_writer *row, uint64_t value) {
    row_integer(row, (int64_t)value);
}

static ALWAYS_INLINE void row_type(row_writer *row, uint64_t type) {
    if (type >> 14) {
        row->type = put_sql_varint(row->type, type);
        return;
    }
    /* Keys are near the size where a second byte is needed, so a branch on that would often miss.
     */
    *row->type = (char)(type >> 7 | 0x80);
    row->type += type >= 0x80;
    *row->type++ = (char)(type & 0x7F);
}

static ALWAYS_INLINE void row_text(row_writer *row, span text) {
    row_type(row, 2 * text.size + 13);
    row->value = span_copy(row->value, text);
}

/* A blob where it is not UTF-8. */
static inline void row_bytes(row_writer *row, span bytes) {
    row_type(row, 2 * bytes.size + 12 + text_is_utf8(bytes));
    row->value = span_copy(row->value, bytes);
}

/* The layout of b-tree pages (the same document, section 1.6). */
enum { INDEX_INTERIOR = 2, TABLE_INTERIOR = 5, INDEX_LEAF = 10, TABLE_LEAF = 13 };

#define POINTER_SIZE ((size_t)4)
#define OVERFLOW_ROOM (PAGE_SIZE_BYTES - POINTER_SIZE)
#define TABLE_LOCAL_MAX (PAGE_SIZE_BYTES - 35)
#define INDEX_LOCAL_MAX ((PAGE_SIZE_BYTES - 12) * 64 / 255 - 23)
#define LOCAL_MIN ((PAGE_SIZE_BYTES - 12) * 32 / 255 - 23)

static inline int page_type(bool is_index, size_t level) {
    if (level)
        return is_index ? INDEX_INTERIOR : TABLE_INTERIOR;
    return is_index ? INDEX_LEAF : TABLE_LEAF;
}

static inline size_t header_size(int type) {
    return type >= INDEX_LEAF ? 8 : 12;
}

/* How much of a record stays in its cell; the rest goes to overflow pages. */
static inline size_t local_size(bool is_index, size_t size) {
    size_t most = is_index ? INDEX_LOCAL_MAX : TABLE_LOCAL_MAX;
    if (size <= most)
        return size;
    size_t local = LOCAL_MIN + (size - LOCAL_MIN) % OVERFLOW_ROOM;
    return local <= most ? local : LOCAL_MIN;
}
