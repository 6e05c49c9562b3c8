/* The terms of --where. */
#pragma once

#include "record/record.h"

/* What a term has between its brackets. */
typedef struct {
    const char *name;
    board pattern;
} term_argument;

typedef struct {
    const char *name;
    /* NAN where the record has no such field. NULL for field(), whose value is text. */
    double (*value)(const record *of, const term_argument *argument);
    /* Reads the text between the brackets; NULL for a term that has none. */
    bool (*read_argument)(span text, term_argument *into);
    const char *example; /* of that text */
} term;

/* NULL past the last. */
const term *term_at(size_t number);
