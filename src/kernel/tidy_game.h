/* Packs a tidy game (packed_game.h) in one pass over its text. Each word is foreseen, since a
 * number can only be that of the next move. Each vector kernel includes this. */
#pragma once

#include "base/text.h"
#include "chess/key.h"
#include "kernel/tidy_moves.h"

/* A word is read whole as long as this much text is left. */
#define WORD_MARGIN 32

/* Bit i says that byte i of 64 is `wanted`. */
static ALWAYS_INLINE uint64_t bytes_equal(const char *text, char wanted);

static ALWAYS_INLINE uint64_t eight_bytes(const char *at) {
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

static ALWAYS_INLINE bool is_gap(char c) {
    return c == ' ' || c == '\n' || c == '\r';
}

static ALWAYS_INLINE const char *past_gaps(const char *at, const char *end) {
    while (is_gap(*at) && at < end)
        at++;
    return at;
}

/* The name in the `[Name "` that starts there; else it is empty. */
static ALWAYS_INLINE span tidy_tag_name(const char *at, const char *end) {
    size_t size = 0;
    while (size < WORD_MARGIN - 4 && (uint8_t)((at[1 + size] | 0x20) - 'a') < 26)
        size++;
    bool is_tag = at < end && *at == '[' && at[1 + size] == ' ' && at[2 + size] == '"';
    return (span){at + 1, is_tag ? size : 0};
}

static bool is_tidy_start(span text, board *start) {
    return key_board(text, start) && is_single(pieces(start, WHITE, KING)) &&
           is_single(pieces(start, BLACK, KING)) && !checkers(start, !start->turn) &&
           start->fullmove;
}

/* Returns where the moves start, or NULL. */
static ALWAYS_INLINE const char *pack_tags(const char *at, const char *end, packed_game *game,
                                           buffer *details) {
    span first = {0};
    for (span name; (name = tidy_tag_name(at, end)).size; at = past_gaps(at + 2, end)) {
        const char *value = at = span_end(name) + 2;
        uint64_t stops = 0;
        /* \xE2 starts the typographic quotes. */
        while (at < end && !(stops = bytes_equal(at, '"') | bytes_equal(at, '\n') |
                                     bytes_equal(at, '\r') | bytes_equal(at, '\xE2')))
            at += 64;
        if (!stops || (at += lowest_square(stops)) >= end || at[0] != '"' || at[1] != ']' ||
            at[-1] == '\\' || (first.size && *name.data == *first.data && span_equal(name, first)))
            return NULL;
        first = first.size ? first : name;
        span text = span_trim(span_between(value, at));
        BUFFER_ADD(tag_pair, details, name, text);
        game->tag_count++;
        if (name.size == 3 && span_is(name, "FEN") && !is_tidy_start(text, &game->start))
            return NULL;
    }
    return first.size ? at : NULL;
}

/* Returns its end, or NULL. */
static ALWAYS_INLINE const char *pack_comment(const char *start, const char *end, size_t plies,
                                              buffer *details) {
    uint64_t feeds = 0;
    for (const char *at = start + 1; at < end; at += 64) {
        uint64_t braces = bytes_equal(at, '}') | bytes_equal(at, '{');
        feeds |= bytes_equal(at, '\n') & (braces ^ (braces - 1));
        if (!braces)
            continue;
        at += lowest_square(braces);
        BUFFER_ADD(game_note, details, start, (uint32_t)(at + 1 - start), (uint16_t)plies, feeds);
        return *at == '}' && at < end ? at + 1 : NULL;
    }
    return NULL;
}

/* Up to the first byte that is a space or below, but at most 7. */
static ALWAYS_INLINE span short_word(const char *at) {
    uint64_t ends = (eight_bytes(at) - 0x2121212121212121) & 0x8080808080808080;
    return (span){at, (size_t)lowest_square(ends | bit(63)) / 8};
}

/* False for any word but a move in plain SAN. A byte before the word must be readable. */
static ALWAYS_INLINE bool read_san(const packing_tables *tables, span word, size_t side,
                                   move_word *into) {
    const uint8_t *bytes = (const uint8_t *)word.data;
    const uint8_t *end = bytes + word.size;
    end -= (end[-1] | 8) == '+'; /* or # */
    size_t kind = tables->kinds[bytes[0]];
    size_t file = end[-2] - (size_t)'a';
    size_t rank = end[-1] - (size_t)'1';
    size_t head = (size_t)(end - bytes) - 2 - (end[-3] == 'x');
    size_t hints = head - (kind != PAWN);
    if ((file | rank | hints << 2) > 7 || kind == SAN_KINDS)
        return false;
    kind += PAWN_TAKES * (hints & (kind == PAWN));
    into->kind = (uint8_t)kind;
    into->to = (uint8_t)(8 * rank + file);
    into->origins =
        tables->origins[side][kind][8 * rank + file] & tables->hints[(bytes - 1)[head] & -hints];
    return hints < 2;
}

static bool is_tidy_glyph(span word) {
    return word.size > 1 && word.data[0] == '$' &&
           text_leading_digits(span_from(word, 1)) == word.size - 1;
}

static bool is_tidy_result(span word, game_result *result) {
    for (*result = RESULT_UNKNOWN; *result <= RESULT_BLACK; ++*result)
        if (span_equal(word, span_of(result_text(*result))))
            return true;
    return false;
}

/* Returns the end of the result, or NULL. `end` leaves WORD_MARGIN bytes. */
__attribute__((noinline)) static const char *read_words(const packing_tables *tables,
                                                        const char *at, const char *end,
                                                        packed_game *game, buffer *details,
                                                        move_word *words) {
    size_t ply = 2 * (size_t)(game->start.fullmove - 1) + (size_t)game->start.turn;
    size_t plies = 0;
    /* The plain reader joins several comments before the first move. */
    if (*at == '{' &&
        (!(at = pack_comment(at, end, 0, details)) || *(at = past_gaps(at, end)) == '{'))
        return NULL;
    for (; at < end && ply < PACKED_PLIES_MAX; at = past_gaps(at, end)) {
        if (*at == '{') {
            if (!(at = pack_comment(at, end, plies, details)))
                return NULL;
            continue;
        }
        uint64_t mask = tables->numbers[ply].mask;
        bool has_number = (eight_bytes(at) & mask) == tables->numbers[ply].text;
        if (has_number)
            at = past_gaps(at + lowest_square(~mask) / 8, end);
        span word = short_word(at);
        if (!is_gap(*(at = span_end(word))))
            return NULL;
        at++;
        move_word *next = &words[plies];
        next->offset = (uint32_t)(word.data - game->text.data);
        next->size = (uint8_t)word.size;
        if (__builtin_expect(!read_san(tables, word, ply % 2, next), 0)) {
            game->plies = (uint32_t)plies;
            if (!has_number && !is_letter(word.data[0]) && is_tidy_result(word, &game->result))
                return at;
            bool is_glyph = !has_number && is_tidy_glyph(word);
            if (is_glyph || is_one_of(at[-2], "!?=-"))
                BUFFER_ADD(game_note, details, word.data, (uint32_t)word.size, (uint16_t)plies);
            if (is_glyph)
                continue;
            if (!is_letter(word.data[0]))
                return NULL;
            next->origins = next->kind = next->to = 0;
        }
        ply++;
        plies++;
    }
    return NULL;
}

static bool pack_game(span text, uint64_t max_ply, packed_game *game, buffer *details) {
    const packing_tables *tables = packing_tables_get();
    const char *end = span_end(text) - MIN(text.size, WORD_MARGIN);
    move_word words[PACKED_PLIES_MAX];
    game->text = span_head(text, 0);
    game->details = details->size;
    game->tag_count = 0;
    game->start = board_start();
    const char *at = pack_tags(text.data, end, game, details);
    size_t notes = details->size;
    move *moves = NULL;
    if (at && (at = read_words(tables, at, end, game, details, words)) &&
        tidy_tag_name(at = past_gaps(at, end), end).size) {
        game->note_count = (uint32_t)((details->size - notes) / sizeof(game_note));
        moves = buffer_extend(details, (game->plies * sizeof(move) + 7) / 8 * 8);
    }
    if (moves && !details->failed) {
        size_t read = MIN(game->plies, max_ply);
        game->end = game->start;
        bool is_legal = play_words(tables, &game->end, text.data, words, read, moves);
        board beyond = game->end;
        if (is_legal &&
            play_words(tables, &beyond, text.data, words + read, game->plies - read, moves + read))
            game->text = span_between(text.data, at);
    }
    details->size = game->text.size ? details->size : game->details;
    return game->text.size;
}
