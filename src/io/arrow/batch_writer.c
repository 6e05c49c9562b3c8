#include "io/arrow/batch_writer.h"

#include <errno.h>
#include <stdlib.h>

static ALWAYS_INLINE void count_row(column_builder *to, bool is_valid) {
    if (to->rows % 8 == 0)
        buffer_append_byte(&to->valid, 0);
    if (!to->valid.failed)
        ((uint8_t *)to->valid.data)[to->rows >> 3] |= (uint8_t)(is_valid << (to->rows & 7));
    to->rows++;
    to->nulls += !is_valid;
}

void column_add_text(column_builder *to, span text) {
    if (!to->rows)
        BUFFER_ADD(int64_t, &to->values, 0);
    char *room = buffer_extend(&to->text, text.size);
    if (room)
        span_copy(room, text);
    BUFFER_ADD(int64_t, &to->values, (int64_t)to->text.size);
    count_row(to, text.size);
}

static ALWAYS_INLINE void add_number(column_builder *to, span value, size_t width) {
    buffer_append(&to->values, (span){value.size ? value.data : (char[8]){0}, width});
    count_row(to, value.size);
}

static ALWAYS_INLINE uint32_t size_at(span rows, size_t at) {
    uint32_t size;
    memcpy(&size, rows.data + at, sizeof size);
    return size;
}

size_t columns_unpack(column_builder *to, column_list columns, span rows, int64_t most) {
    size_t at = 0;
    for (; to->rows < most; at++) {
        size_t end = at;
        for (size_t i = 0; i < columns.count; i++)
            end +=
                sizeof(uint32_t) + (end + sizeof(uint32_t) <= rows.size ? size_at(rows, end) : 0);
        if (end >= rows.size)
            break;
        for (size_t i = 0; i < columns.count; i++) {
            span cell = {rows.data + at + sizeof(uint32_t), size_at(rows, at)};
            at += sizeof(uint32_t) + cell.size;
            if (columns.shapes[i].format[0] == 'U')
                column_add_text(&to[i], cell);
            else if (columns.shapes[i].format[0] == 'i')
                add_number(&to[i], cell, sizeof(int32_t));
            else
                add_number(&to[i], cell, sizeof(int64_t));
        }
    }
    return at;
}

/* A reader may move a child out of its parent, so each owns its memory alone. The list of a
 * parent's children follows them. */
typedef struct {
    column_builder built;
    const void *buffers[3];
    struct ArrowArray children[];
} array_parts;

void column_free(column_builder *freed) {
    buffer_free(&freed->valid);
    buffer_free(&freed->values);
    buffer_free(&freed->text);
}

static void release_array(struct ArrowArray *array) {
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release)
            array->children[i]->release(array->children[i]);
    column_free(&((array_parts *)array->private_data)->built);
    free(array->private_data);
    array->release = NULL;
}

static void release_schema(struct ArrowSchema *schema) {
    for (int64_t i = 0; i < schema->n_children; i++)
        if (schema->children[i]->release)
            schema->children[i]->release(schema->children[i]);
    free(schema->private_data);
    schema->release = NULL;
}

static void export_shape(column_shape shape, struct ArrowSchema *into, failure *error) {
    char *texts = allocate_text(error, "%s%c%s", shape.format, '\0', shape.name);
    *into = (struct ArrowSchema){texts, texts ? strchr(texts, '\0') + 1 : NULL,
                                 .flags = ARROW_FLAG_NULLABLE, .release = release_schema,
                                 .private_data = texts};
}

static int get_schema(struct ArrowArrayStream *self, struct ArrowSchema *into) {
    const batch_maker *maker = self->private_data;
    size_t count = maker->columns.count;
    failure error = {0};
    struct ArrowSchema *children =
        count > 1 ? allocate(count, sizeof *children + sizeof(void *), &error) : NULL;
    *into = (struct ArrowSchema){"+s", "", .flags = ARROW_FLAG_NULLABLE, .release = release_schema,
                                 .private_data = children};
    if (count == 1)
        export_shape(maker->columns.shapes[0], into, &error);
    for (size_t i = 0; children && i < count; i++) {
        into->children = (void *)(children + count);
        export_shape(maker->columns.shapes[i], into->children[into->n_children++] = &children[i],
                     &error);
    }
    if (!failed(&error))
        return 0;
    into->release(into);
    fail_memory(maker->error);
    return ENOMEM;
}

/* Takes the column's memory. NULL on failure. */
static array_parts *export_column(column_builder *built, const char *format, size_t children,
                                  struct ArrowArray *into, failure *error) {
    array_parts *parts =
        allocate(1, sizeof *parts + children * (sizeof *into + sizeof(void *)), error);
    if (!parts || !buffer_ok(&built->valid, error) || !buffer_ok(&built->values, error) ||
        !buffer_ok(&built->text, error)) {
        free(parts);
        return NULL;
    }
    *parts = (array_parts){*built,
                           {built->valid.data, built->values.data, buffer_span(&built->text).data}};
    *into = (struct ArrowArray){built->rows,
                                built->nulls,
                                .n_buffers = format[0] == 'U'   ? 3
                                             : format[0] == '+' ? 1
                                                                : 2,
                                .buffers = parts->buffers,
                                .children = (void *)(parts->children + children),
                                .release = release_array,
                                .private_data = parts};
    *built = (column_builder){0};
    return parts;
}

static void export_table(const batch_maker *maker, column_builder *columns,
                         struct ArrowArray *into) {
    array_parts *parts = export_column(&(column_builder){columns[0].rows}, "+s",
                                       maker->columns.count, into, maker->error);
    for (size_t i = 0; parts && i < maker->columns.count; i++) {
        into->children[into->n_children++] = &parts->children[i];
        export_column(&columns[i], maker->columns.shapes[i].format, 0, &parts->children[i],
                      maker->error);
    }
}

static int get_next(struct ArrowArrayStream *self, struct ArrowArray *into) {
    const batch_maker *maker = self->private_data;
    column_builder *columns = allocate(maker->columns.count, sizeof *columns, maker->error);
    *into = (struct ArrowArray){0};
    if (!columns)
        return ENOMEM;
    if (!failed(maker->error))
        maker->fill(maker->context, columns);
    if (columns[0].rows && maker->columns.count == 1)
        export_column(columns, maker->columns.shapes[0].format, 0, into, maker->error);
    else if (columns[0].rows)
        export_table(maker, columns, into);
    for (size_t i = 0; i < maker->columns.count; i++)
        column_free(&columns[i]);
    free(columns);
    if (!failed(maker->error))
        return 0;
    if (into->release)
        into->release(into);
    return EIO;
}

/* The interface asks for UTF-8, which a file's name need not be. */
static const char *get_last_error(struct ArrowArrayStream *self) {
    batch_maker *maker = self->private_data;
    buffer *text = &maker->message.text;
    text->size = 0;
    print_visible(&maker->message, span_of(failure_message(maker->error)));
    buffer_append_byte(text, '\0');
    return text->failed ? "out of memory" : text->data;
}

static void release_stream(struct ArrowArrayStream *self) {
    batch_maker *maker = self->private_data;
    maker->release(maker->context);
    buffer_free(&maker->message.text);
    free(maker);
    self->release = NULL;
}

bool batches_export(batch_maker maker, struct ArrowArrayStream *into) {
    batch_maker *kept = failed(maker.error) ? NULL : allocate(1, sizeof *kept, maker.error);
    if (!kept) {
        maker.release(maker.context);
        return false;
    }
    *kept = maker;
    *into = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_stream, kept};
    return true;
}
