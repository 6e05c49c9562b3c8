#include "index/query/conflicts.h"

#include "base/text.h"
#include "chess/fen.h"
#include "chess/key.h"
#include "chess/movetext.h"
#include "chess/notation.h"
#include "forms/writing.h"
#include "index/query/notes.h"

#define BUFFERS_OF(test)                                                                           \
    &(test)->next.text.text, &(test)->next.best, &(test)->next.avoided, &(test)->first_values[0],  \
        &(test)->first_values[1], &(test)->moves, &(test)->best_sets, &(test)->spelling,           \
        &(test)->told, &(test)->lines

void conflicts_begin(conflict_test *test) {
    test->disagrees = 0;
    test->first_values[0].size = test->first_values[1].size = 0;
    for (size_t set = 0; set < FIELD_SETS; set++)
        test->first_labels[set].size = test->has_other_label[set] = false;
    test->moves.size = test->best_sets.size = test->lines.size = 0;
    test->all_best = test->all_avoided = test->score_spellings = 0;
}

/* The note is a list of words, each a letter and a number: a score, a mate, a result, or a move
 * that is best or to be avoided. A line of play is one word, with a comma after each move. */
static void add_word(buffer *to, char letter, uint32_t number) {
    char word[24] = {' ', letter};
    buffer_append(to, span_between(word, text_write_count(word + 2, number)));
}

static void add_move_words(buffer *to, char letter, const board *position, int image, span moves) {
    move legal = NULL_MOVE;
    problem found;
    for (span word; moves.size && (word = moves_take_word(&moves)).size;)
        if (move_parse(position, word, &legal, &found) && legal != NULL_MOVE)
            add_word(to, letter, move_image(legal, image));
}

static void add_words(buffer *to, fields known, const board *position, int image,
                      unsigned compared) {
    if (image & IMAGE_FLIP)
        fields_turn_round(&known, HAS_SCORE | HAS_RESULT);
    if ((compared & COMPARES_SCORE) && (known.has & (HAS_SCORE | HAS_MATE)))
        add_word(to, known.has & HAS_MATE ? 'm' : 's',
                 (uint32_t)(known.has & HAS_MATE ? known.mate : known.score));
    if ((compared & COMPARES_RESULT) && (known.has & HAS_RESULT))
        add_word(to, 'r', (uint32_t)(fields_points(&known) * WHOLE_POINT + 0.5));
    if ((compared & COMPARES_MOVES) && (known.has & HAS_MOVE))
        add_word(to, 'b', move_image(known.best, image));
    if (compared & COMPARES_MOVES) {
        add_move_words(to, 'b', position, image, known.best_text);
        add_move_words(to, 'a', position, image, known.avoid_text);
    }
}

void conflicts_note_fields(buffer *notes, const record *of, unsigned compared) {
    const fields *known = record_fields(of);
    bool has_moves = known->best_text.size || known->avoid_text.size;
    buffer_append_byte(notes, NOTE_FIELDS);
    add_words(notes, *known, has_moves ? record_board(of) : NULL, record_image(of), compared);
    const buffer *line = compared & COMPARES_MOVES ? solution_of(of) : NULL;
    for (size_t i = 0; line && line->size > sizeof(move) && i < BUFFER_COUNT(move, line); i++) {
        char word[24] = " l";
        char *end =
            text_write_count(word + 2, move_image(BUFFER_ITEMS(move, line)[i], record_image(of)));
        *end++ = ',';
        buffer_append(notes, span_between(word + (i ? 2 : 0), end));
    }
    buffer_append_byte(notes, '\0');
}

span conflicts_take_fields(occurrence *of) {
    return of->notes.size && of->notes.data[0] == NOTE_FIELDS
               ? note_take(&of->notes, &(note_kind){0})
               : span_of("");
}

static void disagree_if(conflict_test *test, subject in, bool is_so) {
    test->disagrees |= (unsigned)is_so << in;
}

/* Two lines with one first move disagree unless one starts the other. The test holds the longest of
 * each first move. */
static void add_line(conflict_test *test, span line) {
    span first = span_between(line.data, span_find(line, ',') + 1);
    for (span left = buffer_span(&test->lines); left.size;) {
        span held = take_terminated(&left);
        size_t shared = span_common_prefix(held, line);
        if (shared < first.size)
            continue;
        disagree_if(test, IN_MOVE, shared < MIN(held.size, line.size));
        if (shared < held.size || shared == line.size)
            return;
        memmove(test->lines.data + (held.data - test->lines.data), left.data, left.size);
        test->lines.size -= held.size + 1;
        break;
    }
    append_terminated(&test->lines, line);
}

/* Compares the score and result, and puts the moves in the place of the label's. Returns the set of
 * fields that there are. */
