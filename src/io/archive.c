/* xz, bzip2 and zip through libarchive. It is loaded on first use, because it brings in XML and
 * Unicode libraries whose loading would take a third of a small job's time. */
#include "base/text.h"
#include "io/file.h"
#include "io/library.h"
#include "io/path.h"
#include "io/stream.h"
#include "io/zip_end.h"

#include <archive.h>
#include <archive_entry.h>
#include <iconv.h>
#include <inttypes.h>
#include <locale.h>

#define LIBRARY "libarchive.so.13"
/* clang-format off */
#define FUNCTIONS(X) \
    X(archive_entry_filetype) X(archive_entry_pathname) X(archive_error_string) \
    X(archive_filter_bytes) X(archive_filter_code) X(archive_read_data) X(archive_read_free) \
    X(archive_read_new) X(archive_read_next_header) X(archive_read_open) \
    X(archive_read_set_seek_callback) X(archive_read_support_filter_bzip2) \
    X(archive_read_support_filter_xz) X(archive_read_support_format_empty) \
    X(archive_read_support_format_raw) X(archive_read_support_format_zip_seekable) \
    X(archive_read_support_format_zip_streamable)
/* clang-format on */

typedef struct {
    stream base;
    struct {
        FUNCTIONS(LIBRARY_POINTER)
    } lib;
    struct archive *archive;
    const char *format;
    bool is_zip;
    int fd;
    uint64_t file_size;   /* 0 unless `fd` is read in place of the inner stream */
    uint64_t offset;      /* of the next packed byte */
    uint64_t content_end; /* of the packed bytes so far, zero padding apart */
    uint64_t members;
    buffer tail; /* of a zip archive */
    buffer member_name;
    locale_t utf8; /* libarchive gives no name that the thread's locale cannot spell */
    char packed[PACKED_READ_SIZE];
} archive_stream;

static bool fail_archive(archive_stream *self) {
    return stream_fail(&self->base, self->format, self->lib.archive_error_string(self->archive));
}

static bool read_more(archive_stream *self, size_t *size) {
    if (self->file_size) {
        *size = MIN(sizeof self->packed, self->file_size - self->offset);
        if (!file_read(self->fd, self->packed, *size, self->offset, self->base.name,
                       self->base.error))
            return false;
    } else if (!stream_read(self->base.inner, self->packed, sizeof self->packed, size)) {
        return false;
    }
    size_t content = *size;
    while (content && !self->packed[content - 1])
        content--;
    self->content_end = content ? self->offset + content : self->content_end;
    self->offset += *size;
    if (self->is_zip) {
        buffer_drop_front(&self->tail, self->tail.size - MIN(self->tail.size, ZIP_END_MAX));
        buffer_append(&self->tail, (span){self->packed, *size});
    }
    return buffer_ok(&self->tail, self->base.error);
}

static bool read_to_end(archive_stream *self) {
    if (self->file_size) {
        self->offset = self->file_size - MIN(self->file_size, ZIP_END_MAX);
        self->tail.size = 0;
    }
    for (size_t size = 1; size;)
        if (!read_more(self, &size))
            return false;
    return true;
}

static la_ssize_t read_packed(struct archive *archive, void *context, const void **data) {
    (void)archive;
    archive_stream *self = context;
    size_t size = 0;
    *data = self->packed;
    if (!read_more(self, &size))
        return -1;
    while (size % 4 && strcmp(self->format, "xz") == 0) /* which takes zeros only in fours */
        self->packed[size++] = '\0';
    return (la_ssize_t)size;
}

static la_int64_t seek_packed(struct archive *archive, void *context, la_int64_t step, int whence) {
    (void)archive;
    archive_stream *self = context;
    uint64_t from = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self->offset : self->file_size;
    if (from + (uint64_t)step > self->file_size)
        return ARCHIVE_FATAL;
    self->offset = from + (uint64_t)step;
    return (la_int64_t)self->offset;
}

/* libarchive takes a bzip2 stream whose header is damaged for the end of the data. */
static bool check_nothing_follows(archive_stream *self) {
    uint64_t used = (uint64_t)self->lib.archive_filter_bytes(self->archive, -1);
    return read_to_end(self) &&
           (self->content_end <= used ||
            stream_fail(&self->base, self->format, "a later stream is corrupt or truncated"));
}

/* Reading in order, libarchive passes over a member whose header is damaged. */
static bool check_member_count(archive_stream *self) {
    uint64_t listed = 0;
    if (!read_to_end(self))
        return false;
    if (!zip_end_member_count(buffer_span(&self->tail), &listed))
        return stream_fail(&self->base, "zip", "its directory is corrupt or truncated");
    return listed == self->members || fail(self->base.error, FENDEX_BAD_INPUT,
                                           "%s: cannot read the zip data: it lists %" PRIu64
                                           " members, and %" PRIu64 " can be found",
                                           self->base.name, listed, self->members);
}

