/* In place of a table's row, its number. <fendex/arrow.h> has the layout. */
#include "formats/form.h"

static write_outcome encode(printer *to, const record *of, const write_options *options) {
    BUFFER_ADD(uint64_t, &to->text, (options->source - 1) * FENDEX_ROWS_MAX + of->line - 1);
    return WRITTEN;
}

static const form_writer NUMBER_WRITER = {.traits = FORM_IS_BINARY, .encode = encode};
const form ROW_NUMBERS = {"row numbers", .writer = &NUMBER_WRITER};
