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

/* `all` gets every tag of the game, for the two functions after this. */
void tags_note(pgn_tags *tags, buffer *all, const read_options *options, span name, span value);

/* Without data where there is none. The values are in UTF-8, and without escapes. */
span tags_find(const buffer *all, const char *name, buffer *room);
void tags_append_all(const buffer *all, buffer *to);
bool tags_reach_elo(const pgn_tags *tags, uint64_t least);

span tags_label(const pgn_tags *tags, const read_options *options, buffer *room);
