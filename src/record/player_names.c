#include "record/player_names.h"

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

/* Each word ends at one space, or at the end, which makes this quicker than text_take_word(). */
static span take_word(span *words) {
    size_t size = 0;
    while (size < words->size && words->data[size] != ' ')
        size++;
    span word = span_head(*words, size);
    *words = span_from(*words, MIN(size + 1, words->size));
    return word;
}

static span split_words(span name, char *room, size_t capacity, failure *error) {
    buffer words = {.capacity = capacity};
    words.data = room;
    for (char last = ' '; name.size && words.size + 8 < capacity;) {
        bool is_ascii = (signed char)name.data[0] > 0;
        uint32_t next = folded(is_ascii ? name.data[0] : text_take_character(&name), error);
        name = span_from(name, is_ascii);
        /* 15.1 is one number. */
        if (!next && is_digit(last) && name.data[-1] == '.' && name.size && is_digit(name.data[0]))
            next = '.';
        bool is_number = next < 0x80 && (is_digit((char)next) || next == '.');
        if (last != ' ' && (!next || is_number != (is_digit(last) || last == '.')))
            room[words.size++] = ' ';
        if (next && is_ascii)
            room[words.size++] = (char)next;
        else if (next)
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
