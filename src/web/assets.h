/* The files of assets/, which the build embeds. */
#pragma once

#include "base/printer.h"

extern const char PAGE_CSS[], PIECES_SVG[], POSITION_JS[], BOARD_JS[], GROUP_JS[];
extern const char REPORT_HTML[], REPORT_CSS[], REPORT_JS[], FILTER_JS[];
extern const char EXPLORER_HTML[], EXPLORER_CSS[], PANELS_JS[], STATE_JS[], VIEWS_JS[],
    LOADING_JS[], EXPLORER_JS[];

/* NULL ends the list. */
static inline void print_assets(printer *to, const char *const *texts) {
    while (*texts)
        print(to, *texts++);
}
