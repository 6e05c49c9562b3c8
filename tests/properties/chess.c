#include "base/text.h"
#include "chess/board_key.h"
#include "chess/difference.h"
#include "chess/movetext.h"
#include "chess/notation.h"
#include "chess/validity.h"
#include "kernel/kernel.h"
#include "properties/properties.h"

size_t tidy_fens_seen;
size_t tidy_lines_seen;

static const key_rules RULES[] = {
    {0},
    {.ep = EP_PSEUDO, .chess960 = true},
    {.ep = EP_WRITTEN, .ignore = IGNORE_CASTLING},
    {.ignore = IGNORE_EP | IGNORE_TURN},
    {.symmetry = SYMMETRY_MOVER},
    {.symmetry = SYMMETRY_FLIP | SYMMETRY_MIRROR},
    {.ep = EP_WRITTEN, .symmetry = SYMMETRY_FLIP | SYMMETRY_MIRROR},
    {.ignore = IGNORE_CASTLING, .symmetry = SYMMETRY_MIRROR},
    {.ignore = IGNORE_EP | IGNORE_TURN | IGNORE_CASTLING, .symmetry = SYMMETRY_FLIP},
};

static bool keys_to(span text, const key_rules *rules, span key) {
    keyed_fen keyed;
    fen parsed;
    problem found;
    return key_plainly(text, rules, &keyed, &parsed, &found) && span_equal(keyed.key, key);
}

static bool is_same_key(const board_key *one, const board_key *other) {
    return span_equal(board_key_span(one), board_key_span(other));
}

/* Each kernel makes the same key in flight from the text and from the board, and gets the text
 * back. */
static void check_board_key(span key, const board *position, const key_rules *rules) {
    board_key plain;
    char text[KEY_ROOM];
    REQUIRE(board_key_from_text(key, &plain) && span_equal(board_key_text(&plain, text), key));
    char padded[KEY_ROOM + BUFFER_SLACK];
    memset(padded, key.size % 2 ? 'w' : 0xFF, sizeof padded);
    span copy = span_between(padded, span_copy(padded, key));
    for (size_t i = 0; kernel_at(i); i++) {
        const kernel *simd = kernel_at(i);
        board_key quick;
        if (!simd->is_supported())
            continue;
        memset(&quick, 0xFF, sizeof quick);
        REQUIRE(simd->key_from_text(copy, &quick) && is_same_key(&quick, &plain));
        REQUIRE(span_equal(simd->key_text(&quick, text), key));
        memset(&quick, 0xFF, sizeof quick);
        simd->key_from_board(position, rules, &quick);
        REQUIRE(has_least_image(rules) || is_same_key(&quick, &plain));
    }
}

/* A line that a kernel takes into a batch has the key that the plain parser gives it. */
static void check_batch(const kernel *simd, span text, const key_rules *rules) {
    record_batch rows = {.text = text.data,
                         .hashes_text = text.size % 2,
                         .keeps_spellings = true,
                         .is_strict = text.size % 3 == 0};
    span left = text;
    size_t count = simd->key_lines(&left, rules, &rows, 4);
    for (size_t i = 0; i < count; i++) {
        keyed_fen keyed;
        fen parsed;
        problem found;
        board_key plain;
        const batch_place *place = &batch_places(&rows)[i];
        REQUIRE(text.data == rows.text + place->offset);
        REQUIRE(key_plainly(text_take_line(&text), rules, &keyed, &parsed, &found));
        REQUIRE(text.data == rows.text + place->offset + place->size);
        REQUIRE(board_key_from_text(keyed.key, &plain) &&
                is_same_key(&batch_keys(&rows)[i].key, &plain));
        REQUIRE(batch_keys(&rows)[i].hash ==
                (rows.hashes_text ? hash_of(keyed.key) : board_key_hash(&plain)));
        findings errors = {0};
        find_errors(&parsed, &errors);
        REQUIRE(!rows.is_strict || !errors.count);
        if (!rows.hashes_text)
            continue;
        const batch_spelling *spelled_as = &BUFFER_ITEMS(batch_spelling, &rows.spellings)[i];
        size_t common = span_common_prefix(keyed.key, keyed.spelling);
        REQUIRE(spelled_as->cut == keyed.key.size - common &&
                span_equal(spelled_as->tail, span_from(keyed.spelling, common)) &&
                span_equal(spelled_as->label, span_trim(keyed.rest)));
    }
    REQUIRE(left.data == text.data);
    tidy_lines_seen += count;
    batch_free(&rows);
}

