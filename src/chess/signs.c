#include "chess/signs.h"

#include "base/text.h"
#include "chess/fen_text.h"

#define RESULT_MAX 16
#define ASCII_SIGNS "+#!?=-/~:&^"

static const char *const SIGNS[] = {"±", "∓", "⩲", "⩱", "∞", "⯹", "‼", "⁇", "⁈", "⁉", "□", "⨀",
                                    "⊙", "○", "⟳", "↑", "→", "⇆",   "⇄", "∆", "Δ", "△", "⌓", "⊕",
                                    "†", "‡", "−", "–", "—", "²",   "³", "µ", "≤", "≥", "≠", "×"};

static size_t wide_sign_size(span word) {
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (span_ends(word, SIGNS[i]))
            return strlen(SIGNS[i]);
    /* In Latin-1: the signs of ChessBase's fonts for an advantage. */
    bool is_alone = word.size == 1 || !(word.data[word.size - 2] & 0x80);
    return is_alone && is_one_of(word.data[word.size - 1], "\xB1\xB2\xB3\xB5");
}

span without_signs(span word) {
    for (size_t size = 1; word.size && size; word.size -= size) {
        char last = word.data[word.size - 1];
        size = last & 0x80 ? wide_sign_size(word) : !is_digit(last) && is_one_of(last, ASCII_SIGNS);
    }
    return word;
}

/* With plain hyphens for its dashes and colons, and without spaces. */
static span plain_result(span text, char room[RESULT_MAX]) {
    size_t size = 0;
    for (text.size = text.size > RESULT_MAX ? 0 : text.size; text.size;) {
        size_t dash = dash_size(text);
        room[size] = (char)(dash || text.data[0] == ':' ? '-' : text.data[0]);
        size += room[size] != ' ';
        text = span_from(text, MAX(dash, 1));
    }
    return (span){room, size};
}

bool result_parse(span text, game_result *result) {
    if (!text.size || !is_one_of(text.data[0], "01*\xC2\xBD"))
        return false;
    char room[RESULT_MAX];
    span word = plain_result(text, room);
    if (span_is(word, "1-0"))
        *result = RESULT_WHITE;
    else if (span_is(word, "0-1"))
        *result = RESULT_BLACK;
    else if (text_is_any(word, "1/2-1/2 1/2 0.5-0.5 ½-½ ½ \xBD-\xBD \xBD"))
        *result = RESULT_DRAW;
    else if (span_is(word, "*"))
        *result = RESULT_UNKNOWN;
    else
        return false;
    return true;
}

size_t glued_result_size(span word) {
    static const char *const RESULTS[] = {"1-0", "0-1", "1/2-1/2", "1–0", "0–1", "½-½", "½–½"};
    for (size_t i = 0; i < COUNT_OF(RESULTS); i++)
        if (word.size > strlen(RESULTS[i]) && span_ends(word, RESULTS[i]))
            return strlen(RESULTS[i]);
    return 0;
}

bool is_forfeit(span word) {
    char room[RESULT_MAX];
    return text_is_any(plain_result(word, room),
                       "0-0 +- -+ -- +-- --+ --- +/- -/+ -/- 1/2-0 0-1/2 1F-0F 0F-1F 0F-0F");
}
