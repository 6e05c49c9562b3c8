#include "formats/pgn/lexer.h"

#include "base/text.h"
#include "chess/fen_text.h"

static const bool ENDS_WORD[256] = {
    [' '] = true,  ['\t'] = true, ['\n'] = true, ['\r'] = true, ['\v'] = true, ['\f'] = true,
    [0x1A] = true, ['{'] = true,  ['}'] = true,  ['('] = true,  [')'] = true,  ['['] = true,
    [';'] = true,  ['$'] = true,  [','] = true,  ['*'] = true};

static span left_of(const pgn_lexer *lexer) {
    return span_between(lexer->at, lexer->end);
}

static bool at_line_start(const pgn_lexer *lexer) {
    return lexer->at == lexer->begin || is_line_end(lexer->at[-1]);
}

/* True when text that reaches `at` may continue in the next block. */
static bool may_go_on(const pgn_lexer *lexer, const char *at) {
    return at == lexer->end && !lexer->is_all;
}

static span skip_indent(span text) {
    while (text.size && (text.data[0] == ' ' || text.data[0] == '\t'))
        text = span_from(text, 1);
    return text;
}

static span tag_name(span text) {
    text = skip_indent(span_from(text, 1));
    size_t size = 0;
    while (size < text.size &&
           (is_letter(text.data[size]) || (size && is_one_of(text.data[size], "0123456789_-"))))
        size++;
    return span_head(text, size);
}

bool pgn_starts_tag(span text) {
    if (!span_starts(text, "["))
        return false;
    span name = tag_name(text);
    return name.size &&
           quote_size(skip_indent(span_between(name.data + name.size, span_end(text))));
}

/* The size of the quote, spaces and bracket that end a tag, if `text` starts with them. */
static size_t tag_end_size(span text) {
    size_t quote = quote_size(text);
    span rest = skip_indent(span_from(text, quote));
    return quote && span_starts(rest, "]") ? text.size - rest.size + 1 : 0;
}

/* Unescaped quotes inside a value are common, so it runs to a quote that a bracket follows. */
static pgn_token read_tag(pgn_lexer *lexer, span name) {
    span rest = skip_indent(span_between(name.data + name.size, lexer->end));
    size_t quote = quote_size(rest);
    const char *value = rest.data + quote;
    pgn_token token = {
        PGN_BAD, {lexer->at, 1}, span_of("this tag is never closed"), RESULT_UNKNOWN};
    const char *at = value;
    for (; at < lexer->end && !is_line_end(*at); at++) {
        size_t size = !quote ? *at == ']'
                      : *at == '"' || *at == '\xE2' || *at == rest.data[0]
                          ? tag_end_size(span_between(at, lexer->end))
                          : 0;
        if (!size)
            continue;
        token = (pgn_token){PGN_TAG, name, span_between(value, at), RESULT_UNKNOWN};
        lexer->at = at + size;
        if (at[-1] != '\\' || at[-2] == '\\')
            break;
    }
    if (token.kind == PGN_BAD || may_go_on(lexer, at))
        lexer->at = at;
    return token;
}

static const char *find_tag_line(const char *at, const char *end) {
    for (; (at = span_find(span_between(at, end), '[')); at++)
        if (is_line_end(at[-1]) && pgn_starts_tag(span_between(at, end)))
            return at;
    return NULL;
}

/* A comment may quote a tag. It is unclosed if another comment, or the end, follows that tag. */
static bool skip_comment(pgn_lexer *lexer) {
    const char *inside = lexer->at + 1;
    if (!lexer->next_brace || lexer->next_brace < inside) {
        lexer->next_brace = span_find(span_between(inside, lexer->end), '}');
        lexer->next_brace = lexer->next_brace ? lexer->next_brace : lexer->end;
    }
    const char *close = lexer->next_brace;
    bool has_close = close < lexer->end;
    lexer->at = close + has_close;
    if (has_close ? !span_find(span_between(inside, close), '{') : !lexer->is_all)
        return true;
    const char *tag = find_tag_line(inside, close);
    if (!tag || (has_close && !span_find(span_between(tag, close), '{')))
        return has_close;
    lexer->at = tag;
    return false;
}

static bool starts_line_comment(const pgn_lexer *lexer) {
    char first = *lexer->at;
    return first == ';' || (at_line_start(lexer) &&
                            (first == '%' || first == '#' || span_starts(left_of(lexer), "//")));
}

