/* A Delta Lake table keeps the files of its earlier versions beside today's, so only its log tells
 * which of them hold its rows. */
#pragma once

#include "base/failure.h"

bool is_delta_table(const char *folder, failure *error);

/* As folder_list(), for the files of the table's latest version. */
bool delta_table_list(const char *folder, buffer *paths, failure *error);
