#include "pipeline/games/player_names.h"

#include "base/hash.h"
#include "base/text.h"

#include <locale.h>
#include <pthread.h>
#include <wctype.h>

#define WORDS_MAX (PLAYER_MAX / 2)

static locale_t unicode;

static void open_unicode(void) {
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/* In lower case; 0 for punctuation. */
static uint32_t folded(int32_t character, failure *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (character < 0x80)
        return is_letter((char)character) || is_digit((char)character)
                   ? (uint32_t)to_lower((char)character)
                   : 0;
    pthread_once(&once, open_unicode);
    if (!unicode)
        return fail(error, FENDEX_IO_ERROR, "comparing names needs the locale C.UTF-8");
    return iswalnum_l((wint_t)character, unicode) ? towlower_l((wint_t)character, unicode) : 0;
}

static span split_words(span name, char *room, size_t capacity, failure *error) {
    buffer words = {.capacity = capacity};
    words.data = room;
    for (char last = ' '; name.size && words.size + 8 < capacity;) {
        uint32_t next = folded(text_take_character(&name), error);
        /* 15.1 is one number. */
        if (!next && is_digit(last) && name.data[-1] == '.' && name.size && is_digit(name.data[0]))
            next = '.';
        bool is_number = next < 0x80 && (is_digit((char)next) || next == '.');
        if (last != ' ' && (!next || is_number != (is_digit(last) || last == '.')))
            buffer_append_byte(&words, ' ');
        if (next)
            text_append_code_point(&words, next);
        last = (char)(words.size ? room[words.size - 1] : ' ');
    }
    /* What is too long to compare word by word agrees only with itself. */
    return name.size ? (span){NULL, 0} : (span){room, words.size};
}

span player_words(span name, char room[PLAYER_MAX], failure *error) {
    char split[PLAYER_MAX];
    span left = split_words(name, split, sizeof split, error);
    if (!left.data)
        return span_between(room, stpcpy(text_write_count(room, (uint64_t)hash_of(name)), " "));
    span words[WORDS_MAX];
    size_t count = 0;
    for (span word; (word = text_take_word(&left)).size; count++) {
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

/* A longer word fits fewer of the others, so taking the first that fits never spoils a match. */
bool player_abbreviates(span brief, span full) {
    uint64_t used = 0;
    for (span word; (word = text_take_word(&brief)).size;) {
        span others = full;
        for (unsigned number = 0;; number++) {
            span other = text_take_word(&others);
            if (!other.size)
                return false;
            if (!(used >> number & 1) &&
                span_equal(word, is_digit(word.data[0]) ? other : span_head(other, word.size))) {
                used |= (uint64_t)1 << number;
                break;
            }
        }
    }
    return true;
}
