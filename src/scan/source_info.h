/* What an index keeps of a source and of its rejected records. */
#pragma once

#include "chess/rules.h"
#include "job/tally.h"

#define DIGEST_DIGITS 32

typedef struct {
    char *path; /* empty for one that was replaced */
    char digest[DIGEST_DIGITS + 1];
    source_counts counts;
    bool chess960;
    bool stores_games; /* the index holds the tags and moves of its games */
    bool is_as_is;     /* none of those is left out as a copy */
    label_shape labels;
    uint32_t selection; /* a hash of the options that selected its records; 0 if unknown or empty */
    uint64_t slice;     /* 1 + the offset of the part that was read, or 0 for all of it */
    char *recipe;       /* how it was read (index/store/recipe.h); NULL from an earlier release */
    uint64_t recipe_hash; /* which that has in its place */
} source_info;

#define REJECT_TEXT_MAX KIB

typedef struct {
    uint64_t source;
    uint64_t line;
    span code;
    span message;
    span text;
} stored_reject;
