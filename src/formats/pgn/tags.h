/* The tags of one game that fendex uses. */
#pragma once

#include "formats/form.h"

enum {
    TAG_FEN,
    TAG_VARIANT,
    TAG_RESULT,
    TAG_GAME_ID,
    TAG_SITE,
    TAG_WHITE,
    TAG_BLACK,
    TAG_DATE,
    TAG_WHITE_ELO,
    TAG_BLACK_ELO,
    TAG_LABEL,
    TAG_COUNT
};

/* A missing tag has no data. */
typedef struct {
    span values[TAG_COUNT];
} pgn_tags;

void tags_note(pgn_tags *tags, const read_options *options, span name, span value);
bool tags_reach_elo(const pgn_tags *tags, uint64_t least);

/* False for a variant that is neither standard chess nor Chess960. */
bool tags_variant(const pgn_tags *tags, bool *chess960, problem *found);

span tags_label(const pgn_tags *tags, const read_options *options, buffer *room);
