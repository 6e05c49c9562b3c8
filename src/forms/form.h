/* A form is a way of writing positions down, such as EPD, PGN or binpack. Each has a row in
 * form_table.c, with a reader, a writer or both. No code outside forms/ asks which form it has; it
 * asks for the form's traits.
 *
 * A reader probes the start of a source, and the form that fits best describes the source in a
 * layout. It then cuts the source into chunks, which are runs of whole records, in input order.
 * Any worker can read a chunk on its own, and hands its records over through reader.h. What it
 * cannot read is a rejection, and is never skipped. A writer encodes one record, and says what
 * it had no room for. */
#pragma once

#include "base/printer.h"
#include "base/text.h"
#include "forms/cells.h"
#include "record/where.h"

#define UNLIMITED UINT64_MAX

typedef enum { POV_OF_FORM, POV_WHITE, POV_MOVER } point_of_view;

/* What a game yields. Under the last two it is one record, at its first position. */
typedef enum { TAKE_ALL, TAKE_START, TAKE_END, TAKE_MOVES, TAKE_GAME } take_rule;

typedef enum { UNIT_OF_VALUES, UNIT_PAWNS, UNIT_CP } score_unit;

/* How much of the records' fields a job looks at, apart from its filter. */
typedef enum { USES_FIELDS, USES_RESULTS_OF_GAMES, USES_NO_FIELDS } field_use;

/* What a command asks of the readers. No user sets these. */
typedef struct {
    unsigned field_use;
    unsigned spared_fields; /* HAS_SCORE and HAS_RESULT, where it uses the others alone */
    bool lists_illegal_moves;
    bool needs_no_text; /* of the key of a board. Never with --strict, or where has_least_image() */
    bool needs_bytes;   /* to copy or digest, which for an Arrow table must be printed first */
    bool reads_again;   /* a chunk of which only the text was kept */
    bool reads_plainly; /* without the forms' own fast paths, which tests hold to this */
    bool keeps_all_moves; /* of a game, also past --max-ply */
    /* Among the steps of a game that is one record. Under --take end, each line's end is one. */
    bool keeps_side_lines;
    bool guesses_moves;   /* also under the names that tables of openings give them */
    bool yields_passings; /* a game that is one record is followed by its positions */
    /* Under --take all, a game's first record stands for all, unless it has side lines or --where
     * looks at positions. */
    bool leaves_replay;
    bool hashes_chains;     /* see the reader's `chain_hash` */
    bool compares_readings; /* of its sources, so it needs them even if it uses no field */
    bool surveys_rows;      /* those with moves go to row_survey_add() */
    size_t positions_max;   /* of one game, for a command that holds them all; else 0 */
} read_switches;

/* How to read: the user's options under their own names, and the command's switches. */
typedef struct {
    key_rules rules;
    const kernel *simd;
    const char *from; /* this and the next six are NULL unless given */
    const char *column;
    const char *label;
    const char *moves;
    const char *score;
    const char *result;
    const char *letters;
    const where *filter;
    fields assumed;
    unsigned pov;
    unsigned unit;
    unsigned take;
    bool has_take; /* so the rows of a table with moves are games too */
    bool has_play;
    uint64_t play;
    uint64_t max_ply;
    uint64_t min_elo;
    bool variations;
    bool no_variations;
    bool strict;
    bool is_standard; /* and no Chess960, whatever the boards say */
    bool no_labels;
    read_switches switches;
} read_options;

/* HAS_SCORE and HAS_RESULT, as far as a doubt about them would make the job's result wrong. */
static inline unsigned fields_in_use(const read_options *options) {
    unsigned used = options->switches.field_use == USES_FIELDS             ? HAS_SCORE | HAS_RESULT
                    : options->switches.field_use == USES_RESULTS_OF_GAMES ? HAS_RESULT
                                                                           : 0U;
    return (used & ~options->switches.spared_fields) | where_fields(options->filter);
}

static inline bool takes_whole_games(const read_options *options) {
    return options->take >= TAKE_MOVES;
}

typedef struct form_reader form_reader;
typedef struct form_writer form_writer;
typedef struct reader reader;

/* Room that only one form looks into, as a struct that it declares with FORM_STATE. */
#define FORM_STATE __attribute__((may_alias))
#define OWN(type, holder) ((type *)(void *)(holder)->own)

/* What the start of a source says about all of it. */
typedef struct {
    const form_reader *form;
    bool is_empty;
    bool is_guessed; /* only for want of a better form */
    bool has_games;  /* and not single positions */
    bool has_puzzles;
    bool has_opening_names; /* by its header */
    bool has_variants;      /* in a column or member */
    bool label_joins_cells; /* so its commas are no part of a number */
    bool label_is_name;     /* and no copy of the fields */
    bool has_one_site;      /* for different games, so it names none */
    label_shape labels;
    field_map map;
    const char *cure;   /* for a source whose records have no FEN; may be NULL */
    size_t preamble;    /* bytes of byte-order mark, title and header */
    uint64_t signature; /* equal for two sources of a form whose records fit in one file */
    buffer names;       /* the form's own too */
    uint64_t own[16];
} layout;

