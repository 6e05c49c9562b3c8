#include "chess/difference.h"

#include "chess/fen.h"
#include "chess/key.h"

typedef struct {
    fen parsed;
    int image;
} reading;

static bool read_spelling(spelled spelling, const key_rules *rules, reading *read) {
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

/* The text before two clocks that each follow one space; empty where it does not end so. */
static span before_clocks(span text) {
    for (int clock = 0; clock < 2; clock++) {
        size_t size = text.size;
        while (text.size && is_digit(text.data[text.size - 1]))
            text.size--;
        if (text.size == size || !span_ends(text, " "))
            return span_head(text, 0);
        text.size--;
    }
    return text;
}

unsigned spelling_differences(spelled first, spelled other, const key_rules *rules) {
    span start = before_clocks(first.text);
    if (start.size && first.chess960 == other.chess960 &&
        span_equal(start, before_clocks(other.text)) && !span_equal(first.text, other.text))
        return FENDEX_DIFFERS_CLOCKS | (first.played || other.played ? FENDEX_DIFFERS_MOVES : 0);
    reading one;
    reading two;
    if (!read_spelling(first, rules, &one) || !read_spelling(other, rules, &two))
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
    return differs | (first.played || other.played ? FENDEX_DIFFERS_MOVES : 0);
}
