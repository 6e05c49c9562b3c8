/* xz, bzip2 and zip through libarchive. */
#include "io/stream.h"

#include <archive.h>
#include <archive_entry.h>

typedef struct {
    stream base;
    struct archive *archive;
    const char *format;
    char packed[PACKED_READ_SIZE];
} archive_stream;

static bool fail_archive(archive_stream *self) {
    return stream_fail(&self->base, self->format, archive_error_string(self->archive));
}

static la_ssize_t read_packed(struct archive *archive, void *context, const void **data) {
    (void)archive;
    archive_stream *self = context;
    size_t size;
    *data = self->packed;
    return stream_read(self->base.inner, self->packed, sizeof self->packed, &size)
               ? (la_ssize_t)size
               : -1;
}

static bool fill(stream *self, char *into, size_t room, size_t *got) {
    la_ssize_t size = archive_read_data(((archive_stream *)self)->archive, into, room);
    *got = (size_t)MAX(size, 0);
    return size >= 0 || fail_archive((archive_stream *)self);
}

static void release(stream *self) {
    archive_read_free(((archive_stream *)self)->archive);
}

static archive_stream *open_archive(stream *inner, const char *format) {
    archive_stream *self = stream_wrap(inner, sizeof *self);
    if (!self)
        return NULL;
    self->base.fill = fill;
    self->base.release = release;
    self->format = format;
    self->archive = archive_read_new();
    if (!self->archive) {
        fail_memory(inner->error);
        return self;
    }
    if (strcmp(format, "zip") == 0) {
        archive_read_support_format_zip_streamable(self->archive);
    } else {
        archive_read_support_filter_xz(self->archive);
        archive_read_support_filter_bzip2(self->archive);
        archive_read_support_format_raw(self->archive);
        archive_read_support_format_empty(self->archive);
    }
    if (archive_read_open(self->archive, self, NULL, read_packed, NULL) != ARCHIVE_OK)
        fail_archive(self);
    return self;
}

/* A warning here is about the encoding of a name. */
static struct archive_entry *next_entry(archive_stream *self) {
    struct archive_entry *entry = NULL;
    int result =
        failed(self->base.error) ? ARCHIVE_EOF : archive_read_next_header(self->archive, &entry);
    if (result < ARCHIVE_WARN)
        fail_archive(self);
    self->base.ended = result != ARCHIVE_OK && result != ARCHIVE_WARN;
    self->base.peeked_size = 0;
    return self->base.ended ? NULL : entry;
}

stream *stream_unxz_or_bunzip(stream *inner) {
    archive_stream *self = open_archive(inner, inner->peeked[0] == 'B' ? "bzip2" : "xz");
    if (self && next_entry(self) && archive_filter_code(self->archive, 0) == ARCHIVE_FILTER_NONE)
        fail_archive(self);
    return (stream *)self;
}

stream *stream_unzip(stream *inner) {
    return (stream *)open_archive(inner, "zip");
}

const char *zip_next_member(stream *zip) {
    for (struct archive_entry *entry; (entry = next_entry((archive_stream *)zip));) {
        const char *name = archive_entry_pathname(entry);
        if (archive_entry_filetype(entry) == AE_IFREG)
            return name ? name : "(unnamed)";
    }
    return NULL;
}
