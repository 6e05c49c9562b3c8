/* What JSON Lines and JSON documents share. */
#pragma once

#include "formats/reader.h"

/* Values as they stand in the input; one with no data is missing. */
typedef struct {
    span fen;
    span label;
    span moves;
} json_members;

/* `wanted` may be NULL. */
bool json_name_is(reader *in, span name, const char *wanted);

void json_read_record(reader *in, record *read, const json_members *members);
void json_reject_token(reader *in, const record *bad, json_token token);

/* Chooses between the two forms, and notices Lichess puzzles. */
void json_detect(span sample, const read_options *options, layout *shape);
