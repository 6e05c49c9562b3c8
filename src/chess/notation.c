#include "chess/notation.h"

#include "base/text.h"
#include "chess/attacks.h"
#include "chess/fen_text.h"
#include "chess/rights.h"

#define WORD_MAX 16

typedef struct {
    int kind; /* NO_KIND where the origin square tells it */
    bitboard origins;
    int to;
    int promotion;
    bool names_only_victim; /* as in xc6 */
} move_pattern;

/* The ASCII that a figurine, a dash or a look-alike letter stands for, or 0. The Cyrillic K is left
 * out, since in Russian it is a knight. */
static char stand_in(int32_t character) {
    static const struct {
        int32_t character;
        char ascii;
    } LOOK_ALIKES[] = {{0x430, 'a'}, {0x441, 'c'}, {0x435, 'e'}, {0x445, 'x'},  {0x412, 'B'},
                       {0x41E, 'O'}, {0x43E, 'O'}, {0x392, 'B'}, {0x39A, 'K'},  {0x39D, 'N'},
                       {0x39F, 'O'}, {0x3BF, 'O'}, {0xD7, 'x'},  {0x2715, 'x'}, {0x2212, '-'}};
    for (size_t i = 0; i < COUNT_OF(LOOK_ALIKES); i++)
        if (LOOK_ALIKES[i].character == character)
            return LOOK_ALIKES[i].ascii;
    if (character >= 0x2654 && character <= 0x265F)
        return "KQRBNP"[(character - 0x2654) % 6];
    if (character >= 0xFF01 && character <= 0xFF5E) /* full width */
        return (char)(character - 0xFF01 + '!');
    return character >= 0x2010 && character <= 0x2015 ? '-' : '\0';
}

char lone_piece_letter(span word) {
    int32_t character = word.size ? text_take_character(&word) : 0;
    char letter = (char)(character < 0x80 ? character : stand_in(character));
    return (char)(!word.size && is_one_of(letter, "KQRBNP") ? letter : 0);
}

/* Copies `text` in ASCII, without the signs at its end. Empty if it cannot be a move. */
static span bare_word(span text, char word[WORD_MAX], const char **flaw) {
    text = without_signs(text);
    size_t mark = span_ends(text, "e.p.")  ? 4
                  : span_ends(text, "e.p") ? 3
                  : span_ends(text, "ep")  ? 2
                                           : 0;
    *flaw = mark == 2 ? "'ep' is glued to the move" : *flaw;
    text = without_signs(span_head(text, text.size - mark));
    text.size -= span_ends(text, "x");
    size_t size = 0;
    while (text.size) {
        bool is_latin_1_cross = text.data[0] == '\xD7';
        int32_t character = text_take_character(&text);
        char ascii = (char)(character == NOT_A_CHARACTER ? (is_latin_1_cross ? 'x' : 0)
                            : character < 0x80           ? character
                                                         : stand_in(character));
        if (!ascii || size == WORD_MAX)
            return (span){word, 0};
        if (character > 0xFF && (character < 0x2000 || character > 0xFF00))
            *flaw = "the move has a look-alike letter";
        word[size++] = ascii;
    }
    return (span){word, size};
}

bool is_null_move(span text) {
    while (text.size && is_one_of(text.data[text.size - 1], "+#!?"))
        text.size--;
    size_t dash = dash_size(text);
    return (dash && dash_size(span_from(text, dash)) == text.size - dash && text.size > dash) ||
           text_is_any(text, "Z0 0000 @@@@ null <>");
}

