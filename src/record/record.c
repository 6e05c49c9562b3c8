#include "record/record.h"

#include "base/text.h"

/* One that neither captures nor promotes; NULL_MOVE where there is none. */
static move first_quiet_move(const board *position) {
    move legal[MOVES_MAX];
    size_t count = legal_moves(position, legal);
    for (size_t i = 0; i < count; i++)
        if (!move_captures(position, legal[i]) && move_promotion(legal[i]) == PAWN)
            return legal[i];
    return NULL_MOVE;
}

/* A record that trainers are to skip has no score on purpose. */
static unsigned assume(const record *of, fields *known, const fields *assumed) {
    unsigned before = known->has;
    if (!(known->has & (HAS_SCORE | HAS_MATE | IS_SKIPPED))) {
        known->has |= assumed->has & (HAS_SCORE | HAS_MATE);
        known->score = assumed->score;
        known->mate = assumed->mate;
    }
    if (assumed->has & ~known->has & HAS_RESULT)
        fields_set_points(known, fields_points(assumed));
    if ((assumed->has & ~known->has & HAS_MOVE) &&
        (known->best = first_quiet_move(record_board(of))) != NULL_MOVE)
        known->has |= HAS_MOVE;
    return known->has ^ before;
}

bool record_has_ply(const record *of) {
    unsigned has = record_fields(of)->has;
    return (has & HAS_PLY) || of->game.whole ||
           (!(has & LACKS_CLOCKS) &&
            (!of->written.size || record_fen(of)->fields[FIELD_FULLMOVE].size));
}

const fields *record_fields(const record *of) {
    record_cache *cache = of->cache;
    if (!cache->has_fields) {
        cache->known = (fields){.line_text = cache->unplayed};
        if (cache->details && cache->details->fill_fields)
            cache->details->fill_fields(of, &cache->known);
        cache->notes.asked++;
        cache->notes.found |= cache->known.has;
        if (cache->assumed &&
            (cache->assumed_fields = (uint8_t)assume(of, &cache->known, cache->assumed)))
            cache->notes.assumed += of->game.kind == STEP_RECORD && !cache->is_counted;
    }
    cache->has_fields = true;
    return &cache->known;
}

void record_fields_again(const record *of) {
    of->cache->is_counted = true;
    record_fields(of);
    of->cache->is_counted = false;
}

span record_field(const record *of, const char *name) {
    const record_details *details = of->cache->details;
    return details && details->named_field ? details->named_field(of, name) : (span){0};
}

void record_parse_spelling(const record *of) {
    problem found;
    fen_parse(of->written, false, &of->cache->parsed, &found);
    fen_resolve_castling(&of->cache->parsed, false);
}

static uint64_t number_in(const record *of, const char *name, const char *other_name,
                          size_t digits) {
    uint64_t number = 0;
    if (!text_to_count(span_head(record_field(of, name), digits), &number) || !number)
        text_to_count(span_head(record_field(of, other_name), digits), &number);
    return number;
}

/* Once for all the positions of a game. */
static const record_cache *with_tag_numbers(const record *of) {
    record_cache *cache = of->cache;
    if (!cache->has_tag_numbers) {
        uint64_t white = number_in(of, "WhiteElo", "white_elo", 9);
        uint64_t black = number_in(of, "BlackElo", "black_elo", 9);
        cache->elo = MIN(white, black);
        cache->year = number_in(of, "Date", "UTCDate", 4);
    }
    cache->has_tag_numbers = true;
    return cache;
}

uint64_t record_elo(const record *of) {
    return with_tag_numbers(of)->elo;
}

uint64_t record_year(const record *of) {
    return with_tag_numbers(of)->year;
}

span record_solution(const record *of, buffer *room) {
    const whole_game *whole = of->game.whole;
    if (whole && of->game.ply == 0) {
        room->size = 0;
        for (size_t i = 0; i < whole->plies; i++) {
            char text[MOVE_TEXT_ROOM + 1] = " ";
            move_write_uci(whole->moves[i], text + 1);
            buffer_append(room, span_of(text + !i));
        }
        return buffer_span(room);
    }
    if (of->cache->unplayed.size)
        return of->cache->unplayed;
    const fields *known = record_fields(of);
    return known->line_text.size ? known->line_text : moves_first_word(known->best_text);
}

void record_find_errors(const record *of, findings *list) {
    const fen *parsed = record_fen(of);
    const kernel *simd = of->cache->simd;
    if (parsed && !(simd && simd->is_plainly_valid(&parsed->position)))
        find_errors(parsed, list);
}

static bool lies_in(const char *at, span text) {
    return (uintptr_t)at - (uintptr_t)text.data <= text.size;
}

const char *record_origin(const record *of, const char *at) {
    if (lies_in(at, of->raw))
        return at;
    if (!of->escaped.size)
        return of->raw.data;
    return of->cache->details && lies_in(at, of->written)
               ? of->cache->details->escaped_place(of->escaped, (size_t)(at - of->written.data))
               : of->escaped.data;
}

void record_locate(const record *of, const char *at, uint64_t *line, uint64_t *column) {
    *line = of->line;
    if (of->cache->details && of->cache->details->column_of) {
        *column = of->cache->details->column_of(of, at);
        return;
    }
    at = record_origin(of, at);
    span before = span_between(of->raw.data, at);
    for (span last = text_take_line(&before);; last = text_take_line(&before), ++*line) {
        if (span_end(last) == at) {
            *column = last.size + 1;
            return;
        }
    }
}

static bool is_key_clean(const record *of, const key_rules *rules, castling_style style) {
    return !rules->ignore && record_image(of) == IMAGE_SAME && style == CASTLING_AS_KEY;
}

void record_clean_fen(const record *of, const key_rules *rules, castling_style style,
                      position_key *into) {
    if (!of->key.size && style == CASTLING_AS_KEY)
        key_finish_exact(
            of->cache->simd->write_placement(into->text, record_board(of), &of->cache->ranks),
            record_board(of), rules->ep, into);
    else if (is_key_clean(of, rules, style))
        into->size = (size_t)(span_copy(into->text, of->key) - into->text);
    else
        clean_fen_of(record_board(of), rules->ep, style, into);
}

void record_append_fixed(buffer *to, const record *of, const key_rules *rules,
                         castling_style style) {
    bool is_in_raw = of->written.size && (of->escaped.size || lies_in(of->written.data, of->raw));
    if (!is_in_raw ||
        (of->key.size && of->key.data == of->written.data && style == CASTLING_AS_KEY)) {
        buffer_append(to, of->raw);
        return;
    }
    position_key room;
    span clean = of->key;
    if (of->played || !is_key_clean(of, rules, style)) {
        clean_fen_of(&record_fen(of)->position, rules->ep, style, &room);
        clean = key_span(&room);
    }
    const fen *parsed = record_fen(of);
    span old = fen_without_clocks(parsed);
    if (!parsed->fields[FIELD_TURN].size) { /* a side to move would be an invention */
        old = parsed->fields[FIELD_PLACEMENT];
        clean = span_between(clean.data, span_find(clean, ' '));
    }
    if (span_equal(old, clean)) {
        buffer_append(to, of->raw);
        return;
    }
    buffer_append(to, span_between(of->raw.data, record_origin(of, old.data)));
    buffer_append(to, clean);
    buffer_append(to, span_between(record_origin(of, span_end(old)), span_end(of->raw)));
}
