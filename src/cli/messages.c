#include "cli/messages.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#define REJECTIONS_SHOWN 10
#define PROGRESS_DELAY_MS 500
#define PROGRESS_STEP_MS 100

static printer errors;
static bool shows_progress;
static int64_t next_progress_ms;

printer *begin_message(void) {
    errors.stream = stderr;
    if (shows_progress)
        print(&errors, "\r\033[K");
    shows_progress = false;
    return &errors;
}

void say(const char *kind, const char *message) {
    printer *to = begin_message();
    print_format(to, "fendex: %s: ", kind);
    print_visible(to, text_of(message));
    print(to, "\n");
    print_flush(to);
}

void print_problem(printer *to, const fendex_problem *problem) {
    print_visible(to, text_of(problem->source));
    if (problem->line)
        print_format(to, ":%" PRIu64 ":%" PRIu64, problem->line, problem->column);
    print(to, problem->is_error ? ": error: " : ": warning: ");
    print_visible(to, text_of(problem->message));
    print_format(to, " [%s]", problem->code);
}

static void show_rejection(void *context, const fendex_problem *problem) {
    invocation *call = context;
    if (call->rejections_shown == REJECTIONS_SHOWN)
        return;
    call->rejections_shown++;
    printer *to = begin_message();
    print_problem(to, problem);
    print(to, "\n");
    print_flush(to);
}

static void show_notice(void *context, bool is_warning, const char *message) {
    if (is_warning || !((const invocation *)context)->quiet)
        say(is_warning ? "warning" : "note", message);
}

static int64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void show_progress(void *context, const char *stage, uint64_t done, uint64_t total) {
    (void)context;
    if (now_ms() < next_progress_ms)
        return;
    next_progress_ms = now_ms() + PROGRESS_STEP_MS;
    printer *to = begin_message();
    if (done <= total && total)
        print_format(to, "%s: %" PRIu64 "%%", stage, done * 100 / total);
    else
        print_format(to, "%s: %" PRIu64 " MB", stage, done / 1000000);
    print_flush(to);
    shows_progress = true;
}

void listen_to_job(invocation *call) {
    fendex_job_on_problem(call->job, show_rejection, call);
    fendex_job_on_notice(call->job, show_notice, call);
    next_progress_ms = now_ms() + PROGRESS_DELAY_MS;
    /* Data that streams to the same terminal would be broken up by it. */
    bool streams_to_terminal = call->command->streams && call->output &&
                               strcmp(call->output, "-") == 0 && isatty(STDOUT_FILENO);
    if (!call->quiet && isatty(STDERR_FILENO) && !streams_to_terminal)
        fendex_job_on_progress(call->job, show_progress, NULL);
}

void say_rejection_total(const invocation *call) {
    uint64_t total = fendex_job_rejections(call->job);
    printer *to = begin_message();
    if (total && (call->rejections_shown || call->command->writes_index)) {
        print(to, "fendex: ");
        print_counted(to, total, "record");
        print(to, " rejected");
        if (total > call->rejections_shown && call->rejections_shown)
            print_format(to, "; the first %d are shown, and --rejects FILE gets them all",
                         REJECTIONS_SHOWN);
        print(to, "\n");
    }
    print_flush(to);
}
