#include "io/inputs.h"

#include "base/text.h"
#include "io/delta_log.h"
#include "io/file.h"
#include "io/path.h"

#include <fcntl.h>
#include <unistd.h>

#define LAYERS_MAX 4

const char TABLE_MARK[] = "a table";

typedef struct ancestor {
    struct stat status;
    const struct ancestor *parent;
} ancestor;

bool input_list_add(input_list *list, const char *name, span content, failure *error) {
    if (!buffer_reserve(&list->contents, sizeof content))
        return fail_memory(error);
    if (!path_list_add(&list->names, allocate_text(error, "%s", name), error))
        return false;
    BUFFER_PUSH(&list->contents, &content);
    return true;
}

void input_list_free(input_list *freed) {
    path_list_free(&freed->names);
    buffer_free(&freed->contents);
    path_list_free(&freed->notes);
}

static void expand(const char *path, const ancestor *parent, input_list *files, failure *error) {
    ancestor self = {.parent = parent};
    if (strcmp(path, "-") != 0 && stat(path, &self.status) != 0) {
        fail_errno(error, "read", path);
        return;
    }
    if (!S_ISDIR(self.status.st_mode)) {
        if (!parent || S_ISREG(self.status.st_mode))
            input_list_add(files, path, (span){0}, error);
        return;
    }
    for (const ancestor *above = parent; above; above = above->parent)
        if (is_same_file(&above->status, &self.status))
            return; /* a link back up */
    buffer entries = {0};
    (is_delta_table(path, error) ? delta_table_list : folder_list)(path, &entries, error);
    for (size_t i = 0; i < path_count(&entries) && !failed(error); i++)
        expand(path_at(&entries, i), &self, files, error);
    path_list_free(&entries);
}

/* As Hugging Face, Databricks, Dask and pyarrow put them beside a table's files. */
static bool is_note(const char *path) {
    span name = span_of(strrchr(path, '/') + 1);
    return span_starts(name, "_started_") || span_starts(name, "_committed_") ||
           text_is_any(name,
                       "README README.md README.txt LICENSE LICENSE.md LICENSE.txt CITATION.cff "
                       "dataset_info.json dataset_infos.json _metadata _common_metadata");
}

static void expand_given(const char *given, input_list *files, failure *error) {
    input_list found = {0};
    expand(given, NULL, &found, error);
    bool has_parquet = false;
    for (size_t i = 0; i < input_count(&found); i++)
        has_parquet |= span_ends(span_of(input_path(&found, i)), ".parquet");
    for (size_t i = 0; i < input_count(&found) && !failed(error); i++) {
        const char *path = input_path(&found, i);
        if (has_parquet && strcmp(path, given) != 0 && is_note(path))
            path_list_add(&files->notes, allocate_text(error, "%s", path), error);
        else
            input_list_add(files, path, (span){0}, error);
    }
    input_list_free(&found);
}

bool inputs_expand(const input_list *given, input_list *files, failure *error) {
    for (size_t i = 0; i < input_count(given) && !failed(error); i++) {
        if (input_path(given, i))
            expand_given(input_path(given, i), files, error);
        else
            input_list_add(files, path_at(&given->names, i),
                           BUFFER_ITEMS(span, &given->contents)[i], error);
    }
    return !failed(error);
}

static bool is_zstd(span head) {
    bool skippable = head.size >= 4 && (head.data[0] & 0xF0) == 0x50 &&
                     span_starts(span_from(head, 1), "\x2A\x4D\x18");
    return skippable || span_starts(head, "\x28\xB5\x2F\xFD");
}

static bool is_bzip2(span head) {
    return head.size >= 10 && span_starts(head, "BZh") && is_digit(head.data[3]) &&
           (span_starts(span_from(head, 4), "1AY&SY") || head.data[4] == 0x17);
}

/* Takes off compression until text or a zip archive shows. */
static void unwrap(input_walk *walk) {
    for (int layer = 0; layer < LAYERS_MAX && walk->top && !failed(walk->error); layer++) {
        span head = stream_peek(walk->top);
        if (span_starts(head, "\x1F\x8B"))
            walk->top = stream_gunzip(walk->top);
        else if (is_zstd(head))
            walk->top = stream_unzstd(walk->top, walk->threads, walk->memory);
        else if (span_starts(head, "\xFD\x37zXZ") || is_bzip2(head))
            walk->top = stream_unxz_or_bunzip(walk->top);
        else if (!walk->zip && (span_starts(head, "PK\3\4") || span_starts(head, "PK\5\6")))
            walk->top = walk->zip =
                stream_unzip(walk->top, walk->fd, walk->top->inner ? 0 : walk->seekable_size);
        else
            return;
        if (walk->top == walk->zip)
            return;
    }
}

