#include "chess/packed_key.h"

enum { NO_CODE = 32, ESCAPES_MAX = 2 };

/* A letter's code, with NO_CODE toggled so that every other byte can be left at 0. */
#define CODE(letter, code) [letter] = ((code) | NO_CODE)
static const uint8_t CODES[256] = {
    CODE(' ', 0),  CODE('-', 1),  CODE('/', 2),  CODE('1', 3),  CODE('2', 4),  CODE('3', 5),
    CODE('4', 6),  CODE('5', 7),  CODE('6', 8),  CODE('7', 9),  CODE('8', 10), CODE('B', 11),
    CODE('K', 12), CODE('N', 13), CODE('P', 14), CODE('Q', 15), CODE('R', 16), CODE('a', 17),
    CODE('b', 18), CODE('c', 19), CODE('d', 20), CODE('e', 21), CODE('f', 22), CODE('g', 23),
    CODE('h', 24), CODE('k', 25), CODE('n', 26), CODE('p', 27), CODE('q', 28), CODE('r', 29),
    CODE('w', 30)};

static char *put_group(char *to, uint64_t codes) {
    uint64_t bytes = __builtin_bswap64(codes << 24);
    memcpy(to, &bytes, 8);
    return to + 5;
}

static span pack_with_escapes(span key, char *room) {
    uint8_t codes[KEY_MAX + 2 * ESCAPES_MAX + 8] = {0};
    size_t count = 0;
    for (size_t i = 0; i < key.size; i++) {
        char letter = key.data[i];
        uint8_t code = CODES[(uint8_t)letter];
        if (!code &&
            (letter < 'A' || letter > 'H' || count == i + 2 * ESCAPES_MAX || i + 7 < key.size))
            return (span){room, 0};
        codes[count++] = (code ? code : CODES[letter == 'A' ? '8' : 'B']) ^ NO_CODE;
        if (!code) {
            codes[count++] = PACKED_ESCAPE;
            codes[count++] = (uint8_t)(letter - 'A' + 1);
        }
    }
    char *to = room;
    for (size_t i = 0; i < count; i += 8) {
        uint64_t group = 0;
        for (size_t n = 0; n < 8; n++)
            group = group << 5 | codes[i + n];
        to = put_group(to, group);
    }
    return (span){room, (5 * count + 7) / 8};
}

/* Clears NO_CODE in `*known` for a letter that has no code. */
static ALWAYS_INLINE uint64_t group_at(const char *text, uint64_t *known) {
    const uint64_t MARKS = 0x10842108420; /* NO_CODE for each of the eight */
    uint64_t group = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        uint64_t code = CODES[(uint8_t)text[i]];
        *known &= code;
        group += code << (35 - 5 * i);
    }
    return group - MARKS;
}

span key_pack(span key, char room[PACKED_KEY_ROOM]) {
    if (key.size < 8)
        return pack_with_escapes(key, room);
    uint64_t known = NO_CODE;
    char *to = room;
    size_t done = 0;
    for (; done + 8 < key.size; done += 8)
        to = put_group(to, group_at(key.data + done, &known));
    put_group(to, group_at(span_end(key) - 8, &known) << 5 * (done + 8 - key.size));
    return known ? (span){room, (5 * key.size + 7) / 8} : pack_with_escapes(key, room);
}

static span undo_escapes(char *text, size_t size) {
    size_t kept = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == PACKED_LETTERS[PACKED_ESCAPE] && kept)
            text[kept - 1] = (char)('A' - 1 + (CODES[(uint8_t)text[++i]] ^ NO_CODE));
        else
            text[kept++] = text[i];
    }
    return (span){text, kept};
}

span key_unpack(span packed, char room[KEY_ROOM]) {
    char *to = room;
    for (size_t done = 0; done < packed.size; done += 5, to += 8) {
        uint64_t group;
        memcpy(&group, packed.data + done, 8);
        group = __builtin_bswap64(group);
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            to[i] = PACKED_LETTERS[group >> (59 - 5 * i) & 31];
    }
    /* The padding may be long enough to read as a space. */
    size_t size = 8 * packed.size / 5;
    size -= size && room[size - 1] == ' ';
    /* Escapes stand in the castling field, which is within the last 12 letters. */
    bool has_escape = false;
    for (size_t i = 1; i <= MIN(size, 12); i++)
        has_escape |= room[size - i] == PACKED_LETTERS[PACKED_ESCAPE];
    return has_escape ? undo_escapes(room, size) : (span){room, size};
}
