/* A run of moves with their numbers and annotation, word by word. A word is skipped only if it is
 * known annotation, and each number must fit its move. So a word that is lost or damaged stops the
 * reading, and never shifts it to other positions. */
#pragma once

#include "chess/languages.h"
#include "chess/notation.h"

/* A flaw that allowed only one reading. */
typedef struct {
    const char *at;
    const char *flaw;
} repair;

/* Zero it, and set the first two if they are wanted. */
typedef struct {
    buffer *repairs;
    const char *letters; /* of another language */
    bool is_annotated;   /* a word was a sign, or ended in one */
    bool has_offset;
    int64_t offset; /* of the written numbers from the position's own */
    span number;    /* of the move that comes next */
    enum { NAMES_NO_SIDE, NAMES_WHITE, NAMES_BLACK } named;
    int64_t ahead; /* by how much that number is too high */
    /* The first of the numbers that do not fit, which are all off by `odd_by`. They are typing
     * errors if a later one fits again. */
    span odd_number;
    int64_t odd_by;
    bool is_habit; /* Black's numbers fit, and White's go on being off by `odd_by` */
    span piece;    /* a letter that stood apart from its square */
} movetext;

typedef enum { WORD_SKIPPED, WORD_MOVE, WORD_BAD } word_kind;

/* The caller plays the move. */
word_kind movetext_take(movetext *text, const board *position, span word, move *played,
                        problem *found);

/* False where the last words leave a doubt. */
bool movetext_end(const movetext *text, problem *found);

void repair_add(buffer *repairs, const char *at, const char *flaw);

/* ---- Lists of moves in a cell or on a line, which may also be JSON or Python arrays ---- */

/* Takes the next word that stands for a move, legal or not. Empty at the end. */
span moves_take_word(span *list);

static inline span moves_first_word(span list) {
    return moves_take_word(&list);
}

/* Takes up to `most` moves off the list, and plays them. */
bool moves_play(board *position, span *list, uint64_t most, uint64_t *played, movetext text,
                problem *found);
