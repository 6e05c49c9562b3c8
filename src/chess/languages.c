#include "chess/languages.h"

#include "base/text.h"

static const char ENGLISH[] = "KQRBN";

static span take_name(span *letters, bool has_commas) {
    span all = *letters;
    if (has_commas)
        return text_take_part(letters, ",");
    if (all.size)
        text_take_character(letters);
    return span_head(all, all.size - letters->size);
}

/* The longest name that `text` starts with, or 0. */
static char take_piece(span *text, const char *letters) {
    span left = span_of(letters);
    size_t longest = 0;
    char found = 0;
    for (const char *piece = ENGLISH; *piece; piece++) {
        span name = take_name(&left, strchr(letters, ','));
        if (name.size > longest && span_equal(name, span_head(*text, name.size))) {
            longest = name.size;
            found = *piece;
        }
    }
    *text = span_from(*text, longest);
    return found;
}

bool are_piece_letters(const char *letters) {
    span left = span_of(letters);
    for (const char *piece = ENGLISH; *piece; piece++) {
        span name = take_name(&left, strchr(letters, ','));
        if (!name.size || (!is_upper(name.data[0]) && !(name.data[0] & 0x80)) ||
            take_piece(&name, letters) != *piece)
            return false;
    }
    return !left.size;
}

span move_in_english(span word, const char *letters, char room[TRANSLATED_MAX]) {
    if (word.size > TRANSLATED_MAX || span_starts(word, "O-"))
        return word;
    size_t size = 0;
    for (; word.size; size++) {
        if ((room[size] = take_piece(&word, letters)))
            continue;
        room[size] = word.data[0];
        word = span_from(word, 1);
    }
    return (span){room, size};
}

const char *usual_letters(size_t number) {
    static const char *const ALL[] = {
        "KDTLS",      /* German and the Scandinavian languages */
        "RDTFC",      /* French */
        "RDTAC",      /* Spanish and Italian */
        "RDTBC",      /* Portuguese */
        "KDTLP",      /* Dutch */
        "KHWGS",      /* Polish */
        "KDVSJ",      /* Czech */
        "KVBFH",      /* Hungarian */
        "KDTLR",      /* Finnish */
        "Кр,Ф,Л,С,К", /* Russian */
    };
    return number < COUNT_OF(ALL) ? ALL[number] : NULL;
}
