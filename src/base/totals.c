#include "base/totals.h"

static size_t number_of(const total_list *list, const char *name) {
    size_t number = 0;
    while (number < list->count && strcmp(list->items[number].name, name) != 0)
        number++;
    return number;
}

void total_set(total_list *list, const char *name, uint64_t value) {
    size_t number = MIN(number_of(list, name), TOTALS_MAX - 1);
    list->items[number].name = name;
    list->items[number].value = value;
    list->count = MAX(list->count, number + 1);
}

uint64_t total_of(const total_list *list, const char *name) {
    size_t number = number_of(list, name);
    return number < list->count ? list->items[number].value : 0;
}