/* Tidy endings give what parsing gives. */
static void check_differences(span key, span spelling, const key_rules *rules) {
    spelled first = {key};
    spelled other = {spelling};
    unsigned parsed = spelling_differences(&first, &other, rules);
    size_t rights_at = (size_t)(span_find(key, ' ') - key.data) + 3;
    REQUIRE(parsed);
    if (span_common_prefix(key, spelling) >= rights_at && spelled_read_ending(&first, rights_at) &&
        spelled_read_ending(&other, rights_at))
        REQUIRE(spelling_differences(&first, &other, rules) == parsed);
}

/* A key is its own key with or without --chess960, and so is the key of the spelling alone. */
void check_fen(span input) {
    for (size_t i = 0; i < COUNT_OF(RULES); i++) {
        keyed_fen keyed;
        fen parsed;
        problem found;
        if (!key_plainly(input, &RULES[i], &keyed, &parsed, &found)) {
            REQUIRE(found.at >= input.data && found.at <= input.data + input.size);
            REQUIRE(text_is_utf8(span_of(found.message)));
            continue;
        }
        key_rules other = RULES[i];
        other.chess960 = !other.chess960;
        REQUIRE(keyed.key.size <= KEY_MAX);
        REQUIRE(keys_to(keyed.key, &RULES[i], keyed.key) && keys_to(keyed.key, &other, keyed.key));
        REQUIRE(keys_to(keyed.spelling, &RULES[i], keyed.key));
        check_board_key(keyed.key, &parsed.position, &RULES[i]);
        REQUIRE(text_is_utf8(keyed.spelling));
        check_differences(keyed.key, keyed.spelling, &RULES[i]);
        findings list = {0};
        find_errors(&parsed, &list);
        find_warnings(&parsed, RULES[i].chess960, &list);
    }
}

static bool is_same_span(span a, span b) {
    return a.data == b.data && a.size == b.size;
}

static void check_board(const kernel *simd, const keyed_fen *quick, const board_key *packed,
                        const fen *plain) {
    fen parsed;
    simd->parse_tidy_fen(quick, packed, &parsed);
    REQUIRE(memcmp(&parsed.position, &plain->position, sizeof parsed.position) == 0);
    REQUIRE(parsed.claim.wings == plain->claim.wings && parsed.claim.files == plain->claim.files);
    for (int field = 0; field < FEN_FIELDS; field++)
        REQUIRE(is_same_span(parsed.fields[field], plain->fields[field]));
    findings errors = {0};
    find_errors(plain, &errors);
    REQUIRE(!errors.count || !simd->is_plainly_valid(&parsed.position));
}

static void check_tidy(const kernel *simd, span text, const key_rules *rules) {
    keyed_fen quick;
    keyed_fen plain;
    keyed_fen scalar;
    fen parsed;
    problem found;
    check_batch(simd, text, rules);
    board_key packed;
    bool is_tidy = simd->key_tidy_fen(text, rules, &quick, &packed);
    REQUIRE(is_tidy == SCALAR_KERNEL.key_tidy_fen(text, rules, &scalar, NULL));
    if (!is_tidy && !key_respaced_fen(simd, text, rules, &quick, &packed))
        return;
    tidy_fens_seen++;
    if (simd == &SCALAR_KERNEL && key_plainly(text, rules, &plain, &parsed, &found))
        check_board_key(plain.key, &parsed.position, rules);
    REQUIRE(key_plainly(text, rules, &plain, &parsed, &found));
    REQUIRE(span_equal(quick.key, plain.key) && quick.dropped == plain.dropped);
    REQUIRE(quick.room.image == plain.room.image);
    REQUIRE(is_same_span(quick.spelling, plain.spelling) && is_same_span(quick.rest, plain.rest));
    check_board(simd, &quick, &packed, &parsed);
    if (is_tidy)
        check_board(simd, &quick, NULL, &parsed);
}