static unsigned add_fields(conflict_test *test, span words) {
    unsigned set = 0;
    if (words.size)
        test->next.best.size = test->next.avoided.size = 0;
    for (span word; (word = text_take_word(&words)).size;) {
        uint64_t number = 0;
        bool is_result = word.data[0] == 'r';
        if (word.data[0] == 'l') {
            add_line(test, word);
            continue;
        }
        if (is_one_of(word.data[0], "ab") && text_to_count(span_from(word, 1), &number)) {
            set |= COMPARES_MOVES;
            BUFFER_ADD(move, word.data[0] == 'a' ? &test->next.avoided : &test->next.best,
                       (move)number);
            continue;
        }
        set |= is_result ? COMPARES_RESULT : COMPARES_SCORE;
        buffer *first = &test->first_values[is_result];
        disagree_if(
            test, is_result ? IN_RESULT : IN_SCORE,
            !span_equal(word, first->size ? buffer_span(first) : buffer_assign(first, word)));
    }
    return set;
}

static void add_label(conflict_test *test, unsigned set, span text) {
    if (!test->first_labels[set].size)
        buffer_assign(&test->first_labels[set], text);
    test->has_other_label[set] |= !span_equal(text, buffer_span(&test->first_labels[set]));
    for (unsigned other = 0; other < FIELD_SETS; other++)
        disagree_if(test, IN_LABEL,
                    !(other & set) && test->first_labels[other].size &&
                        (test->has_other_label[other] ||
                         !span_equal(text, buffer_span(&test->first_labels[other]))));
}

/* Past 64 different moves, the rest count as one. */
static uint64_t set_of(conflict_test *test, const buffer *moves) {
    uint64_t set = 0;
    for (EACH_ITEM(move, wanted, moves)) {
        size_t number = 0;
        while (number < BUFFER_COUNT(move, &test->moves) &&
               BUFFER_ITEMS(move, &test->moves)[number] != *wanted)
            number++;
        if (number == BUFFER_COUNT(move, &test->moves))
            BUFFER_PUSH(&test->moves, wanted);
        set |= (uint64_t)1 << MIN(number, 63);
    }
    return set;
}

static void add_moves(conflict_test *test) {
    uint64_t best = set_of(test, &test->next.best);
    uint64_t avoided = set_of(test, &test->next.avoided);
    disagree_if(test, IN_MOVE, (best & test->all_avoided) || (avoided & test->all_best));
    test->all_best |= best;
    test->all_avoided |= avoided;
    bool is_new = best;
    for (EACH_ITEM(uint64_t, earlier, &test->best_sets)) {
        disagree_if(test, IN_MOVE, best && !(*earlier & best));
        is_new &= (*earlier & ~best) != 0;
    }
    if (is_new)
        BUFFER_PUSH(&test->best_sets, &best);
}

static bool may_name_move(span label) {
    for (size_t i = 0; i + 1 < label.size; i++)
        if (square_named(label.data[i], label.data[i + 1]) != NO_SQUARE ||
            (label.data[i + 1] == '-' && is_one_of(label.data[i], "O0")))
            return true;
    return false;
}

static bool fail_for_fields(const source_info *source, failure *error) {
    return fail(error, FENDEX_BAD_USAGE,
                "an index keeps only labels, and those of %s do not tell the scores, results and "
                "moves that --conflicts compares; give the files%s",
                source->path,
                source->labels.are_picked ? " and --label bm" : ", or index them with --label");
}

bool conflicts_add(conflict_test *test, const catalog *contents, span key, const occurrence *added,
                   span noted_fields, failure *error) {
    const source_info *source = catalog_source(contents, added->source);
    bool needs_fields = !noted_fields.data && !source->labels.are_picked;
    if (!noted_fields.data && source->labels.hide_fields)
        return fail_for_fields(source, error);
    if ((test->disagrees && !needs_fields && !test->is_thorough) ||
        (!added->label.size && !noted_fields.size))
        return true;
    fen parsed = {.position = {.ep = NO_SQUARE}};
    position_key turned = {.image = IMAGE_SAME};
    problem found;
    if ((contents->rules.symmetry || needs_fields || test->is_thorough ||
         may_name_move(added->label)) &&
        fen_parse(occurrence_spelling(added, key, &test->spelling), true, &parsed, &found)) {
        fen_resolve_castling(&parsed, source->chess960);
        if (contents->rules.symmetry)
            key_make(&parsed.position, &contents->rules, &turned);
    }
    if (needs_fields) {
        fields told = {0};
        unsigned *spellings = &test->score_spellings;
        /* 1 and 1.0 are the same score in one source, and not in two. */
        if (!label_fields(&told, added->label, source->labels, &parsed.position, spellings) ||
            (*spellings & (*spellings - 1)))
            return fail_for_fields(source, error);
        test->told.size = 0;
        add_words(&test->told, told, &parsed.position, turned.image, FIELD_SETS - 1);
        noted_fields = buffer_span(&test->told);
    }
    label_read(&test->next, added->label, source->labels, &parsed.position, turned.image);
    test->words = noted_fields;
    test->position = parsed.position;
    test->image = turned.image;
    unsigned set = add_fields(test, noted_fields);
    if (test->next.text.text.size)
        add_label(test, set, buffer_span(&test->next.text.text));
    add_moves(test);
    return BUFFERS_OK(error, &test->first_labels[set], BUFFERS_OF(test));
}

void conflicts_free(conflict_test *freed) {
    BUFFERS_FREE(BUFFERS_OF(freed));
    for (size_t set = 0; set < FIELD_SETS; set++)
        buffer_free(&freed->first_labels[set]);
}
