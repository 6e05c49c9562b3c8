#include "commands/dedup/verdicts.h"

#include "base/text.h"

static void copy_kept(const judged_chunk *judged, buffer *to) {
    const char *text = judged->text.data;
    const char *new_text = judged->new_texts.data;
    size_t copied = 0;
    for (const verdict *next = judged->verdicts; next < judged->verdicts + judged->count; next++) {
        if ((next->fate == FATE_KEEP && !next->new_size) || next->fate == FATE_HEADER)
            continue;
        if (next->offset > copied)
            buffer_append(to, (span){text + copied, next->offset - copied});
        copied = next->offset + next->size;
        char *room = next->fate == FATE_KEEP ? buffer_extend(to, next->new_size) : NULL;
        if (room)
            span_copy(room, (span){new_text, next->new_size});
        new_text += next->new_size;
    }
    buffer_append(to, span_from(judged->text, copied));
}

/* The last record of a file may lack its line end, and a FEN among others has none. */
static span ending_for(const judged_chunk *judged, span bytes) {
    bool is_open = !judged->way.is_binary && bytes.size &&
                   !is_line_end(bytes.data[bytes.size - 1]) && !span_ends(bytes, UTF8_BOM);
    return span_of(is_open ? "\n" : "");
}

static void frame_kept(const judged_chunk *judged, buffer *to) {
    const char *new_text = judged->new_texts.data;
    for (const verdict *next = judged->verdicts; next < judged->verdicts + judged->count; next++) {
        span bytes = next->new_size ? (span){new_text, next->new_size}
                                    : (span){judged->text.data + next->offset, next->size};
        new_text += next->new_size;
        if (next->fate != FATE_KEEP && next->fate != FATE_HEADER)
            continue;
        span ending = ending_for(judged, bytes);
        frame_head head = (frame_head)(bytes.size + ending.size) << FRAME_SHIFT;
        head |= next->fate == FATE_HEADER ? TO_KEPT | TO_HOLDOUT
                : next->is_held_out       ? TO_HOLDOUT
                                          : TO_KEPT;
        BUFFER_PUSH(to, &head);
        buffer_append(to, bytes);
        buffer_append(to, ending);
    }
}

static void copy_removed(const judged_chunk *judged, buffer *to) {
    const char *new_text = judged->new_texts.data;
    for (const verdict *next = judged->verdicts; next < judged->verdicts + judged->count; next++) {
        span bytes = judged->way.writer ? (span){new_text, next->new_size}
                                        : (span){judged->text.data + next->offset, next->size};
        new_text += next->new_size;
        if (next->fate != FATE_REMOVE && next->fate != FATE_HEADER)
            continue;
        buffer_append(to, bytes);
        if (span_end(bytes) < span_end(judged->text))
            buffer_append(to, ending_for(judged, bytes));
    }
}

bool verdicts_sort(const judged_chunk *judged, const dedup_outputs *outputs, sorted_bytes *bytes,
                   failure *error) {
    buffer_reset(&bytes->kept);
    buffer_reset(&bytes->removed);
    const output *kept = outputs->kept.kept.bytes.out;
    const output *removed = outputs->removed.bytes.out;
    bool is_chained = judged->way.writer && judged->way.writer->join;
    bool is_framed = job_arranges(outputs->kept.job);
    (is_framed ? frame_kept : copy_kept)(judged, &bytes->kept);
    if (kept && !is_framed && !is_chained)
        bytes->kept_packed = output_pack(kept, buffer_span(&bytes->kept), &bytes->kept_room);
    if (removed)
        copy_removed(judged, &bytes->removed);
    if (removed && !is_chained)
        bytes->removed_packed =
            output_pack(removed, buffer_span(&bytes->removed), &bytes->removed_room);
    return buffer_ok(&bytes->kept, error) && buffer_ok(&bytes->removed, error);
}

void verdicts_write(uint64_t source_number, dedup_outputs *outputs, const sorted_bytes *bytes) {
    if (job_arranges(outputs->kept.job))
        arrangement_add(&outputs->kept, buffer_span(&bytes->kept));
    else
        record_output_write(&outputs->kept.kept, source_number, buffer_span(&bytes->kept),
                            bytes->kept_packed);
    record_output_write(&outputs->removed, source_number, buffer_span(&bytes->removed),
                        bytes->removed_packed);
}

void sorted_bytes_free(sorted_bytes *freed) {
    buffer_free(&freed->kept);
    buffer_free(&freed->removed);
    buffer_free(&freed->kept_room);
    buffer_free(&freed->removed_room);
}