static void check_lines(const kernel *simd, span text) {
    size_t ends = 0;
    for (span left = text; left.size;) {
        span line = text_take_line(&left);
        REQUIRE(simd->find_line_end(line.data, text.data + text.size) == line.data + line.size);
        ends += left.data != line.data + line.size;
    }
    REQUIRE(simd->count_line_ends(text.data, text.data + text.size) == ends);
}

/* What lies past the end of the text must not matter, so it is made to look like more of a FEN. */
void check_kernels(span input) {
    static const char *const PADDINGS[] = {" w KQkq e6 0 1\n", "- 1 1\r", "3 0 1 ", "8/"};
    const char *padding = PADDINGS[input.size % COUNT_OF(PADDINGS)];
    char *padded = malloc(input.size + BUFFER_SLACK);
    REQUIRE(padded);
    span text = span_between(padded, span_copy(padded, input));
    for (size_t i = 0; i < BUFFER_SLACK; i++)
        padded[input.size + i] = padding[i % strlen(padding)];
    for (size_t number = 0; kernel_at(number); number++) {
        if (!kernel_at(number)->is_supported())
            continue;
        check_lines(kernel_at(number), text);
        for (size_t i = 0; i < COUNT_OF(RULES); i++)
            check_tidy(kernel_at(number), text, &RULES[i]);
    }
    free(padded);
}

static bool parses_to(const board *position, const char *text, move wanted) {
    move parsed;
    problem found;
    return move_parse(position, span_of(text), &parsed, &found) && parsed == wanted;
}

static bool is_legal(const board *position, move tried) {
    move moves[MOVES_MAX];
    for (size_t count = legal_moves(position, moves); count--;)
        if (moves[count] == tried)
            return true;
    return tried == NULL_MOVE;
}

/* A FEN or nothing, then words. What parses is legal, and survives both notations. */
void check_san(span input) {
    fen parsed;
    problem found;
    board position = board_start();
    if (fen_parse(input, false, &parsed, &found)) {
        fen_resolve_castling(&parsed, true);
        position = parsed.position;
        input = parsed.rest;
    }
    uint64_t played;
    moves_play(&(board[]){position}[0], (span[]){input}, UINT64_MAX, &played, (movetext){0},
               &found);
    placement_cache cache = {0};
    for (span word; (word = text_take_word(&input)).size;) {
        move next;
        if (!(word = moves_take_word(&word)).size || !move_parse(&position, word, &next, &found))
            continue;
        REQUIRE(is_legal(&position, next));
        char text[MOVE_TEXT_ROOM];
        move_write_san(&position, next, text);
        REQUIRE(parses_to(&position, text, next));
        move_write_uci(move_for_key(&position, next, IMAGE_SAME), text);
        REQUIRE(parses_to(&position, text, next));
        move_play(&position, next);
        position_key plain;
        position_key cached;
        key_make(&position, &RULES[0], &plain);
        for (size_t i = 0; kernel_at(i); i++) {
            if (!kernel_at(i)->is_supported())
                continue;
            key_finish_exact(kernel_at(i)->write_placement(cached.text, &position, &cache),
                             &position, EP_LEGAL, &cached);
            REQUIRE(span_equal(key_span(&plain), key_span(&cached)));
        }
        REQUIRE(keys_to(key_span(&plain), &RULES[0], key_span(&plain)));
    }
}
