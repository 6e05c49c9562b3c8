/* One worker's state while it reads chunks, and the steps that all forms share: from a record's FEN
 * and moves to its key, or to a rejection. */
#pragma once

#include "forms/form.h"

#define TOO_LONG_MESSAGE "the record is longer than 16 MiB"
#define TOO_DEEP_MESSAGE "the nesting is deeper than 256"

/* Only forms/ may name these. */
extern const form_reader JSON_LINES_READER, JSON_DOCUMENT_READER, PLAIN_READER, PGN_READER,
    CSV_READER, LINES_READER, TEXT_READER, BINPACK_READER, SFBIN_READER, MARLIN_READER, VIRI_READER,
    BULLET_READER, ARROW_READER;
extern const form_writer FEN_WRITER, EPD_WRITER, TEXEL_WRITER, PIPE_WRITER, CSV_WRITER,
    JSON_LINES_WRITER, PGN_WRITER, PLAIN_WRITER, BINPACK_WRITER, SFBIN_WRITER, MARLIN_WRITER,
    VIRI_WRITER, BULLET_WRITER, POLYGLOT_WRITER;

struct reader {
    const read_options *options;
    const layout *layout;
    record_sink sink;
    record_batch *batch; /* where set, tidy lines go there, and not to the sink one by one */
    record_cache cache;
    const void *current; /* the form's own view of the record that it is handing over */
    board after_moves;
    position_key exact;
    term_usage terms;
    bool is_chess960;      /* by the option, or by the source's field map */
    bool notes_names;      /* its sink does, of the first records of this chunk */
    bool has_enough;       /* a survey has, so the rest of the chunk may be left */
    struct game *game;     /* whose positions are being handed over */
    bool has_tags_in_cell; /* that game is a whole PGN in a table */
    uint64_t chain;      /* in a chained form, the number of the first record of the current one */
    uint64_t chain_hash; /* its line_hash, where a switch asks for that */
    span filled_name;    /* what a record without a name has taken from a repeat */
    union {
        struct {
            buffer items; /* cells or strings, as the form likes */
            buffer tags;
            buffer row_tags;
            buffer repairs;
            buffer steps;
            buffer main_line;
            buffer comments;
            buffer comment_room;
            buffer bad_lines;
            buffer packed_details;
            buffer boards;
            buffer outlines;
            buffer filled_scripts; /* of the copies of a game, as a column list */
            buffer solution;
            buffer moves_room;
            buffer tags_room;
            buffer fen_room;
            buffer label_room;
            buffer field_room;
            buffer other_room;
            buffer cell_rooms[ROLE_COUNT]; /* one for each, so that no cell moves when the next is
                                              found */
        };
        buffer buffers[20 + ROLE_COUNT];
    };
};

_Static_assert(sizeof(reader) == offsetof(reader, buffers) + sizeof((reader *)0)->buffers,
               "`buffers` covers them all");

/* The reader must not move afterwards. */
void reader_init(reader *in, const read_options *options, record_sink sink);
void reader_read(reader *in, const layout *shape, const chunk *claimed);
bool reader_ok(const reader *in, failure *error);
void reader_free(reader *in);

/* Reads a source's start with a reader of its own, and returns what the boards have shown. What is
 * set aside goes nowhere. */
evidence read_start(const layout *shape, chunk start, const read_options *options, record_sink sink,
                    failure *error);

static inline reader *reader_of(const record *read) {
    return read->cache->reader;
}

/* These return false. */
bool reader_reject(reader *in, const record *bad, const problem *found);
bool reader_reject_as(reader *in, const record *bad, problem_code code, const char *at,
                      const char *message);

/* False, after rejecting it, for a record past the size limit. */
bool reader_check_size(reader *in, const record *checked);

/* Sets the key and spelling of the FEN in `text`, or of the start position where that is empty, and
 * applies --strict. */
bool reader_parse(reader *in, record *read, span text, problem *found);

static ALWAYS_INLINE void reader_take_keyed(reader *in, record *read, bool has_parsed) {
    record_cache *cache = read->cache = &in->cache;
    read->key = cache->keyed.key;
    read->spelling = cache->keyed.spelling;
    read->dropped = cache->keyed.dropped;
    cache->has_parsed = has_parsed;
    cache->has_fields = cache->has_tag_numbers = false;
    cache->position = NULL;
    cache->unplayed.size = 0;
}

