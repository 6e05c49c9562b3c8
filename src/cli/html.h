/* The duplicates as one page that needs no network. */
#pragma once

#include "cli/command.h"

void report_html(invocation *call, fendex_index *index);

/* The parts that never change. */
extern const char HTML_HEAD[];
extern const char HTML_SCRIPT[];
