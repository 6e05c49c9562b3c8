/* gzip through zlib, because libarchive 3.6 lets a wrong checksum pass. */
#include "io/stream.h"

#include <zlib.h>

typedef struct {
    stream base;
    z_stream zlib;
    bool inside_member;
    char packed[PACKED_READ_SIZE];
} gzip_stream;

static bool fill(stream *self, char *into, size_t room, size_t *got) {
    gzip_stream *gzip = (gzip_stream *)self;
    z_stream *zlib = &gzip->zlib;
    zlib->next_out = (Bytef *)into;
    zlib->avail_out = (uInt)room;
    while (zlib->avail_out == room) {
        size_t size = zlib->avail_in;
        if (!size) {
            if (!stream_read(self->inner, gzip->packed, sizeof gzip->packed, &size))
                return false;
            zlib->next_in = (Bytef *)gzip->packed;
            zlib->avail_in = (uInt)size;
        }
        if (!gzip->inside_member && !size)
            break;
        if (!gzip->inside_member && *zlib->next_in == 0) { /* padding */
            zlib->next_in++;
            zlib->avail_in--;
            continue;
        }
        int result = inflate(zlib, Z_NO_FLUSH);
        gzip->inside_member = result != Z_STREAM_END;
        if (result == Z_STREAM_END)
            inflateReset(zlib);
        else if (result == Z_MEM_ERROR)
            return fail_memory(self->error);
        else if (result != Z_OK)
            return stream_fail(self, "gzip", result == Z_BUF_ERROR ? "it is truncated" : zlib->msg);
    }
    *got = room - zlib->avail_out;
    return true;
}

static void release(stream *self) {
    inflateEnd(&((gzip_stream *)self)->zlib);
}

stream *stream_gunzip(stream *inner) {
    gzip_stream *gzip = stream_wrap(inner, sizeof *gzip);
    if (!gzip)
        return NULL;
    gzip->base.fill = fill;
    gzip->base.release = release;
    if (inflateInit2(&gzip->zlib, 15 + 16) != Z_OK)
        fail_memory(inner->error);
    return &gzip->base;
}
