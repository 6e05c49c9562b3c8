#include "pipeline/games/roster.h"

#include "base/hash.h"
#include "base/text.h"

#define NO_GAME UINT64_MAX
/* A search takes this many steps before it turns to the index, and that is built only once the
 * searches have taken this many for each game. */
#define FREE_STEPS 16
#define SLOTS_PER_GAME 16
#define PAIRS_TRIED_MAX 64

typedef struct {
    uint64_t id;
    uint64_t previous;
    uint16_t year;
    uint8_t sizes[2];
    char text[2 * PLAYER_MAX];
} stored_game;

/* The index maps hashes to lists, the newest first. The first three kinds of list hold names, each
 * as the place of a game and a side. The others hold games. */
typedef enum { BY_NAME, BY_PREFIX, BY_RAREST_WORD, BY_WHITE, BY_BLACK, BY_BOTH } list_kind;

typedef struct {
    uint64_t newest; /* 0 where there is none */
    uint64_t count;
} slot;

typedef struct {
    uint64_t key;
    uint64_t value;
    uint64_t older;
} posting;

typedef struct {
    uint64_t first;
    const pairing *players;
    roster_fn *visit;
    void *context;
} search;

roster roster_new(size_t memory, const char *folder, failure *error) {
    return (roster){scratch_new(memory / 4, folder, error), NO_GAME,
                    .index = scratch_new(memory / 2, folder, error)};
}

void roster_clear(roster *emptied) {
    scratch_clear(&emptied->games);
    emptied->last = NO_GAME;
    emptied->count = emptied->steps = emptied->slots = 0;
}

void roster_free(roster *freed) {
    scratch_free(&freed->games);
    scratch_free(&freed->index);
    buffer_free(&freed->agreeing[0]);
    buffer_free(&freed->agreeing[1]);
}

static bool has_failed(const roster *of) {
    return failed(of->games.error);
}

static pairing load(const roster *from, uint64_t place, stored_game *into) {
    scratch_read(&from->games, place, into, MIN(sizeof *into, from->games.size - place));
    return (pairing){{{into->text, into->sizes[0]}, {into->text + into->sizes[0], into->sizes[1]}},
                     into->year};
}

static size_t stored_size(const stored_game *game) {
    return offsetof(stored_game, text) + game->sizes[0] + game->sizes[1];
}

static uint64_t key_of(list_kind kind, span text) {
    return XXH3_64bits_withSeed(text.data, text.size, kind);
}

static uint64_t key_of_names(list_kind kind, uint64_t white, uint64_t black) {
    return key_of(kind, (span){(const char *)(uint64_t[]){kind == BY_BLACK ? 0 : white,
                                                          kind == BY_WHITE ? 0 : black},
                               16});
}

static slot slot_of(const roster *in, uint64_t key) {
    slot found;
    scratch_read(&in->index, key % in->slots * sizeof found, &found, sizeof found);
    return found;
}

static void post(roster *to, uint64_t key, uint64_t value) {
    slot before = slot_of(to, key);
    scratch_write(&to->index, key % to->slots * sizeof before,
                  &(slot){to->index.size, before.count + 1}, sizeof before);
    scratch_write(&to->index, to->index.size, &(posting){key, value, before.newest},
                  sizeof(posting));
}

static posting list_of(const roster *in, uint64_t key) {
    return (posting){key, 0, slot_of(in, key).newest};
}

/* Moves on to the list's next value. */
static bool follow(const roster *in, posting *at) {
    for (uint64_t key = at->key; at->older;) {
        scratch_read(&in->index, at->older, at, sizeof *at);
        if (at->key == key)
            return true;
    }
    return false;
}

/* A number is only ever matched whole. */
static size_t shortest_prefix(span word) {
    return is_digit(word.data[0]) ? word.size : 1;
}

static span rarest_word(const roster *in, span name) {
    span rarest = {0};
    uint64_t least = UINT64_MAX;
    for (span word; (word = text_take_word(&name)).size;) {
        uint64_t count = slot_of(in, key_of(BY_PREFIX, word)).count;
        rarest = count < least ? word : rarest;
        least = MIN(least, count);
    }
    return rarest;
}

static void index_name(roster *to, span name, uint64_t reference) {
    posting known = list_of(to, key_of(BY_NAME, name));
    if (!name.size || follow(to, &known))
        return;
    post(to, key_of(BY_NAME, name), reference);
    post(to, key_of(BY_RAREST_WORD, rarest_word(to, name)), reference);
    for (span word; (word = text_take_word(&name)).size;)
        for (size_t size = shortest_prefix(word); size <= word.size; size++)
            post(to, key_of(BY_PREFIX, span_head(word, size)), reference);
}

static void index_game(roster *to, const pairing *players, uint64_t place) {
    for (size_t side = 0; side < 2; side++)
        index_name(to, players->names[side], 2 * place + side);
    for (list_kind kind = BY_WHITE; kind <= BY_BOTH; kind++)
        post(to,
             key_of_names(kind, key_of(BY_NAME, players->names[0]),
                          key_of(BY_NAME, players->names[1])),
             place);
}

