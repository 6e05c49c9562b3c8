/* `check` and `verify`, which both list problems. */
#include "cli/messages.h"

#include <inttypes.h>

#define CODES_MAX 32

typedef struct {
    invocation *call;
    size_t code_count;
    struct {
        const char *code;
        uint64_t count;
    } codes[CODES_MAX];
} problem_list;

/* True for the first problem with its code. */
static bool count_code(problem_list *list, const fendex_problem *problem) {
    size_t number = 0;
    while (number < list->code_count && strcmp(list->codes[number].code, problem->code) != 0)
        number++;
    if (number == CODES_MAX)
        return false;
    list->code_count += number == list->code_count;
    list->codes[number].code = problem->code;
    return list->codes[number].count++ == 0;
}

static void print_json(printer *to, const fendex_problem *problem) {
    print(to, "{\"source\":");
    print_json_string(to, text_of(problem->source));
    print_format(to,
                 ",\"line\":%" PRIu64 ",\"column\":%" PRIu64
                 ",\"severity\":\"%s\",\"code\":\"%s\",\"message\":",
                 problem->line, problem->column, problem->is_error ? "error" : "warning",
                 problem->code);
    print_json_string(to, text_of(problem->message));
    print(to, ",\"hint\":");
    print_json_string(to, text_of(problem->hint));
    print(to, "}");
}

static void show_problem(void *context, const fendex_problem *problem) {
    problem_list *list = context;
    printer *to = &list->call->out;
    list->call->has_findings = true;
    bool is_first = count_code(list, problem);
    if (list->call->format == FORMAT_JSON) {
        print_json(to, problem);
    } else {
        print_problem(to, problem);
        if (is_first)
            print_format(to, "\n  hint: %s", problem->hint);
    }
    print(to, "\n");
}

static void print_totals(printer *to, const problem_list *list) {
    const fendex_job *job = list->call->job;
    print(to, list->code_count ? "\n" : "");
    for (size_t i = 0; i < list->code_count; i++) {
        print_count(to, list->codes[i].count, 9);
        print_format(to, "  %s\n", list->codes[i].code);
    }
    print(to, "checked ");
    print_counted(to, fendex_job_total(job, "records") + fendex_job_rejections(job), "record");
    print(to, ": ");
    print_counted(to, fendex_job_total(job, "errors"), "error");
    print(to, ", ");
    print_counted(to, fendex_job_total(job, "warnings"), "warning");
    print(to, "\n");
    if (fendex_job_total(job, "ep_unused")) {
        print_counted(to, fendex_job_total(job, "ep_unused"), "en passant square");
        print(to, " that no pawn can use; that is valid FEN, but hides duplicates\n");
    }
}

static void list_problems(invocation *call, fendex_status (*find)(fendex_job *job)) {
    problem_list list = {.call = call};
    fendex_job_on_problem(call->job, show_problem, &list);
    if (open_report(call) && find(call->job) == FENDEX_OK && open_report(call) &&
        call->format == FORMAT_TEXT && !call->quiet)
        print_totals(&call->out, &list);
    fendex_job_on_problem(call->job, NULL, NULL);
}

static void run_check(invocation *call) {
    list_problems(call, fendex_check);
}

const command CHECK_COMMAND = {
    .name = "check",
    .purpose = "say what is wrong with each record",
    .usage = "INPUT...\n\nPrints an error for a record that cannot be read or that no game can "
             "reach, and a\n"
             "warning for one that was probably mistyped. --format is text or json.\n",
    .options = " output format ",
    .last_format = FORMAT_JSON,
    .reads_records = true,
    .streams = true,
    .run = run_check,
};

static void run_verify(invocation *call) {
    list_problems(call, fendex_verify);
}

const command VERIFY_COMMAND = {
    .name = "verify",
    .purpose = "check an index for damage",
    .usage = "DB\n\nChecks the file, every id and spelling against its key, and every count.\n"
             "--format is text or json.\n",
    .options = " output format ",
    .last_format = FORMAT_JSON,
    .run = run_verify,
};
