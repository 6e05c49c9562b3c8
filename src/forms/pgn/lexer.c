#include "forms/pgn/lexer.h"

#include "base/text.h"
#include "chess/fen_text.h"

/* How far a decision looks ahead: for the next move, and across tags. */
#define MOVE_AHEAD 40
#define TAGS_AHEAD KIB

enum { GAP = 1, ENDS_WORD = 2, LIST_GAP = 4, MAY_END_GAME = 8 };

#define SPACE (GAP | ENDS_WORD)
#define SIGN (ENDS_WORD | MAY_END_GAME)

static const uint8_t BYTES[256] = {[' '] = SPACE,
                                   ['\t'] = SPACE,
                                   ['\v'] = SPACE,
                                   ['\f'] = SPACE,
                                   [0x1A] = SPACE,
                                   [0] = SPACE,
                                   [','] = SPACE,
                                   ['\n'] = SPACE | MAY_END_GAME,
                                   ['\r'] = SPACE | MAY_END_GAME,
                                   ['{'] = SIGN,
                                   ['}'] = SIGN,
                                   ['('] = SIGN,
                                   [')'] = SIGN,
                                   [';'] = SIGN,
                                   ['*'] = SIGN,
                                   ['$'] = ENDS_WORD,
                                   ['['] = SIGN | LIST_GAP,
                                   [']'] = SIGN | LIST_GAP,
                                   ['"'] = LIST_GAP,
                                   ['\''] = LIST_GAP,
                                   ['-'] = MAY_END_GAME,
                                   ['/'] = MAY_END_GAME,
                                   [':'] = MAY_END_GAME,
                                   ['<'] = MAY_END_GAME,
                                   ['`'] = MAY_END_GAME};

static bool is_a(char c, unsigned kinds) {
    return BYTES[(unsigned char)c] & kinds;
}

static span left_of(const pgn_lexer *lexer) {
    return span_between(lexer->at, lexer->end);
}

static bool at_line_start(const pgn_lexer *lexer) {
    return lexer->at == lexer->begin || is_line_end(lexer->at[-1]);
}

static pgn_token take(pgn_lexer *lexer, pgn_kind kind, size_t size, const char *flaw) {
    lexer->at += size;
    if (!lexer->game && kind != PGN_COMMENT && kind != PGN_STRAY)
        lexer->game = lexer->at - size;
    return (pgn_token){kind, .text = {lexer->at - size, size}, .flaw = flaw};
}

static const char *find_tag_line(const char *at, const char *end) {
    for (; (at = span_find(span_between(at, end), '[')); at++)
        if (is_line_end(at[-1]) && pgn_starts_tag(span_between(at, end)))
            return at;
    return NULL;
}

/* A comment may quote a tag. It is unclosed if another comment, or the end, follows that tag. */
static pgn_token read_comment(pgn_lexer *lexer) {
    const char *inside = lexer->at + 1;
    if (!lexer->next_brace || lexer->next_brace < inside) {
        lexer->next_brace = span_find(span_between(inside, lexer->end), '}');
        lexer->next_brace = lexer->next_brace ? lexer->next_brace : lexer->end;
    }
    const char *close = lexer->next_brace;
    bool has_close = close < lexer->end;
    bool is_plain = has_close ? !span_find(span_between(inside, close), '{') : !lexer->is_all;
    const char *tag = is_plain ? NULL : find_tag_line(inside, close);
    if (is_plain || (has_close && (!tag || !span_find(span_between(tag, close), '{'))))
        return take(lexer, PGN_COMMENT, (size_t)(close + has_close - lexer->at), NULL);
    lexer->has_words = lexer->has_result = true;
    return take(lexer, PGN_BAD, (size_t)((tag ? tag : close) - lexer->at),
                "this comment is never closed");
}

static bool starts_line_comment(const pgn_lexer *lexer) {
    char first = *lexer->at;
    return first == ';' || (at_line_start(lexer) &&
                            (first == '%' || first == '#' || span_starts(left_of(lexer), "//")));
}

/* The size of a byte-order mark, or of a space that is not ASCII's, or 0. Latin-1's has size 1. */
static size_t wide_space_size(const pgn_lexer *lexer, const char *at) {
    span text = span_between(at, lexer->end);
    if (*at == '\xA0')
        return at == lexer->at || !(at[-1] & 0x80);
    int32_t character = text_take_character(&text);
    bool is_wide = character == 0xA0 || (character >= 0x2000 && character <= 0x200B) ||
                   character == 0x202F || character == 0x3000 || character == 0xFEFF;
    return is_wide ? (size_t)(text.data - at) : 0;
}

