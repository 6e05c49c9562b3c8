#include "games/roster.h"

#include "base/hash.h"
#include "base/text.h"

#define NO_GAME UINT64_MAX
/* A search takes this many steps before it turns to the index, and that is built only once the
 * searches have taken this many for each game. */
#define FREE_STEPS 16
#define SLOTS_PER_GAME 16 /* where memory allows */
#define SLOT_COUNT_MAX 4095
#define FILTER_BITS 18
#define PAIRS_TRIED_MAX 64
#define SHORT_LIST 64

typedef struct {
    uint64_t id;
    uint64_t previous;
    occasion when;
    uint64_t notes;
    uint8_t sizes[2];
    char text[2 * PLAYER_MAX];
} stored_game;

/* The index maps hashes to lists, the newest first. The first three kinds of list hold names, each
 * as the place of a game and a side. The others hold games. */
typedef enum {
    BY_NAME,
    BY_PREFIX,
    BY_RAREST_WORD,
    BY_WHITE,
    BY_BLACK,
    BY_BOTH,
    BY_NEITHER,
    BY_FACT
} list_kind;

/* Postings may be on disk, so the filter spares most searches for a key that has none. */
typedef struct {
    uint64_t newest : 34; /* from 1 */
    uint64_t count : 12;
    uint64_t filter : FILTER_BITS; /* two bits for each key */
} slot;

typedef struct {
    uint64_t key;
    uint64_t value;
    uint64_t older;
    /* A run is a list's neighbouring games of one event and year, as those of a match are. */
    uint64_t run;
    uint64_t before_run;
} posting;

typedef struct {
    roster_range range;
    const pairing *players;
    roster_fn *visit;
    void *context;
} search;

roster roster_new(size_t memory, const char *folder, failure *error) {
    spill empty = spill_new(folder, error);
    empty.tail_max = memory / 8;
    roster made = {empty, NO_GAME, .table = empty, .postings = empty};
    made.table.tail_max = memory / 4 * 3;
    return made;
}

void roster_clear(roster *emptied) {
    spill_clear(&emptied->games);
    emptied->last = NO_GAME;
    emptied->count = emptied->steps = emptied->slots = emptied->stated = 0;
}

void roster_free(roster *freed) {
    spill_free(&freed->games);
    spill_free(&freed->table);
    spill_free(&freed->postings);
    buffer_free(&freed->agreeing[0]);
    buffer_free(&freed->agreeing[1]);
}

static bool has_failed(const roster *of) {
    return failed(of->games.error);
}

/* Zeros after a failure end every search. */
static void read_or_zero(const spill *from, uint64_t offset, void *into, size_t size) {
    if (failed(from->error) || !spill_read(from, offset, into, size))
        memset(into, 0, size);
}

static pairing load(const roster *from, uint64_t place, stored_game *into) {
    read_or_zero(&from->games, place, into, MIN(sizeof *into, roster_end(from) - place));
    return (pairing){{{into->text, into->sizes[0]}, {into->text + into->sizes[0], into->sizes[1]}},
                     into->when,
                     into->notes,
                     place};
}

static size_t stored_size(const stored_game *game) {
    return offsetof(stored_game, text) + game->sizes[0] + game->sizes[1];
}

static uint64_t key_of(list_kind kind, span text) {
    return XXH3_64bits_withSeed(text.data, text.size, kind);
}

static uint64_t key_of_names(list_kind kind, uint64_t white, uint64_t black) {
    uint64_t names[] = {kind == BY_WHITE || kind == BY_BOTH ? white : 0,
                        kind == BY_BLACK || kind == BY_BOTH ? black : 0};
    return key_of(kind, (span){(const char *)names, sizeof names});
}

/* Of the games in a list of names, those of one event whose round is, or only starts with, that
 * many parts of this one. */
static uint64_t key_of_round(uint64_t names, const occasion *when, size_t parts, bool is_whole) {
    return XXH3_64bits_withSeed(when, offsetof(occasion, round) + parts * sizeof when->round[0],
                                names + is_whole);
}

static uint64_t key_of_fact(fact which, uint64_t value) {
    return key_of(BY_FACT, (span){(const char *)(uint64_t[]){which, value}, 2 * sizeof value});
}

static size_t round_parts(const occasion *when) {
    size_t parts = 0;
    while (when->event && parts < ROUND_PARTS && when->round[parts])
        parts++;
    return parts;
}

static unsigned filter_of(uint64_t key) {
    return 1U << (key >> 40) % FILTER_BITS | 1U << (key >> 52) % FILTER_BITS;
}

static slot shared_slot(const roster *in, uint64_t key) {
    slot found;
    read_or_zero(&in->table, key % in->slots * sizeof found, &found, sizeof found);
    return found;
}

static slot slot_of(const roster *in, uint64_t key) {
    slot found = shared_slot(in, key);
    return (found.filter & filter_of(key)) == filter_of(key) ? found : (slot){0};
}

static void read_posting(const roster *in, uint64_t number, posting *into) {
    read_or_zero(&in->postings, (number - 1) * sizeof *into, into, sizeof *into);
}

