/* Named counts, in the order in which they were first set. */
#pragma once

#include "base/span.h"

#define TOTALS_MAX 96

typedef struct {
    size_t count;
    struct {
        const char *name;
        uint64_t value;
    } items[TOTALS_MAX];
} total_list;

/* `name` is a string constant. */
void total_set(total_list *list, const char *name, uint64_t value);

/* 0 for a name that was never set. */
uint64_t total_of(const total_list *list, const char *name);
