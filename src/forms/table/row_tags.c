/* The tags that a row's cells stand for, under the names and in the spellings of PGN. */
#include "forms/pgn/game.h"
#include "forms/table/json_members.h"
#include "forms/writing.h"

#include <time.h>

#define NAME_ROOM 24

static const char *const PLAYERS[] = {"White", "Black"};
static const char *const RATINGS[] = {"WhiteElo", "BlackElo"};

/* Of the values for one tag, the first stays. */
static void add(reader *in, const char *name, span value) {
    if (!is_missing_text(value) && !in->row_tags.failed &&
        !tag_value(buffer_span(&in->row_tags), name).size)
        append_tag(&in->row_tags, span_of(name), value);
}

/* The least nested one, as it is written. */
static span member(reader *in, span object, const char *name) {
    return span_starts(object, "{") ? json_find_member(in, object, name).value : (span){0};
}

/* As Lichess and chess.com describe one. */
static void add_player(reader *in, int side, span object) {
    static const char *const NAMES[] = {"username", "name", "userId", "id"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        add(in, PLAYERS[side], json_unescape(member(in, object, NAMES[i]), &in->comment_room));
    char machine[40];
    span level = span_head(member(in, object, "aiLevel"), 8);
    if (level.size)
        add(in, PLAYERS[side],
            span_between(machine, span_copy(stpcpy(machine, "lichess AI level "), level)));
    add(in, RATINGS[side], member(in, object, "rating"));
}

/* A cell `white` may also count White's wins, or say that White is to move. */
static bool is_like_name(span text) {
    return !number_parse(text, &(double){0}) && !text_is_any(text, "true false");
}

static void add_side_cell(reader *in, int side, span rest, const named_cell *each, bool takes_ids) {
    if (each->kind == CARRIED_NESTED)
        add_player(in, side, each->value);
    else if (text_is_any(rest, "elo rating"))
        add(in, RATINGS[side], each->value);
    else if (takes_ids ? text_is_any(rest, "id playerid userid")
                       : (!rest.size && is_like_name(each->value)) ||
                             text_is_any(rest, "name player playername user username"))
        add(in, PLAYERS[side], each->value);
}

/* Since 1970, in seconds or any of their thousandths; or as ISO 8601 and PGN write it. */
static void add_date(reader *in, span text) {
    char room[32] = "";
    double number;
    struct tm parts;
    if (number_parse(text, &number) && number >= 1e8 && number < 1e19) {
        while (number >= 1e11)
            number /= 1000;
        strftime(room, sizeof room, "%Y.%m.%d %H:%M:%S",
                 gmtime_r(&(time_t){(time_t)number}, &parts));
        add(in, "UTCTime", span_of(room + 11));
    } else if (text.size >= 10 && text_leading_digits(text) == 4 &&
               is_one_of(text.data[4], "-/.") && text.data[7] == text.data[4]) {
        span_copy(room, span_head(text, 19));
        room[4] = room[7] = '.';
        add(in, span_ends(text, "Z") ? "UTCTime" : "Time", span_of(room + 11));
    }
    add(in, "Date", span_head(span_of(room), 10));
}

static void add_clock(reader *in, span object) {
    char room[40];
    span base = span_head(member(in, object, "initial"), 16);
    span increment = span_head(member(in, object, "increment"), 16);
    if (base.size && increment.size)
        add(in, "TimeControl",
            span_between(room, span_copy(stpcpy(span_copy(room, base), "+"), increment)));
}

static void add_variant(reader *in, span name) {
    add(in, "Variant",
        span_is(name, "standard")       ? span_of("Standard")
        : span_is(name, "fromPosition") ? span_of("From Position")
        : span_is(name, "chess960")     ? span_of("Chess960")
                                        : span_of(""));
}

typedef struct {
    reader *in;
    bool takes_lesser; /* names for the tags that are still lacking */
    bool has_lesser;
} tag_search;

static void add_cell(void *context, const named_cell *each) {
    tag_search *search = context;
    reader *in = search->in;
    char room[NAME_ROOM];
    span name = each->makes_position || !each->value.size
                    ? span_of("")
                    : text_squeezed(each->name, " _-.", room, sizeof room);
    name = span_from(name, span_starts(name, "player") && name.size > 7 ? 6 : 0);
    bool is_of_side = span_starts(name, "white") || span_starts(name, "black");
    bool is_time =
        text_is_any(name, "createdat playedat starttime endtime timestamp datetime gamedate");
    search->has_lesser |= is_time || (is_of_side && span_ends(name, "id"));
    if (is_of_side)
        add_side_cell(in, name.data[0] == 'w' ? WHITE : BLACK, span_from(name, 5), each,
                      search->takes_lesser);
    else if (search->takes_lesser ? is_time : span_is(name, "date"))
        add_date(in, each->value);
    else if (search->takes_lesser)
        return;
    else if (span_is(name, "players"))
        for (int side = WHITE; side <= BLACK; side++)
            add_player(in, side, member(in, each->value, PLAYERS[side]));
    else if (span_is(name, "clock"))
        add_clock(in, each->value);
    else if (span_is(name, "timecontrol") && each->kind != CARRIED_NESTED)
        add(in, "TimeControl", each->value);
    else if (in->layout->has_variants && text_is_any(name, VARIANT_NAMES))
        add_variant(in, each->value);
}

void row_add_tags(reader *in, const record *row) {
    tag_search search = {in};
    in->row_tags.size = 0;
    in->layout->form->each_cell(row, add_cell, &search);
    search.takes_lesser = true;
    if (search.has_lesser)
        in->layout->form->each_cell(row, add_cell, &search);
    for (span left = buffer_span(&in->row_tags); left.size && !in->row_tags.failed;) {
        span name = take_terminated(&left);
        span value = take_terminated(&left);
        if (!tag_written(&in->tags, name.data).size)
            tags_add(&in->tags, name, value);
    }
}