static void post(roster *to, uint64_t key, uint64_t value, uint64_t run) {
    slot own = shared_slot(to, key);
    posting last = {0};
    if (run && (own.filter & filter_of(key)) == filter_of(key))
        read_posting(to, own.newest, &last);
    posting added = {key, value, own.newest, run,
                     last.key == key && last.run == run ? last.before_run : own.newest};
    if (has_failed(to) || !spill_append(&to->postings, BYTES_OF(&added)))
        return;
    own.newest = spill_size(&to->postings) / sizeof added & (((uint64_t)1 << 34) - 1);
    own.count = MIN(own.count + 1U, SLOT_COUNT_MAX) & SLOT_COUNT_MAX;
    own.filter |= filter_of(key) & ((1U << FILTER_BITS) - 1);
    spill_overwrite(&to->table, key % to->slots * sizeof own, BYTES_OF(&own));
}

static posting list_of(const roster *in, uint64_t key) {
    return (posting){key, 0, slot_of(in, key).newest};
}

/* Moves on to the list's next value. */
static bool follow(const roster *in, posting *at) {
    for (uint64_t key = at->key; at->older;) {
        read_posting(in, at->older, at);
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
    post(to, key_of(BY_NAME, name), reference, 0);
    post(to, key_of(BY_RAREST_WORD, rarest_word(to, name)), reference, 0);
    for (span word; (word = text_take_word(&name)).size;)
        for (size_t size = shortest_prefix(word); size <= word.size; size++)
            post(to, key_of(BY_PREFIX, span_head(word, size)), reference, 0);
}

static void index_game(roster *to, const pairing *players, uint64_t place) {
    for (size_t side = 0; side < 2; side++)
        index_name(to, players->names[side], 2 * place + side);
    const occasion *when = &players->when;
    uint64_t run = (uint64_t)when->event << 32 | when->year;
    for (list_kind kind = BY_WHITE; kind <= BY_NEITHER; kind++) {
        uint64_t names = key_of_names(kind, key_of(BY_NAME, players->names[0]),
                                      key_of(BY_NAME, players->names[1]));
        post(to, names, place, run);
        for (size_t parts = 1; parts <= round_parts(when); parts++)
            post(to, key_of_round(names, when, parts, parts == round_parts(when)), place, run);
    }
    for (fact which = FIRST_TELLING_FACT; which < FACTS; which++)
        if (to->stated >> which & 1)
            post(to, key_of_fact(which, when->facts[which]), place, run);
}

static void build_index(roster *of) {
    static const slot EMPTY[256];
    uint64_t fitting = of->table.tail_max / sizeof EMPTY * COUNT_OF(EMPTY);
    spill_clear(&of->table);
    spill_clear(&of->postings);
    for (of->slots = 0; of->slots < MAX(MIN(SLOTS_PER_GAME * of->count, fitting), 2 * of->count);
         of->slots += COUNT_OF(EMPTY))
        spill_append(&of->table, BYTES_OF(&EMPTY));
    stored_game game;
    for (uint64_t place = 0; place < roster_end(of) && !has_failed(of); place += stored_size(&game))
        index_game(of, (pairing[]){load(of, place, &game)}, place);
}

void roster_add(roster *to, const pairing *players, uint64_t id) {
    stored_game game = {id,
                        to->last,
                        players->when,
                        players->notes,
                        {(uint8_t)players->names[0].size, (uint8_t)players->names[1].size}};
    span_copy(span_copy(game.text, players->names[0]), players->names[1]);
    to->last = roster_end(to);
    spill_append(&to->games, (span){(const char *)&game, stored_size(&game)});
    unsigned stated = to->stated;
    for (fact which = FIRST_TELLING_FACT; which < FACTS; which++)
        to->stated |= (unsigned)(players->when.facts[which] != 0) << which;
    if (++to->count > to->slots || to->stated != stated)
        to->slots = 0;
    if (to->slots)
        index_game(to, players, to->last);
}

void roster_join(roster *in, uint64_t place, const occasion *copy) {
    occasion when;
    read_or_zero(&in->games, place + offsetof(stored_game, when), &when, sizeof when);
    when.year = when.year ? when.year : copy->year;
    for (fact which = 0; which < FACTS; which++)
        when.facts[which] = when.facts[which] ? when.facts[which] : copy->facts[which];
    if (!has_failed(in))
        spill_overwrite(&in->games, place + offsetof(stored_game, when), BYTES_OF(&when));
}

static bool values_agree(uint64_t a, uint64_t b) {
    return !a || !b || a == b;
}

static bool facts_agree(const occasion *a, const occasion *b) {
    for (fact which = 0; which < FACTS; which++)
        if (!values_agree(a->facts[which], b->facts[which]))
            return false;
    return values_agree(a->year, b->year);
}

static bool both_name_a_player(const pairing *a, const pairing *b) {
    return (a->names[0].size && b->names[0].size) || (a->names[1].size && b->names[1].size);
}

/* Within one event, a round agrees with those that it starts: 3 with 3.1. */
static bool rounds_agree(const occasion *a, const occasion *b) {
    size_t parts = a->event == b->event ? MIN(round_parts(a), round_parts(b)) : 0;
    return memcmp(a->round, b->round, parts * sizeof a->round[0]) == 0;
}

/* `*previous` gets the place of the game before. */
static bool try_game(const roster *in, const search *wanted, uint64_t place, uint64_t *previous) {
    stored_game game;
    pairing other = load(in, place, &game);
    const pairing *own = wanted->players;
    *previous = has_failed(in) ? NO_GAME : game.previous;
    return facts_agree(&own->when, &other.when) &&
           (place >= wanted->range.first_equal || both_name_a_player(own, &other)) &&
           rounds_agree(&own->when, &other.when) && players_agree(own->names[0], other.names[0]) &&
           players_agree(own->names[1], other.names[1]) && !has_failed(in) &&
           wanted->visit(wanted->context, game.id, &other);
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

/* Passes over the runs of another year, and of the event `passed`. */
static bool search_list(const roster *in, const search *wanted, uint64_t key, uint32_t passed) {
    for (posting list = list_of(in, key); follow(in, &list) && list.value >= wanted->range.first;) {
        if ((passed && list.run >> 32 == passed) ||
            !values_agree((uint32_t)list.run, wanted->players->when.year))
            list.older = list.before_run;
        else if (try_game(in, wanted, list.value, &(uint64_t){0}))
            return true;
    }
    return false;
}

/* The games of its own event are found by their rounds. */
static bool search_names(const roster *in, const search *wanted, uint64_t names) {
    const occasion *when = &wanted->players->when;
    size_t all = round_parts(when);
    for (size_t parts = 1; parts <= all; parts++)
        if (search_list(in, wanted, key_of_round(names, when, parts, true), 0))
            return true;
    return (all && search_list(in, wanted, key_of_round(names, when, all, false), 0)) ||
           search_list(in, wanted, names, when->event);
}

/* The fact that leaves the fewest games to try: those with its value, and those without one. */
static fact most_telling_fact(const roster *in, const occasion *when, uint64_t *fewest) {
    fact best = FACTS;
    *fewest = UINT64_MAX;
    for (fact which = FIRST_TELLING_FACT; which < FACTS; which++) {
        if (!when->facts[which] || !(in->stated >> which & 1))
            continue;
        uint64_t count = slot_of(in, key_of_fact(which, when->facts[which])).count;
        count += slot_of(in, key_of_fact(which, 0)).count;
        best = count < *fewest ? which : best;
        *fewest = MIN(*fewest, count);
    }
    return best;
}

static bool search_fact(const roster *in, const search *wanted, fact which) {
    return search_list(in, wanted, key_of_fact(which, wanted->players->when.facts[which]), 0) ||
           search_list(in, wanted, key_of_fact(which, 0), 0);
}

static bool search_index(roster *in, const search *wanted) {
    const occasion *when = &wanted->players->when;
    uint64_t by_fact;
    fact telling = most_telling_fact(in, when, &by_fact);
    if (by_fact <= SHORT_LIST)
        return search_fact(in, wanted, telling);
    size_t whites = find_agreeing(in, wanted->players->names[0], &in->agreeing[0]);
    size_t blacks = find_agreeing(in, wanted->players->names[1], &in->agreeing[1]);
    list_kind kind = MIN(whites, blacks) == SIZE_MAX          ? BY_NEITHER
                     : MAX(whites, blacks) <= PAIRS_TRIED_MAX ? BY_BOTH
                     : whites < blacks                        ? BY_WHITE
                                                              : BY_BLACK;
    bool by_white = kind == BY_WHITE || kind == BY_BOTH;
    bool by_black = kind == BY_BLACK || kind == BY_BOTH;
    for (size_t w = 0; w < (by_white ? whites : 1); w++) {
        for (size_t b = 0; b < (by_black ? blacks : 1); b++) {
            uint64_t names =
                key_of_names(kind, by_white ? BUFFER_ITEMS(uint64_t, &in->agreeing[0])[w] : 0,
                             by_black ? BUFFER_ITEMS(uint64_t, &in->agreeing[1])[b] : 0);
            if (!round_parts(when) && slot_of(in, names).count > by_fact)
                return search_fact(in, wanted, telling);
            /* The first of the agreeing names is the unknown one. */
            search narrowed = *wanted;
            if (!w && !b && (kind == BY_BOTH || MAX(whites, blacks) == SIZE_MAX))
                narrowed.range.first = wanted->range.first_equal;
            if (search_names(in, &narrowed, names))
                return true;
        }
    }
    return false;
}

bool roster_search(roster *in, roster_range range, const pairing *players, roster_fn *visit,
                   void *context) {
    range.first = both_name_a_player(players, players) ? range.first : range.first_equal;
    search wanted = {range, players, visit, context};
    size_t steps = 0;
    for (uint64_t place = in->last; place != NO_GAME && place >= range.first; in->steps++) {
        if (++steps > FREE_STEPS && in->steps > FREE_STEPS * (in->count + 256)) {
            if (!in->slots)
                build_index(in);
            return search_index(in, &wanted);
        }
        if (try_game(in, &wanted, place, &place))
            return true;
    }
    return false;
}