/* What a form has worked out about a block before its turn. Both arrays are the form's own. */
typedef struct decoded_ahead {
    buffer records;
    buffer details;
} decoded_ahead;

typedef void look_ahead_fn(span block, const read_options *options, decoded_ahead *into);

/* Where a chunk starts in its source. */
typedef struct {
    uint64_t line; /* in a binary form, the record's number */
    uint64_t games;
    bool is_oversize;
    uint8_t skip_state;
    uint64_t own[16];                  /* a slice keeps only the first */
    const struct decoded_ahead *ahead; /* of the block that is being cut and read; may be NULL */
} chunk_place;

typedef struct {
    span text; /* BUFFER_SLACK bytes past it are readable */
    chunk_place place;
    bool ends_source;
    bool ends_file; /* and not only a slice of it */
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

typedef enum { FITS_NOT, FITS_AT_A_PINCH, FITS_AS_PROSE, FITS_LIKELY, FITS_SURELY } fit;

enum {
    FORM_HAS_COLUMNS = 1,
    FORM_HAS_NAMED_FIELDS = 2, /* for --score and --result */
    FORM_IS_BINARY = 4,
    /* Its records lie inside a larger structure, so none can be cut out. */
    FORM_IS_ONE_PIECE = 8,
    FORM_HAS_NO_SLICES = 16,
    /* It holds each position as if White were to move, and without rights. */
    FORM_IS_BY_MOVER = 32,
    /* A record is a line or a row, and what lies between records is lines too. */
    FORM_IS_ROWS = 64,
    /* A record takes only a few bytes, so smaller blocks keep a chunk's records in the cache. */
    FORM_IS_DENSE = 128,
    /* It holds the moves of an index, and no records. Its writer has no functions. */
    FORM_IS_BOOK = 256,
    /* Its score and result are the mover's. */
    FORM_HAS_MOVERS_VALUES = 512
};

struct form_reader {
    const char *description; /* for messages */
    unsigned traits;
    size_t record_size; /* of a binary form, where all are alike */
    const char *magic;  /* what every source of a binary form starts with; may be NULL */

    /* Fills `shape`, unless the answer is FITS_NOT. It may fail the job instead. */
    fit (*probe)(const source_start *start, layout *shape);

    /* For a form with columns, whose layout was made with that name for its moves: marks it as one
     * of puzzles or of games, if it is. False where the rows are only positions, so that it must be
     * made without moves. */
    bool (*settle_rows)(layout *shape, chunk start, const read_options *options, const char *name,
                        failure *error);

    /* Returns the size of the whole records at the start of `text`, and updates `place` for the
     * chunk after them, of which only a binary form counts `line` itself. More text follows.
     * `give_up` says that too much has piled up to wait for an open quote or comment to close. */
    size_t (*cut)(const layout *shape, span text, bool give_up, chunk_place *place);

    /* For a form whose cut is costly: does on all threads what cut() and read() will probably need,
     * without knowing where in the block a record starts. May be NULL. */
    look_ahead_fn *look_ahead;

    void (*read)(reader *in, const chunk *claimed);

    /* In a record that is too long to hold: how much of `text` still belongs to it. Clears
     * `place->is_oversize` at its end. NULL where nothing after such a record can be trusted. */
    size_t (*skip)(const kernel *simd, span text, bool is_last, chunk_place *place);

    record_details details;
    /* A form with cells finds those of a record by their number, by their names, or both. */
    field_cell (*cell_at)(const record *of, size_t column);
    void (*named_cells)(const record *of, field_cell found[ROLE_COUNT]);
    const char *cell_noun; /* for one with a name */
    /* Visits all of a record's cells, the empty ones too. NULL where it has at most tags. */
    void (*each_cell)(const record *of, cell_visitor *visit, void *context);

    /* Writes the form where its records cannot be copied: those of a chain, or of a game. */
    const form_writer *rewriter;
    /* For a form with several writers: the one whose output is most like this source. */
    const form_writer *(*writer_like)(const layout *shape);

    /* For a form without bytes of its own: the form that it prints under `needs_bytes`, and those
     * bytes of the record that it is handing over. */
    const form_reader *printed_as;
    span (*print_current)(reader *in);
};

static inline const form_reader *form_of_bytes(const layout *shape) {
    return shape->form->printed_as ? shape->form->printed_as : shape->form;
}

/* Programs read these by their columns, so written anew they keep those. */
static inline bool is_puzzle_table(const layout *shape) {
    return shape->has_puzzles && shape->form->cell_at && !shape->form->printed_as;
}

typedef struct {
    const read_options *reading;
    castling_style castling;
    bool has_solutions;    /* a table gets a column for them */
    bool has_counts;       /* and one for the records that each stands for */
    bool cuts_games;       /* at --max-ply */
    bool is_own_form;      /* of the input, so the writer keeps all that it has room for */
    bool has_only_columns; /* the input's own, in place of the usual ones */
    const struct column_table *columns; /* the other columns; NULL where none is carried */
    bool has_all_columns;
    /* Of the record that is being written: */
    const struct column_value *values; /* one for each column */
    uint64_t count;
    bool is_filled; /* with something from a repeat */
} write_options;

/* What a form could not hold of a record. The record is altered by the first kinds, and left out
 * for those from LEFT_INCOMPLETE on. */
enum {
    WRITTEN = 0,
    LOST_RIGHTS = 1,
    LOST_SCORE = 2,
    LOST_SKIP_SCORE = 4,
    LOST_PLY = 8,
    LOST_HALFMOVE = 16,
    LOST_FULLMOVE = 32,
    LOST_FRACTION = 64,
    LOST_LABEL = 128,
    LOST_CHARACTER = 256,
    LEFT_INCOMPLETE = 512,
    LEFT_FOR_CASTLING = 1024,
    LEFT_FOR_BOARD = 2048,
    LEFT_FOR_LENGTH = 4096 /* which stops the job */
};
#define LOSS_KINDS 13
typedef unsigned write_outcome;

static inline bool is_left_out(write_outcome outcome) {
    return outcome >= LEFT_INCOMPLETE;
}

/* Where a form chains its records: what was joined so far. It starts zeroed. */
typedef struct {
    buffer ready; /* for the output; the caller empties it */
    buffer held;
    uint64_t own[32];
} form_chain;

struct form_writer {
    unsigned traits;
    unsigned needs; /* HAS_SCORE, for which a mate will do, HAS_RESULT and HAS_MOVE */
    bool keeps_games;
    bool rounds_results; /* to a win, a draw or a loss */

    /* For a form that can carry other columns, the names that it uses itself. Else NULL. */
    const char *own_columns;
    const char *meaningful_columns; /* the further names that its reader gives a meaning */
    bool is_record_stream; /* whose columns are fixed: it has no solution, and drops others in
                              silence */
    bool writes_label;
    bool writes_move_sets; /* all best and avoided moves, and the line */

    /* For a form with the skip mark: appends a record with that in place of its score. The record
     * is as encode() prints it, or as the form's reader found it. Else NULL. */
    void (*append_marked)(buffer *to, span bytes);

    /* May be NULL. */
    void (*begin)(printer *to, const write_options *options);

    /* Any worker encodes a record on its own. It prints nothing for one that is left out. */
    write_outcome (*encode)(printer *to, const record *of, const write_options *options);

    /* For a form that holds no more than a key by the mover, and the mover's score and result. Else
     * NULL. */
    write_outcome (*encode_key)(printer *to, const kernel *simd, const board_key *key, int score,
                                int result_sign);

    /* For a table, what `export` writes in place of those two. Else NULL. */
    const char *count_header;
    void (*encode_count)(printer *to, const record *of, uint64_t count,
                         const write_options *options);

    /* For a chained form, takes what encode() printed, in the output's order. Else NULL. */
    void (*join)(form_chain *chain, span encoded);
    void (*end_chain)(form_chain *chain);
};

/* Why the form's writer would leave the record out, or else WRITTEN. */
write_outcome form_check(const form_writer *writer, const record *of);

/* Checks that the record has what the form needs, and encodes it. */
write_outcome form_encode(const form_writer *writer, printer *to, const record *of,
                          const write_options *options);

/* A row has a reader, a writer, or both. */
typedef struct {
    const char *name; /* for --from and --to */
    const char *extension;
    const form_reader *reader;
    const form_writer *writer;
    bool is_alias; /* an earlier row has the same reader */
} form;

/* NULL past the last. */
const form *form_at(size_t number);

/* The form that can be written under a name, or that a path's extension means. Else NULL. */
const form *form_for_writing(const char *name);
const form *form_of_path(const char *path);

/* The form that writes records most like those of a source. NULL where there is none. */
const form *form_like(const layout *shape);

#define SAMPLE_MIN (32 * KIB)

/* `sample` is the start of the source called `name`, and all of it if it is shorter than that. Call
 * layout_free() whatever the result. */
bool layout_detect(span sample, const char *name, const read_options *options, layout *shape,
                   failure *error);
void layout_free(layout *freed);
