#include "record/player_names.h"

#include "base/hash.h"
#include "base/letters.h"
#include "base/text.h"

#define WORDS_MAX (PLAYER_MAX / 2)

/* Each word ends at one space, or at the end, which makes this quicker than text_take_word(). */
static span take_word(span *words) {
    size_t size = 0;
    while (size < words->size && words->data[size] != ' ')
        size++;
    span word = span_head(*words, size);
    *words = span_from(*words, MIN(size + 1, words->size));
    return word;
}

static bool is_of_number(char c) {
    return is_digit(c) || c == '.';
}

/* Takes the next character off a name, and appends what it is in a word, or else a space. */
static void take_character(span *name, word_rule rule, buffer *words, failure *error) {
    char next = name->data[0];
    char last = (char)(words->size ? words->data[words->size - 1] : ' ');
    int32_t wide = next & 0x80 ? text_take_character(name) : 0;
    uint32_t character = wide == NOT_A_CHARACTER ? windows_character(next) : (uint32_t)wide;
    const char *plain = character ? letter_without_accent(character) : NULL;
    *name = span_from(*name, !character);
    bool is_point = next == '.' && is_digit(last) && name->size && is_digit(name->data[0]);
    bool is_of_word = character ? plain || (character = letter_folded(character, error))
                                : is_letter(next) || is_digit(next) || is_point ||
                                      (next == '_' && rule == ACCOUNTS_STAY_WHOLE);
    if (last != ' ' &&
        (!is_of_word || (rule == NUMBERS_STAND_APART && is_of_number(next) != is_of_number(last))))
        words->data[words->size++] = ' ';
    if (is_of_word && !character)
        words->data[words->size++] = to_lower(next);
    else if (is_of_word && !plain)
        text_append_code_point(words, character);
    for (; plain && *plain; plain++)
        words->data[words->size++] = to_lower(*plain);
}

static span split_words(span name, word_rule rule, char *room, failure *error) {
    buffer words = {.capacity = PLAYER_MAX};
    words.data = room;
    while (name.size && words.size + 8 < PLAYER_MAX) {
        char last = (char)(words.size ? room[words.size - 1] : ' ');
        /* Most characters only go on with a word of their own kind. */
        if (is_lower(last) ? is_letter(*name.data) : is_digit(last) && is_digit(*name.data)) {
            room[words.size++] = (char)(*name.data | 0x20);
            name = span_from(name, 1);
        } else {
            take_character(&name, rule, &words, error);
        }
    }
    /* What is too long to compare word by word agrees only with itself. */
    return name.size ? (span){NULL, 0} : (span){room, words.size};
}

span player_words(span name, word_rule rule, char room[PLAYER_MAX], failure *error) {
    char split[PLAYER_MAX];
    span left = split_words(name, rule, split, error);
    if (!left.data)
        return span_between(room, stpcpy(text_write_count(room, (uint64_t)hash_of(name)), " "));
    span words[WORDS_MAX];
    size_t count = 0;
    for (span word; (word = take_word(&left)).size; count++) {
        size_t place = count;
        for (; place &&
               (words[place - 1].size < word.size ||
                (words[place - 1].size == word.size && span_compare(words[place - 1], word) > 0));
             place--)
            words[place] = words[place - 1];
        words[place] = word;
    }
    bool is_unknown = (count == 1 && span_is(words[0], "nn")) ||
                      (count == 2 && span_is(words[0], "n") && span_is(words[1], "n"));
    char *end = room;
    for (size_t i = 0; i < count && !is_unknown; i++) {
        end = span_copy(end, words[i]);
        *end++ = ' ';
    }
    return span_between(room, end);
}

static bool is_initial(span word) {
    if ((signed char)word.data[0] > 0)
        return word.size == 1;
    text_take_character(&word);
    return !word.size;
}

/* A longer word fits fewer of the others, so taking the first that fits never spoils a match. */
static bool has_words_of(span brief, span full, bool takes_any_start) {
    uint64_t used = 0;
    for (span word; (word = take_word(&brief)).size;) {
        bool may_be_start = !is_digit(word.data[0]) && (takes_any_start || is_initial(word));
        span others = full;
        for (unsigned number = 0;; number++) {
            span other = take_word(&others);
            if (!other.size)
                return false;
            if (!(used >> number & 1) && word.data[0] == other.data[0] &&
                span_equal(word, may_be_start ? span_head(other, word.size) : other)) {
                used |= (uint64_t)1 << number;
                break;
            }
        }
    }
    return true;
}

bool player_abbreviates(span brief, span full) {
    return has_words_of(brief, full, true);
}

bool players_match(span a, span b) {
    return a.size && b.size && (has_words_of(a, b, false) || has_words_of(b, a, false));
}
