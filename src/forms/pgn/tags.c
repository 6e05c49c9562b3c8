#include "forms/pgn/game.h"

#include "base/letters.h"

/* Names are mostly spelled as they are asked for. */
static inline bool has_name(const tag_pair *tag, span name) {
    return tag->name.size == name.size && !((tag->name.data[0] ^ name.data[0]) & ~0x20) &&
           (span_equal(tag->name, name) || span_is(tag->name, name.data));
}

span tag_written(const buffer *all, const char *name) {
    span wanted = span_of(name);
    for (size_t i = BUFFER_COUNT(tag_pair, all); i-- > 0;)
        if (has_name(&BUFFER_ITEMS(tag_pair, all)[i], wanted))
            return BUFFER_ITEMS(tag_pair, all)[i].value;
    return (span){0};
}

void tags_add(buffer *all, span name, span value) {
    BUFFER_ADD(tag_pair, all, name, value);
}

pgn_token tags_read(reader *in, pgn_lexer *lexer, span *comments) {
    pgn_token token;
    in->tags.size = in->repairs.size = 0;
    while ((token = pgn_next(lexer)).kind == PGN_TAG || token.kind == PGN_STRAY ||
           token.kind == PGN_COMMENT) {
        if (token.flaw)
            repair_add(&in->repairs, token.text.data, token.flaw);
        if (token.kind == PGN_TAG)
            tags_add(&in->tags, token.text, span_trim(token.value));
        if (token.kind == PGN_COMMENT)
            *comments = span_between(comments->size ? comments->data : token.text.data,
                                     span_end(token.text));
        else if (token.kind == PGN_TAG)
            comments->size = 0;
    }
    return token;
}

span tags_skip(const buffer *all, span game_text) {
    size_t count = BUFFER_COUNT(tag_pair, all);
    if (!count)
        return game_text;
    const tag_pair *last = &BUFFER_ITEMS(tag_pair, all)[count - 1];
    span rest = span_after(game_text, last->value.size ? last->value : last->name);
    return span_from(rest, MIN(text_up_to(rest, "]\r\n").size + 1, rest.size));
}

bool tags_reach_elo(const buffer *all, uint64_t least) {
    uint64_t white = 0;
    uint64_t black = 0;
    text_to_count(tag_written(all, "WhiteElo"), &white);
    text_to_count(tag_written(all, "BlackElo"), &black);
    return MIN(white, black) >= least;
}

static inline bool needs_no_change(span value) {
    for (size_t i = 0; i < value.size; i++)
        if ((signed char)value.data[i] <= 0 || value.data[i] == '\\')
            return false;
    return true;
}

static void append_value(buffer *to, span value) {
    size_t kept = to->size;
    append_as_utf8(to, value);
    if (!span_find(value, '\\'))
        return;
    for (size_t i = kept; i < to->size; i++) {
        i += to->data[i] == '\\' && i + 1 < to->size && is_one_of(to->data[i + 1], "\"\\");
        to->data[kept++] = to->data[i];
    }
    to->size = kept;
}

span tags_find(const buffer *all, const char *name, buffer *room) {
    span wanted = span_of(name);
    for (size_t i = BUFFER_COUNT(tag_pair, all); i-- > 0;) {
        const tag_pair *each = &BUFFER_ITEMS(tag_pair, all)[i];
        if (has_name(each, wanted) && each->value.size) {
            if (needs_no_change(each->value))
                return each->value;
            room->size = 0;
            append_value(room, each->value);
            return buffer_span(room);
        }
    }
    return (span){0};
}

void tags_append_all(const buffer *all, buffer *to) {
    for (EACH_ITEM(tag_pair, each, all)) {
        char *room = buffer_reserve(to, each->name.size + 1 + each->value.size);
        if (!room)
            return;
        room = span_copy(room, each->name);
        *room++ = '\0';
        bool is_plain = needs_no_change(each->value);
        buffer_end_at(to, is_plain ? span_copy(room, each->value) : room);
        if (!is_plain)
            append_value(to, each->value);
        buffer_append_byte(to, '\0');
    }
}

static bool is_known(span value) {
    return value.size && value.data[0] != '?';
}

static void append_players(buffer *to, const buffer *all) {
    span white = tag_written(all, "White");
    span black = tag_written(all, "Black");
    span date = tag_written(all, "Date");
    if (is_known(white) || is_known(black)) {
        append_value(to, white.size ? white : span_of("?"));
        buffer_append(to, span_of(" - "));
        append_value(to, black.size ? black : span_of("?"));
    }
    if (is_known(date)) {
        buffer_append(to, span_of(to->size ? ", " : ""));
        append_value(to, date);
    }
}

/* A home page, which has no path, names no game. */
static bool is_address_of_game(span site) {
    size_t scheme = span_starts(site, "http://") ? 7 : span_starts(site, "https://") ? 8 : 0;
    const char *path = scheme ? span_find(span_from(site, scheme), '/') : NULL;
    return path && path + 1 < span_end(site);
}

span tags_label(reader *in) {
    const buffer *all = &in->tags;
    const read_options *options = in->options;
    buffer *room = &in->label_room;
    room->size = 0;
    if (options->no_labels)
        return buffer_span(room);
    span named = tag_written(all, options->label ? options->label : "GameId");
    span site = tag_written(all, "Site");
    if (options->label || named.size)
        append_value(room, named);
    else if (is_address_of_game(site) && !in->layout->has_one_site)
        append_value(room, site);
    else
        append_players(room, all);
    return buffer_span(room);
}
