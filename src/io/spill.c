#include "io/spill.h"

#include "io/file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static bool write_out(spill *to, span data) {
    if (to->fd < 0)
        to->fd = file_create_unnamed(to->folder, to->error);
    char name[PATH_MAX];
    snprintf(name, sizeof name, "a temporary file in %s", to->folder);
    if (to->fd < 0 || !file_write(to->fd, data, to->on_disk, name, to->error))
        return false;
    to->on_disk += data.size;
    return true;
}

bool spill_append(spill *to, span data) {
    if (to->tail.size + data.size > to->tail_max) {
        if (!write_out(to, buffer_span(&to->tail)))
            return false;
        to->tail.size = 0;
        if (data.size > to->tail_max / 2)
            return write_out(to, data);
    }
    buffer_append(&to->tail, data);
    return buffer_ok(&to->tail, to->error);
}

bool spill_overwrite(spill *in, uint64_t offset, span data) {
    size_t on_disk = offset < in->on_disk ? MIN(data.size, in->on_disk - offset) : 0;
    if (data.size > on_disk)
        span_copy(in->tail.data + (offset + on_disk - in->on_disk), span_from(data, on_disk));
    return file_write(in->fd, span_head(data, on_disk), offset, "a temporary file", in->error);
}

bool spill_read(const spill *from, uint64_t offset, char *into, size_t size) {
    size_t from_disk = offset < from->on_disk ? MIN(size, from->on_disk - offset) : 0;
    if (size > from_disk)
        memcpy(into + from_disk, from->tail.data + (offset + from_disk - from->on_disk),
               size - from_disk);
    return file_read(from->fd, into, from_disk, offset, "a temporary file", from->error);
}

void spill_clear(spill *emptied) {
    if (emptied->fd >= 0)
        close(emptied->fd);
    emptied->fd = -1;
    emptied->on_disk = 0;
    emptied->tail.size = 0;
}

void spill_free(spill *freed) {
    if (freed->error)
        spill_clear(freed);
    buffer_free(&freed->tail);
}

const char *spill_peek(spill_cursor *cursor, size_t size) {
    buffer *window = &cursor->window;
    if (window->size - cursor->taken < size) {
        buffer_drop_front(window, cursor->taken);
        cursor->taken = 0;
        size_t wanted =
            MIN(MAX(size - window->size, cursor->read_ahead), cursor->end - cursor->next);
        char *room = buffer_extend(window, wanted);
        if (!buffer_ok(window, cursor->from->error) || window->size < size ||
            !spill_read(cursor->from, cursor->next, room, wanted))
            return NULL;
        cursor->next += wanted;
    }
    return window->data + cursor->taken;
}

void spill_cursor_discard(spill_cursor *cursor) {
    buffer_free(&cursor->window);
    if (cursor->from->fd >= 0)
        fallocate(cursor->from->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  (off_t)cursor->begin, (off_t)(cursor->end - cursor->begin));
}
