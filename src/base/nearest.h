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

/* In any letter case. Of equally near names, the first stays. */
void nearest_consider(nearest_name *nearest, const char *name);

/* The end of a message about a name that is not among `names`, which each have a terminator. It
 * gives the nearest of them, or else lists them. */
typedef struct {
    char text[256];
} name_hint;

name_hint hint_at_name(span typed, span names);
