/* The expression of --where. Any number of threads may evaluate one. */
#pragma once

#include "record/terms.h"

typedef struct where where;

/* A bit for each term, by its number. */
typedef struct {
    uint32_t asked;
    uint32_t found; /* some record had a value for it */
} term_usage;

/* NULL on failure. */
where *where_parse(const char *text, failure *error);
void where_free(where *freed);

bool where_holds(const where *expression, const record *of, term_usage *usage);

/* Whether field() asks for that column. */
bool where_names_field(const where *expression, span name);
