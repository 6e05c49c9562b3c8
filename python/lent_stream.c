#include "lent_stream.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>

#define POLL_NS 20000000L
#define NS_A_SECOND 1000000000L

typedef struct ArrowArrayStream arrow_stream;

typedef struct {
    arrow_stream inner; /* released early by an interrupt */
    fendex_job *job;
    PyObject *owner;
} lent_stream;

/* ---- Foreign threads ---- */

/* A thread that asks for the interpreter's lock during shutdown never returns, and the pool that it
 * belongs to then waits for it forever. So those that are not Python's are counted in and out. */
static atomic_int foreign_visits;
static atomic_bool is_exiting;

typedef struct {
    bool is_foreign;
    PyGILState_STATE held;
} visit;

/* Takes the interpreter's lock, unless it is too late for that. */
static bool visit_begin(visit *own) {
    own->is_foreign = !PyGILState_GetThisThreadState();
    foreign_visits += own->is_foreign;
    if (own->is_foreign && is_exiting) {
        foreign_visits--;
        return false;
    }
    own->held = PyGILState_Ensure();
    return true;
}

static void visit_end(visit own) {
    PyGILState_Release(own.held);
    foreign_visits -= own.is_foreign;
}

void lent_streams_recall(void) {
    is_exiting = true;
    PyThreadState *paused = PyEval_SaveThread();
    while (foreign_visits)
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    PyEval_RestoreThread(paused);
}

void lent_streams_forget_threads(void) {
    foreign_visits = 0;
}

/* ---- Ctrl-C ---- */

/* Python's handler only leaves a note for the main thread's next line of Python, which cannot come
 * while that thread waits for a batch. So this one stands in for it during a read. */
static atomic_uint interrupts;
/* The interpreter's lock guards these two. */
static int listeners;
static struct sigaction displaced;

static void count_interrupt(int number) {
    interrupts++;
    PyErr_SetInterruptEx(number);
}

static void start_listening(void) {
    struct sigaction found;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = count_interrupt}, &found);
    if (found.sa_handler != count_interrupt)
        displaced = found;
    listeners++;
}

static void stop_listening(void) {
    struct sigaction found;
    sigaction(SIGINT, NULL, &found);
    if (--listeners == 0 && found.sa_handler == count_interrupt)
        sigaction(SIGINT, &displaced, NULL);
}

static PyObject *held_exception[3];

static int raise_held(void *nothing) {
    (void)nothing;
    PyErr_Restore(held_exception[0], held_exception[1], held_exception[2]);
    held_exception[0] = NULL;
    return -1;
}

/* An exception cannot pass through the reader, so it is raised when Python runs again. Closing a
 * table may run Python too, which would swallow it, so that comes first. */
static void end_and_raise_later(lent_stream *lent) {
    PyObject *raised[3];
    PyErr_Fetch(&raised[0], &raised[1], &raised[2]);
    fendex_job_cancel(lent->job);
    lent->inner.release(&lent->inner);
    PyErr_Restore(raised[0], raised[1], raised[2]);
    if (!held_exception[0] && Py_AddPendingCall(raise_held, NULL) == 0)
        PyErr_Fetch(&held_exception[0], &held_exception[1], &held_exception[2]);
    PyErr_Clear();
}

/* ---- Reading ---- */

typedef struct {
    fendex_job *job;
    bool is_foreign;
    bool heeds_ctrl_c;
    unsigned earlier_interrupts;
    sem_t done;
} watch;

static bool is_interrupted(const watch *own) {
    return own->heeds_ctrl_c && interrupts != own->earlier_interrupts;
}

static void *cancel_when_due(void *context) {
    watch *own = context;
    struct timespec until;
    do {
        if (is_interrupted(own) || (own->is_foreign && is_exiting))
            fendex_job_cancel(own->job);
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + POLL_NS) / NS_A_SECOND;
        until.tv_nsec = (until.tv_nsec + POLL_NS) % NS_A_SECOND;
    } while (sem_timedwait(&own->done, &until) != 0);
    return NULL;
}

