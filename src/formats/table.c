/* Every form. A source is offered to the readers in this order, until one is sure. */
#include "formats/form.h"

extern const form_reader JSON_LINES_READER, JSON_DOCUMENT_READER, PLAIN_READER, PGN_READER,
    CSV_READER, LINES_READER;

static const form FORMS[] = {
    {"json", &JSON_LINES_READER}, {"json", &JSON_DOCUMENT_READER},
    {"plain", &PLAIN_READER},     {"pgn", &PGN_READER},
    {"csv", &CSV_READER},         {"lines", &LINES_READER},
};

const form *form_at(size_t number) {
    return number < COUNT_OF(FORMS) ? &FORMS[number] : NULL;
}