static bool next_member(input_walk *walk, input *next) {
    stream_close(walk->top, walk->zip);
    walk->top = walk->zip;
    const char *member = zip_next_member(walk->zip);
    if (!member)
        return false;
    const char *path = path_at(&walk->files->names, walk->next - 1);
    span name = span_of(member);
    if (span_is(name, "[Content_Types].xml") || span_starts(name, "docProps/") ||
        span_starts(name, "xl/") || span_is(name, "mimetype"))
        return fail(walk->error, FENDEX_BAD_INPUT,
                    "%s is a spreadsheet or other office file; save it as CSV", path);
    char *joined = allocate_text(walk->error, "%s/%s", path, member);
    unwrap(walk);
    *next = (input){.name = joined, .fd = -1, .text = walk->top};
    return true;
}

static void close_current(input_walk *walk) {
    stream_close(walk->top, NULL);
    if (walk->fd >= 0)
        close(walk->fd);
    walk->top = walk->zip = NULL;
    walk->fd = -1;
}

static bool open_table(input_walk *walk, const char *name, input *next) {
    close_current(walk);
    if (!walk->reads_tables)
        return fail(walk->error, FENDEX_BAD_USAGE, "%s is a table, and nothing opens it", name);
    *next = (input){allocate_text(walk->error, "%s", name), -1, .is_table = true};
    return true;
}

static bool open_file(input_walk *walk, const char *path, input *next) {
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    int descriptor = path_descriptor(path, STDIN_FILENO);
    /* Without O_NONBLOCK, opening a named pipe would wait for its writer, deaf to a cancel. */
    walk->fd =
        descriptor >= 0 ? file_duplicate(descriptor) : file_open(path, O_RDONLY | O_NONBLOCK);
    *next = (input){.fd = -1};
    if (walk->fd < 0 || fstat(walk->fd, &next->status) != 0)
        return fail_errno(walk->error, "read", name);
    bool is_whole_file = S_ISREG(next->status.st_mode) && next->status.st_size > 0 &&
                         lseek(walk->fd, 0, SEEK_CUR) == 0;
    if (S_ISFIFO(next->status.st_mode))
        fcntl(walk->fd, F_SETPIPE_SZ, (int)MIB);
    walk->top = stream_of_descriptor(walk->fd, name, walk->error);
    if (walk->reads_tables && walk->top && descriptor < 0 && S_ISREG(next->status.st_mode) &&
        (span_starts(stream_peek(walk->top), PARQUET_MAGIC) ||
         span_ends(span_of(path), ".parquet")))
        return open_table(walk, path, next);
    walk->seekable_size = is_whole_file ? (uint64_t)next->status.st_size : 0;
    unwrap(walk);
    if (failed(walk->error) || walk->zip)
        return false;
    next->name = allocate_text(walk->error, "%s", path);
    if (is_whole_file && !walk->top->inner) {
        next->fd = walk->fd;
        walk->fd = -1;
    } else {
        next->text = walk->top;
    }
    return true;
}

static bool open_memory(input_walk *walk, const char *name, span content, input *next) {
    walk->top = stream_of_memory(content, name, walk->error);
    walk->seekable_size = 0;
    unwrap(walk);
    if (failed(walk->error) || walk->zip)
        return false;
    *next = (input){.name = allocate_text(walk->error, "%s", name), .fd = -1, .text = walk->top};
    return true;
}

static bool open_next(input_walk *walk, input *next) {
    size_t number = walk->next++;
    const char *name = path_at(&walk->files->names, number);
    span content = BUFFER_ITEMS(span, &walk->files->contents)[number];
    if (content.data)
        return content.data == TABLE_MARK ? open_table(walk, name, next)
                                          : open_memory(walk, name, content, next);
    bool is_open = inputs_take_ahead(walk, number, next) || open_file(walk, name, next);
    if (walk->top && walk->top->inner)
        inputs_unpack_ahead(walk);
    return is_open;
}

bool inputs_next(input_walk *walk, input *next) {
    for (bool has_opened = false; !failed(walk->error); has_opened = true) {
        if (walk->zip && next_member(walk, next))
            return true;
        close_current(walk);
        if (failed(walk->error) || walk->next == input_count(walk->files) ||
            (walk->is_ahead && has_opened))
            break;
        if (open_next(walk, next))
            return true;
    }
    return false;
}

void inputs_end(input_walk *walk) {
    close_current(walk);
    inputs_drop_ahead(walk);
}

uint64_t inputs_size(const input_list *files) {
    uint64_t size = 0;
    for (size_t i = 0; i < input_count(files); i++) {
        const char *path = input_path(files, i);
        struct stat status = {0};
        if (path &&
            (strcmp(path, "-") == 0 || stat(path, &status) != 0 || !S_ISREG(status.st_mode)))
            return 0;
        size += (uint64_t)status.st_size + BUFFER_ITEMS(span, &files->contents)[i].size;
    }
    return size;
}

bool fail_is_database(failure *error, const char *name) {
    return fail(error, FENDEX_BAD_INPUT,
                "%s is an SQLite database, not text; merge joins indexes, and export prints their "
                "keys",
                name);
}
