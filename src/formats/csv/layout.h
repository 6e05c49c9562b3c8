/* Finds a table's separator, header and columns from its first rows. */
#pragma once

#include "formats/form.h"

/* Leaves `shape` alone where the sample does not look like a table, unless `forced`. */
bool csv_detect(span sample, const char *name, const read_options *options, bool forced,
                layout *shape, failure *error);
