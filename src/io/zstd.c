/* zstd through its own library, which decodes straight into the caller's block. */
#include "io/stream.h"

#include <zstd.h>

/* The Lichess dumps are packed with long windows. */
#define WINDOW_LOG_MAX 31

typedef struct {
    stream base;
    ZSTD_DCtx *context;
    ZSTD_inBuffer input;
    bool inside_frame;
    char packed[PACKED_READ_SIZE];
} zstd_stream;

static bool fill(stream *self, char *into, size_t room, size_t *got) {
    zstd_stream *zstd = (zstd_stream *)self;
    ZSTD_outBuffer output = {.size = room};
    output.dst = into;
    while (output.pos == 0) {
        if (zstd->input.pos == zstd->input.size) {
            zstd->input = (ZSTD_inBuffer){.src = zstd->packed};
            if (!stream_read(self->inner, zstd->packed, sizeof zstd->packed, &zstd->input.size))
                return false;
        }
        if (!zstd->input.size && !zstd->inside_frame)
            break;
        size_t result = ZSTD_decompressStream(zstd->context, &output, &zstd->input);
        if (ZSTD_isError(result))
            return stream_fail(self, "zstd", ZSTD_getErrorName(result));
        zstd->inside_frame = result != 0;
        if (!zstd->input.size && !output.pos && zstd->inside_frame)
            return stream_fail(self, "zstd", "it is truncated");
    }
    *got = output.pos;
    return true;
}

static void release(stream *self) {
    ZSTD_freeDCtx(((zstd_stream *)self)->context);
}

stream *stream_unzstd(stream *inner) {
    zstd_stream *zstd = stream_wrap(inner, sizeof *zstd);
    if (!zstd)
        return NULL;
    zstd->base.fill = fill;
    zstd->base.release = release;
    zstd->context = ZSTD_createDCtx();
    if (zstd->context)
        ZSTD_DCtx_setParameter(zstd->context, ZSTD_d_windowLogMax, WINDOW_LOG_MAX);
    else
        fail_memory(inner->error);
    return &zstd->base;
}