static ALWAYS_INLINE span word_at(const pgn_lexer *lexer) {
    unsigned ending = ENDS_WORD | (lexer->is_list ? LIST_GAP : 0U);
    const char *end = lexer->at + 1;
    while (end < lexer->end && !is_a(*end, ending) &&
           !((*end & 0x80) && wide_space_size(lexer, end)))
        end++;
    span word = span_between(lexer->at, end);
    word.size -= word.size > 4 && (end[-2] < '0' || end[-2] > 'z') ? glued_result_size(word) : 0;
    return word;
}

/* The size of the result at the start of `text`, which may have spaces around its dash, or 0. */
static size_t result_size(const pgn_lexer *lexer, span word, game_result *result) {
    pgn_lexer ahead = *lexer;
    span gap = span_between(span_end(word), lexer->end);
    size_t dash = span_starts(gap, " ") ? dash_size(span_from(gap, 1)) : 0;
    if (dash && gap.size > dash + 2 && gap.data[dash + 1] == ' ') {
        ahead.at = gap.data + dash + 2;
        span spaced = span_between(word.data, span_end(word_at(&ahead)));
        if (result_parse(spaced, result))
            return spaced.size;
    }
    return result_parse(word, result) ? word.size : 0;
}

/* The move that `text` starts with, after any number; empty where it starts with none. */
static span first_move(span text) {
    text = span_head(text, MOVE_AHEAD);
    span word = moves_take_word(&text);
    return word.size && looks_like_move(word) ? word : span_head(text, 0);
}

static bool starts_at_one(span text) {
    text = span_from(text, span_starts(text, "1") ? 1 : text.size);
    if (!text.size || is_digit(text.data[0]))
        return false;
    text = span_from(text, span_starts(text, "."));
    return !span_starts(span_trim(span_head(text, 4)), ".");
}

static bool follows_empty_line(const pgn_lexer *lexer) {
    size_t feeds = 0;
    size_t returns = 0;
    for (const char *at = lexer->at; at > lexer->begin && is_space(*--at);) {
        feeds += *at == '\n';
        returns += *at == '\r';
    }
    return MAX(feeds, returns) > 1;
}

/* As first_move(). One after a later line's "1." is the next game's, and may lie in the next chunk.
 */
static span own_move(span text) {
    span next = first_move(text);
    for (const char *at = text.data + 1; at < next.data; at++)
        if (is_line_end(at[-1]) && starts_at_one(span_between(at, span_end(text))))
            return span_head(text, 0);
    return next;
}

/* Some number Black's first move "1." too. From the standard start, its rank gives it away. */
static bool starts_next_game(const pgn_lexer *lexer) {
    span left = left_of(lexer);
    if (!span_starts(left, "1.") || !at_line_start(lexer) || lexer->depth || !lexer->has_words ||
        !starts_at_one(left))
        return false;
    span next = without_signs(own_move(left));
    if (!next.size || (lexer->moves == 1 && is_one_of(span_end(next)[-1], "56")))
        return false;
    return !lexer->first_tag.size || (lexer->moves > 1 && follows_empty_line(lexer));
}

/* Whether a move of the same game comes next. */
static bool has_later_move(span text) {
    return own_move(text).size && !starts_at_one(text);
}

static bool goes_on_after_result(const pgn_lexer *lexer) {
    span left = left_of(lexer);
    if (lexer->is_list)
        return first_move(left).size;
    return has_later_move(left) &&
           (is_digit(*lexer->at) || lexer->has_numbers || lexer->first_tag.size);
}

static pgn_token read_word(pgn_lexer *lexer) {
    span word = word_at(lexer);
    char first = *lexer->at;
    game_result result = RESULT_UNKNOWN;
    size_t size = first != '*' && (is_letter(first) || span_ends(word, "."))
                      ? 0
                      : result_size(lexer, first == '*' ? span_head(word, 1) : word, &result);
    if (size) {
        bool is_glued = first != '*' && lexer->moves && !lexer->has_result &&
                        !is_a(lexer->at[-1], ENDS_WORD | LIST_GAP) && lexer->at[-1] != '\xA0';
        pgn_token token =
            take(lexer, PGN_RESULT, size, is_glued ? "the result is glued to the last move" : NULL);
        lexer->has_result |= !lexer->depth;
        token.result = result;
        return token;
    }
    if (lexer->has_result && (is_letter(first) || is_digit(first) || first_move(word).size)) {
        if (!goes_on_after_result(lexer) && !lexer->is_list)
            return (pgn_token){PGN_END};
        lexer->has_result = false;
        return take(lexer, PGN_BAD, word.size, "the game goes on after its result");
    }
    if (!lexer->is_list && starts_next_game(lexer))
        return (pgn_token){PGN_END};
    lexer->has_words = true;
    lexer->has_numbers |= is_digit(first) && lexer->moves < 2;
    lexer->moves += lexer->moves < 2 && first_move(word).size;
    return take(lexer, PGN_WORD, word.size, NULL);
}

/* True for tags in the middle of a game: they set up no other, and a later move follows. Where the
 * text ends too soon to tell, the lexer goes to its end. */
