#include "io/arrow/batch_writer.h"

#include <errno.h>
#include <stdlib.h>

#define COLUMNS_MAX 8

void column_add(column_builder *to, bool is_valid, const void *value, size_t size) {
    if (to->rows % 8 == 0)
        buffer_append_byte(&to->valid, 0);
    if (is_valid && !to->valid.failed)
        ((uint8_t *)to->valid.data)[to->rows / 8] |= (uint8_t)(1 << to->rows % 8);
    to->rows++;
    to->nulls += !is_valid;
    buffer_append(&to->values, (span){value, size});
}

void column_add_text(column_builder *to, span text) {
    if (!to->rows)
        BUFFER_ADD(int64_t, &to->values, 0);
    buffer_append(&to->text, text);
    column_add(to, text.size, &(int64_t){(int64_t)to->text.size}, sizeof(int64_t));
}

/* A reader may move a child out of its parent, so each owns its memory alone. */
typedef struct {
    column_builder built;
    const void *buffers[3];
    struct ArrowArray children[COLUMNS_MAX];
    struct ArrowArray *child_list[COLUMNS_MAX];
} array_parts;

typedef struct {
    struct ArrowSchema children[COLUMNS_MAX];
    struct ArrowSchema *child_list[COLUMNS_MAX];
} schema_parts;

static void free_column(column_builder *freed) {
    buffer_free(&freed->valid);
    buffer_free(&freed->values);
    buffer_free(&freed->text);
}

static void release_array(struct ArrowArray *array) {
    for (int64_t i = 0; i < array->n_children; i++)
        if (array->children[i]->release)
            array->children[i]->release(array->children[i]);
    free_column(&((array_parts *)array->private_data)->built);
    free(array->private_data);
    array->release = NULL;
}

static void release_schema(struct ArrowSchema *schema) {
    free(schema->private_data);
    schema->release = NULL;
}

static struct ArrowSchema schema_of(column_shape shape) {
    return (struct ArrowSchema){shape.format, shape.name, .flags = ARROW_FLAG_NULLABLE,
                                .release = release_schema};
}

static int get_schema(struct ArrowArrayStream *self, struct ArrowSchema *into) {
    const batch_maker *maker = self->private_data;
    *into = schema_of(maker->count == 1 ? maker->columns[0] : (column_shape){"", "+s"});
    if (maker->count == 1)
        return 0;
    schema_parts *parts = into->private_data = allocate(1, sizeof *parts, maker->error);
    if (!parts)
        return ENOMEM;
    into->n_children = (int64_t)maker->count;
    into->children = parts->child_list;
    for (size_t i = 0; i < maker->count; i++)
        *(parts->child_list[i] = &parts->children[i]) = schema_of(maker->columns[i]);
    return 0;
}

/* Takes the column's memory. NULL on failure. */
static array_parts *export_column(column_builder *built, int64_t buffers, struct ArrowArray *into,
                                  failure *error) {
    array_parts *parts = allocate(1, sizeof *parts, error);
    if (!parts || !buffer_ok(&built->valid, error) || !buffer_ok(&built->values, error) ||
        !buffer_ok(&built->text, error)) {
        free(parts);
        return NULL;
    }
    *parts = (array_parts){*built,
                           {built->valid.data, built->values.data, buffer_span(&built->text).data}};
    *into = (struct ArrowArray){built->rows,
                                built->nulls,
                                .n_buffers = buffers,
                                .buffers = parts->buffers,
                                .children = parts->child_list,
                                .release = release_array,
                                .private_data = parts};
    *built = (column_builder){0};
    return parts;
}

static int64_t buffers_of(column_shape shape) {
    return shape.format[0] == 'U' ? 3 : 2;
}

static void export_table(const batch_maker *maker, column_builder *columns,
                         struct ArrowArray *into) {
    array_parts *parts = export_column(&(column_builder){columns[0].rows}, 1, into, maker->error);
    for (size_t i = 0; parts && i < maker->count; i++) {
        parts->child_list[into->n_children++] = &parts->children[i];
        export_column(&columns[i], buffers_of(maker->columns[i]), &parts->children[i],
                      maker->error);
    }
}

static int get_next(struct ArrowArrayStream *self, struct ArrowArray *into) {
    const batch_maker *maker = self->private_data;
    column_builder columns[COLUMNS_MAX] = {0};
    *into = (struct ArrowArray){0};
    if (!failed(maker->error))
        maker->fill(maker->context, columns);
    if (columns[0].rows && maker->count == 1)
        export_column(columns, buffers_of(maker->columns[0]), into, maker->error);
    else if (columns[0].rows)
        export_table(maker, columns, into);
    for (size_t i = 0; i < maker->count; i++)
        free_column(&columns[i]);
    if (!failed(maker->error))
        return 0;
    if (into->release)
        into->release(into);
    return EIO;
}

static const char *get_last_error(struct ArrowArrayStream *self) {
    return failure_message(((const batch_maker *)self->private_data)->error);
}

static void release_stream(struct ArrowArrayStream *self) {
    batch_maker *maker = self->private_data;
    maker->release(maker->context);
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