static void build_index(roster *of) {
    static const slot EMPTY[256];
    scratch_clear(&of->index);
    for (of->slots = 0; of->slots < SLOTS_PER_GAME * of->count; of->slots += COUNT_OF(EMPTY))
        scratch_write(&of->index, of->index.size, EMPTY, sizeof EMPTY);
    stored_game game;
    for (uint64_t place = 0; place < of->games.size && !has_failed(of); place += stored_size(&game))
        index_game(of, (pairing[]){load(of, place, &game)}, place);
}

void roster_add(roster *to, const pairing *players, uint64_t id) {
    stored_game game = {id,
                        to->last,
                        players->year,
                        {(uint8_t)players->names[0].size, (uint8_t)players->names[1].size}};
    span_copy(span_copy(game.text, players->names[0]), players->names[1]);
    to->last = to->games.size;
    scratch_write(&to->games, to->last, &game, stored_size(&game));
    if (++to->count > to->slots / 2)
        to->slots = 0;
    if (to->slots)
        index_game(to, players, to->last);
}

/* `*previous` gets the place of the game before. */
static bool try_game(const roster *in, const search *wanted, uint64_t place, uint64_t *previous) {
    stored_game game;
    pairing other = load(in, place, &game);
    const pairing *own = wanted->players;
    *previous = has_failed(in) ? NO_GAME : game.previous;
    return (!own->year || !other.year || own->year == other.year) &&
           players_agree(own->names[0], other.names[0]) &&
           players_agree(own->names[1], other.names[1]) && !has_failed(in) &&
           wanted->visit(wanted->context, game.id);
}

static void collect(const roster *in, posting list, span name, bool wants_fuller, buffer *keys) {
    for (stored_game game; follow(in, &list);) {
        span other = load(in, list.value / 2, &game).names[list.value % 2];
        if (wants_fuller ? player_abbreviates(name, other)
                         : !span_equal(name, other) && player_abbreviates(other, name))
            BUFFER_PUSH(keys, &(uint64_t){key_of(BY_NAME, other)});
    }
}

/* A fuller name has a word that begins with any of this one's. A briefer one is listed under the
 * start of one of them. Returns how many there are, or SIZE_MAX for all. */
static size_t find_agreeing(const roster *in, span name, buffer *keys) {
    if (!name.size)
        return SIZE_MAX;
    keys->size = 0;
    BUFFER_PUSH(keys, &(uint64_t){key_of(BY_NAME, span_of(""))});
    collect(in, list_of(in, key_of(BY_PREFIX, rarest_word(in, name))), name, true, keys);
    for (span left = name, word; (word = text_take_word(&left)).size;)
        for (size_t size = shortest_prefix(word); size <= word.size; size++)
            collect(in, list_of(in, key_of(BY_RAREST_WORD, span_head(word, size))), name, false,
                    keys);
    buffer_ok(keys, in->games.error);
    return BUFFER_COUNT(uint64_t, keys);
}

static bool search_index(roster *in, const search *wanted) {
    size_t whites = find_agreeing(in, wanted->players->names[0], &in->agreeing[0]);
    size_t blacks = find_agreeing(in, wanted->players->names[1], &in->agreeing[1]);
    list_kind kind = MAX(whites, blacks) <= PAIRS_TRIED_MAX ? BY_BOTH
                     : whites < blacks                      ? BY_WHITE
                                                            : BY_BLACK;
    for (size_t w = 0; w < (kind == BY_BLACK ? 1 : whites); w++) {
        for (size_t b = 0; b < (kind == BY_WHITE ? 1 : blacks); b++) {
            posting list = list_of(
                in, key_of_names(
                        kind, kind == BY_BLACK ? 0 : BUFFER_ITEMS(uint64_t, &in->agreeing[0])[w],
                        kind == BY_WHITE ? 0 : BUFFER_ITEMS(uint64_t, &in->agreeing[1])[b]));
            while (follow(in, &list) && list.value >= wanted->first)
                if (try_game(in, wanted, list.value, &(uint64_t){0}))
                    return true;
        }
    }
    return false;
}

bool roster_search(roster *in, uint64_t first, const pairing *players, roster_fn *visit,
                   void *context) {
    search wanted = {first, players, visit, context};
    bool has_names = players->names[0].size || players->names[1].size;
    size_t steps = 0;
    for (uint64_t place = in->last; place != NO_GAME && place >= first; in->steps++) {
        if (has_names && ++steps > FREE_STEPS && in->steps > FREE_STEPS * (in->count + 256)) {
            if (!in->slots)
                build_index(in);
            return search_index(in, &wanted);
        }
        if (try_game(in, &wanted, place, &place))
            return true;
    }
    return false;
}