/* A batch may take any time. The work stays on the caller's thread, which a table may depend on. */
static int read_watched(lent_stream *lent, watch *own, struct ArrowArray *into) {
    PyThreadState *paused = PyEval_SaveThread();
    pthread_t watcher;
    sem_init(&own->done, 0, 0);
    bool is_watched = pthread_create(&watcher, NULL, cancel_when_due, own) == 0;
    int code = lent->inner.get_next(&lent->inner, into);
    sem_post(&own->done);
    if (is_watched)
        pthread_join(watcher, NULL);
    sem_destroy(&own->done);
    PyEval_RestoreThread(paused);
    return code;
}

static int read_heeding_signals(lent_stream *lent, bool is_foreign, struct ArrowArray *into) {
    /* Ctrl-C is not for Python's other threads, but a foreign one may work for the main one. */
    bool is_main = gettid() == getpid();
    PyObject *answer = PyObject_CallMethod(lent->owner, "heeds_ctrl_c", NULL);
    watch own = {lent->job, is_foreign, answer == Py_True && (is_main || is_foreign), interrupts};
    if (own.heeds_ctrl_c)
        start_listening();
    int code = answer && PyErr_CheckSignals() == 0 ? read_watched(lent, &own, into) : EINTR;
    if (own.heeds_ctrl_c)
        stop_listening();
    Py_DecRef(answer);
    if (!code && !into->release) {
        Py_DecRef(PyObject_CallMethod(lent->owner, "end", NULL));
        code = PyErr_Occurred() || fendex_job_status(lent->job) != FENDEX_OK ? EIO : 0;
    }
    /* The Python that reads a table may have taken the interrupt, and made it a mere failure. */
    if (is_main && is_interrupted(&own) && !PyErr_Occurred())
        PyErr_SetInterrupt();
    if (code && (PyErr_Occurred() || PyErr_CheckSignals() != 0))
        end_and_raise_later(lent);
    return code;
}

static int get_next(arrow_stream *self, struct ArrowArray *into) {
    lent_stream *lent = self->private_data;
    visit own;
    if (!lent->inner.release || !visit_begin(&own)) {
        fendex_job_cancel(lent->job);
        return EINTR;
    }
    int code = read_heeding_signals(lent, own.is_foreign, into);
    visit_end(own);
    return code;
}

static int get_schema(arrow_stream *self, struct ArrowSchema *into) {
    lent_stream *lent = self->private_data;
    return lent->inner.release ? lent->inner.get_schema(&lent->inner, into) : EINTR;
}

static const char *get_last_error(arrow_stream *self) {
    lent_stream *lent = self->private_data;
    bool has_failed = lent->inner.release && fendex_job_status(lent->job) != FENDEX_CANCELLED;
    return has_failed ? lent->inner.get_last_error(&lent->inner) : "interrupted";
}

/* What is left when the interpreter ends goes with the process. */
static void release(arrow_stream *self) {
    lent_stream *lent = self->private_data;
    visit own;
    if (Py_IsInitialized() && visit_begin(&own)) {
        PyThreadState *paused = PyEval_SaveThread();
        if (lent->inner.release)
            lent->inner.release(&lent->inner);
        PyEval_RestoreThread(paused);
        Py_DecRef(lent->owner);
        visit_end(own);
    }
    free(lent);
    self->release = NULL;
}

bool lent_stream_wrap(arrow_stream *stream, fendex_job *job, PyObject *owner) {
    lent_stream *lent = malloc(sizeof *lent);
    if (lent) {
        *lent = (lent_stream){*stream, job, Py_NewRef(owner)};
        *stream = (arrow_stream){get_schema, get_next, get_last_error, release, lent};
    }
    return lent != NULL;
}
