#include "commands/dedup/verdicts.h"

bool verdicts_sort(const judged_chunk *judged, const dedup_outputs *outputs, sorted_bytes *bytes,
                   failure *error) {
    buffer_reset(&bytes->kept);
    buffer_reset(&bytes->removed);
    const char *text = judged->text.data;
    const char *fixed = judged->fixed.data;
    size_t copied = 0;
    for (const verdict *next = judged->verdicts; next < judged->verdicts + judged->count; next++) {
        if (next->fate == FATE_KEEP && !next->fixed_size)
            continue;
        if (outputs->removed.out && (next->fate == FATE_REMOVE || next->fate == FATE_HEADER))
            buffer_append(&bytes->removed, (span){text + next->offset, next->size});
        if (next->fate == FATE_HEADER)
            continue;
        buffer_append(&bytes->kept, (span){text + copied, next->offset - copied});
        copied = next->offset + next->size;
        if (next->fate == FATE_KEEP)
            buffer_append(&bytes->kept, (span){fixed, next->fixed_size});
        fixed += next->fixed_size;
    }
    buffer_append(&bytes->kept, span_from(judged->text, copied));
    if (outputs->kept.out)
        bytes->kept_packed =
            output_pack(outputs->kept.out, buffer_span(&bytes->kept), &bytes->kept_room);
    if (outputs->removed.out)
        bytes->removed_packed =
            output_pack(outputs->removed.out, buffer_span(&bytes->removed), &bytes->removed_room);
    return buffer_ok(&bytes->kept, error) && buffer_ok(&bytes->removed, error);
}

bool verdicts_write(uint64_t source, dedup_outputs *outputs, const sorted_bytes *bytes) {
    return joined_write(&outputs->kept, source, buffer_span(&bytes->kept), bytes->kept_packed) &&
           joined_write(&outputs->removed, source, buffer_span(&bytes->removed),
                        bytes->removed_packed);
}

void sorted_bytes_free(sorted_bytes *freed) {
    buffer_free(&freed->kept);
    buffer_free(&freed->removed);
    buffer_free(&freed->kept_room);
    buffer_free(&freed->removed_room);
}
