#include "forms/reader.h"

#include "chess/fen_text.h"

/* A kernel reads past the end. */
static const char PADDED_START[sizeof START_FEN + BUFFER_SLACK] = START_FEN;

void reader_init(reader *in, const read_options *options, record_sink sink) {
    static const layout NO_LAYOUT;
    *in = (reader){.options = options,
                   .layout = &NO_LAYOUT,
                   .sink = sink,
                   .is_chess960 = options->rules.chess960,
                   .cache = {.simd = options->simd,
                             .rules = &options->rules,
                             .reader = in,
                             .assumed = options->assumed.has ? &options->assumed : NULL}};
}

void reader_read(reader *in, const layout *shape, const chunk *claimed) {
    in->layout = shape;
    in->is_chess960 = in->options->rules.chess960 || shape->map.is_chess960;
    in->cache.details = &shape->form->details;
    if (in->batch)
        in->batch->is_strict = in->options->strict;
    shape->form->read(in, claimed);
}

bool reader_reject(reader *in, const record *bad, const problem *found) {
    rejection rejected = {.raw = bad->raw,
                          .line = bad->line,
                          .code = found->code,
                          .message = found->message,
                          .is_open = found->is_open};
    record located = *bad;
    located.cache = &in->cache;
    record_locate(&located, found->at, &rejected.fault_line, &rejected.fault_column);
    if (in->sink.reject)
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
    bool is_respaced =
        cache->simd &&
        (read->written.size
             ? key_respaced_fen(cache->simd, text, &rules, &cache->keyed, &cache->packed)
             : cache->simd->key_tidy_fen(text, &rules, &cache->keyed, &cache->packed));
    if (!is_respaced && !key_plainly(text, &rules, &cache->keyed, &cache->parsed, found))
        return false;
    if (is_respaced && !read->written.size)
        cache->simd->parse_tidy_fen(&cache->keyed, &cache->packed, &cache->parsed);
    cache->has_packed = is_respaced;
    cache->is_unturned = false;
    reader_take_keyed(in, read, !is_respaced || !read->written.size);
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
    return key_untidy(in, read, text.size ? text : span_of(PADDED_START), found) &&
           passes_strict(in, read, found);
}

/* Where the looser matches have nothing to take away, as in all of bullet. */
static bool is_own_key(const board *position, const key_rules *rules) {
    return position->turn == WHITE && !position->castling && position->ep == NO_SQUARE &&
           !has_least_image(rules);
}

int reader_identify_played(reader *in, record *read, const board *position) {
    const key_rules *rules = &in->options->rules;
    read->played = true;
    read->cache = &in->cache;
    in->cache.position = position;
    in->cache.has_fields = false;
    if (in->options->switches.needs_no_text) {
        read->key = read->spelling = (span){0};
        return in->cache.keyed.room.image =
                   rules->symmetry && position->turn == BLACK ? IMAGE_FLIP : IMAGE_SAME;
    }
    const kernel *simd = in->options->simd ? in->options->simd : &SCALAR_KERNEL;
    key_finish_exact(simd->write_placement(in->exact.text, position, &in->cache.ranks), position,
                     rules->ep, &in->exact);
    read->spelling = key_with_clocks(&in->exact, position);
    const position_key *key = &in->exact;
    in->cache.keyed.room.image = IMAGE_SAME;
    if ((rules->ignore || rules->symmetry) && !is_own_key(position, rules)) {
        key_make(position, rules, &in->cache.keyed.room);
        key = &in->cache.keyed.room;
    }
    read->key = key_span(key);
    return key->image;
}

/* Splits `moves e2e4 e7e5 | 0.5` into the list and what follows it. */
static bool take_move_list(span *rest, span *moves) {
    span text = skip_gaps(*rest);
    /* After a space, `moves_left` is an opcode. */
    if (!span_is(first_field(text), "moves") ||
        (span_starts(*rest, " ") && span_starts(span_from(text, 5), "_")))
        return false;
    size_t size = text_up_to(text, ";|[\"").size;
    *moves = span_from(span_head(text, size), 5);
    *rest = span_from(text, size + span_starts(span_from(text, size), "\""));
    return true;
}

bool reader_identify_board(reader *in, record *read, const board *position) {
    reader_identify_played(in, read, position);
    read->played = false;
    read->written = read->spelling;
    read->dropped =
        position->ep != NO_SQUARE && ep_resolve(position, in->options->rules.ep) == NO_SQUARE
            ? DROPPED_EP
            : 0;
    in->cache.has_parsed = false;
    problem found;
    return !in->options->strict || passes_strict(in, read, &found) ||
           reader_reject(in, read, &found);
}

