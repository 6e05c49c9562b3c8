#include "base/letters.h"

#include "base/text.h"

#include <iconv.h>
#include <locale.h>
#include <pthread.h>
#include <wctype.h>

enum { LATIN_END = 0x250, MORE_LATIN = 0x1E00, MORE_LATIN_END = 0x1F00 };
enum { ACCENTS = 0x300, ACCENTS_END = 0x370 };

static locale_t unicode;
static uint32_t windows_characters[256];
static char plain_letters[LATIN_END + MORE_LATIN_END - MORE_LATIN][4];

/* Leaves `to` alone where the character has no counterpart. */
static void convert(iconv_t how, void *from, size_t from_size, void *to, size_t to_size) {
    if ((intptr_t)how != -1)
        iconv(how, &(char *){from}, &from_size, &(char *){to}, &to_size);
}

static void close_converter(iconv_t how) {
    if ((intptr_t)how != -1)
        iconv_close(how);
}

static void fill_tables(void) {
    iconv_t from_windows = iconv_open("WCHAR_T", "WINDOWS-1252");
    for (uint32_t byte = 0; byte < 256; byte++) {
        windows_characters[byte] = byte;
        convert(from_windows, &(uint8_t){(uint8_t)byte}, 1, &windows_characters[byte], 4);
    }
    close_converter(from_windows);
    if (!(unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)))
        return;
    /* Transliteration goes by the thread's locale. */
    locale_t callers = uselocale(unicode);
    iconv_t to_ascii = iconv_open("ASCII//TRANSLIT", "WCHAR_T");
    for (uint32_t i = 0x80; i < COUNT_OF(plain_letters); i++)
        convert(to_ascii, &(uint32_t){i < LATIN_END ? i : i - LATIN_END + MORE_LATIN}, 4,
                plain_letters[i], 3);
    close_converter(to_ascii);
    uselocale(callers);
}

static void prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
}

uint32_t windows_character(char byte) {
    prepare();
    return windows_characters[(uint8_t)byte];
}

void append_as_utf8(buffer *to, span text) {
    if (text_is_utf8(text)) {
        buffer_append(to, text);
        return;
    }
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i])
            text_append_code_point(to, windows_character(text.data[i]));
}

uint32_t letter_folded(uint32_t character, failure *error) {
    prepare();
    if (!unicode)
        return fail(error, FENDEX_IO_ERROR, "comparing names needs the locale C.UTF-8");
    return iswalnum_l(character, unicode) ? towlower_l(character, unicode) : 0;
}

const char *letter_without_accent(uint32_t character) {
    prepare();
    if (character >= ACCENTS && character < ACCENTS_END)
        return "";
    bool is_latin = character >= 0xC0 && character < LATIN_END;
    if (!is_latin && (character < MORE_LATIN || character >= MORE_LATIN_END))
        return NULL;
    const char *plain = plain_letters[is_latin ? character : character - MORE_LATIN + LATIN_END];
    return is_letter(plain[0]) ? plain : NULL;
}