static bool moves_go_on_after_tags(pgn_lexer *lexer) {
    span left = span_head(left_of(lexer), TAGS_AHEAD);
    while (pgn_starts_tag(left)) {
        span name = pgn_tag_name(left);
        if (span_equal(name, lexer->first_tag) || text_is_any(name, "Event FEN"))
            return false;
        pgn_take_tag(&left, name, lexer->is_all || span_end(left) < lexer->end);
        left = span_trim(left);
    }
    if (lexer->end - left.data < MOVE_AHEAD && !lexer->is_all)
        lexer->at = lexer->end;
    return has_later_move(left) && (is_digit(left.data[0]) || lexer->has_numbers);
}

static pgn_token read_bracket(pgn_lexer *lexer) {
    span left = left_of(lexer);
    span name = pgn_tag_name(left);
    bool is_repeat = name.size && span_equal(name, lexer->first_tag) &&
                     (span_end(name) < lexer->end || lexer->is_all);
    bool is_amid_moves = (lexer->moves || lexer->has_numbers) && !lexer->has_result;
    if (!is_repeat && (is_amid_moves || !name.size || is_digit(name.data[0])) &&
        !pgn_starts_tag(left)) {
        const char *close = span_find(span_head(left, MOVE_AHEAD), ']');
        if (close && (span_starts(left, "[%") || span_starts(left, "[#]")))
            return take(lexer, PGN_COMMENT, (size_t)(close - left.data) + 1,
                        "the command stands outside a comment");
        return take(lexer, PGN_BAD, 1, "this bracket starts no tag");
    }
    bool follows_game =
        lexer->has_result || (lexer->has_words && !lexer->first_tag.size && !is_amid_moves);
    if (is_repeat || follows_game || (is_amid_moves && !moves_go_on_after_tags(lexer)) ||
        lexer->at == lexer->end)
        return (pgn_token){PGN_END};
    if (!lexer->first_tag.size)
        lexer->first_tag = name;
    pgn_token token = pgn_take_tag(&left, name, lexer->is_all);
    take(lexer, PGN_TAG, (size_t)(left.data - lexer->at), NULL);
    return token;
}

static pgn_token read_other(pgn_lexer *lexer) {
    span left = left_of(lexer);
    size_t size = pgn_wrapper_size(left);
    if (size)
        return take(lexer, PGN_STRAY, size, "a forum's wrapper stands around the game");
    if (starts_line_comment(lexer))
        return take(lexer, PGN_COMMENT, text_take_line(&left).size, NULL);
    switch (*lexer->at) {
    case '{':
        return read_comment(lexer);
    case '[':
        return read_bracket(lexer);
    case '(':
        lexer->depth++;
        return take(lexer, PGN_OPEN, 1, NULL);
    case ')':
        if (!lexer->depth)
            return take(lexer, PGN_STRAY, 1, "this ) closes no variation");
        lexer->depth--;
        return take(lexer, PGN_CLOSE, 1, NULL);
    case '}':
    case ']':
        return take(lexer, PGN_STRAY, 1, "this bracket matches none");
    default:
        size = *lexer->at & 0x80 ? wide_space_size(lexer, lexer->at) : 0;
        return size ? take(lexer, PGN_STRAY, size, size == 1 ? "a no-break space in Latin-1" : NULL)
                    : read_word(lexer);
    }
}

/* Passes plain moves and numbers. A result may begin two words before its dash. */
static void skim(pgn_lexer *lexer) {
    const char *at = lexer->at;
    while (at < lexer->end && !is_a(*at, MAY_END_GAME) && !(*at & 0x80))
        at++;
    for (int words = at < lexer->end && is_a(*at, GAP) ? 0 : 2; words; words--) {
        while (at > lexer->at && is_a(at[-1], GAP))
            at--;
        while (at > lexer->at && !is_a(at[-1], GAP))
            at--;
    }
    lexer->at = at;
}

/* Once a game's moves are under way, a letter or a later number can only start a word. */
static bool starts_plain_word(const pgn_lexer *lexer) {
    const char *at = lexer->at;
    return is_letter(*at) || (*at > '1' && *at <= '9') ||
           (*at == '1' && at + 1 < lexer->end && is_digit(at[1]));
}

pgn_token pgn_next(pgn_lexer *lexer) {
    unsigned gaps = GAP | (lexer->is_list ? LIST_GAP : 0U);
    bool is_under_way = lexer->moves > 1 && !lexer->has_result;
    if (is_under_way && lexer->skims)
        skim(lexer);
    while (lexer->at < lexer->end && is_a(*lexer->at, gaps))
        lexer->at++;
    if (lexer->at == lexer->end)
        return (pgn_token){PGN_END};
    if (!is_under_way || !starts_plain_word(lexer))
        return read_other(lexer);
    span word = word_at(lexer);
    lexer->at += word.size;
    return (pgn_token){PGN_WORD, .text = word};
}
