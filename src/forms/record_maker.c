#include "forms/record_maker.h"

#include "forms/writing.h"

static const record_maker *maker_of(const record *of) {
    return (const record_maker *)reader_of(of);
}

static void fill_fields(const record *of, fields *into) {
    const whole_game *whole = maker_of(of)->whole;
    into->has = whole ? 0 : LACKS_CLOCKS;
    if (whole && (into->result = whole->result) != RESULT_UNKNOWN)
        into->has |= HAS_RESULT;
    if (whole && of->game.ply < whole->plies &&
        (into->best = whole->moves[of->game.ply]) != NULL_MOVE)
        into->has |= HAS_MOVE;
}

static span named_field(const record *of, const char *name) {
    const record_maker *maker = maker_of(of);
    span value = tag_value(maker->tags[0], name);
    if (!value.size)
        value = tag_value(maker->tags[1], name);
    if (!value.size && maker->whole && span_is(span_of(name), "Result"))
        value = span_of(result_text(maker->whole->result));
    return value.size ? value : (span){0};
}

static void append_tags(const record *of, buffer *to) {
    buffer_append(to, maker_of(of)->tags[0]);
    buffer_append(to, maker_of(of)->tags[1]);
}

void record_maker_init(record_maker *maker, const read_options *options) {
    static const record_details DETAILS = {fill_fields, named_field, .append_tags = append_tags};
    *maker = (record_maker){0};
    reader_init(&maker->in, options, (record_sink){0});
    maker->in.cache.details = &DETAILS;
}

static bool read_board(record_maker *maker, span key) {
    const kernel *simd = maker->in.options->simd;
    char padded[KEY_MAX + BUFFER_SLACK] = {0};
    keyed_fen keyed;
    board_key packed;
    fen parsed;
    if (key.size > KEY_MAX || !simd->key_tidy_fen(span_between(padded, span_copy(padded, key)),
                                                  &(key_rules){0}, &keyed, &packed))
        return key_board(key, &maker->position);
    simd->parse_tidy_fen(&keyed, &packed, &parsed);
    maker->position = parsed.position;
    return true;
}

const record *record_of_key(record_maker *maker, span key) {
    if (!read_board(maker, key))
        return NULL;
    record_maker_begin_game(maker, NULL, span_of(""), span_of(""));
    reader_identify_played(&maker->in, &maker->current, &maker->position);
    return &maker->current;
}

void record_maker_begin_game(record_maker *maker, const whole_game *whole, span first_tags,
                             span other_tags) {
    maker->whole = whole;
    maker->tags[0] = first_tags;
    maker->tags[1] = other_tags;
    maker->current =
        (record){.label = span_of(""), .game = {.whole = whole}, .cache = &maker->in.cache};
    maker->in.cache.has_fields = maker->in.cache.has_tag_numbers = false;
    if (whole && whole->start)
        maker->position = *whole->start;
}

const record *record_at_ply(record_maker *maker, uint32_t ply) {
    for (uint32_t *now = &maker->current.game.ply; *now < MIN(ply, maker->whole->plies); ++*now)
        move_play(&maker->position, maker->whole->moves[*now]);
    reader_identify_played(&maker->in, &maker->current, &maker->position);
    return &maker->current;
}

const record *record_of_tags(record_maker *maker) {
    return &maker->current;
}
