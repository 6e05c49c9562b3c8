/* A chunk with a fate for each of its records, and the bytes that follow from that. Where records
 * are copied in their order, bytes that no verdict covers, such as comments, are kept. */
#pragma once

#include "commands/dedup/arrange.h"

typedef enum { FATE_KEEP, FATE_REMOVE, FATE_DROP, FATE_HEADER, FATE_OPEN } fate;

typedef struct {
    uint32_t offset;
    uint32_t size;
    uint32_t new_size; /* of what is written in its place, if anything */
    uint8_t fate;
    bool is_held_out;
} verdict;

/* How a source's records reach the output. */
typedef struct {
    uint64_t source;
    const form_writer *writer; /* NULL where they are copied */
    bool is_binary;
} route;

typedef struct {
    route way;
    span text;      /* empty where there is a writer */
    span new_texts; /* back to back */
    verdict *verdicts;
    size_t count;
} judged_chunk;

typedef struct {
    arrangement kept;
    record_output removed;
} dedup_outputs;

/* One worker's bytes for the outputs. */
typedef struct {
    buffer kept, removed;
    buffer kept_room, removed_room;
    span kept_packed, removed_packed;
} sorted_bytes;

/* Any worker may sort a chunk's bytes; it writes them in its turn. */
bool verdicts_sort(const judged_chunk *judged, const dedup_outputs *outputs, sorted_bytes *bytes,
                   failure *error);
void verdicts_write(uint64_t source_number, dedup_outputs *outputs, const sorted_bytes *bytes);
void sorted_bytes_free(sorted_bytes *freed);
