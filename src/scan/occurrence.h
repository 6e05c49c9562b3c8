/* One record of a position as the index keeps it, and the same packed as an entry's payload. */
#pragma once

#include "base/varint.h"
#include "record/record.h"

typedef enum {
    OCCURRENCE_RECORD,
    OCCURRENCE_BRANCH, /* no record: it only holds the first move of a side line */
    /* Stands for `line` records that get no row. Its label is an array of their move_total. */
    OCCURRENCE_UNLISTED
} occurrence_kind;

typedef struct {
    uint64_t source; /* from 1 */
    uint64_t line;
    uint64_t cut; /* the spelling is the key less `cut` bytes, and then `tail` */
    span tail;
    span label;
    span notes; /* for a report alone; see index/query/notes.h */
    uint64_t game;
    uint64_t ply;
    uint8_t kind;
    bool played;      /* the position was reached by moves */
    bool counts_move; /* `next` and `result` count in the position's move totals */
    uint8_t result;
    uint16_t next;
    uint16_t rating; /* its game's; 0 where unknown */
    bool in_side_line;
    bool is_brief; /* its game's row has its label and line, so it needs neither */
} occurrence;

#define RATING_MAX 4095

/* Games are numbered within their source. */
#define GAME_NUMBER_BITS 32

static inline int64_t game_id(uint64_t source_id, uint64_t number) {
    return (int64_t)((source_id - 1) << GAME_NUMBER_BITS | number);
}

static inline uint64_t game_source(int64_t id) {
    return ((uint64_t)id >> GAME_NUMBER_BITS) + 1;
}

static inline bool is_record(const occurrence *of) {
    return of->kind == OCCURRENCE_RECORD;
}

/* How many records it stands for. */
static inline uint64_t occurrence_records(const occurrence *of) {
    return of->kind == OCCURRENCE_UNLISTED ? of->line : is_record(of);
}

static inline void occurrence_spell(occurrence *to, span key, span spelling) {
    size_t common = key.data == spelling.data ? MIN(key.size, spelling.size)
                                              : span_common_prefix(key, spelling);
    to->cut = key.size - common;
    to->tail = span_from(spelling, common);
}

/* What an index keeps of a record. It fills in place, since copying a struct that was just written
 * stalls the CPU. */
static ALWAYS_INLINE void occurrence_fill(occurrence *found, uint64_t source_id,
                                          const record *read) {
    const game_step *game = &read->game;
    *found = (occurrence){.source = source_id,
                          .line = read->line,
                          .game = game->number,
                          .ply = game->ply,
                          .kind = game->kind == STEP_BRANCH ? OCCURRENCE_BRANCH : OCCURRENCE_RECORD,
                          .played = read->played,
                          .in_side_line = game->in_side_line};
    if (is_record(found)) {
        found->label = read->label;
        occurrence_spell(found, read->key, read->spelling);
    }
}

/* Adds what it keeps only of a stored game's. */
static inline void occurrence_add_move(occurrence *to, const record *read, uint16_t rating,
                                       bool is_brief) {
    to->counts_move = read->game.has_move;
    to->result = (uint8_t)read->game.result;
    to->next = read->game.next;
    to->rating = rating;
    to->is_brief = is_brief;
    to->label.size = is_brief ? 0 : to->label.size;
}

/* Replaces what `room` holds. */
static inline span occurrence_spelling(const occurrence *of, span key, buffer *room) {
    room->size = 0;
    char *to = buffer_extend(room, key.size - of->cut + of->tail.size);
    if (to)
        span_copy(span_copy(to, span_head(key, key.size - of->cut)), of->tail);
    return buffer_span(room);
}

static inline size_t occurrence_packed_most(const occurrence *of) {
    return 8 * VARINT_MAX + of->tail.size + of->label.size + of->notes.size;
}

static ALWAYS_INLINE char *occurrence_pack(char *to, const occurrence *of) {
    to = varint_put(varint_put(varint_put(to, of->source), of->line), of->cut);
    to = span_copy(varint_put(to, of->tail.size), of->tail);
    uint64_t flags =
        (uint64_t)(of->kind | of->played << 2 | of->counts_move << 3 | (of->notes.size > 0) << 4 |
                   of->in_side_line << 5 | of->is_brief << 6 | of->result << 7 | of->next << 9) |
        (uint64_t)of->rating << 24;
    if (!(flags | of->game | of->label.size))
        return to;
    to = varint_put(varint_put(varint_put(to, flags), of->game), of->ply);
    if (of->notes.size)
        to = span_copy(varint_put(to, of->notes.size), of->notes);
    return span_copy(to, of->label);
}

static ALWAYS_INLINE void occurrence_unpack(span packed, occurrence *read) {
    const char *at = packed.data;
    read->source = varint_take(&at);
    read->line = varint_take(&at);
    read->cut = varint_take(&at);
    read->tail.size = varint_take(&at);
    read->tail.data = at;
    at += read->tail.size;
    uint64_t flags = read->game = read->ply = 0;
    if (at < span_end(packed)) {
        flags = varint_take(&at);
        read->game = varint_take(&at);
        read->ply = varint_take(&at);
    }
    read->kind = flags & 3;
    read->played = flags >> 2 & 1;
    read->counts_move = flags >> 3 & 1;
    read->in_side_line = flags >> 5 & 1;
    read->is_brief = flags >> 6 & 1;
    read->result = flags >> 7 & 3;
    read->next = flags >> 9 & 0x7FFF;
    read->rating = (uint16_t)(flags >> 24);
    read->notes.size = flags >> 4 & 1 ? varint_take(&at) : 0;
    read->notes.data = at;
    read->label = span_between(at + read->notes.size, span_end(packed));
}