bool reader_identify_slowly(reader *in, record *read, span moves, bool is_keyed, span *rest);

/* Sets the key of the FEN in `text`, or of the position after `moves` or after a `moves` list that
 * follows the FEN. `rest` receives what follows. False after a rejection. */
static ALWAYS_INLINE bool reader_identify(reader *in, record *read, span text, span moves,
                                          span *rest) {
    const read_options *options = in->options;
    read->written = text;
    read->chess960 = in->is_chess960;
    record_cache *cache = &in->cache;
    cache->has_packed = cache->wants_packed;
    cache->is_unturned = options->switches.needs_no_text && options->rules.symmetry;
    bool is_keyed =
        options->simd &&
        options->simd->key_tidy_fen(
            text, cache->is_unturned ? &(key_rules){.ep = options->rules.ep} : &options->rules,
            &cache->keyed, cache->has_packed ? &cache->packed : NULL);
    if (is_keyed && cache->is_unturned && text.data[cache->keyed.placement_size + 1] == 'b')
        cache->keyed.room.image = IMAGE_FLIP;
    *rest = in->cache.keyed.rest;
    if (!is_keyed || moves.size || options->strict || read->raw.size > RECORD_MAX ||
        (rest->size > 1 && to_lower(rest->data[1]) == 'm'))
        return reader_identify_slowly(in, read, moves, is_keyed, rest);
    reader_take_keyed(in, read, false);
    return true;
}

/* Sets the key and spelling of a position reached by moves, which must last as long as the record.
 * Returns the key's image. */
int reader_identify_played(reader *in, record *read, const board *position);

/* The same for a record whose form holds a board. False after a rejection. */
bool reader_identify_board(reader *in, record *read, const board *position);

/* Takes the moves that lead to the record's position off `moves`, and plays them. Without --play,
 * that is a puzzle's set-up move, or else `usually` many. */
bool reader_play(reader *in, record *read, span *moves, uint64_t usually, problem *found);

/* Yields what --take asks for of a game that was read before. `first` is the record of its first
 * position. False, without any record, where a step is illegal. */
bool reader_replay(reader *in, const whole_game *whole, const record *first);

/* Tells a game or a chain from others by its first position and its moves, in any form and run. */
typedef struct {
    uint64_t value;
    int image;
} line_hash;

static inline line_hash line_hash_begin(const reader *in, const board *start) {
    position_key key;
    key_make(start, &in->options->rules, &key);
    return (line_hash){(uint64_t)hash_of(key_span(&key)), key.image};
}

static inline void line_hash_add(line_hash *to, move played) {
    to->value =
        XXH3_64bits_withSeed(&(move){move_image(played, to->image)}, sizeof played, to->value);
}

static inline uint64_t hash_of_line(const reader *in, const board *start, const move *moves,
                                    size_t count) {
    line_hash line = line_hash_begin(in, start);
    for (size_t i = 0; i < count; i++)
        line_hash_add(&line, moves[i]);
    return line.value;
}

/* Whether --where, if given, holds. */
static inline bool reader_wants(reader *in, const record *read) {
    return !in->options->filter || where_holds(in->options->filter, read, &in->terms);
}

static inline void reader_accept(reader *in, const record *accepted) {
    if (reader_wants(in, accepted))
        in->sink.accept(in->sink.context, accepted);
    else
        in->sink.set_aside(in->sink.context, accepted, ASIDE_UNWANTED);
}

void reader_remark(reader *in, const record *of, problem_code code, const char *at,
                   const char *message);

/* Makes a remark of each repair, and forgets them. */
void reader_report_repairs(reader *in, const record *of);

/* Adds the cure to a bad move where the record lost rights that would hold in Chess960. */
void explain_lost_rights(unsigned dropped, problem *found);

/* Turns those of the `turnable` fields that are the `mover`'s, by the field map or by --pov, to
 * White's view. */
static inline void reader_orient(const record *of, fields *oriented, int mover,
                                 unsigned movers_by_reading, unsigned turnable) {
    unsigned pov = reader_of(of)->options->pov;
    unsigned movers = pov == POV_OF_FORM ? movers_by_reading : pov == POV_MOVER ? ~0U : 0;
    if ((movers & turnable) && mover == BLACK)
        fields_turn_round(oriented, movers & turnable);
}
