/* The kernel for any CPU, and the reference for the others. */
#include "kernel/tidy_lines.h"

#define DIGIT 0x10

/* A byte's width in squares, plus DIGIT for a digit; 0 for a byte that is no part of a rank. */
static const unsigned char WIDTHS[256] = {
    ['1'] = 0x11, ['2'] = 0x12, ['3'] = 0x13, ['4'] = 0x14, ['5'] = 0x15,
    ['6'] = 0x16, ['7'] = 0x17, ['8'] = 0x18, ['P'] = 1,    ['N'] = 1,
    ['B'] = 1,    ['R'] = 1,    ['Q'] = 1,    ['K'] = 1,    ['p'] = 1,
    ['n'] = 1,    ['b'] = 1,    ['r'] = 1,    ['q'] = 1,    ['k'] = 1};

static bool always(void) {
    return true;
}

/* Ranks end at unpredictable places, so the loop has no branch on them. */
static ALWAYS_INLINE size_t scan_placement(const char *text, placement_marks *marks,
                                           board_key *key) {
    const char *space = memchr(text, ' ', 64);
    if (!space)
        return 0;
    size_t size = (size_t)(space - text);
    uint64_t slashes = 0;
    uint64_t on_e_file = 0;
    uint64_t letters = 0;
    uint64_t present = 0;
    unsigned wrong = 0;
    unsigned previous = 0;
    unsigned squares = 0;
    unsigned rank_start = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned entry = WIDTHS[(unsigned char)text[i]];
        unsigned is_slash = text[i] == '/';
        letters |= (uint64_t)(entry == 1) << i;
        present |= (uint64_t)(entry == 1) << squares % 64;
        squares += entry & (DIGIT - 1);
        rank_start += 8 * is_slash;
        wrong |=
            (entry & previous & DIGIT) | ((entry == 0) & ((squares != rank_start) | !is_slash));
        slashes |= (uint64_t)is_slash << i;
        on_e_file |= (uint64_t)((squares & 7) == 5) << i;
        previous = entry;
    }
    *marks = (placement_marks){slashes, on_e_file};
    if (wrong || squares != 64 || rank_start != 56)
        return 0;
    if (key) {
        key->squares = present;
        key->state = 0;
        board_key_set_planes(key, text, letters, IMAGE_SAME);
    }
    return size;
}

static ALWAYS_INLINE void fill_bitboards(board *position) {
    bitboard found[2][NO_KIND + 1] = {{0}};
    for (int square = 0; square < 64; square++) {
        char letter = position->letters[square];
        found[side_of(letter)][KIND_PLUS_ONE[(unsigned char)letter]] |= bit(square);
    }
    position->sides[WHITE] = position->sides[BLACK] = 0;
    for (int kind = PAWN; kind <= KING; kind++) {
        position->kinds[kind] = found[WHITE][kind + 1] | found[BLACK][kind + 1];
        position->sides[WHITE] |= found[WHITE][kind + 1];
        position->sides[BLACK] |= found[BLACK][kind + 1];
    }
}

static const char *find_line_end(const char *text, const char *end) {
    /* In windows, or a file with only CRs would be searched to its end for each line. */
    for (; text < end; text += MIN(end - text, 256)) {
        span window = span_head(span_between(text, end), 256);
        const char *feed = span_find(window, '\n');
        const char *carriage = span_find(feed ? span_between(text, feed) : window, '\r');
        if (carriage || feed)
            return carriage ? carriage : feed;
    }
    return end;
}

static ALWAYS_INLINE const char *find_near_line_end(const char *text, const char *end) {
    return find_line_end(text, end);
}

static ALWAYS_INLINE span find_other_cells(const char *text, const char *end, char separator,
                                           bool as_label) {
    (void)text, (void)end, (void)separator, (void)as_label;
    return (span){0};
}

static size_t count_line_ends(const char *text, const char *end) {
    if (text == end)
        return 0;
    size_t count = is_line_end(*text);
    while (text + 1 < end) {
        size_t size = MIN((size_t)(end - text) - 1, 240);
        unsigned char in_block = 0;
        for (size_t i = 0; i < size; i++)
            in_block += (unsigned char)((text[i + 1] == '\r') |
                                        ((text[i + 1] == '\n') & (text[i] != '\r')));
        count += in_block;
        text += size;
    }
    return count;
}

const kernel SCALAR_KERNEL = {"scalar", always, KERNEL_FUNCTIONS, board_key_text,
                              board_write_placement_cached};
