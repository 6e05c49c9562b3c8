/* The interface of the input forms. A form cuts text at record boundaries, in input order, and then
 * any worker reads the resulting chunk on its own. */
#pragma once

#include "formats/json/tokens.h"
#include "record/record.h"

#define UNLIMITED UINT64_MAX
#define NO_COLUMN SIZE_MAX

typedef struct {
    key_rules rules;
    const kernel *simd;
    const char *from; /* this and the next three are NULL unless given */
    const char *column;
    const char *label;
    const char *moves;
    bool has_play;
    uint64_t play;
    uint64_t max_ply;
    uint64_t min_elo;
    bool variations;
    bool strict;
    bool no_labels;
    bool games_as_records; /* a game yields only its last position */
} read_options;

typedef struct form form;

/* What the start of a source says about all of it. */
typedef struct {
    const form *form;
    bool is_empty;
    bool has_puzzles;
    size_t preamble; /* bytes of byte-order mark, title and header */
    uint64_t play;
    /* csv */
    char separator;
    size_t fen_column;
    size_t label_column;
    size_t moves_column;
    uint64_t header; /* a hash of its names, or 0 */
    /* json */
    const char *label_member;
    const char *moves_member;
} layout;

/* Where a chunk starts in its source. */
typedef struct {
    uint64_t line;
    uint64_t games;
    json_state json;
    bool is_oversize;
    uint8_t skip_state; /* the form's own */
} text_place;

typedef struct {
    span text; /* BUFFER_SLACK bytes past it are readable */
    text_place place;
    bool ends_source;
} chunk;

/* One worker's state, kept from chunk to chunk. */
typedef struct {
    const read_options *options;
    const layout *layout;
    record_sink sink;
    keyed_fen keyed;
    position_key exact;
    placement_cache ranks;
    buffer items; /* cells, strings or moves, as the form likes */
    buffer boards;
    buffer fen_room;
    buffer label_room;
    buffer other_room;
} reader;

struct form {
    const char *name;

    /* The size of the whole records that `text` starts with; moves `place` past them, its line
     * apart. With `give_up`, a quote or comment that is still open counts as never closed. */
    size_t (*cut)(const layout *shape, const kernel *simd, span text, bool give_up,
                  text_place *place);

    void (*read)(reader *in, const chunk *piece);

    /* In a record that is too long to hold: how much of `text` still belongs to it. Clears
     * `place->is_oversize` at its end. */
    size_t (*skip)(const kernel *simd, span text, bool is_last, text_place *place);
};

extern const form LINES_FORM, CSV_FORM, JSON_LINES_FORM, JSON_DOCUMENT_FORM, PLAIN_FORM, PGN_FORM;

/* `sample` is the start of the source called `name`. */
bool layout_detect(span sample, const char *name, const read_options *options, layout *shape,
                   failure *error);

/* The spelling of `PuzzleId` that a column or member has, or NULL. */
const char *puzzle_id_name(span name);

/* The size of the whole lines that `text` starts with. A last CR may yet be half a CRLF. */
size_t whole_lines(span text);
size_t cut_at_line(const layout *shape, const kernel *simd, span text, bool give_up,
                   text_place *place);

/* Skips to the first later line that `starts_record` accepts. It sees the line's first bytes. */
size_t skip_lines(const kernel *simd, span text, bool is_last, text_place *place,
                  bool (*starts_record)(span line, text_place *place));
size_t skip_one_line(const kernel *simd, span text, bool is_last, text_place *place);

bool reader_ok(const reader *in, failure *error);
void reader_free(reader *in);
