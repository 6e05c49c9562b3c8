/* An index keeps a record's label and not its fields, so it must know whether the one tells the
 * others. */
#pragma once

#include "forms/form.h"

/* For a source whose field map is settled. */
label_shape labels_of(const layout *shape, const read_options *options);