static bool fill(stream *base, char *into, size_t room, size_t *got) {
    archive_stream *self = (archive_stream *)base;
    la_ssize_t size = self->lib.archive_read_data(self->archive, into, room);
    *got = (size_t)MAX(size, 0);
    if (size < 0)
        return fail_archive(self);
    return size || self->is_zip || check_nothing_follows(self);
}

static void release(stream *base) {
    archive_stream *self = (archive_stream *)base;
    if (self->archive)
        self->lib.archive_read_free(self->archive);
    buffer_free(&self->tail);
    buffer_free(&self->member_name);
    if (self->utf8)
        freelocale(self->utf8);
}

static archive_stream *open_archive(stream *inner, const char *format, int fd, uint64_t file_size) {
    archive_stream *self = stream_wrap(inner, sizeof *self);
    if (!self)
        return NULL;
    self->base.fill = fill;
    self->base.release = release;
    self->format = format;
    self->is_zip = strcmp(format, "zip") == 0;
    self->fd = fd;
    self->file_size = file_size;
    if (!library_load(LIBRARY, FUNCTIONS(LIBRARY_NAME), &self->lib, inner->name, inner->error))
        return self;
    self->archive = self->lib.archive_read_new();
    if (!self->archive) {
        fail_memory(inner->error);
        return self;
    }
    if (file_size) {
        self->lib.archive_read_set_seek_callback(self->archive, seek_packed);
        self->lib.archive_read_support_format_zip_seekable(self->archive);
    }
    if (self->is_zip) {
        self->lib.archive_read_support_format_zip_streamable(self->archive);
    } else {
        self->lib.archive_read_support_filter_xz(self->archive);
        self->lib.archive_read_support_filter_bzip2(self->archive);
        self->lib.archive_read_support_format_raw(self->archive);
        self->lib.archive_read_support_format_empty(self->archive);
    }
    if (self->lib.archive_read_open(self->archive, self, NULL, read_packed, NULL) != ARCHIVE_OK)
        fail_archive(self);
    return self;
}

/* A warning here is about the encoding of a name. */
static struct archive_entry *next_entry(archive_stream *self) {
    struct archive_entry *entry = NULL;
    int result = failed(self->base.error)
                     ? ARCHIVE_EOF
                     : self->lib.archive_read_next_header(self->archive, &entry);
    if (result < ARCHIVE_WARN)
        fail_archive(self);
    self->base.ended = result != ARCHIVE_OK && result != ARCHIVE_WARN;
    self->base.peeked_size = 0;
    return self->base.ended ? NULL : entry;
}

stream *stream_unxz_or_bunzip(stream *inner) {
    archive_stream *self = open_archive(inner, inner->peeked[0] == 'B' ? "bzip2" : "xz", -1, 0);
    if (self && next_entry(self) &&
        self->lib.archive_filter_code(self->archive, 0) == ARCHIVE_FILTER_NONE)
        fail_archive(self);
    else if (self && self->base.ended && !failed(self->base.error))
        check_nothing_follows(self);
    return (stream *)self;
}

stream *stream_unzip(stream *inner, int fd, uint64_t size) {
    return (stream *)open_archive(inner, "zip", fd, size);
}

static bool is_hidden_member(const char *member) {
    while (*member) {
        span part = {member, strcspn(member, "/")};
        if (is_hidden_name(part) && !span_is(part, ".") && !span_is(part, ".."))
            return true;
        member = span_end(part) + (*span_end(part) == '/');
    }
    return false;
}

/* A zip's names are in code page 437 unless they are marked as UTF-8, but macOS leaves that out. */
static const char *name_of(archive_stream *self, struct archive_entry *entry) {
    const char *name = self->lib.archive_entry_pathname(entry);
    if (!name || text_is_utf8(span_of(name)))
        return name ? name : "(unnamed)";
    size_t size = strlen(name) + 1;
    size_t room = 3 * size;
    char *to = buffer_reserve(&self->member_name, room);
    iconv_t from_dos = iconv_open("UTF-8", "CP437");
    if ((intptr_t)from_dos == -1)
        return name;
    if (buffer_ok(&self->member_name, self->base.error))
        iconv(from_dos, (char *[]){(char *)name}, &size, &to, &room);
    iconv_close(from_dos);
    return to ? self->member_name.data : name;
}

static const char *next_member(stream *zip) {
    archive_stream *self = (archive_stream *)zip;
    for (struct archive_entry *entry; (entry = next_entry(self));) {
        const char *name = name_of(self, entry);
        self->members++;
        if (self->lib.archive_entry_filetype(entry) == AE_IFLNK && !is_hidden_member(name))
            fail(zip->error, FENDEX_BAD_INPUT,
                 "%s/%s is a link; unpack the archive and name the folder", zip->name, name);
        else if (self->lib.archive_entry_filetype(entry) != AE_IFDIR && !is_hidden_member(name))
            return name;
    }
    if (!failed(zip->error))
        check_member_count(self);
    return NULL;
}

const char *zip_next_member(stream *zip) {
    archive_stream *self = (archive_stream *)zip;
    if (!self->utf8)
        self->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(self->utf8);
    const char *name = next_member(zip);
    uselocale(before);
    return name;
}
