/* What needs the interpreter's own objects: lists and capsules of Arrow streams. The package calls
 * everything else in this file's library through ctypes. */
#include "lent_stream.h"

#include "forms/arrow.h"
#include "io/arrow/batch_reader.h"
#include "io/arrow/cells.h"
#include "io/stream.h"
#include "job/job.h"

#define CAPSULE_NAME "arrow_array_stream"
#define USUAL_ROW_WEIGHT 64

typedef struct ArrowArrayStream arrow_stream;

/* A stream may be released on any thread, and after the interpreter has gone. */
static void let_go(PyObject *object) {
    if (!Py_IsInitialized())
        return;
    PyGILState_STATE held = PyGILState_Ensure();
    Py_DecRef(object);
    PyGILState_Release(held);
}

static void free_capsule(PyObject *capsule) {
    arrow_stream *held = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    if (held->release)
        held->release(held);
    free(held);
}

static PyObject *new_stream(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    arrow_stream *empty = calloc(1, sizeof *empty);
    PyObject *capsule = empty ? PyCapsule_New(empty, CAPSULE_NAME, free_capsule) : PyErr_NoMemory();
    if (!capsule)
        free(empty);
    return capsule;
}

static PyObject *address(PyObject *module, PyObject *capsule) {
    (void)module;
    void *held = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    return held ? PyLong_FromVoidPtr(held) : NULL;
}

/* NULL, with an exception, unless it holds a stream that nobody has taken. */
static arrow_stream *stream_in(PyObject *capsule) {
    arrow_stream *held = PyCapsule_GetPointer(capsule, CAPSULE_NAME);
    if (held && !held->release)
        PyErr_SetString(PyExc_ValueError, "the stream was read already");
    return held && held->release ? held : NULL;
}

static PyObject *move_stream(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule = NULL;
    PyObject *place = NULL;
    arrow_stream *from =
        PyArg_ParseTuple(arguments, "OO", &capsule, &place) ? stream_in(capsule) : NULL;
    arrow_stream *into = from ? PyLong_AsVoidPtr(place) : NULL;
    if (!into)
        return NULL;
    *into = *from;
    from->release = NULL;
    return Py_NewRef(Py_None);
}

static void free_job(PyObject *capsule) {
    fendex_job_free(PyCapsule_GetPointer(capsule, NULL));
}

/* A finalizer in Python would swallow a Ctrl-C that is waiting. */
static PyObject *own_job(PyObject *module, PyObject *handle) {
    (void)module;
    void *job = PyLong_AsVoidPtr(handle);
    return job ? PyCapsule_New(job, NULL, free_job) : PyErr_NoMemory();
}

/* A size in bytes is what a job sizes its set of keys by, and a stream does not tell it. */
static PyObject *expect_rows(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *handle = NULL;
    Py_ssize_t rows = 0;
    fendex_job *job =
        PyArg_ParseTuple(arguments, "On", &handle, &rows) ? PyLong_AsVoidPtr(handle) : NULL;
    if (job && input_count(&job->inputs))
        BUFFER_ITEMS(span, &job->inputs.contents)->size = (size_t)rows * USUAL_ROW_WEIGHT;
    return job ? Py_NewRef(Py_None) : NULL;
}

static PyObject *memory_of(PyObject *module, PyObject *handle) {
    (void)module;
    const fendex_job *job = PyLong_AsVoidPtr(handle);
    return job ? PyLong_FromUnsignedLongLong(job->options.memory) : NULL;
}

static PyObject *lend(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *capsule = NULL;
    PyObject *handle = NULL;
    PyObject *owner = NULL;
    arrow_stream *held =
        PyArg_ParseTuple(arguments, "OOO", &capsule, &handle, &owner) ? stream_in(capsule) : NULL;
    fendex_job *job = held ? PyLong_AsVoidPtr(handle) : NULL;
    if (!job)
        return NULL;
    return lent_stream_wrap(held, job, owner) ? Py_NewRef(capsule) : PyErr_NoMemory();
}

static PyObject *recall(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    lent_streams_recall();
    return Py_NewRef(Py_None);
}

static PyObject *forget_threads(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    lent_streams_forget_threads();
    return Py_NewRef(Py_None);
}

/* ---- Lists ---- */

typedef struct {
    PyObject *items; /* a tuple, or the bytes that hold `numbers` */
    Py_ssize_t next;
    span numbers;
    failure error;
} list_batches;

