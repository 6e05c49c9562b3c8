/* zstd through its own library. A frame needs nothing from the one before, so once the first has
 * ended and has proved small enough, the others are unpacked ahead, side by side. Until then, and
 * for a frame that is too large, it decodes straight into the caller's block. */
#include "io/stream.h"

#include "base/workers.h"
#include <zstd.h>

/* The Lichess dumps are packed with long windows. */
#define WINDOW_LOG_MAX 31
#define LANES_MAX 64
/* Enough packed bytes to be worth starting a thread for. */
#define LANE_INPUT (512 * KIB)

/* One thread's whole frames, and as much of their text as its limit allows. */
typedef struct {
    background_task unpacking;
    ZSTD_DCtx *context;
    buffer packed;
    ZSTD_inBuffer input;
    size_t result; /* of the library's last call: 0 at the end of a frame */
    buffer text;
    size_t given;
    size_t limit;
} lane;

typedef struct {
    stream base;
    lane direct;         /* the other lanes take their frames from its input */
    size_t frame_packed; /* the sizes of the frame that it is in, or has just left */
    size_t frame_text;
    size_t memory;
    size_t threads;
    size_t lane_count; /* as many as the memory holds frames */
    size_t lanes_busy; /* in a ring, from the next */
    size_t next_lane;
    lane lanes[];
} zstd_stream;

static bool open_lane(lane *own) {
    if (!own->context && (own->context = ZSTD_createDCtx()))
        ZSTD_DCtx_setParameter(own->context, ZSTD_d_windowLogMax, WINDOW_LOG_MAX);
    return own->context != NULL;
}

static bool has_more(const lane *of) {
    return !ZSTD_isError(of->result) && (of->result || of->input.pos < of->input.size);
}

static void *unpack_lane(void *context) {
    lane *own = context;
    own->text.size = own->given = 0;
    while (has_more(own) && own->text.size < own->limit && buffer_reserve(&own->text, 256 * KIB)) {
        ZSTD_outBuffer output = {own->text.data, own->text.capacity, own->text.size};
        own->result = ZSTD_decompressStream(own->context, &output, &own->input);
        own->text.size = output.pos;
    }
    return NULL;
}

/* Keeps the packed bytes that are left, and reads on until there are `wanted`. */
static bool read_packed(zstd_stream *zstd, size_t wanted) {
    buffer *packed = &zstd->direct.packed;
    if (zstd->direct.input.pos)
        buffer_drop_front(packed, zstd->direct.input.pos);
    size_t more = wanted - MIN(packed->size, wanted);
    char *room = buffer_reserve(packed, more);
    if (!room)
        return fail_memory(zstd->base.error);
    if (!stream_read(zstd->base.inner, room, more, &more))
        return false;
    packed->size += more;
    zstd->direct.input = (ZSTD_inBuffer){packed->data, packed->size};
    return true;
}

/* Takes whole frames until they have `least` bytes. */
static span take_frames(ZSTD_inBuffer *from, size_t least) {
    span taken = {(const char *)from->src + from->pos};
    while (taken.size < least) {
        size_t size = ZSTD_findFrameCompressedSize((const char *)from->src + from->pos,
                                                   from->size - from->pos);
        if (ZSTD_isError(size))
            break;
        taken.size += size;
        from->pos += size;
    }
    return taken;
}

/* Gives the next whole frames to the lanes that are free. */
static bool start_lanes(zstd_stream *zstd) {
    if (!zstd->lanes_busy) {
        size_t frame = MAX(zstd->frame_text, zstd->frame_packed);
        zstd->lane_count = zstd->frame_text ? MIN(zstd->memory / frame, zstd->threads) : 0;
        zstd->next_lane = 0;
    }
    while (zstd->lane_count > 1 && zstd->lanes_busy < zstd->lane_count) {
        lane *own = &zstd->lanes[(zstd->next_lane + zstd->lanes_busy) % zstd->lane_count];
        own->limit = zstd->memory / zstd->lane_count;
        size_t least = MIN(LANE_INPUT, own->limit / 16);
        if (!read_packed(zstd, least + zstd->frame_packed / 2 * 3))
            return false;
        buffer_assign(&own->packed, take_frames(&zstd->direct.input, least));
        if (own->packed.failed || !open_lane(own))
            return fail_memory(zstd->base.error);
        if (!own->packed.size)
            break;
        own->input = (ZSTD_inBuffer){own->packed.data, own->packed.size};
        background_task_start(&own->unpacking, unpack_lane, own);
        zstd->lanes_busy++;
    }
    return true;
}

