#include "formats/reader.h"

#include "chess/fen_text.h"

void reader_init(reader *in, const read_options *options, record_sink sink) {
    static const layout ALL_MOVES = {.play = UNLIMITED};
    *in = (reader){.options = options,
                   .layout = &ALL_MOVES,
                   .sink = sink,
                   .cache = {.simd = options->simd, .reader = in}};
}

void reader_read(reader *in, const layout *shape, const chunk *piece) {
    in->layout = shape;
    in->cache.details = &shape->form->details;
    shape->form->read(in, piece);
}

bool reader_reject(reader *in, const record *bad, const problem *found) {
    rejection rejected = {
        .raw = bad->raw, .line = bad->line, .code = found->code, .message = found->message};
    record located = *bad;
    located.cache = &in->cache;
    record_locate(&located, found->at, &rejected.fault_line, &rejected.fault_column);
    in->sink.reject(in->sink.context, &rejected);
    return false;
}

bool reader_reject_as(reader *in, const record *bad, problem_code code, const char *at,
                      const char *message) {
    problem found;
    problem_set(&found, code, at, "%s", message);
    return reader_reject(in, bad, &found);
}

bool reader_check_size(reader *in, const record *checked) {
    span text = checked->raw;
    if (text.size <= RECORD_MAX)
        return true;
    while (text.size && is_line_end(text.data[text.size - 1]))
        text.size--;
    return text.size <= RECORD_MAX ||
           reader_reject_as(in, checked, PROBLEM_TOO_LONG, text.data, TOO_LONG_MESSAGE);
}

static bool key_untidy(reader *in, record *read, span text, problem *found) {
    record_cache *cache = &in->cache;
    key_rules rules = in->options->rules;
    rules.chess960 = read->chess960;
    bool is_respaced = cache->simd && read->written.size &&
                       key_respaced_fen(cache->simd, text, &rules, &cache->keyed);
    if (!is_respaced && !key_plainly(text, &rules, &cache->keyed, &cache->parsed, found))
        return false;
    reader_take_keyed(in, read, !is_respaced);
    cache->position = read->written.size ? NULL : &cache->parsed.position;
    return true;
}

static bool passes_strict(const reader *in, const record *read, problem *found) {
    findings errors;
    errors.count = 0;
    if (in->options->strict)
        record_find_errors(read, &errors);
    if (errors.count)
        *found = errors.items[0];
    return !errors.count;
}

bool reader_parse(reader *in, record *read, span text, problem *found) {
    read->written = text;
    return key_untidy(in, read, text.size ? text : span_of(START_FEN), found) &&
           passes_strict(in, read, found);
}

int reader_identify_played(reader *in, record *read, const board *position) {
    const key_rules *rules = &in->options->rules;
    key_make_exact(position, rules->ep, &in->ranks, &in->exact);
    read->played = true;
    read->cache = &in->cache;
    in->cache.position = position;
    in->cache.has_fields = false;
    read->spelling = key_with_clocks(&in->exact, position);
    const position_key *key = &in->exact;
    if (rules->ignore || rules->symmetry) {
        key_make(position, rules, &in->cache.keyed.room);
        key = &in->cache.keyed.room;
    }
    read->key = key_span(key);
    return key->image;
}

/* Splits `moves e2e4 e7e5 | 0.5` into the list and what follows it. */
static bool take_move_list(span *rest, span *moves) {
    span text = skip_gaps(*rest);
    if (!span_is(first_field(text), "moves"))
        return false;
    size_t size = 5;
    while (size < text.size && !is_one_of(text.data[size], ";|[\""))
        size++;
    *moves = span_from(span_head(text, size), 5);
    *rest = span_from(text, size + span_starts(span_from(text, size), "\""));
    return true;
}

static bool play_moves(reader *in, record *read, span moves, problem *found) {
    uint64_t played;
    in->after_moves = *record_board(read);
    if (!moves_play(&in->after_moves, moves, in->layout->play, &played, found))
        return false;
    if (played)
        reader_identify_played(in, read, &in->after_moves);
    return true;
}

bool reader_identify_slowly(reader *in, record *read, span moves, bool is_keyed, span *rest) {
    if (!reader_check_size(in, read))
        return false;
    span text = read->written;
    problem found;
    if (in->options->moves && moves.data && !span_trim(text).size) {
        read->written.size = 0;
        text = span_of(START_FEN);
    }
    if (is_keyed)
        reader_take_keyed(in, read, false);
    if ((!is_keyed && !key_untidy(in, read, text, &found)) || !passes_strict(in, read, &found))
        return reader_reject(in, read, &found);
    *rest = in->cache.keyed.rest;
    span listed;
    if (rest->size && take_move_list(rest, &listed) && !moves.size)
        moves = listed;
    return !moves.size || play_moves(in, read, moves, &found) || reader_reject(in, read, &found);
}

void reader_orient(const record *of, fields *oriented, unsigned movers_by_habit) {
    unsigned pov = reader_of(of)->options->pov;
    unsigned movers = pov == POV_OF_FORM ? movers_by_habit
                      : pov == POV_MOVER ? HAS_SCORE | HAS_RESULT
                                         : 0;
    if (movers && record_board(of)->turn == BLACK)
        fields_turn_round(oriented, movers);
}

bool reader_ok(const reader *in, failure *error) {
    return buffer_ok(&in->items, error) && buffer_ok(&in->boards, error) &&
           buffer_ok(&in->fen_room, error) && buffer_ok(&in->label_room, error) &&
           buffer_ok(&in->field_room, error) && buffer_ok(&in->other_room, error);
}

void reader_free(reader *in) {
    buffer_free(&in->items);
    buffer_free(&in->boards);
    buffer_free(&in->fen_room);
    buffer_free(&in->label_room);
    buffer_free(&in->field_room);
    buffer_free(&in->other_room);
}
