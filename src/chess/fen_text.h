/* The pieces that a typed or pasted FEN is made of: gaps, dashes, quotes and leading keywords. */
#pragma once

#include "base/span.h"

/* The size of the hyphen or typographic dash that `text` starts with, or 0. */
size_t dash_size(span text);

/* The size of the straight or curly quote that `text` starts with, or 0. */
size_t quote_size(span text);

/* Skips spaces, tabs, no-break spaces, `_` and `%20`. */
span skip_gaps(span text);

/* Skips what may stand before a placement: gaps, quotes, `fen`, `epd`, `pos`, `position fen`. */
span skip_lead(span text);

/* The field that `text` starts with: up to a gap, a quote or punctuation that ends a FEN. */
span first_field(span text);

/* True for a line that holds nothing, a `#` or `//` comment, or Markdown's fence. */
bool is_blank_or_comment(span line);
