/* The record that ends a zip archive (APPNOTE.TXT 4.3.14 to 4.3.16). */
#pragma once

#include "base/span.h"

/* It lies this near the end, even with a comment and padding. */
#define ZIP_END_MAX (128 * KIB)

/* `tail` is the end of the archive. False where it holds no such record. */
bool zip_end_member_count(span tail, uint64_t *count);