/* The size of a no-break space or byte-order mark at `at`, or 0. */
static size_t wide_space_size(const char *at, const char *end) {
    span text = span_between(at, end);
    return span_starts(text, "\xC2\xA0") ? 2 : span_starts(text, UTF8_BOM) ? 3 : 0;
}

static span word_at(const pgn_lexer *lexer) {
    const char *end = lexer->at + 1;
    while (end < lexer->end && !ENDS_WORD[(unsigned char)*end] &&
           !((*end & 0x80) && wide_space_size(end, lexer->end)))
        end++;
    return span_between(lexer->at, end);
}

static bool starts_first_move(const pgn_lexer *lexer) {
    if (!span_starts(left_of(lexer), "1.") || !at_line_start(lexer) || lexer->depth)
        return false;
    span rest = skip_indent(span_from(left_of(lexer), 2));
    return lexer->has_words && rest.size && is_letter(rest.data[0]);
}

static pgn_token start_game_with(pgn_lexer *lexer, const char *at, pgn_token token) {
    if (!lexer->game)
        lexer->game = at;
    return token;
}

static pgn_token read_word(pgn_lexer *lexer) {
    pgn_token token = {.kind = PGN_WORD, .text = word_at(lexer)};
    char first = *lexer->at;
    if (first == '(' || first == ')' || first == '*')
        token.text.size = 1;
    if (first == '(') {
        token.kind = PGN_OPEN;
    } else if (first == ')') {
        token.kind = PGN_CLOSE;
    } else if (first == '}' || first == '[' || first == ']') {
        token.kind = PGN_BAD;
        token.value = span_of("this bracket matches none");
    } else if (!is_letter(first) && result_parse(token.text, &token.result)) {
        token.kind = PGN_RESULT;
    } else if (lexer->has_result ? is_letter(first) || is_digit(first) : starts_first_move(lexer)) {
        return (pgn_token){.kind = PGN_END};
    }
    lexer->depth += token.kind == PGN_OPEN;
    lexer->depth -= token.kind == PGN_CLOSE && lexer->depth;
    lexer->has_result |= token.kind == PGN_RESULT && !lexer->depth;
    lexer->has_words |= token.kind == PGN_WORD;
    lexer->at += token.text.size;
    return start_game_with(lexer, token.text.data, token);
}

static pgn_token read_bracket(pgn_lexer *lexer) {
    const char *begin = lexer->at;
    span name = tag_name(left_of(lexer));
    if (!name.size)
        return read_word(lexer);
    if (lexer->has_words || lexer->has_result ||
        (span_equal(name, lexer->first_tag) && !may_go_on(lexer, span_end(name))))
        return (pgn_token){.kind = PGN_END};
    if (!lexer->first_tag.size)
        lexer->first_tag = name;
    return start_game_with(lexer, begin, read_tag(lexer, name));
}

/* Passes a move number, which says nothing once a game's moves are under way. */
static bool skip_move_number(pgn_lexer *lexer) {
    const char *at = lexer->at;
    while (at < lexer->end && is_digit(*at))
        at++;
    bool could_start_game = at - lexer->at == 1 && *lexer->at <= '1';
    if (at == lexer->end || *at != '.' || could_start_game || !lexer->has_words ||
        lexer->has_result)
        return false;
    while (at < lexer->end && *at == '.')
        at++;
    lexer->at = at;
    return true;
}

pgn_token pgn_next(pgn_lexer *lexer) {
    while (lexer->at < lexer->end) {
        const char *at = lexer->at;
        if (is_space(*at) || *at == ',' || *at == '\0') {
            lexer->at++;
        } else if (is_letter(*at) && lexer->has_words && !lexer->has_result) {
            span word = word_at(lexer);
            lexer->at += word.size;
            return (pgn_token){.kind = PGN_WORD, .text = word};
        } else if (is_letter(*at) || is_digit(*at)) {
            if (is_letter(*at) || !skip_move_number(lexer))
                return read_word(lexer);
        } else if (*at == '{') {
            if (!skip_comment(lexer)) {
                lexer->has_words = true;
                pgn_token bad = {PGN_BAD, {at, 1}, span_of("this comment is never closed"), 0};
                return start_game_with(lexer, at, bad);
            }
        } else if (*at == '[') {
            return read_bracket(lexer);
        } else if (starts_line_comment(lexer)) {
            span left = left_of(lexer);
            lexer->at = span_end(text_take_line(&left));
        } else if (wide_space_size(at, lexer->end)) {
            lexer->at += wide_space_size(at, lexer->end);
        } else {
            return read_word(lexer);
        }
    }
    return (pgn_token){.kind = PGN_END};
}