static ALWAYS_INLINE bool read_pattern(span word, move_pattern *pattern) {
    const char *at = word.data;
    const char *end = span_end(word);
    *pattern = (move_pattern){.kind = NO_KIND, .origins = ~(bitboard)0, .promotion = PAWN};
    if (word.size > 2 && !is_digit(end[-1])) {
        pattern->promotion = kind_of(*--end);
        if (pattern->promotion == PAWN || pattern->promotion >= KING)
            return false;
        end -= end[-1] == '=' || end[-1] == '-' || end[-1] == '/';
    }
    if (end - at < 2 || (pattern->to = square_named(end[-2], end[-1])) == NO_SQUARE)
        return false;
    end -= 2;
    if (at < end && (end[-1] == 'x' || end[-1] == '-' || end[-1] == ':') && --end == at)
        return pattern->names_only_victim = *end == 'x';
    if (at < end && is_upper(*at) && (pattern->kind = kind_of(*at++)) == NO_KIND)
        return false;
    bool has_file = at < end && *at >= 'a' && *at <= 'h';
    if (has_file)
        pattern->origins &= file_squares(*at++ - 'a');
    if (at < end && *at >= '1' && *at <= '8') {
        if (!has_file && pattern->kind == NO_KIND)
            return false;
        pattern->origins &= rank_squares(*at++ - '1');
    }
    if (pattern->kind == NO_KIND && !is_single(pattern->origins))
        pattern->kind = PAWN;
    if (pattern->kind == PAWN && !has_file)
        pattern->origins &= file_squares(file_of(pattern->to));
    return at == end;
}

/* How many times `word` has the letter of castling, with or without dashes; 0 for other text. */
static size_t castling_letters(span word) {
    size_t letters = 0;
    for (size_t i = 0; i < word.size; i++) {
        bool is_dash = word.data[i] == '-' && i && word.data[i - 1] != '-';
        if (!is_dash && !is_one_of(word.data[i], "Oo0"))
            return 0;
        letters += !is_dash;
    }
    return letters == 2 || letters == 3 ? letters : 0;
}

bool looks_like_move(span text) {
    char room[WORD_MAX];
    span word = bare_word(text, room, &(const char *){NULL});
    move_pattern pattern;
    return read_pattern(word, &pattern) || castling_letters(word);
}

/* The pieces of any kind that can capture on a square. */
static bitboard capturers(const board *position, int to) {
    bitboard found = legal_origins(position, PAWN, to, ~file_squares(file_of(to)));
    for (int kind = KNIGHT; kind <= KING && position->letters[to]; kind++)
        found |= legal_origins(position, kind, to, ~(bitboard)0);
    return found;
}

/* Castling written as a king's move: onto its rook, or two files on from the e-file. */
static move castling_as_king_move(const board *position, const move_pattern *pattern) {
    int king = castling_king(position, position->turn);
    if (king == NO_SQUARE || pattern->origins != bit(king))
        return NULL_MOVE;
    move castling = legal_castling(position, pattern->to > king);
    bool two_files =
        file_of(king) == FILE_E && (pattern->to == king + 2 || pattern->to == king - 2);
    return two_files || move_to(castling) == pattern->to ? castling : NULL_MOVE;
}

static ALWAYS_INLINE const char *match(const board *position, move_pattern pattern, move *matched) {
    if (pattern.names_only_victim && !is_single(pattern.origins = capturers(position, pattern.to)))
        return pattern.origins ? "is ambiguous" : "is illegal";
    if (pattern.kind == NO_KIND)
        pattern.kind = kind_of(position->letters[lowest_square(pattern.origins)]);
    if (pattern.kind == NO_KIND)
        return "is illegal";
    bitboard origins = legal_origins(position, pattern.kind, pattern.to, pattern.origins);
    bool promotes = pattern.kind == PAWN && rank_of(pattern.to) == back_rank(!position->turn);
    if (!promotes && pattern.promotion != PAWN)
        return "is illegal";
    if (!origins) {
        *matched = pattern.kind == KING ? castling_as_king_move(position, &pattern) : NULL_MOVE;
        return *matched == NULL_MOVE ? "is illegal" : NULL;
    }
    if (!is_single(origins))
        return "is ambiguous";
    *matched = move_of(lowest_square(origins), pattern.to, pattern.promotion);
    return promotes && pattern.promotion == PAWN ? "names no promotion piece" : NULL;
}

