/* The files of assets/, which the build embeds. */
#pragma once

extern const char REPORT_HTML[], PAGE_CSS[], REPORT_CSS[], PIECES_SVG[], POSITION_JS[], REPORT_JS[];