static span text_of(PyObject *item, list_batches *own) {
    Py_ssize_t size = 0;
    char *bytes = NULL;
    if (PyUnicode_Check(item)) {
        const char *text = PyUnicode_AsUTF8AndSize(item, &size);
        PyErr_Clear(); /* a lone surrogate makes it no FEN */
        return text ? (span){text, (size_t)size} : span_of("");
    }
    if (PyBytes_Check(item))
        PyBytes_AsStringAndSize(item, &bytes, &size);
    else if (item != Py_None && !(PyFloat_Check(item) && isnan(PyFloat_AsDouble(item))))
        fail(&own->error, FENDEX_BAD_INPUT, "item %zd is no text", own->next);
    return (span){bytes, (size_t)size};
}

static void fill_from_list(void *context, column_builder *column) {
    list_batches *own = context;
    PyGILState_STATE held = PyGILState_Ensure();
    for (; own->next < PyTuple_Size(own->items) && column->rows < BATCH_ROWS; own->next++)
        column_add_text(column, text_of(PyTuple_GetItem(own->items, own->next), own));
    PyGILState_Release(held);
}

static void release_list(void *context) {
    let_go(((list_batches *)context)->items);
    free(context);
}

static void fill_from_bytes(void *context, column_builder *column) {
    list_batches *own = context;
    buffer_append(&column->values, own->numbers);
    column->rows = (int64_t)(own->numbers.size / sizeof(uint64_t));
    own->numbers.size = 0;
}

/* It takes the reference to `items`, which may be NULL after an exception. */
static PyObject *stream_of(PyObject *items, span numbers, const column_shape *column,
                           void (*fill)(void *context, column_builder *column)) {
    PyObject *capsule = items ? new_stream(NULL, NULL) : NULL;
    list_batches *own = capsule ? calloc(1, sizeof *own) : NULL;
    if (own) {
        own->items = items;
        own->numbers = numbers;
        if (batches_export((batch_maker){{column, 1}, fill, release_list, own, &own->error},
                           PyCapsule_GetPointer(capsule, CAPSULE_NAME)))
            return capsule;
    } else {
        Py_DecRef(items);
    }
    Py_DecRef(capsule);
    return PyErr_Occurred() ? NULL : PyErr_NoMemory();
}

static PyObject *stream_of_list(PyObject *module, PyObject *items) {
    (void)module;
    static const column_shape COLUMN = {"fen", "U"};
    return stream_of(PySequence_Tuple(items), (span){0}, &COLUMN, fill_from_list);
}

static PyObject *stream_of_numbers(PyObject *module, PyObject *bytes) {
    (void)module;
    static const column_shape COLUMN = {"row", "L"};
    const char *data = PyBytes_AsString(bytes);
    return data ? stream_of(Py_NewRef(bytes), (span){data, (size_t)PyBytes_Size(bytes)}, &COLUMN,
                            fill_from_bytes)
                : NULL;
}

static PyObject *list_of_stream(PyObject *module, PyObject *capsule) {
    (void)module;
    arrow_stream *held = stream_in(capsule);
    PyObject *list = held ? PyList_New(0) : NULL;
    if (!list)
        return NULL;
    batch_reader texts = {*held};
    held->release = NULL;
    failure error = {0};
    bool is_whole = batches_begin(&texts, "the keys", &error);
    while (is_whole && batches_have_row(&texts, "the keys", &error)) {
        span text = cell_text(&texts.schema, &texts.left.batch->array, texts.left.first++);
        PyObject *item = text.data ? PyUnicode_FromStringAndSize(text.data, (Py_ssize_t)text.size)
                                   : Py_NewRef(Py_None);
        is_whole = item && PyList_Append(list, item) == 0;
        Py_DecRef(item);
    }
    batches_end(&texts);
    if (is_whole && !failed(&error))
        return list;
    Py_DecRef(list);
    if (!PyErr_Occurred() && PyErr_CheckSignals() == 0)
        PyErr_SetString(PyExc_OSError, failure_message(&error));
    return NULL;
}

/* ---- Fields for Parquet ---- */

#define PACKED_READ_BYTES (256 * KIB)
/* A batch becomes a row group. */
#define PACKED_BATCH_BYTES (16 * MIB)

typedef struct {
    PyObject *arguments; /* which hold the file and the columns' names */
    stream *pipe;
    column_shape *shapes;
    size_t count;
    int64_t batch_size; /* 0 for any */
    buffer unread;
    size_t used;
    failure error;
} packed_batches;

