#include "chess/movetext.h"

#include "base/text.h"
#include "chess/fen_text.h"

#define JOINED_MAX 24
#define OUT_OF_STEP "is not the next move's number; moves may be missing or repeated"

void repair_add(buffer *repairs, const char *at, const char *flaw) {
    if (repairs)
        BUFFER_ADD(repair, repairs, at, flaw);
}

static bool refuse(problem *found, span word, const char *why) {
    return problem_set(found, PROBLEM_MOVE, word.data, "'%s' %s", excerpt_of(word).text, why);
}

/* Counts an ellipsis as three. */
static ALWAYS_INLINE size_t take_dots(span *word) {
    size_t dots = 0;
    for (;;) {
        size_t size = span_starts(*word, ".") || span_starts(*word, "\x85") ? 1
                      : span_starts(*word, "…")                             ? 3
                                                                            : 0;
        if (!size)
            return dots;
        dots += word->data[0] == '.' ? 1 : 3;
        *word = span_from(*word, size);
    }
}

/* Takes a move number's digits. Castling and the null move start with a zero too. */
static ALWAYS_INLINE span take_digits(span *word, int64_t *value) {
    size_t size = 0;
    for (*value = 0; size < MIN(word->size, 10) && is_digit(word->data[size]); size++)
        *value = *value * 10 + (word->data[size] - '0');
    if (size && word->data[0] == '0' && !span_starts(span_from(*word, size), "."))
        size = 0;
    span digits = span_head(*word, size);
    *word = span_from(*word, size);
    return digits;
}

static bool is_standard_start(const board *position) {
    return position->turn == WHITE && position->sides[WHITE] == 0xFFFF &&
           position->sides[BLACK] == (bitboard)0xFFFF << 48 && position->fullmove == 1;
}

static bool take_number(movetext *text, const board *position, span digits, int64_t value,
                        size_t dots, problem *found) {
    if (!text->has_offset && is_standard_start(position) && value != 1)
        return refuse(found, digits,
                      "numbers the first move; a game that starts later needs a FEN");
    /* After a FEN, the numbers may start anywhere. */
    if (!text->has_offset)
        text->offset = value - position->fullmove;
    text->has_offset = true;
    text->ahead = value - position->fullmove - text->offset;
    /* Some programs number Black's move after a comment by the moves that are complete. */
    if (text->ahead == -1 && dots > 1 && position->turn == BLACK) {
        repair_add(text->repairs, digits.data, "Black's number is one too low");
        text->number = digits;
        text->named = NAMES_NO_SIDE;
        return true;
    }
    if (text->ahead && !dots)
        return refuse(found, digits, "is neither a move nor the next move's number");
    if (text->odd_number.size && text->ahead && (text->ahead < 0 || text->ahead != text->odd_by))
        return refuse(found, text->odd_number, OUT_OF_STEP);
    if (text->odd_number.size && !text->ahead) {
        repair_add(text->repairs, text->odd_number.data, "the move number is mistyped");
        text->odd_number.size = 0;
        text->is_habit = text->odd_by > 0;
    }
    text->is_habit &= text->ahead == (position->turn == WHITE ? text->odd_by : 0);
    text->number = digits;
    text->named = dots > 1 ? NAMES_BLACK : NAMES_WHITE;
    return true;
}

static bool check_side(movetext *text, const board *position, problem *found) {
    if (text->named == NAMES_BLACK && position->turn == WHITE)
        return problem_set(found, PROBLEM_MOVE, text->number.data,
                           "the dots announce a move of Black's, but White is to move");
    if (text->named == NAMES_WHITE && position->turn == BLACK) {
        if (text->ahead)
            return problem_set(found, PROBLEM_MOVE, text->number.data,
                               "move %s starts here, but Black is still to move",
                               excerpt_of(text->number).text);
        repair_add(text->repairs, text->number.data, "Black's move is numbered like White's");
    }
    if (text->named != NAMES_NO_SIDE && text->ahead && !text->is_habit && !text->odd_number.size) {
        text->odd_number = text->number;
        text->odd_by = text->ahead;
    }
    text->named = NAMES_NO_SIDE;
    return true;
}

/* After a move, a lone N is also the sign of a novelty. */
static bool may_be_novelty(const movetext *text) {
    return text->named == NAMES_NO_SIDE && span_is(text->piece, "N");
}

__attribute__((cold)) static word_kind take_after_piece(movetext *text, const board *position,
                                                        span word, move *played, problem *found) {
    char room[JOINED_MAX + 1] = {lone_piece_letter(text->piece)};
    span joined = span_between(room, span_copy(room + 1, span_head(word, JOINED_MAX)));
    span both = span_between(text->piece.data, span_end(word));
    bool is_piece_move = move_parse(position, joined, played, found);
    found->at = both.data;
    move alone = NULL_MOVE;
    problem other;
    bool is_novelty = may_be_novelty(text) && move_parse(position, word, &alone, &other);
    text->piece.size = 0;
    if (is_novelty && is_piece_move) {
        refuse(found, both, "may be a knight's move, or a novelty and a pawn's");
        return WORD_BAD;
    }
    if (is_piece_move)
        repair_add(text->repairs, both.data, "the piece stands apart from its square");
    *played = is_novelty ? alone : *played;
    return (is_novelty || is_piece_move) && check_side(text, position, found) ? WORD_MOVE
                                                                              : WORD_BAD;
}

