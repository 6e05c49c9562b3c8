#include "report/group.h"

void print_differences(printer *to, unsigned differs, const char *quote, const char *separator) {
    for (unsigned bit = 0; differs; bit++, differs >>= 1) {
        if (!(differs & 1))
            continue;
        print_span(to, span_of(quote));
        print_span(to, span_of(fendex_difference_name(bit)));
        print_span(to, span_of(quote));
        print_span(to, span_of(differs > 1 ? separator : ""));
    }
}
