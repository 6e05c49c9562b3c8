/* The duplicates as one page that needs no network. Its groups are printed first, so that the top
 * of the page can count them. */
#pragma once

#include "chess/board.h"
#include "report/group.h"

#define DIFFERENCE_KINDS 7
/* Without --limit. */
#define HTML_GROUPS_SHOWN 500

/* Why the later records of groups repeat their first. */
typedef struct {
    uint64_t by_difference[DIFFERENCE_KINDS];
    uint64_t same_text; /* for games: the same moves */
    uint64_t cut_copies;
} difference_tally;

typedef struct {
    const char *index; /* its path, where the input is one */
    const report_style *style;
    const catalog *contents;
    const total_list *totals;
    span options;      /* as they were given */
    uint64_t selected; /* the groups that fit those */
    uint64_t charted;
    uint64_t shown;
    uint64_t pairs;
    uint64_t pairs_shown;
    difference_tally differences;
} html_page;

/* Where `to` is NULL, the group is only counted. */
void html_group(printer *to, const fendex_position *position, place_list *places,
                const report_style *style, difference_tally *counted);
void html_games(printer *to, const fendex_position *position, place_list *places,
                difference_tally *counted);

/* The parts of those. `fen_text` is the board that stands for the group, or empty for its key. */
void html_group_heading(printer *to, const fendex_position *position, const char *noun,
                        span fen_text);
void html_place(printer *to, const fendex_place *place, span notes);
void html_notes(printer *to, span notes, unsigned kinds);
void html_cut_note(printer *to, uint64_t count, const char *noun);
void html_pairs_heading(printer *to, const html_page *page);

/* Does nothing for text that is no FEN. An empty caption says who is to move. */
void html_board(printer *to, span fen_text, bitboard marked, span caption);

static inline const char *image_in_words(int image) {
    return image == IMAGE_FLIP     ? "flipped"
           : image == IMAGE_MIRROR ? "mirrored"
                                   : "flipped and mirrored";
}

void html_top(printer *to, const html_page *page);
void html_bottom(printer *to);

/* The files of report/assets/ and server/assets/, which the build embeds. */
extern const char REPORT_HTML[], PAGE_CSS[], REPORT_CSS[], PIECES_SVG[], POSITION_JS[], REPORT_JS[];
extern const char EXPLORER_HTML[], EXPLORER_CSS[], BOARD_JS[], PANELS_JS[], STATE_JS[], VIEWS_JS[],
    EXPLORER_JS[];
