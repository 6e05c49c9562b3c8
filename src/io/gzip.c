/* gzip through ISA-L, which is several times as fast as zlib. libarchive 3.6 would also let a wrong
 * checksum pass. */
#include "io/stream.h"

#include <isa-l/igzip_lib.h>

typedef enum { BETWEEN_MEMBERS, IN_HEADER, IN_DATA } gzip_place;

typedef struct {
    stream base;
    struct inflate_state state;
    struct isal_gzip_header header;
    gzip_place place;
    char packed[PACKED_READ_SIZE];
} gzip_stream;

static void start_member(gzip_stream *gzip) {
    isal_inflate_reset(&gzip->state);
    isal_gzip_header_init(&gzip->header);
    gzip->state.crc_flag = ISAL_GZIP_NO_HDR_VER;
    gzip->place = IN_HEADER;
}

static bool unpack_some(gzip_stream *gzip) {
    struct inflate_state *state = &gzip->state;
    int result;
    if (gzip->place == IN_HEADER) {
        result = isal_read_gzip_header(state, &gzip->header);
        gzip->place = result == ISAL_DECOMP_OK ? IN_DATA : IN_HEADER;
    } else {
        result = isal_inflate(state);
        gzip->place = state->block_state == ISAL_BLOCK_FINISH ? BETWEEN_MEMBERS : IN_DATA;
    }
    return result == ISAL_DECOMP_OK || result == ISAL_END_INPUT ||
           stream_fail(&gzip->base, "gzip",
                       result == ISAL_INCORRECT_CHECKSUM ? "its checksum is wrong"
                                                         : "it is corrupt");
}

static bool fill(stream *self, char *into, size_t room, size_t *got) {
    gzip_stream *gzip = (gzip_stream *)self;
    struct inflate_state *state = &gzip->state;
    state->next_out = (uint8_t *)into;
    state->avail_out = (uint32_t)room;
    while (state->avail_out == room) {
        size_t size = state->avail_in;
        if (!size) {
            if (!stream_read(self->inner, gzip->packed, sizeof gzip->packed, &size))
                return false;
            state->next_in = (uint8_t *)gzip->packed;
            state->avail_in = (uint32_t)size;
        }
        if (gzip->place == BETWEEN_MEMBERS && !size)
            break;
        if (gzip->place == BETWEEN_MEMBERS && *state->next_in == 0) { /* padding */
            state->next_in++;
            state->avail_in--;
            continue;
        }
        if (gzip->place == BETWEEN_MEMBERS)
            start_member(gzip);
        if (!unpack_some(gzip))
            return false;
        if (!size && state->avail_out == room && gzip->place != BETWEEN_MEMBERS)
            return stream_fail(self, "gzip", "it is truncated");
    }
    *got = room - state->avail_out;
    return true;
}

stream *stream_gunzip(stream *inner) {
    gzip_stream *gzip = stream_wrap(inner, sizeof *gzip);
    if (!gzip)
        return NULL;
    gzip->base.fill = fill;
    isal_inflate_init(&gzip->state);
    return &gzip->base;
}
