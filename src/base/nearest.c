#include "base/nearest.h"

#include "base/text.h"

#include <stdio.h>

#define TYPED_MAX 32

/* Levenshtein's distance, a row at a time. */
static size_t edits_between(span typed, const char *name) {
    size_t row[TYPED_MAX + 1];
    for (size_t i = 0; i <= typed.size; i++)
        row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= typed.size; i++) {
            size_t replaced = diagonal + (to_lower(typed.data[i - 1]) != to_lower(*name));
            size_t shifted = 1 + MIN(row[i], row[i - 1]);
            diagonal = row[i];
            row[i] = MIN(replaced, shifted);
        }
    }
    return row[typed.size];
}

void nearest_consider(nearest_name *nearest, const char *name) {
    span typed = nearest->typed;
    if (typed.size > TYPED_MAX)
        return;
    bool is_start = typed.size > 1 && strncmp(name, typed.data, typed.size) == 0;
    size_t edits = is_start ? 0 : edits_between(typed, name);
    if (edits < nearest->edits)
        *nearest = (nearest_name){typed, name, edits};
}

name_hint hint_at_name(span typed, span names) {
    name_hint hint = {""};
    nearest_name nearest = nearest_to(typed);
    for (size_t size = 0; names.size; size = strlen(hint.text)) {
        const char *name = take_terminated(&names).data;
        nearest_consider(&nearest, name);
        snprintf(hint.text + size, sizeof hint.text - size, "%s%s",
                 size ? ", " : "; the names are: ", name);
    }
    if (nearest.name)
        snprintf(hint.text, sizeof hint.text, "; the nearest is '%s'", nearest.name);
    return hint;
}
