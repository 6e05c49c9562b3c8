#include "chess/difference.h"

#include "chess/fen.h"
#include "chess/key.h"

typedef struct {
    fen parsed;
    int image;
} parsed_spelling;

static bool read_spelling(spelled spelling, const key_rules *rules, parsed_spelling *read) {
    problem found;
    if (!fen_parse(spelling.text, true, &read->parsed, &found))
        return false;
    read->image = IMAGE_SAME;
    if (rules->symmetry) {
        position_key key;
        fen_resolve_castling(&read->parsed, spelling.chess960);
        key_make(&read->parsed.position, rules, &key);
        read->image = key.image;
    }
    return true;
}

static bool fields_differ(const fen *a, const fen *b, int field) {
    return !span_equal(a->fields[field], b->fields[field]);
}

static bool castling_differs(const fen *a, const fen *b, int image) {
    if (image & IMAGE_FLIP)
        return a->claim.wings != __builtin_bswap64(b->claim.wings) ||
               a->claim.files != __builtin_bswap64(b->claim.files);
    bool any_claim = a->claim.wings | a->claim.files | b->claim.wings | b->claim.files;
    return any_claim && fields_differ(a, b, FIELD_CASTLING);
}

static span gap_before(const fen *parsed, int field) {
    return span_between(span_end(parsed->fields[field - 1]), parsed->fields[field].data);
}

/* Text that differs where the meaning does not. */
static bool notation_differs(const fen *a, const fen *b, unsigned differs) {
    static const unsigned EXPLAINED_BY[] = {0, FENDEX_DIFFERS_TURN, FENDEX_DIFFERS_CASTLING,
                                            FENDEX_DIFFERS_EN_PASSANT};
    for (int field = FIELD_PLACEMENT; field <= FIELD_EP; field++)
        if (!(differs & (EXPLAINED_BY[field] | FENDEX_DIFFERS_SYMMETRY)) &&
            fields_differ(a, b, field))
            return true;
    for (int field = FIELD_TURN; field < FEN_FIELDS; field++)
        if (a->fields[field].size && b->fields[field].size &&
            !span_equal(gap_before(a, field), gap_before(b, field)))
            return true;
    return false;
}

bool spelled_read_ending(spelled *own, size_t at) {
    const char *next = own->text.data + at;
    const char *end = span_end(own->text);
    uint64_t rights = 0;
    if (next < end && *next == '-')
        rights = (uint8_t)*next++;
    else
        while (next < end && ((*next | 0x20) == 'k' || (*next | 0x20) == 'q'))
            rights = rights << 8 | (uint8_t)*next++;
    if (!rights || rights >> 32 || end - next < 2 || *next++ != ' ')
        return false;
    uint64_t square = (uint8_t)*next++;
    if (square != '-' &&
        (square - 'a' > 7 || next == end || *next++ != (own->text.data[at - 2] == 'w' ? '6' : '3')))
        return false;
    uint64_t clocks = 0;
    bool is_tidy = end - next <= 8 && (next == end || *next == ' ');
    for (; next < end; next++) {
        is_tidy &= is_digit(*next) | ((*next == ' ') & (next[-1] != ' '));
        clocks = clocks << 8 | (uint8_t)*next;
    }
    if (!is_tidy)
        return false;
    own->ending[0] = rights;
    own->ending[1] = square;
    own->ending[2] = clocks;
    return true;
}

static unsigned parsed_differences(const spelled *first, const spelled *other,
                                   const key_rules *rules) {
    parsed_spelling one;
    parsed_spelling two;
    if (!read_spelling(*first, rules, &one) || !read_spelling(*other, rules, &two))
        return FENDEX_DIFFERS_NOTATION;
    const fen *a = &one.parsed;
    const fen *b = &two.parsed;
    int image = one.image ^ two.image;
    int other_ep = b->position.ep == NO_SQUARE ? NO_SQUARE : b->position.ep ^ image;
    unsigned differs = 0;
    if (fields_differ(a, b, FIELD_HALFMOVE) || fields_differ(a, b, FIELD_FULLMOVE))
        differs |= FENDEX_DIFFERS_CLOCKS;
    if (a->position.ep != other_ep)
        differs |= FENDEX_DIFFERS_EN_PASSANT;
    if (castling_differs(a, b, image))
        differs |= FENDEX_DIFFERS_CASTLING;
    if (a->position.turn != (b->position.turn ^ ((image & IMAGE_FLIP) != 0)))
        differs |= FENDEX_DIFFERS_TURN;
    if (image != IMAGE_SAME)
        differs |= FENDEX_DIFFERS_SYMMETRY;
    if (!differs || notation_differs(a, b, differs))
        differs |= FENDEX_DIFFERS_NOTATION;
    return differs;
}

unsigned spelling_differences(const spelled *first, const spelled *other, const key_rules *rules) {
    unsigned differs = 0;
    if (first->ending[0] && other->ending[0] && !rules->symmetry)
        differs = (first->ending[0] != other->ending[0] ? FENDEX_DIFFERS_CASTLING : 0U) |
                  (first->ending[1] != other->ending[1] ? FENDEX_DIFFERS_EN_PASSANT : 0U) |
                  (first->ending[2] != other->ending[2] ? FENDEX_DIFFERS_CLOCKS : 0U);
    if (!differs)
        differs = parsed_differences(first, other, rules);
    return differs | (first->played || other->played ? FENDEX_DIFFERS_MOVES : 0);
}
