/* LEB128 numbers for memory and spill files. SQLite's own varint is in index/store/pages/cell.h. */
#pragma once

#include <stdint.h>

#define VARINT_MAX ((size_t)10)

static inline char *varint_put(char *to, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *to++ = (char)(value | 0x80);
    *to++ = (char)value;
    return to;
}

static inline uint64_t varint_take(const char **from) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint64_t byte = (unsigned char)*(*from)++;
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
}
