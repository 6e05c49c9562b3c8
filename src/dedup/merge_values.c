#include "dedup/merge_values.h"

#include "base/hash.h"
#include "chess/notation.h"
#include "forms/writing.h"

#define HAS_VALUE (HAS_SCORE | HAS_MATE)
/* These tags describe one game's moves, and so are false of another's. */
#define TAGS_OF_MOVES "Variant PlyCount"

/* The texts among the fields travel as columns, whose name is a byte that no other name has. */
enum { TEXT_NAME, TEXT_BEST, TEXT_AVOIDED, TEXT_LINE, TEXT_KINDS };

static int text_kind_of(const listed_column *column) {
    return column->name_size == 1 ? MIN((uint8_t)listed_name(column).data[0], TEXT_KINDS)
                                  : TEXT_KINDS;
}

/* So does a game's script. Its name is this and its hash, so that each other one is kept. */
#define SCRIPT_NAME "\x1f"

static size_t seal_size(const listed_column *column) {
    return column->bonds ? sizeof(uint64_t) : 0;
}

static bool is_file(char c) {
    return c >= 'a' && c <= 'h';
}

/* Turns moves in any notation. A rank follows a letter, and a file comes before a rank, a capture
 * or another file, which tells both from move numbers and from the b of a promotion. */
static void turn_moves(char *text, size_t size, int image) {
    for (size_t i = 0; i < size; i++) {
        char next = (char)(i + 1 < size ? text[i + 1] : ' ');
        if ((image & IMAGE_FLIP) && text[i] >= '1' && text[i] <= '8' && i && is_letter(text[i - 1]))
            text[i] = (char)('1' + '8' - text[i]);
        else if ((image & IMAGE_MIRROR) && is_file(text[i]) &&
                 (is_digit(next) || is_file(next) || next == 'x'))
            text[i] = (char)('a' + 'h' - text[i]);
    }
}

/* Turning twice gives the values back, so this serves on the way to the key and from it. */
static void turn_values(char *values, size_t size, int image) {
    values_head *head = (values_head *)values;
    head->best = move_image(head->best, image);
    if (image & IMAGE_FLIP) {
        head->value = -head->value;
        head->points = WHOLE_POINT - head->points;
    }
    span list = span_from((span){values, size}, sizeof *head);
    for (const listed_column *each; (each = column_list_take(&list));)
        if (text_kind_of(each) > TEXT_NAME && text_kind_of(each) < TEXT_KINDS)
            turn_moves(values + (listed_value(each).data - values),
                       each->value_size - seal_size(each), image);
}

/* What --assume has given a record is neither merged, nor stands in the way of a repeat's. */
static unsigned own_fields(const record *of) {
    unsigned has = record_fields(of)->has;
    return has & ~(unsigned)of->cache->assumed_fields;
}

/* The hash of what a record has in the place of some bonds. */
static uint64_t seal_of(const record *of, unsigned bonds) {
    const fields *known = record_fields(of);
    int64_t parts[4] = {bonds};
    if (bonds & BOUND_TO_IMAGE)
        parts[1] = record_image(of);
    if ((bonds & BOUND_TO_WRITTEN) && of->played && record_fen(of))
        parts[2] = hash_of((span){record_fen(of)->position.letters, 64}) | 1;
    if (bonds & BOUND_TO_SCORE)
        parts[3] = (int64_t)(known->has & HAS_MATE ? known->mate : known->score) *
                       (record_image(of) & IMAGE_FLIP ? -8 : 8) +
                   (known->has & HAS_VALUE);
    return XXH3_64bits(parts, sizeof parts);
}

/* The words of `pv_depth`, `searchTime` or `score2`, one after another. */
static span take_name_word(span *name) {
    while (name->size && !is_letter(name->data[0]))
        *name = span_from(*name, 1);
    size_t size = name->size > 0;
    while (size < name->size && is_letter(name->data[size]) &&
           (is_lower(name->data[size]) || is_upper(name->data[size - 1])))
        size++;
    span word = span_head(*name, size);
    *name = span_from(*name, size);
    return word;
}

