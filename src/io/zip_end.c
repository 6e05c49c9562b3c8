#include "io/zip_end.h"

enum { END_SIZE = 22, LOCATOR_SIZE = 20, END64_SIZE = 56 };

static uint64_t number_at(const char *at, size_t size) {
    uint64_t number = 0;
    memcpy(&number, at, size);
    return number;
}

/* The last record of `size` bytes with that signature. */
static const char *find_last(span text, const char *signature, size_t size) {
    for (; text.size >= size; text.size--)
        if (memcmp(span_end(text) - size, signature, 4) == 0)
            return span_end(text) - size;
    return NULL;
}

bool zip_end_member_count(span tail, uint64_t *count) {
    const char *end = find_last(tail, "PK\5\6", END_SIZE);
    if (!end)
        return false;
    *count = number_at(end + 10, 2);
    if (end - tail.data < LOCATOR_SIZE || memcmp(end - LOCATOR_SIZE, "PK\6\7", 4) != 0)
        return true;
    const char *end64 =
        find_last(span_between(tail.data, end - LOCATOR_SIZE), "PK\6\6", END64_SIZE);
    if (end64)
        *count = number_at(end64 + 32, 8);
    return end64 != NULL;
}