bool move_parse_flawed(const board *position, span text, move *parsed, const char **flaw,
                       problem *found) {
    char room[WORD_MAX];
    move_pattern pattern;
    const char *fault = NULL;
    span word = span_head(text, text.size - span_ends(text, "+"));
    *flaw = NULL;
    if (read_pattern(word, &pattern) ||
        read_pattern(word = bare_word(text, room, flaw), &pattern)) {
        fault = match(position, pattern, parsed);
        *flaw = pattern.names_only_victim ? "the capture does not say what captures" : *flaw;
    } else if (castling_letters(word)) {
        *parsed = legal_castling(position, castling_letters(word) == 2);
        fault = *parsed == NULL_MOVE ? "is illegal" : NULL;
        *flaw = span_find(word, '-') ? *flaw : "castling has no dash";
    } else if (is_null_move(text)) {
        *parsed = NULL_MOVE;
        *flaw = text.data[0] == '<' ? "'<>' is taken as a null move" : NULL;
    } else {
        return problem_set(found, PROBLEM_MOVE, text.data, "'%s' is no move",
                           excerpt_of(text).text);
    }
    return !fault ||
           problem_set(found, PROBLEM_MOVE, text.data, "%u%s %s %s", position->fullmove,
                       position->turn == WHITE ? "." : "...", excerpt_of(text).text, fault);
}

bool move_parse(const board *position, span text, move *parsed, problem *found) {
    const char *flaw;
    return move_parse_flawed(position, text, parsed, &flaw, found);
}

void move_write_uci(move written, char text[MOVE_TEXT_ROOM]) {
    char *to = written == NULL_MOVE
                   ? stpcpy(text, "0000")
                   : square_write(square_write(text, move_from(written)), move_to(written));
    if (move_promotion(written) != PAWN)
        *to++ = letter_of(BLACK, move_promotion(written) % NO_KIND);
    *to = '\0';
}

static char *write_origin(char *to, const board *position, int kind, move written) {
    int from = move_from(written);
    bitboard rivals = legal_origins(position, kind, move_to(written), ~bit(from));
    bool share_file = rivals & file_squares(file_of(from));
    if (rivals && (!share_file || (rivals & rank_squares(rank_of(from)))))
        *to++ = (char)('a' + file_of(from));
    if (share_file)
        *to++ = (char)('1' + rank_of(from));
    return to;
}

static char *write_ordinary(char *to, const board *position, move written) {
    int from = move_from(written);
    int kind = kind_of(position->letters[from]);
    bool pawn_takes = kind == PAWN && file_of(from) != file_of(move_to(written));
    if (kind != PAWN) {
        *to++ = letter_of(WHITE, kind);
        to = write_origin(to, position, kind, written);
    } else if (pawn_takes) {
        *to++ = (char)('a' + file_of(from));
    }
    if (pawn_takes || position->letters[move_to(written)])
        *to++ = 'x';
    to = square_write(to, move_to(written));
    if (move_promotion(written) != PAWN) {
        *to++ = '=';
        *to++ = letter_of(WHITE, move_promotion(written));
    }
    return to;
}

void move_write_san(const board *position, move written, char text[MOVE_TEXT_ROOM]) {
    char *to;
    if (written == NULL_MOVE)
        to = stpcpy(text, "--");
    else if (move_is_castling(position, written))
        to = stpcpy(text, move_to(written) > move_from(written) ? "O-O" : "O-O-O");
    else
        to = write_ordinary(text, position, written);
    board next = *position;
    move_play(&next, written);
    move replies[MOVES_MAX];
    if (checkers(&next, next.turn))
        *to++ = legal_moves(&next, replies) ? '+' : '#';
    *to = '\0';
}
