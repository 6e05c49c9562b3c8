#include "games/occasion.h"

#include "base/hash.h"
#include "forms/field_map.h"

#define FIRST_FIELD(game, ...) first_field_of(game, (const char *[]){__VA_ARGS__, NULL})

/* Valid until the record is asked for another field. */
static span first_field_of(const record *game, const char *const *names) {
    for (; *names; names++) {
        span value = span_trim(record_field(game, *names));
        if (!is_missing_text(value) && value.data[0] != '?')
            return value;
    }
    return span_of("");
}

static uint64_t fact_of(span text) {
    return text.size ? (uint64_t)hash_of(text) | 1 : 0;
}

/* Takes a part of a date or a time, and the mark after it. 0 for `??`. */
static uint64_t take_part(span *text) {
    uint64_t number = 0;
    span part = text_take_part(text, ".-/: T");
    text_to_count(span_head(part, text_leading_digits(part)), &number);
    return number;
}

/* Of the day, from 1. */
static uint64_t second_of(span time) {
    if (!text_leading_digits(time))
        return 0;
    uint64_t second = 0;
    for (int part = 0; part < 3; part++)
        second = 60 * second + take_part(&time);
    return 1 + second;
}

/* A site's home page is the same for all its games, and says nothing. */
static uint64_t address_of(span text) {
    const char *scheme_end = text.size ? memmem(text.data, text.size, "://", 3) : NULL;
    if (!scheme_end)
        return 0;
    text = span_between(scheme_end + 3, span_end(text));
    text = text_take_part(&text, "#");
    text = span_from(text, span_starts(text, "www.") ? 4 : 0);
    text.size -= span_ends(text, "/");
    return span_find(text, '/') ? fact_of(text) : 0;
}

static void read_date(const record *game, occasion *into) {
    span date = FIRST_FIELD(game, "Date", "UTCDate");
    if (text_leading_digits(date) != 4) {
        /* Nothing tells the day from the month in 03/04/2021, but it is not 05/04/2021. */
        into->facts[FACT_DATE] = span_find(date, '?') ? 0 : fact_of(date);
        return;
    }
    into->year = (uint32_t)take_part(&date);
    uint64_t month = into->facts[FACT_MONTH] = take_part(&date);
    uint64_t day = into->facts[FACT_DAY] = take_part(&date);
    into->facts[FACT_DATE] = month && day ? (into->year * 100ULL + month) * 100 + day : 0;
    into->facts[FACT_TIME] = second_of(span_trim(date));
}

static void read_round(const record *game, occasion *into, failure *error) {
    char room[PLAYER_MAX];
    span round = record_field(game, "Round");
    for (size_t i = 0; i < ROUND_PARTS; i++) {
        span part = i + 1 < ROUND_PARTS ? text_take_part(&round, ".") : round;
        uint64_t number;
        if (text_to_count(part, &number) && number < INT32_MAX)
            into->round[i] = 2 * (uint32_t)number + 2;
        else if ((part = player_words(part, NUMBERS_STAND_APART, room, error)).size)
            into->round[i] = (uint32_t)fact_of(part);
        else
            break;
    }
    if (into->round[0])
        into->event = (uint32_t)fact_of(
            player_words(record_field(game, "Event"), NUMBERS_STAND_APART, room, error));
}

occasion occasion_of(const record *game, failure *error) {
    occasion when = {0};
    game_result result = game->game.whole->result;
    read_date(game, &when);
    read_round(game, &when, error);
    when.facts[FACT_RESULT] = record_image(game) & IMAGE_FLIP ? result_turned(result) : result;
    when.facts[FACT_UTC_TIME] = second_of(FIRST_FIELD(game, "UTCTime"));
    if (!when.facts[FACT_TIME])
        when.facts[FACT_TIME] = second_of(FIRST_FIELD(game, "Time", "StartTime"));
    when.facts[FACT_ID] = fact_of(FIRST_FIELD(game, "GameId", "id", "game_id", "uuid"));
    when.facts[FACT_SITE] = address_of(FIRST_FIELD(game, "Site"));
    when.facts[FACT_LINK] = address_of(FIRST_FIELD(game, "Link", "GameUrl", "url"));
    return when;
}
