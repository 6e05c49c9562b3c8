/* The files of report/assets/ and server/assets/, which the build embeds. */
#pragma once

extern const char REPORT_HTML[], PAGE_CSS[], REPORT_CSS[], PIECES_SVG[], POSITION_JS[], REPORT_JS[];
extern const char EXPLORER_HTML[], EXPLORER_CSS[], BOARD_JS[], PANELS_JS[], EXPLORER_JS[];
