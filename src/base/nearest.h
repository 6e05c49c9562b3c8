/* Finds the name that a mistyped word most likely meant. */
#pragma once

#include "base/span.h"

typedef struct {
    span typed;
    const char *name; /* NULL while none is near */
    size_t edits;     /* a name must need fewer than these to take its place */
} nearest_name;

static inline nearest_name nearest_to(span typed) {
    return (nearest_name){typed, NULL, typed.size / 2 + 1};
}

/* `name` is in lower case. Of equally near names, the first stays. */
void nearest_consider(nearest_name *nearest, const char *name);