static PyObject *write_packed(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *handle = NULL;
    int has_ply = 0;
    fendex_job *job =
        PyArg_ParseTuple(arguments, "Op", &handle, &has_ply) ? PyLong_AsVoidPtr(handle) : NULL;
    if (!job)
        return NULL;
    job->options.to = has_ply ? PACKED_ROWS_WITH_PLY.name : PACKED_ROWS.name;
    return Py_NewRef(Py_None);
}

static void fill_from_packed(void *context, column_builder *columns) {
    packed_batches *own = context;
    int64_t most = own->batch_size ? own->batch_size : INT64_MAX;
    for (size_t total = 0, got = 1; got; total += got) {
        own->used += columns_unpack(columns, (column_list){own->shapes, own->count},
                                    span_from(buffer_span(&own->unread), own->used), most);
        if (own->batch_size ? columns->rows == most : columns->rows && total >= PACKED_BATCH_BYTES)
            return;
        buffer_drop_front(&own->unread, own->used);
        own->used = 0;
        char *room = buffer_reserve(&own->unread, PACKED_READ_BYTES);
        if (!buffer_ok(&own->unread, &own->error) ||
            !stream_read(own->pipe, room, PACKED_READ_BYTES, &got))
            return;
        own->unread.size += got;
    }
}

static void release_packed(void *context) {
    packed_batches *own = context;
    stream_close(own->pipe, NULL);
    buffer_free(&own->unread);
    let_go(own->arguments);
    free(own->shapes);
    free(own);
}

static PyObject *stream_of_packed(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *file = NULL;
    PyObject *shapes = NULL;
    long long batch_size = 0;
    int descriptor = PyArg_ParseTuple(arguments, "OO!L", &file, &PyTuple_Type, &shapes, &batch_size)
                         ? PyObject_AsFileDescriptor(file)
                         : -1;
    PyObject *capsule = descriptor >= 0 ? new_stream(NULL, NULL) : NULL;
    packed_batches *own = capsule ? calloc(1, sizeof *own) : NULL;
    if (own) {
        own->arguments = PyTuple_Pack(2, file, shapes);
        own->pipe = stream_of_descriptor(descriptor, "the records", &own->error);
        own->batch_size = batch_size;
        own->count = (size_t)PyTuple_Size(shapes);
        own->shapes = allocate(own->count, sizeof *own->shapes, &own->error);
        for (size_t i = 0; own->shapes && i < own->count; i++)
            if (!own->arguments || !PyArg_ParseTuple(PyTuple_GetItem(shapes, (Py_ssize_t)i), "ss",
                                                     &own->shapes[i].name, &own->shapes[i].format))
                fail_memory(&own->error);
        batch_maker maker = {
            {own->shapes, own->count}, fill_from_packed, release_packed, own, &own->error};
        if (batches_export(maker, PyCapsule_GetPointer(capsule, CAPSULE_NAME)))
            return capsule;
    }
    Py_DecRef(capsule);
    return PyErr_Occurred() ? NULL : PyErr_NoMemory();
}

static PyMethodDef functions[] = {
    {"new_stream", new_stream, METH_NOARGS, "A capsule with room for a stream."},
    {"address", address, METH_O, "Where a capsule's stream is."},
    {"move_stream", move_stream, METH_VARARGS, "Moves a capsule's stream to an address."},
    {"own_job", own_job, METH_O, "An object that frees the job at an address."},
    {"expect_rows", expect_rows, METH_VARARGS, "Tells a job the length of its only table."},
    {"memory_of", memory_of, METH_O, "The budget of a job that has run, in bytes."},
    {"lend", lend, METH_VARARGS, "Makes a job's stream fit for another library to read."},
    {"recall", recall, METH_NOARGS, "Ends the reading of lent streams by foreign threads."},
    {"forget_threads", forget_threads, METH_NOARGS, "For the child of a fork."},
    {"stream_of_list", stream_of_list, METH_O, "A column of the list's strings."},
    {"stream_of_numbers", stream_of_numbers, METH_O, "A column of the 8-byte numbers in bytes."},
    {"list_of_stream", list_of_stream, METH_O, "The strings of a column."},
    {"write_packed", write_packed, METH_VARARGS, "Makes the job at an address write packed rows."},
    {"stream_of_packed", stream_of_packed, METH_VARARGS, "The table of a file's packed rows."},
    {0}};

/* NOLINTBEGIN(bugprone-reserved-identifier): Python sets the name */
PyMODINIT_FUNC PyInit__core(void);
PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_core", .m_methods = functions};
    return PyModuleDef_Init(&definition);
}
/* NOLINTEND(bugprone-reserved-identifier) */
