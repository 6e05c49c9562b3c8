/* xz, bzip2 and zip through libarchive. It is loaded on first use, because it brings in XML and
 * Unicode libraries whose loading would take a third of a small job's time. */
#include "io/stream.h"

#include <archive.h>
#include <archive_entry.h>
#include <dlfcn.h>

#define LIBRARY "libarchive.so.13"
/* clang-format off */
#define FUNCTIONS(X) \
    X(entry_filetype) X(entry_pathname) X(error_string) X(filter_code) X(read_data) X(read_free) \
    X(read_new) X(read_next_header) X(read_open) X(read_support_filter_bzip2) \
    X(read_support_filter_xz) X(read_support_format_empty) X(read_support_format_raw) \
    X(read_support_format_zip_streamable)
/* clang-format on */
#define DECLARE(name) __typeof__(archive_##name) *(name);
#define RESOLVE(name) *(void **)&self->name = dlsym(library, "archive_" #name);

typedef struct {
    stream base;
    FUNCTIONS(DECLARE)
    struct archive *archive;
    const char *format;
    char packed[PACKED_READ_SIZE];
} archive_stream;

static bool fail_archive(archive_stream *self) {
    return stream_fail(&self->base, self->format, self->error_string(self->archive));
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

static bool fill(stream *base, char *into, size_t room, size_t *got) {
    archive_stream *self = (archive_stream *)base;
    la_ssize_t size = self->read_data(self->archive, into, room);
    *got = (size_t)MAX(size, 0);
    return size >= 0 || fail_archive(self);
}

static void release(stream *base) {
    archive_stream *self = (archive_stream *)base;
    if (self->archive)
        self->read_free(self->archive);
}

static archive_stream *open_archive(stream *inner, const char *format) {
    archive_stream *self = stream_wrap(inner, sizeof *self);
    if (!self)
        return NULL;
    self->base.fill = fill;
    self->base.release = release;
    self->format = format;
    void *library = dlopen(LIBRARY, RTLD_LAZY);
    if (!library) {
        fail(inner->error, FENDEX_IO_ERROR, "reading %s needs libarchive: %s", inner->name,
             dlerror());
        return self;
    }
    FUNCTIONS(RESOLVE)
    self->archive = self->read_new();
    if (!self->archive) {
        fail_memory(inner->error);
        return self;
    }
    if (strcmp(format, "zip") == 0) {
        self->read_support_format_zip_streamable(self->archive);
    } else {
        self->read_support_filter_xz(self->archive);
        self->read_support_filter_bzip2(self->archive);
        self->read_support_format_raw(self->archive);
        self->read_support_format_empty(self->archive);
    }
    if (self->read_open(self->archive, self, NULL, read_packed, NULL) != ARCHIVE_OK)
        fail_archive(self);
    return self;
}

/* A warning here is about the encoding of a name. */
static struct archive_entry *next_entry(archive_stream *self) {
    struct archive_entry *entry = NULL;
    int result =
        failed(self->base.error) ? ARCHIVE_EOF : self->read_next_header(self->archive, &entry);
    if (result < ARCHIVE_WARN)
        fail_archive(self);
    self->base.ended = result != ARCHIVE_OK && result != ARCHIVE_WARN;
    self->base.peeked_size = 0;
    return self->base.ended ? NULL : entry;
}

stream *stream_unxz_or_bunzip(stream *inner) {
    archive_stream *self = open_archive(inner, inner->peeked[0] == 'B' ? "bzip2" : "xz");
    if (self && next_entry(self) && self->filter_code(self->archive, 0) == ARCHIVE_FILTER_NONE)
        fail_archive(self);
    return (stream *)self;
}

stream *stream_unzip(stream *inner) {
    return (stream *)open_archive(inner, "zip");
}

const char *zip_next_member(stream *zip) {
    archive_stream *self = (archive_stream *)zip;
    for (struct archive_entry *entry; (entry = next_entry(self));) {
        const char *name = self->entry_pathname(entry);
        if (self->entry_filetype(entry) == AE_IFREG)
            return name ? name : "(unnamed)";
    }
    return NULL;
}