void reader_remark(reader *in, const record *of, problem_code code, const char *at,
                   const char *message) {
    problem found;
    problem_set(&found, code, at, "%s", message);
    if (in->sink.remark)
        in->sink.remark(in->sink.context, of, &found);
}

void reader_report_repairs(reader *in, const record *of) {
    /* Each is located from the line of the one before, so that many cost no rescans. */
    record rest = *of;
    for (size_t i = 0; i < BUFFER_COUNT(repair, &in->repairs); i++) {
        const repair *made = &BUFFER_ITEMS(repair, &in->repairs)[i];
        const char *at = record_origin(of, made->at);
        if (at < rest.raw.data)
            rest = *of;
        span passed = span_between(rest.raw.data, at);
        const char *feed = passed.size ? memrchr(passed.data, '\n', passed.size) : NULL;
        if (feed) {
            rest.line += in->options->simd->count_line_ends(passed.data, feed + 1);
            rest.raw = span_between(feed + 1, span_end(rest.raw));
        }
        reader_remark(in, &rest, PROBLEM_REPAIRED, at, made->flaw);
    }
    in->repairs.size = 0;
}

void explain_lost_rights(unsigned dropped, problem *found) {
    static const char CURE[] = "; if this is Chess960, use --chess960";
    if (found->code == PROBLEM_MOVE && (dropped & DROPPED_CHESS960) &&
        strlen(found->message) + sizeof CURE <= sizeof found->message)
        memcpy(strchr(found->message, '\0'), CURE, sizeof CURE);
}

/* A solution has an odd number of moves, so only an even number starts with a set-up move. */
static uint64_t set_up_moves(span moves) {
    uint64_t count = 0;
    while (moves_take_word(&moves).size)
        count++;
    return count % 2 == 0;
}

bool reader_play(reader *in, record *read, span *moves, uint64_t usually, problem *found) {
    uint64_t most = in->options->has_play     ? in->options->play
                    : in->layout->has_puzzles ? set_up_moves(*moves)
                                              : usually;
    uint64_t played;
    in->after_moves = *record_board(read);
    in->repairs.size = 0;
    if (!moves_play(&in->after_moves, moves, most, &played,
                    (movetext){in->sink.remark ? &in->repairs : NULL, in->options->letters},
                    found)) {
        explain_lost_rights(read->dropped, found);
        return false;
    }
    if (played)
        reader_identify_played(in, read, &in->after_moves);
    return true;
}

bool reader_identify_slowly(reader *in, record *read, span moves, bool is_keyed, span *rest) {
    if (!reader_check_size(in, read))
        return false;
    span text = read->written;
    problem found;
    if (moves.data && !in->layout->has_puzzles && !span_trim(text).size) {
        read->written.size = 0;
        text = span_of(PADDED_START);
    }
    if (is_keyed)
        reader_take_keyed(in, read, false);
    if ((!is_keyed && !key_untidy(in, read, text, &found)) || !passes_strict(in, read, &found))
        return reader_reject(in, read, &found);
    *rest = in->cache.keyed.rest;
    span listed;
    if (rest->size && take_move_list(rest, &listed) && !moves.size)
        moves = listed;
    if (!moves.size)
        return true;
    if (!reader_play(in, read, &moves, UNLIMITED, &found))
        return reader_reject(in, read, &found);
    reader_report_repairs(in, read);
    in->cache.unplayed = moves_first_word(moves).size ? span_trim(moves) : (span){0};
    return true;
}

bool reader_ok(const reader *in, failure *error) {
    for (size_t i = 0; i < COUNT_OF(in->buffers); i++)
        if (!buffer_ok(&in->buffers[i], error))
            return false;
    return true;
}

void reader_free(reader *in) {
    for (size_t i = 0; i < COUNT_OF(in->buffers); i++)
        buffer_free(&in->buffers[i]);
}

static void ignore_record(void *context, const record *of, aside_kind kind) {
    (void)context, (void)of, (void)kind;
}

evidence read_start(const layout *shape, chunk start, const read_options *options, record_sink sink,
                    failure *error) {
    reader in;
    sink.set_aside = ignore_record;
    reader_init(&in, options, sink);
    reader_read(&in, shape, &start);
    reader_ok(&in, error);
    reader_free(&in);
    return in.cache.notes.found_by_boards;
}
