/* The table of forms, and what a form provides. A form's reader cuts a source into chunks of whole
 * records, in input order, and then any worker reads a chunk on its own. */
#pragma once

#include "record/record.h"

#define UNLIMITED UINT64_MAX

typedef enum { POV_OF_FORM, POV_WHITE, POV_MOVER } point_of_view;

typedef struct {
    key_rules rules;
    const kernel *simd;
    const char *from; /* this and the next five are NULL unless given */
    const char *column;
    const char *label;
    const char *moves;
    const char *score;
    const char *result;
    unsigned pov;
    bool has_play;
    uint64_t play;
    uint64_t max_ply;
    uint64_t min_elo;
    bool variations;
    bool strict;
    bool no_labels;
    bool reads_plainly;    /* without the forms' own fast paths, which tests hold to this */
    bool games_as_records; /* a game yields only its last position */
} read_options;

typedef struct form_reader form_reader;
typedef struct reader reader;

/* Room that only one form looks into, as a struct that it declares with FORM_STATE. */
#define FORM_STATE __attribute__((may_alias))
#define OWN(type, holder) ((type *)(void *)(holder)->own)

/* What the start of a source says about all of it. */
typedef struct {
    const form_reader *form;
    bool is_empty;
    bool has_puzzles;
    bool label_joins_cells; /* so its commas are no part of a number */
    size_t preamble;        /* bytes of byte-order mark, title and header */
    uint64_t signature;     /* equal for two sources of a form whose records fit in one file */
    uint64_t play;
    buffer names; /* the form's own too */
    uint64_t own[16];
} layout;

/* Where a chunk starts in its source. */
typedef struct {
    uint64_t line; /* in a binary form, the record's number */
    uint64_t games;
    bool is_oversize;
    uint8_t skip_state;
    uint64_t own[6];
} chunk_place;

typedef struct {
    span text; /* BUFFER_SLACK bytes past it are readable */
    chunk_place place;
    bool ends_source;
} chunk;

/* The start of a source, for the forms to judge. */
typedef struct {
    span sample;  /* without a byte-order mark */
    span content; /* the same, from the first line that is not blank or a comment */
    const char *name;
    const read_options *options;
    bool is_named; /* by --from */
    failure *error;
} source_start;

typedef enum { FITS_NOT, FITS_AT_A_PINCH, FITS_LIKELY, FITS_SURELY } fit;

enum {
    FORM_HAS_GAMES = 1,
    /* Its records lie inside a larger structure, so none can be cut out, and it has no slices. */
    FORM_IS_ONE_PIECE = 2
};

struct form_reader {
    const char *description; /* for messages */
    unsigned traits;

    /* Fills `shape`, unless the answer is FITS_NOT. It may fail the job instead. */
    fit (*probe)(const source_start *start, layout *shape);

    /* Returns the size of the whole records at the start of `text`, and updates `place` for the
     * chunk after them. More text follows. `give_up` says that too much has piled up to wait for an
     * open quote or comment to close. */
    size_t (*cut)(const layout *shape, const kernel *simd, span text, bool give_up,
                  chunk_place *place);

    /* By how much `text` advances `place.line`. NULL where cut() does that itself. */
    size_t (*count)(const kernel *simd, span text);

    void (*read)(reader *in, const chunk *piece);

    /* In a record that is too long to hold: how much of `text` still belongs to it. Clears
     * `place->is_oversize` at its end. */
    size_t (*skip)(const kernel *simd, span text, bool is_last, chunk_place *place);

    record_details details;
};

typedef struct {
    const char *name; /* for --from */
    const form_reader *reader;
} form;

/* NULL past the last. */
const form *form_at(size_t number);

/* `sample` is the start of the source called `name`. Call layout_free() whatever the result. */
bool layout_detect(span sample, const char *name, const read_options *options, layout *shape,
                   failure *error);
void layout_free(layout *freed);
