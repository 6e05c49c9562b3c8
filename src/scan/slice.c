#include "scan/slice.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

/* Changes whenever the file does. */
static uint64_t stamp_of(const struct stat *file) {
    return (uint64_t)file->st_mtim.tv_sec * 1000000000 + (uint64_t)file->st_mtim.tv_nsec +
           (uint64_t)file->st_size;
}

span slice_write(const slice *part, const source *of, char room[SLICE_TEXT_ROOM]) {
    snprintf(room, SLICE_TEXT_ROOM,
             "%" PRIu64 ":%" PRIu64 ":%" PRIu64 ":%" PRIu64 ":%" PRIu64 ":%s\n", part->offset,
             part->size, part->line, part->games, stamp_of(&of->in.status), of->info.digest);
    if (part->state)
        snprintf(strchr(room, '\n'), 24, ":%" PRIu64 "\n", part->state);
    return span_of(room);
}

bool slice_apply(const char *text, source *to, failure *error) {
    slice part = {0};
    uint64_t stamp;
    uint64_t *numbers[] = {&part.offset, &part.size, &part.line, &part.games, &stamp};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        size_t size = strcspn(text, ":");
        if (!text[size] || !text_to_count((span){text, size}, numbers[i]))
            return fail(error, FENDEX_BAD_USAGE,
                        "--slice takes a line that 'fendex split' printed");
        text += size + 1;
    }
    if (to->number > 1 || to->in.fd < 0 || strcspn(text, ":") != DIGEST_DIGITS ||
        (text[DIGEST_DIGITS] && !text_to_count(span_of(text + DIGEST_DIGITS + 1), &part.state)))
        return fail(error, FENDEX_BAD_USAGE,
                    "--slice needs one plain file, and a line of 'fendex split'");
    if (stamp != stamp_of(&to->in.status) || part.size > to->end_offset ||
        part.offset > to->end_offset - part.size)
        return fail(error, FENDEX_BAD_INPUT, "%s has changed since it was split", to->in.name);
    to->next_offset = to->cut_offset = part.offset;
    to->end_offset = part.offset + part.size;
    to->place = (chunk_place){.line = part.line, .games = part.games, .own = {part.state}};
    to->info.slice = part.offset + 1;
    memcpy(to->info.digest, text, DIGEST_DIGITS);
    return true;
}
