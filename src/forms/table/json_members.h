/* What JSON Lines and JSON documents share. */
#pragma once

#include "forms/table/json_tokens.h"
#include "forms/table/row.h"

typedef struct FORM_STATE {
    const char *fen_member;
    const char *label_member; /* these two may be NULL */
    const char *moves_member;
    bool seeks_start; /* of a game, which need not be in the FEN's member */
} json_layout;

/* Tells JSON Lines from a JSON document, and finds the members that matter. */
fit json_probe(const source_start *start, layout *shape);

/* Values as they stand in the input; one with no data is missing. */
typedef struct {
    span fen;
    span label;
    span moves;
    span object; /* the one that holds the record's other fields */
} json_members;

/* `wanted` may be NULL. */
bool json_name_is(reader *in, span name, const char *wanted);

void json_read_record(reader *in, record *read, const json_members *members);
void json_reject_token(reader *in, const record *bad, json_token token);

static inline const json_layout *json_layout_of(const reader *in) {
    return OWN(const json_layout, in->layout);
}

/* Goes through the members of a value, nested ones too. */
typedef struct {
    span left;
    json_state state;
    uint64_t depth; /* of the last member */
} json_members_walk;

/* The first token of the next member's value; JSON_END after the last, or at a syntax error. */
json_token json_next_member(json_members_walk *walk, span *name);

/* Where `value` is a member of one of Lichess's `evals`, that of the deepest one. Else itself. */
span json_of_deepest(reader *in, span object, const char *name, span value);

void json_named_cells(const record *of, field_cell found[ROLE_COUNT]);
span json_named_field(const record *of, const char *wanted);
void json_each_cell(const record *of, cell_visitor *visit, void *context);

#define JSON_FUNCTIONS                                                                             \
    .probe = json_probe, .settle_rows = rows_settle,                                               \
    .details = {cells_fill_fields, json_named_field, json_escaped_place, row_append_tags},         \
    .named_cells = json_named_cells, .each_cell = json_each_cell, .cell_noun = "member",           \
    .rewriter = &JSON_LINES_WRITER

typedef struct {
    span name; /* empty where none is wanted */
    span value;
    uint64_t depth; /* of the one found; start it at UINT64_MAX */
} wanted_member;

enum { WANTED_FEN, WANTED_LABEL, WANTED_MOVES, WANTED_MEMBERS };

/* Of members with the same name, the least nested counts. Returns the token at fault, or a
 * JSON_CLOSE. */
json_token json_find_members(reader *in, span line, wanted_member wanted[WANTED_MEMBERS]);

wanted_member json_find_member(reader *in, span object, const char *name);

/* As json_find_members(), for a line as programs write it: valid, without escapes, and with at most
 * spaces between its tokens. Reads up to 16 bytes past it. False for any other, and then `wanted`
 * means nothing.
 */
bool json_find_quickly(span line, wanted_member wanted[WANTED_MEMBERS]);