static bool give_from_lanes(zstd_stream *zstd, char *into, size_t room, size_t *got) {
    while (!*got && zstd->lanes_busy) {
        lane *own = &zstd->lanes[zstd->next_lane];
        background_task_wait(&own->unpacking);
        span text = span_head(span_from(buffer_span(&own->text), own->given), room);
        own->given += *got = (size_t)(span_copy(into, text) - into);
        if (!buffer_ok(&own->text, zstd->base.error))
            return false;
        if (*got)
            break;
        if (ZSTD_isError(own->result))
            return stream_fail(&zstd->base, "zstd", ZSTD_getErrorName(own->result));
        if (has_more(own)) {
            unpack_lane(own);
            continue;
        }
        zstd->next_lane = (zstd->next_lane + 1) % zstd->lane_count;
        if (--zstd->lanes_busy && !start_lanes(zstd))
            return false;
    }
    return true;
}

/* No frame starts with a zero. */
static bool skip_padding(ZSTD_inBuffer *input) {
    size_t before = input->pos;
    while (input->pos < input->size && !((const char *)input->src)[input->pos])
        input->pos++;
    return input->pos > before;
}

static bool fill(stream *self, char *into, size_t room, size_t *got) {
    zstd_stream *zstd = (zstd_stream *)self;
    lane *direct = &zstd->direct;
    for (*got = 0; give_from_lanes(zstd, into, room, got) && !*got;) {
        if (!direct->result && !start_lanes(zstd))
            return false;
        if (zstd->lanes_busy)
            continue;
        if (direct->input.pos == direct->input.size && !read_packed(zstd, PACKED_READ_SIZE))
            return false;
        if (!direct->input.size && !direct->result)
            break;
        if (!direct->result && skip_padding(&direct->input))
            continue;
        if (!direct->result)
            zstd->frame_packed = zstd->frame_text = 0;
        ZSTD_outBuffer output = {.size = room};
        output.dst = into;
        size_t before = direct->input.pos;
        direct->result = ZSTD_decompressStream(direct->context, &output, &direct->input);
        if (ZSTD_isError(direct->result))
            return stream_fail(self, "zstd", ZSTD_getErrorName(direct->result));
        if (!direct->input.size && !output.pos && direct->result)
            return stream_fail(self, "zstd", "it is truncated");
        zstd->frame_packed += direct->input.pos - before;
        zstd->frame_text += *got = output.pos;
        if (*got)
            break;
    }
    return !failed(self->error);
}

static void close_lane(lane *own) {
    background_task_wait(&own->unpacking);
    ZSTD_freeDCtx(own->context);
    buffer_free(&own->packed);
    buffer_free(&own->text);
}

static void release(stream *self) {
    zstd_stream *zstd = (zstd_stream *)self;
    for (size_t i = 0; i < zstd->threads; i++)
        close_lane(&zstd->lanes[i]);
    close_lane(&zstd->direct);
}

stream *stream_unzstd(stream *inner, size_t threads, size_t memory) {
    size_t lanes = MIN(threads, LANES_MAX);
    zstd_stream *zstd = stream_wrap(inner, sizeof *zstd + lanes * sizeof(lane));
    if (!zstd)
        return NULL;
    zstd->base.fill = fill;
    zstd->base.release = release;
    zstd->threads = lanes;
    zstd->memory = memory;
    if (!open_lane(&zstd->direct))
        fail_memory(inner->error);
    return &zstd->base;
}
