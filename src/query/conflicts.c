#include "query/conflicts.h"

void conflicts_begin(conflict_test *test) {
    test->has_conflict = false;
    test->first_label.size = 0;
}

bool conflicts_add(conflict_test *test, const occurrence *added, failure *error) {
    if (!test->first_label.size)
        buffer_assign(&test->first_label, added->label);
    test->has_conflict |=
        added->label.size && !span_equal(added->label, buffer_span(&test->first_label));
    return buffer_ok(&test->first_label, error);
}

void conflicts_free(conflict_test *freed) {
    buffer_free(&freed->first_label);
}
