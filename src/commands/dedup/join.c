#include "commands/dedup/join.h"

#include "formats/writing.h"

#define HAS_VALUE (HAS_SCORE | HAS_MATE)
/* These tags describe one game's moves, and so are false of another's. */
#define TAGS_OF_MOVES "Variant PlyCount"

/* The texts among the fields travel as columns, whose name is a byte that no other name has. */
enum { TEXT_NAME, TEXT_BEST, TEXT_AVOIDED, TEXT_LINE, TEXT_KINDS };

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

/* Turning twice gives the offer back, so this serves on the way to the key and from it. */
static void turn_offer(char *offer, size_t size, int image) {
    offer_head *head = (offer_head *)offer;
    head->best = move_image(head->best, image);
    if (image & IMAGE_FLIP) {
        head->value = -head->value;
        head->points = WHOLE_POINT - head->points;
    }
    span list = span_from((span){offer, size}, sizeof *head);
    for (const listed_column *each; (each = column_list_take(&list));)
        if (each->holds_moves)
            turn_moves(offer + (listed_value(each).data - offer), each->value_size, image);
}

/* What --assume has given a record is neither offered, nor stands in the way of a gift. */
static unsigned own_fields(const record *of) {
    unsigned has = record_fields(of)->has;
    return has & ~(unsigned)of->cache->assumed_fields;
}

static void offer_text(buffer *to, char kind, span text) {
    if (text.size)
        column_list_add(to, (listed_column){.holds_moves = kind != TEXT_NAME}, (span){&kind, 1},
                        text);
}

static void offer_texts(buffer *to, const record *of) {
    reader *in = reader_of(of);
    const fields *known = record_fields(of);
    offer_text(to, TEXT_NAME, name_of(of));
    if (span_find(known->best_text, ' '))
        offer_text(to, TEXT_BEST, known->best_text);
    offer_text(to, TEXT_AVOIDED, known->avoid_text);
    bool has_main_line = of->game.whole && in->options->take == TAKE_START;
    offer_text(to, TEXT_LINE,
               has_main_line ? record_solution(of, &in->field_room) : known->line_text);
}

void offer_append(buffer *to, const record *of, span columns, const job_options *options) {
    const fields *known = record_fields(of);
    size_t start = to->size;
    uint32_t points = known->has & HAS_FRACTION
                          ? known->fraction
                          : (uint32_t)(RESULT_BLACK - known->result) * (WHOLE_POINT / 2);
    BUFFER_ADD(offer_head, to, (uint8_t)(own_fields(of) & (HAS_VALUE | HAS_RESULT | HAS_MOVE)),
               known->best, known->has & HAS_MATE ? known->mate : known->score, points);
    if (options->fill)
        offer_texts(to, of);
    for (const listed_column *each; options->fill && (each = column_list_take(&columns));)
        if (!column_value_is_lacking((column_value){listed_value(each), each->kind}) &&
            !(of->game.whole && text_is_any(listed_name(each), TAGS_OF_MOVES)))
            buffer_append(to, listed_bytes(each));
    if (record_image(of) && !to->failed)
        turn_offer(to->data + start, to->size - start, record_image(of));
}

static bool has_column(span list, span name) {
    for (const listed_column *each; (each = column_list_take(&list));)
        if (span_equal(listed_name(each), name))
            return true;
    return false;
}

void joint_add(joint_offer *to, span offer) {
    const offer_head *next = (const offer_head *)offer.data;
    to->scores += (next->has & HAS_SCORE) != 0;
    to->score_sum += next->has & HAS_SCORE ? next->value : 0;
    to->results += (next->has & HAS_RESULT) != 0;
    to->points_sum += next->has & HAS_RESULT ? next->points : 0;
    if (!to->count++ || to->first.failed) {
        buffer_assign(&to->first, offer);
        return;
    }
    offer_head *first = (offer_head *)to->first.data;
    unsigned added = next->has & ~(first->has | (first->has & HAS_VALUE ? HAS_VALUE : 0U));
    first->value = added & HAS_VALUE ? next->value : first->value;
    first->points = added & HAS_RESULT ? next->points : first->points;
    first->best = added & HAS_MOVE ? next->best : first->best;
    first->has |= (uint8_t)added;
    span list = span_from(offer, sizeof *next);
    for (const listed_column *each; (each = column_list_take(&list));)
        if (!has_column(span_from(buffer_span(&to->first), sizeof *first), listed_name(each)))
            buffer_append(&to->first, listed_bytes(each));
}

span joint_gift(joint_offer *of, const job_options *options) {
    offer_head *gift = (offer_head *)of->first.data;
    if (options->keep == KEEP_MEAN && of->scores && gift) {
        fields mean = {0};
        fields_set_score(&mean, (double)of->score_sum / (double)of->scores);
        gift->value = mean.score;
        gift->has = (uint8_t)((gift->has & ~HAS_MATE) | HAS_SCORE);
    }
    if (options->keep == KEEP_MEAN && of->results && gift)
        gift->points = (uint32_t)((of->points_sum + of->results / 2) / of->results);
    return buffer_span(&of->first);
}

/* A move that came under looser matches need not be legal here, and a line must go on from the
 * record's own move. */
static void take_moves(const offer_head *gift, const span texts[TEXT_KINDS], const record *to) {
    fields *known = &to->cache->known;
    const board *position = record_board(to);
    if (!(known->has & HAS_MOVE) && (gift->has & HAS_MOVE) && move_is_legal(position, gift->best)) {
        known->has |= HAS_MOVE;
        known->best = gift->best;
        bool is_set = first_legal_move(position, texts[TEXT_BEST]) == gift->best;
        known->best_text = is_set ? texts[TEXT_BEST] : (span){0};
    }
    if (!known->avoid_text.size)
        known->avoid_text = texts[TEXT_AVOIDED];
    if (!known->line_text.size && texts[TEXT_LINE].size && (known->has & HAS_MOVE) &&
        first_legal_move(position, texts[TEXT_LINE]) == known->best)
        known->line_text = texts[TEXT_LINE];
}

span gift_take(span gift, const record *to, const job_options *options, buffer *room,
               bool *takes_result) {
    buffer_assign(room, gift);
    if (room->failed)
        return span_of("");
    if (record_image(to))
        turn_offer(room->data, room->size, record_image(to));
    const offer_head *head = (const offer_head *)room->data;
    unsigned own = options->keep == KEEP_MEAN ? 0 : own_fields(to);
    fields *known = &to->cache->known;
    if (!(own & (HAS_VALUE | IS_SKIPPED)) && (head->has & HAS_VALUE)) {
        known->has = (known->has & ~(unsigned)HAS_VALUE) | (head->has & HAS_VALUE);
        known->score = head->has & HAS_SCORE ? head->value : 0;
        known->mate = head->has & HAS_MATE ? head->value : 0;
    }
    if ((*takes_result = !(own & HAS_RESULT) && (head->has & HAS_RESULT)))
        fields_set_points(known, (double)head->points / WHOLE_POINT);
    span columns = span_from(buffer_span(room), sizeof *head);
    span texts[TEXT_KINDS] = {{0}};
    span list = columns;
    for (const listed_column *each; (each = column_list_take(&list));)
        if (each->name_size == 1 && (uint8_t)listed_name(each).data[0] < TEXT_KINDS)
            texts[(uint8_t)listed_name(each).data[0]] = listed_value(each);
    if (options->fill)
        take_moves(head, texts, to);
    reader_of(to)->filled_name = texts[TEXT_NAME];
    return columns;
}
