#include "forms/training/training.h"

#include <stdio.h>

#define PROBED_BYTES (15 * KIB)

const char *why_rights_are_unsound(const board *position) {
    bool dropped = false;
    if (position->castling &&
        castling_resolve(position, (castling_claim){.files = position->castling}, true, &dropped) !=
            position->castling)
        return "a castling right fits no king and rook";
    if (position->ep != NO_SQUARE && rank_of(position->ep) != (position->turn == WHITE ? 5 : 2))
        return "the en passant square is on the wrong rank";
    return NULL;
}

/* Score and result are as the form has them. */
static span field_text(const reader *in, const board *position, const char *name, char room[24]) {
    const fields *known = in->current;
    int side = in->layout->labels.is_movers ? position->turn : WHITE;
    if (span_is(span_of(name), "result"))
        return span_of(
            in->layout->labels.is_movers
                ? (const char *[]){"-1", "0", "1"}[1 + result_sign(known->result, side)]
                : (const char *[]){"0.0", "0.5", "1.0"}[1 + result_sign(known->result, side)]);
    room[0] = '\0';
    if (span_is(span_of(name), "score"))
        snprintf(room, 24, "%d",
                 known->has & IS_SKIPPED ? SKIP_SCORE : fields_number(known, side, side));
    else if (span_is(span_of(name), "ply"))
        *text_write_count(room, fields_ply(known, position)) = '\0';
    else if (span_is(span_of(name), "move") && (known->has & HAS_MOVE))
        move_write_uci(move_for_key(position, known->best, IMAGE_SAME), room);
    return room[0] ? span_of(room) : (span){0};
}

void training_accept(reader *in, span raw, uint64_t number, const board *position,
                     const fields *known) {
    const read_options *options = in->options;
    record read = {.raw = raw, .line = number, .is_skipped = known->has & IS_SKIPPED};
    char room[24];
    in->current = known;
    if (!options->no_labels)
        read.label = field_text(in, position, options->label ? options->label : "result", room);
    if (reader_identify_board(in, &read, position))
        reader_accept(in, &read);
    in->current = NULL;
}

void training_reject(reader *in, span raw, uint64_t number, const char *why) {
    in->sink.reject(in->sink.context, &(rejection){raw, number, PROBLEM_DAMAGED, why, number, 1});
}

size_t cut_fixed(const layout *shape, span text, bool give_up, chunk_place *place) {
    (void)give_up;
    place->line += text.size / shape->form->record_size;
    return text.size - text.size % shape->form->record_size;
}

void training_fill_fields(const record *of, fields *into) {
    *into = *(const fields *)reader_of(of)->current;
}

span training_named_field(const record *of, const char *name) {
    char room[24];
    span text = field_text(reader_of(of), record_board(of), name, room);
    return text.size ? buffer_assign(&reader_of(of)->field_room, text) : text;
}

/* The context is two counts: of the sound records, and of the damaged ones. */
static void count_sound(void *context, const record *read) {
    (void)read;
    ((size_t *)context)[0]++;
}

static void count_damaged(void *context, const rejection *rejected) {
    (void)rejected;
    ((size_t *)context)[1]++;
}

fit training_probe(const source_start *start, layout *shape) {
    const char *magic = shape->form->magic;
    const char *label = start->options->label;
    shape->labels = (label_shape){label && span_is(span_of(label), "score"),
                                  !label || span_is(span_of(label), "result"),
                                  shape->form->traits & FORM_HAS_MOVERS_VALUES};
    if (start->is_named || magic)
        return start->is_named || span_starts(start->sample, magic) ? FITS_SURELY : FITS_NOT;
    read_options options = {.simd = start->options->simd, .no_labels = true};
    span head = span_head(start->sample, PROBED_BYTES);
    if (head.size < start->sample.size)
        head.size = shape->form->cut(shape, head, false, &(chunk_place){0});
    size_t counts[2] = {0};
    read_start(shape, (chunk){head}, &options,
               (record_sink){count_sound, count_damaged, .context = counts}, start->error);
    return counts[0] <= counts[1] ? FITS_NOT : counts[1] ? FITS_LIKELY : FITS_SURELY;
}
