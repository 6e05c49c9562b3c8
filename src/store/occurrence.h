/* One record of a position as the index keeps it, and the same packed as an entry's payload. */
#pragma once

#include "base/span.h"
#include "base/varint.h"

/* The `step` column. The views in schema.c decode the same bits. */
enum { STEP_PLAYED = 1, STEP_COUNTS_MOVE = 2, STEP_RESULT_SHIFT = 2, STEP_MOVE_SHIFT = 4 };

typedef struct {
    uint64_t source; /* from 1 */
    uint64_t line; /* 0 for a branch, which is no record and only holds a side line's first move */
    uint64_t cut;  /* the spelling is the key less `cut` bytes, and then `tail` */
    span tail;
    span label;
    uint64_t step;
    uint64_t game;
    uint64_t ply;
} occurrence;

static inline void occurrence_spell(occurrence *to, span key, span spelling) {
    size_t common = key.data == spelling.data ? MIN(key.size, spelling.size)
                                              : span_common_prefix(key, spelling);
    to->cut = key.size - common;
    to->tail = span_from(spelling, common);
}

static inline size_t occurrence_packed_most(const occurrence *of) {
    return 7 * VARINT_MAX + of->tail.size + of->label.size;
}

static inline char *occurrence_pack(char *to, const occurrence *of) {
    to = varint_put(varint_put(varint_put(to, of->source), of->line), of->cut);
    to = span_copy(varint_put(to, of->tail.size), of->tail);
    if (!(of->step | of->game | of->label.size))
        return to;
    to = varint_put(varint_put(varint_put(to, of->step), of->game), of->ply);
    return span_copy(to, of->label);
}

static inline occurrence occurrence_unpack(span packed) {
    const char *at = packed.data;
    occurrence read;
    read.source = varint_take(&at);
    read.line = varint_take(&at);
    read.cut = varint_take(&at);
    read.tail.size = varint_take(&at);
    read.tail.data = at;
    at += read.tail.size;
    read.step = read.game = read.ply = 0;
    if (at < span_end(packed)) {
        read.step = varint_take(&at);
        read.game = varint_take(&at);
        read.ply = varint_take(&at);
    }
    read.label = span_between(at, span_end(packed));
    return read;
}
