/* A chunk with a fate for each of its records, and the bytes that follow from that. Bytes that no
 * verdict covers, such as comments, are kept. */
#pragma once

#include "pipeline/joined.h"

typedef enum { FATE_KEEP, FATE_REMOVE, FATE_DROP, FATE_HEADER, FATE_OPEN } fate;

typedef struct {
    uint32_t offset;
    uint32_t size;
    uint32_t fixed_size; /* with --fix, of what is written in its place */
    uint32_t fate;
} verdict;

typedef struct {
    uint64_t source;
    span text;
    span fixed; /* the rewritten records, back to back */
    verdict *verdicts;
    size_t count;
} judged_chunk;

typedef struct {
    joined_output kept;
    joined_output removed;
} dedup_outputs;

/* One worker's bytes for the two outputs. */
typedef struct {
    buffer kept, removed;
    buffer kept_room, removed_room;
    span kept_packed, removed_packed;
} sorted_bytes;

/* Any worker may sort a chunk's bytes; it writes them in its turn. */
bool verdicts_sort(const judged_chunk *judged, const dedup_outputs *outputs, sorted_bytes *bytes,
                   failure *error);
bool verdicts_write(uint64_t source, dedup_outputs *outputs, const sorted_bytes *bytes);
void sorted_bytes_free(sorted_bytes *freed);
