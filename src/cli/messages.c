/* Everything that goes to standard error: errors, notes, rejections and progress. */
#include "cli/invocation.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#define REJECTIONS_SHOWN 10
#define PROGRESS_DELAY_MS 500
#define PROGRESS_STEP_MS 100
#define LINE_ROOM 8192

static bool shows_progress;
static int64_t next_progress_ms;

void say_text(fendex_text text) {
    if (shows_progress)
        console_write(STDERR_FILENO, "\r\033[K", 4);
    shows_progress = false;
    console_write(STDERR_FILENO, text.data, text.size);
}

static void say_line(char line[LINE_ROOM]) {
    size_t size = strlen(line);
    line[size] = '\n';
    say_text((fendex_text){line, size + 1});
}

void say(const char *kind, const char *message) {
    char line[LINE_ROOM];
    size_t size = (size_t)snprintf(line, sizeof line, "fendex: %s: ", kind);
    fendex_show_text(message, line + size, sizeof line - size);
    say_line(line);
}

static void show_rejection(void *context, const fendex_problem *problem) {
    invocation *call = context;
    /* Without --rejects, this is the only place where a command shows them. */
    if (call->rejections_shown == REJECTIONS_SHOWN &&
        fendex_command_takes(call->command, option_named("rejects")))
        return;
    call->rejections_shown++;
    char line[LINE_ROOM];
    fendex_show_problem(problem, line, sizeof line);
    say_line(line);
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

static void describe_progress(char *line, const char *stage, uint64_t done, uint64_t total,
                              double rate) {
    bool has_total = done <= total && total;
    line += sprintf(line, "%.40s: %" PRIu64 "%s", stage,
                    has_total ? done * 100 / total : done / 1000000, has_total ? "%" : " MB");
    if (rate <= 0)
        return;
    if (strcmp(stage, "reading") == 0)
        line += sprintf(line, ", %.1f MB/s", rate / 1e6);
    uint64_t left = has_total ? (uint64_t)((double)(total - done) / rate) + 1 : 0;
    if (has_total)
        sprintf(line, ", %" PRIu64 ":%02u:%02u left", left / 3600, (unsigned)(left / 60 % 60),
                (unsigned)(left % 60));
}

static void show_progress(void *context, const char *stage, uint64_t done, uint64_t total) {
    static struct {
        const char *stage;
        uint64_t done;
        int64_t ms;
    } start;
    (void)context;
    int64_t now = now_ms();
    if (stage != start.stage || done < start.done) {
        start.stage = stage;
        start.done = done;
        start.ms = now;
    }
    if (!*stage)
        say_text((fendex_text){"", 0});
    if (!*stage || now < next_progress_ms)
        return;
    next_progress_ms = now + PROGRESS_STEP_MS;
    char line[160];
    describe_progress(line, stage, done, total,
                      now - start.ms < PROGRESS_DELAY_MS
                          ? 0
                          : (double)(done - start.done) * 1000 / (double)(now - start.ms));
    say_text((fendex_text){line, strlen(line)});
    shows_progress = true;
}

void listen_to_job(invocation *call) {
    fendex_job_on_problem(call->job, show_rejection, call);
    fendex_job_on_notice(call->job, show_notice, call);
    next_progress_ms = now_ms() + PROGRESS_DELAY_MS;
    /* Data that streams to the same terminal would be broken up by it. */
    bool streams_to_terminal =
        call->command->streams && call->writes_to_standard_output && isatty(STDOUT_FILENO);
    if (!call->quiet && isatty(STDERR_FILENO) && !streams_to_terminal)
        fendex_job_on_progress(call->job, show_progress, NULL);
}

static char *write_thousands(char *to, uint64_t count) {
    if (count < 1000)
        return to + sprintf(to, "%" PRIu64, count);
    to = write_thousands(to, count / 1000);
    return to + sprintf(to, ",%03" PRIu64, count % 1000);
}

void say_rejection_total(const invocation *call) {
    uint64_t total = fendex_job_rejections(call->job);
    say_text((fendex_text){"", 0});
    if (!total || !(call->rejections_shown || call->command->writes_index))
        return;
    char line[LINE_ROOM];
    char *end = write_thousands(stpcpy(line, "fendex: "), total);
    end = stpcpy(end, total == 1 ? " record rejected" : " records rejected");
    if (total > call->rejections_shown && call->rejections_shown)
        sprintf(end, "; the first %d are shown, and --rejects FILE gets them all",
                REJECTIONS_SHOWN);
    say_line(line);
}
