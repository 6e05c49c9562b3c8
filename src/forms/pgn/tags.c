#include "forms/pgn/game.h"

#include "base/letters.h"

typedef struct {
    span name;
    span value;
} tag_pair;

span tag_written(const buffer *all, const char *name) {
    for (size_t i = BUFFER_COUNT(tag_pair, all); i-- > 0;)
        if (span_is(BUFFER_ITEMS(tag_pair, all)[i].name, name))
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
    size_t size = strlen(name);
    for (size_t i = BUFFER_COUNT(tag_pair, all); i-- > 0;) {
        const tag_pair *each = &BUFFER_ITEMS(tag_pair, all)[i];
        if (each->name.size == size && span_is(each->name, name) && each->value.size) {
            room->size = 0;
            append_value(room, each->value);
            return buffer_span(room);
        }
    }
    return (span){0};
}

void tags_append_all(const buffer *all, buffer *to) {
    for (size_t i = 0; i < BUFFER_COUNT(tag_pair, all); i++) {
        buffer_append(to, BUFFER_ITEMS(tag_pair, all)[i].name);
        buffer_append_byte(to, '\0');
        append_value(to, BUFFER_ITEMS(tag_pair, all)[i].value);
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

span tags_label(const buffer *all, const read_options *options, buffer *room) {
    room->size = 0;
    if (options->no_labels)
        return buffer_span(room);
    span named = tag_written(all, options->label ? options->label : "GameId");
    span site = tag_written(all, "Site");
    if (options->label || named.size)
        append_value(room, named);
    else if (span_starts(site, "http://") || span_starts(site, "https://"))
        append_value(room, site);
    else
        append_players(room, all);
    return buffer_span(room);
}
