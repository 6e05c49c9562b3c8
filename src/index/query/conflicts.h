/* Whether one position's records disagree. Two that share a field are compared by their fields, and
 * any other two by what their labels mean. A record without either disagrees with none. Two sets of
 * best moves disagree only if they share none, or if one has a move that the other avoids. */
#pragma once

#include "base/printer.h"
#include "index/store/catalog.h"
#include "record/record.h"
#include "scan/occurrence.h"

/* What a label says, in a spelling that is the same for labels that say the same. */
typedef struct {
    printer text; /* all but the moves */
    buffer best;  /* moves, in the key's orientation */
    buffer avoided;
} label_meaning;

/* `position` is the record's own, and `image` takes it to the key. */
void label_read(label_meaning *into, span label, label_shape shape, const board *position,
                int image);

/* The fields of a record of which only its default label is left, as far as they can be told
 * without its source's reading. False where they cannot. `*spelling` gets a bit for how the score
 * is written. */
bool label_fields(fields *into, span label, label_shape shape, const board *position,
                  unsigned *spelling);

/* What records can disagree in. */
typedef enum { IN_SCORE, IN_RESULT, IN_MOVE, IN_LABEL, SUBJECTS } subject;

enum {
    COMPARES_SCORE = 1 << IN_SCORE,
    COMPARES_RESULT = 1 << IN_RESULT,
    COMPARES_MOVES = 1 << IN_MOVE,
    FIELD_SETS = 1 << IN_LABEL
};

typedef struct {
    unsigned disagrees; /* a bit for each subject */
    bool is_thorough;   /* it goes on after the first conflict, and sets these three: */
    span words;         /* of the last record's fields */
    board position;
    int image;
    label_meaning next;
    buffer first_values[2]; /* of the score and the result */
    /* For the records that have the same set of fields: */
    buffer first_labels[FIELD_SETS];
    bool has_other_label[FIELD_SETS];
    buffer moves;     /* those named so far; a set has a bit for each */
    buffer best_sets; /* none of which holds an earlier one */
    buffer lines;
    uint64_t all_best;
    uint64_t all_avoided;
    buffer spelling;
    buffer told; /* the fields that a label tells */
    unsigned score_spellings;
} conflict_test;

void conflicts_begin(conflict_test *test);

/* Appends the note NOTE_FIELDS: those of the record's fields that are `compared`, as its key has
 * the board. */
void conflicts_note_fields(buffer *notes, const record *of, unsigned compared);

/* Takes that note off the front of the occurrence's; empty where it has none. */
span conflicts_take_fields(occurrence *of);

/* The occurrence's source is its id in the catalog. `noted_fields` has no data for an index's,
 * whose label must tell them. Where it cannot, this fails, since the files might give another
 * answer. */
bool conflicts_add(conflict_test *test, const catalog *contents, span key, const occurrence *added,
                   span noted_fields, failure *error);
void conflicts_free(conflict_test *freed);
