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
} move_pattern;

/* U+2654 to U+265F, as a SAN letter. */
static char figurine(span text) {
    unsigned last = text.size >= 3 && span_starts(text, "\xE2\x99") ? (uint8_t)text.data[2] : 0;
    return (char)(last >= 0x94 && last <= 0x9F ? "KQRBNP"[(last - 0x94) % 6] : 0);
}

/* Copies `text` in ASCII, without the signs that decide nothing. Empty if it cannot be a move. */
static span bare_word(span text, char word[WORD_MAX]) {
    if (span_ends(text, "e.p."))
        text.size -= 4;
    size_t size = 0;
    for (size_t step; text.size; text = span_from(text, step)) {
        char c = text.data[0];
        step = 1;
        if (c & 0x80) {
            step = 3;
            c = (char)(dash_size(text) ? '-' : figurine(text));
            if (!c)
                break; /* an evaluation sign */
        }
        if (c == 'x' || c == ':' || c == '=' || c == '+' || c == '#' || c == '!' || c == '?' ||
            c == '-')
            continue;
        if (size == WORD_MAX)
            return (span){word, 0};
        word[size++] = c;
    }
    for (size_t i = 0; i < text.size; i++)
        if (is_letter(text.data[i]) || is_digit(text.data[i]))
            return (span){word, 0};
    return (span){word, size};
}

static bool is_null_move(span text) {
    while (text.size && is_one_of(text.data[text.size - 1], "+#!?"))
        text.size--;
    size_t dash = dash_size(text);
    return (dash && dash_size(span_from(text, dash)) == text.size - dash && text.size > dash) ||
           text_is_any(text, "Z0 0000 @@@@ null");
}

static bool read_pattern(span word, move_pattern *pattern) {
    const char *at = word.data;
    const char *end = span_end(word);
    *pattern = (move_pattern){.kind = NO_KIND, .origins = ~(bitboard)0, .promotion = PAWN};
    if (word.size > 2 && !is_digit(end[-1])) {
        pattern->promotion = kind_of(*--end);
        if (pattern->promotion == PAWN || pattern->promotion >= KING)
            return false;
    }
    if (end - at < 2 || (pattern->to = square_named(end[-2], end[-1])) == NO_SQUARE)
        return false;
    end -= 2;
    if (at < end && is_upper(*at) && (pattern->kind = kind_of(*at++)) == NO_KIND)
        return false;
    bool has_file = at < end && *at >= 'a' && *at <= 'h';
    if (has_file)
        pattern->origins &= file_squares(*at++ - 'a');
    if (at < end && *at >= '1' && *at <= '8')
        pattern->origins &= rank_squares(*at++ - '1');
    if (pattern->kind == NO_KIND && !is_single(pattern->origins))
        pattern->kind = PAWN;
    if (pattern->kind == PAWN && !has_file)
        pattern->origins &= file_squares(file_of(pattern->to));
    return at == end;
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

static const char *match(const board *position, move_pattern pattern, move *matched) {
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

bool move_parse(const board *position, span text, move *parsed, problem *found) {
    char room[WORD_MAX];
    span word = bare_word(text, room);
    move_pattern pattern;
    const char *fault = NULL;
    if (read_pattern(word, &pattern)) {
        fault = match(position, pattern, parsed);
    } else if (text_is_any(word, "OO OOO 00 000")) {
        *parsed = legal_castling(position, word.size == 2);
        fault = *parsed == NULL_MOVE ? "is illegal" : NULL;
    } else if (is_null_move(text)) {
        *parsed = NULL_MOVE;
    } else {
        return problem_set(found, PROBLEM_MOVE, text.data, "'%s' is no move",
                           excerpt_of(text).text);
    }
    return !fault ||
           problem_set(found, PROBLEM_MOVE, text.data, "%u%s %s %s", position->fullmove,
                       position->turn == WHITE ? "." : "...", excerpt_of(text).text, fault);
}

bool result_parse(span text, game_result *result) {
    if (!text.size || text.size > WORD_MAX || !is_one_of(text.data[0], "01*\xC2"))
        return false;
    char room[WORD_MAX];
    size_t size = 0;
    while (text.size) {
        size_t dash = dash_size(text);
        room[size++] = (char)(dash || text.data[0] == ':' ? '-' : text.data[0]);
        text = span_from(text, MAX(dash, 1));
    }
    span word = {room, size};
    if (span_is(word, "1-0"))
        *result = RESULT_WHITE;
    else if (span_is(word, "0-1"))
        *result = RESULT_BLACK;
    else if (text_is_any(word, "1/2-1/2 1/2 0.5-0.5 \xC2\xBD-\xC2\xBD \xC2\xBD"))
        *result = RESULT_DRAW;
    else if (span_is(word, "*"))
        *result = RESULT_UNKNOWN;
    else
        return false;
    return true;
}

static bool is_annotation(span word) {
    if (word.data[0] == '$' || text_is_any(word, "e.p. ep N"))
        return true;
    for (size_t i = 0; i < word.size; i++)
        if (is_letter(word.data[i]) || is_digit(word.data[i]))
            return false;
    return !is_null_move(word);
}

static bool is_surely_move(span word) {
    return word.size > 1 && is_letter(word.data[0]) && word.data[1] != '.' && word.data[1] != 'p';
}

span move_in_word(span word) {
    if (is_surely_move(word))
        return word;
    size_t digits = 0;
    while (digits < word.size && is_digit(word.data[digits]))
        digits++;
    span rest = span_from(word, digits);
    if (!rest.size)
        return span_is(word, "0000") ? word : rest;
    while (span_starts(rest, ".") || span_starts(rest, "\xE2\x80\xA6"))
        word = rest = span_from(rest, rest.data[0] == '.' ? 1 : 3);
    return !word.size || !is_annotation(word) ? word : span_head(word, 0);
}

static bool separates_moves(char c) {
    return is_space(c) || is_one_of(c, ",\"'[]{");
}

/* Lists also come as JSON or Python arrays. */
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
    while (list->size) {
        span word = take_list_word(list);
        game_result result;
        if (!result_parse(word, &result) && (word = move_in_word(word)).size)
            return word;
    }
    return *list;
}

bool moves_play(board *position, span list, uint64_t most, uint64_t *played, problem *found) {
    span word;
    for (*played = 0; *played < most && (word = moves_take_word(&list)).size; ++*played) {
        move next = NULL_MOVE;
        if (!move_parse(position, word, &next, found))
            return false;
        move_play(position, next);
    }
    return true;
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
