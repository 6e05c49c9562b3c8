/* A part of a plain file that starts and ends at record boundaries, as text for --slice. */
#pragma once

#include "scan/source.h"

typedef struct {
    uint64_t offset;
    uint64_t size;
    uint64_t line;
    uint64_t games;
    uint64_t state; /* the form's own */
} slice;

#define SLICE_TEXT_ROOM 224

/* The source must have been read to its end. */
span slice_write(const slice *part, const source *of, char room[SLICE_TEXT_ROOM]);

/* Limits a source that was just opened to the slice. */
bool slice_apply(const char *text, source *to, failure *error);