/* Whether some word of it is a move, a square, a board, a mate or a result. */
static bool has_sided_word(span text) {
    for (size_t i = 0, start = 0; i <= text.size; i++) {
        if (i < text.size && !is_one_of(text.data[i], " \t\n,;:|()[]{}\"'"))
            continue;
        span word = {text.data + start, i - start};
        fields known = {0};
        start = i + 1;
        if (word.size > 1 &&
            (starts_like_placement(word) ||
             (word.size < 16 && (fields_read_result(&known, word) ||
                                 (fields_read_score(&known, word, false)
                                      ? (known.has & HAS_MATE) || word.data[0] == '+'
                                      : looks_like_move(moves_take_word(&word)))))))
            return true;
    }
    return false;
}

/* Of a word in a column's name, or of EPD's opcode. */
static unsigned bonds_of_word(span word) {
    static const struct {
        char word[11];
        uint8_t size;
        uint8_t bonds;
    } WORDS[] = {
#define SEARCH(word) {#word, sizeof #word - 1, BOUND_TO_SCORE}
#define SIDED(word)                                                                                \
    { #word, sizeof #word - 1, BOUND_TO_IMAGE }
        SEARCH(depth),   SEARCH(acd),       SEARCH(acn),  SEARCH(acs),      SEARCH(nodes),
        SEARCH(knodes),  SEARCH(nps),       SEARCH(time), SEARCH(movetime), SEARCH(ms),
        SEARCH(seconds), SEARCH(seldepth),  SEARCH(pv),   SEARCH(line),     SIDED(score),
        SIDED(eval),     SIDED(evaluation), SIDED(cp),    SIDED(ce),        SIDED(centipawns),
        SIDED(mate),     SIDED(dm),         SIDED(wdl),   SIDED(result),    SIDED(winner)};
#pragma GCC unroll 32
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        if (word.size == WORDS[i].size && to_lower(word.data[0]) == WORDS[i].word[0] &&
            span_is(word, WORDS[i].word))
            return WORDS[i].bonds;
    return 0;
}

/* Those that its name and value tell, where they can matter. */
static unsigned bonds_of(const record *of, span name, span value) {
    bool has_images = reader_of(of)->options->rules.symmetry;
    unsigned bonds = 0;
    for (span word; (word = take_name_word(&name)).size;)
        bonds |= bonds_of_word(word);
    if (has_images && has_sided_word(value))
        bonds |= BOUND_TO_IMAGE;
    if (of->played && of->written.size && value.size && looks_like_move(moves_take_word(&value)))
        bonds |= BOUND_TO_WRITTEN;
    return bonds;
}

static void append_column(buffer *to, const record *of, listed_column head, span name, span value) {
    size_t start = to->size;
    head.bonds &= (uint8_t) ~((own_fields(of) & HAS_VALUE ? 0 : BOUND_TO_SCORE) |
                              (reader_of(of)->options->rules.symmetry ? 0 : BOUND_TO_IMAGE));
    column_list_add(to, head, name, value);
    if (head.bonds)
        BUFFER_PUSH(to, &(uint64_t){seal_of(of, head.bonds)});
    if (!to->failed)
        ((listed_column *)(to->data + start))->value_size += (uint32_t)seal_size(&head);
}

static void append_text(buffer *to, const record *of, char kind, unsigned bonds, span text) {
    if (text.size)
        append_column(to, of, (listed_column){.bonds = (uint8_t)bonds}, (span){&kind, 1}, text);
}

static void append_texts(buffer *to, const record *of) {
    reader *in = reader_of(of);
    const fields *known = record_fields(of);
    bool is_picked = in->options->label && is_named_by_label(in);
    append_text(to, of, TEXT_NAME,
                is_picked ? bonds_of(of, span_of(in->options->label), of->label) : 0, name_of(of));
    if (span_find(known->best_text, ' '))
        append_text(to, of, TEXT_BEST, 0, known->best_text);
    append_text(to, of, TEXT_AVOIDED, 0, known->avoid_text);
    bool has_main_line = of->game.whole && in->options->take == TAKE_START;
    append_text(to, of, TEXT_LINE, BOUND_TO_SCORE,
                has_main_line ? record_solution(of, &in->field_room) : known->line_text);
}

/* Only in the same image are its comments true of another copy. */
static void append_script(buffer *to, const record *of) {
    buffer *room = &reader_of(of)->other_room;
    char name[24] = SCRIPT_NAME;
    room->size = 0;
    game_append_script(of, room);
    append_column(
        to, of, (listed_column){.bonds = BOUND_TO_IMAGE},
        span_between(name, text_write_count(name + 1, (uint64_t)hash_of(buffer_span(room)))),
        buffer_span(room));
}

void record_values_append(buffer *to, const record *of, span columns, const job_options *options) {
    const fields *known = record_fields(of);
    size_t start = to->size;
    uint32_t points = known->has & HAS_FRACTION
                          ? known->fraction
                          : (uint32_t)(RESULT_BLACK - known->result) * (WHOLE_POINT / 2);
    BUFFER_ADD(values_head, to, (uint8_t)(own_fields(of) & (HAS_VALUE | HAS_RESULT | HAS_MOVE)),
               known->best, known->has & HAS_MATE ? known->mate : known->score, points);
    if (options->fill)
        append_texts(to, of);
    const read_options *reading = reader_of(of)->options;
    if (options->fill && of->game.whole && of->game.whole->annotation &&
        takes_whole_games(reading) && !options->cut)
        append_script(to, of);
    for (const listed_column *each; options->fill && (each = column_list_take(&columns));) {
        if (column_value_is_lacking((column_value){listed_value(each), each->kind}) ||
            (of->game.whole && text_is_any(listed_name(each), TAGS_OF_MOVES)))
            continue;
        listed_column head = *each;
        head.bonds |= (uint8_t)bonds_of(of, listed_name(each), listed_value(each));
        append_column(to, of, head, listed_name(each), listed_value(each));
    }
    if (record_image(of) && !to->failed)
        turn_values(to->data + start, to->size - start, record_image(of));
}

static span seal_in(const listed_column *column) {
    return span_from(listed_value(column), column->value_size - seal_size(column));
}

/* The slot of the merger's column with that name and seal, or else a free one. */
static uint32_t *slot_of(const value_merger *in, const listed_column *column) {
    uint32_t *slots = BUFFER_ITEMS(uint32_t, &in->slots);
    uint32_t hash = 0;
    span_copy((char *)&hash, span_head(seal_in(column), sizeof hash));
    for (hash ^= column_name_hash(listed_name(column));; hash++) {
        uint32_t *slot = &slots[hash & (BUFFER_COUNT(uint32_t, &in->slots) - 1)];
        const listed_column *held = (const listed_column *)(in->first.data + *slot);
        if (!*slot || (span_equal(listed_name(held), listed_name(column)) &&
                       span_equal(seal_in(held), seal_in(column))))
            return slot;
    }
}

/* Keeps the slots at most half full. */
static bool make_slot(value_merger *in) {
    if (2 * in->columns < BUFFER_COUNT(uint32_t, &in->slots))
        return true;
    span all = span_from(buffer_span(&in->first), sizeof(values_head));
    in->columns = in->slots.size = 0;
    for (span list = all; column_list_take(&list);)
        in->columns++;
    size_t size = sizeof(uint32_t) << (66 - __builtin_clzll(in->columns | 1));
    if (!buffer_extend(&in->slots, size)) {
        in->first.failed = true;
        return false;
    }
    memset(in->slots.data, 0, size);
    for (const listed_column *each; (each = column_list_take(&all));)
        *slot_of(in, each) = (uint32_t)((const char *)each - in->first.data);
    return true;
}

static void join_column(value_merger *to, const listed_column *column) {
    uint32_t *slot = !to->first.failed && to->first.size <= RECORD_MAX && make_slot(to)
                         ? slot_of(to, column)
                         : NULL;
    if (!slot || *slot)
        return;
    *slot = (uint32_t)to->first.size;
    to->columns++;
    buffer_append(&to->first, listed_bytes(column));
}

void merger_add(value_merger *to, span values) {
    const values_head *next = (const values_head *)values.data;
    to->scores += (next->has & HAS_SCORE) != 0;
    to->score_sum += next->has & HAS_SCORE ? next->value : 0;
    to->results += (next->has & HAS_RESULT) != 0;
    to->points_sum += next->has & HAS_RESULT ? next->points : 0;
    if (!to->count++ || to->first.failed) {
        buffer_assign(&to->first, values);
        return;
    }
    values_head *first = (values_head *)to->first.data;
    unsigned added = next->has & ~(first->has | (first->has & HAS_VALUE ? HAS_VALUE : 0U));
    first->value = added & HAS_VALUE ? next->value : first->value;
    first->points = added & HAS_RESULT ? next->points : first->points;
    first->best = added & HAS_MOVE ? next->best : first->best;
    first->has |= (uint8_t)added;
    span list = span_from(values, sizeof *next);
    for (const listed_column *each; (each = column_list_take(&list));)
        join_column(to, each);
}

span merger_result(value_merger *of, const job_options *options) {
    values_head *merged = (values_head *)of->first.data;
    if (options->keep == KEEP_MEAN && of->scores && merged) {
        fields mean = {0};
        fields_set_score(&mean, (double)of->score_sum / (double)of->scores);
        merged->value = mean.score;
        merged->has = (uint8_t)((merged->has & ~HAS_MATE) | HAS_SCORE);
    }
    if (options->keep == KEEP_MEAN && of->results && merged)
        merged->points = (uint32_t)((of->points_sum + of->results / 2) / of->results);
    return buffer_span(&of->first);
}

/* A move that came under looser matches need not be legal here, and a line must go on from the
 * record's own move. */
static void take_moves(const values_head *merged, const span texts[TEXT_KINDS], const record *to) {
    fields *known = &to->cache->known;
    const board *position = record_board(to);
    if (!(known->has & HAS_MOVE) && (merged->has & HAS_MOVE) &&
        move_is_legal(position, merged->best)) {
        known->has |= HAS_MOVE;
        known->best = merged->best;
        bool is_set = first_legal_move(position, texts[TEXT_BEST]) == merged->best;
        known->best_text = is_set ? texts[TEXT_BEST] : (span){0};
    }
    if (!known->avoid_text.size)
        known->avoid_text = texts[TEXT_AVOIDED];
    if (!known->line_text.size && texts[TEXT_LINE].size && (known->has & HAS_MOVE) &&
        first_legal_move(position, texts[TEXT_LINE]) == known->best)
        known->line_text = texts[TEXT_LINE];
}

/* Leaves the columns that are true of the record as it now is, without their seals. */
static span sift_columns(buffer *merged, const record *to) {
    char *start = merged->data + sizeof(values_head);
    char *end = start;
    span list = span_from(buffer_span(merged), sizeof(values_head));
    for (const listed_column *each; (each = column_list_take(&list));) {
        uint64_t seal = each->bonds ? seal_of(to, each->bonds) : 0;
        if (!span_equal(seal_in(each), (span){(const char *)&seal, seal_size(each)}))
            continue;
        size_t size = listed_bytes(each).size;
        listed_column *moved = memmove(end, each, size);
        moved->value_size -= (uint32_t)seal_size(moved);
        end += size - seal_size(moved);
    }
    return span_between(start, end);
}

span merged_apply(span merged, const record *to, const job_options *options, buffer *room,
                  bool *takes_result) {
    buffer_assign(room, merged);
    if (room->failed)
        return span_of("");
    if (record_image(to))
        turn_values(room->data, room->size, record_image(to));
    const values_head *head = (const values_head *)room->data;
    unsigned own = options->keep == KEEP_MEAN ? 0 : own_fields(to);
    fields *known = &to->cache->known;
    if (!(own & (HAS_VALUE | IS_SKIPPED)) && (head->has & HAS_VALUE)) {
        known->has = (known->has & ~(unsigned)HAS_VALUE) | (head->has & HAS_VALUE);
        known->score = head->has & HAS_SCORE ? head->value : 0;
        known->mate = head->has & HAS_MATE ? head->value : 0;
    }
    if ((*takes_result = !(own & HAS_RESULT) && (head->has & HAS_RESULT)))
        fields_set_points(known, (double)head->points / WHOLE_POINT);
    span columns = sift_columns(room, to);
    span texts[TEXT_KINDS] = {{0}};
    span list = columns;
    for (const listed_column *each; (each = column_list_take(&list));) {
        if (text_kind_of(each) < TEXT_KINDS && !texts[text_kind_of(each)].size)
            texts[text_kind_of(each)] = listed_value(each);
        if (to->game.whole && span_starts(listed_name(each), SCRIPT_NAME))
            buffer_append(&reader_of(to)->filled_scripts, listed_bytes(each));
    }
    if (options->fill)
        take_moves(head, texts, to);
    reader_of(to)->filled_name = texts[TEXT_NAME];
    return columns;
}