__attribute__((cold)) static bool parse_foreign(const movetext *text, const board *position,
                                                span word, move *played, const char **flaw,
                                                problem *found) {
    char room[TRANSLATED_MAX];
    bool is_parsed = move_parse_flawed(position, move_in_english(word, text->letters, room), played,
                                       flaw, found);
    found->at = word.data;
    return is_parsed;
}

static ALWAYS_INLINE word_kind take_move(movetext *text, const board *position, span word,
                                         move *played, problem *found) {
    const char *flaw;
    if (text->piece.size)
        return take_after_piece(text, position, word, played, found);
    if ((text->named && !check_side(text, position, found)) ||
        !(text->letters ? parse_foreign(text, position, word, played, &flaw, found)
                        : move_parse_flawed(position, word, played, &flaw, found)))
        return WORD_BAD;
    if (flaw)
        repair_add(text->repairs, word.data, flaw);
    char last = word.data[word.size - 1];
    if (!is_digit(last) && !is_letter(last) && last != '+' && last != '#')
        text->is_annotated |= without_signs(word).size < word.size && !is_null_move(word);
    return WORD_MOVE;
}

static bool is_glyph(span word) {
    uint64_t number;
    while (span_ends(word, "."))
        word.size--;
    return span_starts(word, "$") && text_to_count(without_signs(span_from(word, 1)), &number);
}

static bool is_diagram_mark(span word) {
    return word.size == 1 && word.data[0] == 'D';
}

static bool is_annotation(span word) {
    span bare = without_signs(word);
    return bare.size
               ? is_glyph(word) || is_diagram_mark(word) || text_is_any(bare, "e.p. e.p ep TN")
               : !is_null_move(word);
}

static bool is_surely_move(span word) {
    return word.size > 1 && is_letter(word.data[0]) && word.data[0] != 'T' && word.data[1] != '.' &&
           word.data[1] != 'p';
}

static bool drop_lone_piece(movetext *text, problem *found) {
    if (text->piece.size && !may_be_novelty(text))
        return refuse(found, text->piece, "is a piece without a square");
    text->piece.size = 0;
    return true;
}

word_kind movetext_take(movetext *text, const board *position, span word, move *played,
                        problem *found) {
    if (is_surely_move(word))
        return take_move(text, position, word, played, found);
    int64_t value;
    span whole = word;
    span digits = take_digits(&word, &value);
    size_t dots = take_dots(&word);
    if (digits.size &&
        (!drop_lone_piece(text, found) || !take_number(text, position, digits, value, dots, found)))
        return WORD_BAD;
    /* `12. ... Nf6` and `12. - Nf6`. */
    bool is_dash = word.size && dash_size(word) == word.size;
    if (text->named && ((!digits.size && dots > 1) || is_dash))
        text->named = NAMES_BLACK;
    if (!word.size)
        return WORD_SKIPPED;
    if (!text->piece.size && lone_piece_letter(word)) {
        text->piece = word;
        return WORD_SKIPPED;
    }
    if (is_surely_move(word) || !is_annotation(word))
        return take_move(text, position, word, played, found);
    /* Right after a number, a sign stands where a letter was lost. */
    if (text->named && word.data[0] == '?') {
        refuse(found, whole, "is no move");
        return WORD_BAD;
    }
    text->is_annotated |= word.data[0] != 'e'; /* e.p. only spells a move out */
    return drop_lone_piece(text, found) ? WORD_SKIPPED : WORD_BAD;
}

bool movetext_end(const movetext *text, problem *found) {
    if (text->odd_number.size)
        return refuse(found, text->odd_number, OUT_OF_STEP);
    return drop_lone_piece(&(movetext){.named = text->named, .piece = text->piece}, found);
}

static bool separates_moves(char c) {
    return is_space(c) || c == ',' || c == '"' || c == '\'' || c == '[' || c == ']' || c == '{' ||
           !c;
}

static span take_list_word(span *list) {
    const char *at = list->data;
    const char *end = span_end(*list);
    while (at < end && separates_moves(*at)) {
        const char *close = *at == '{' ? span_find(span_between(at, end), '}') : at;
        if (!close) {
            *list = span_between(end, end);
            return span_between(at, end);
        }
        at = close + 1;
    }
    const char *begin = at;
    while (at < end && !separates_moves(*at))
        at++;
    *list = span_between(at, end);
    return span_between(begin, at);
}

span moves_take_word(span *list) {
    for (span word; (word = take_list_word(list)).size;) {
        game_result result;
        if (is_surely_move(word))
            return word;
        if (result_parse(word, &result))
            continue;
        take_digits(&word, &(int64_t){0});
        take_dots(&word);
        if (word.size && !is_annotation(word) && !span_is(word, "N"))
            return word;
    }
    return *list;
}

bool moves_play(board *position, span *list, uint64_t most, uint64_t *played, movetext text,
                problem *found) {
    span word;
    for (*played = 0; *played < most && (word = take_list_word(list)).size;) {
        game_result result;
        move next = NULL_MOVE;
        if (result_parse(word, &result)) {
            if (moves_take_word(list).size)
                return refuse(found, word, "is a result, but moves follow it");
            break;
        }
        size_t glued = is_digit(span_end(word)[-1]) && word.size > 4 ? glued_result_size(word) : 0;
        if (glued) {
            word.size -= glued;
            *list = span_after(*list, word);
            repair_add(text.repairs, list->data, "the result is glued to the last move");
        }
        word_kind kind = movetext_take(&text, position, word, &next, found);
        if (kind == WORD_BAD)
            return false;
        if (kind == WORD_MOVE) {
            move_play(position, next);
            ++*played;
        }
    }
    return *played == most || movetext_end(&text, found);
}
