#include "cli/arguments.h"

#include "cli/help.h"
#include "cli/messages.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>

#define FIRST_LONG_OPTION 256

static arguments_result complain(const invocation *call, const char *complaint, const char *word) {
    char message[512];
    snprintf(message, sizeof message, "%s%.200s; see 'fendex %s%s--help'", complaint, word,
             call->command ? call->command->name : "", call->command ? " " : "");
    say("error", message);
    return ARGUMENTS_BAD;
}

static arguments_result print_version(void) {
    if (!fendex_kernel()) {
        char message[256];
        snprintf(message, sizeof message, "FENDEX_KERNEL=%s names no kernel that this CPU can run",
                 getenv("FENDEX_KERNEL"));
        say("error", message);
        return ARGUMENTS_BAD;
    }
    printf("fendex %s (kernel: %s)\n", fendex_version(), fendex_kernel());
    return ARGUMENTS_ANSWERED;
}

static const char *const FORMAT_NAMES[] = {"text", "json", "csv", "html"};

static arguments_result set_format(invocation *call, const char *value) {
    call->has_format = true;
    for (call->format = FORMAT_TEXT; call->format <= call->command->last_format; call->format++)
        if (strcmp(value, FORMAT_NAMES[call->format]) == 0)
            return ARGUMENTS_RUN;
    return complain(call, "--format cannot be ", value);
}

static void take_format_from_name(invocation *call) {
    for (report_format format = FORMAT_JSON; format <= FORMAT_HTML; format++) {
        char pattern[32];
        snprintf(pattern, sizeof pattern, "*.%s?(l)?(.gz|.zst)", FORMAT_NAMES[format]);
        if (format <= call->command->last_format &&
            fnmatch(pattern, call->output, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            call->format = format;
    }
}

static arguments_result take_option(invocation *call, const char *name, const char *value) {
    if (!takes_option(call->command, name))
        return complain(call, "this command has no option --", name);
    if (strcmp(name, "help") == 0) {
        print_command_help(call->command);
        return ARGUMENTS_ANSWERED;
    }
    if (strcmp(name, "version") == 0)
        return print_version();
    if (strcmp(name, "format") == 0)
        return set_format(call, value);
    call->skip_bad |= strcmp(name, "skip-bad") == 0;
    call->has_limit |= strcmp(name, "limit") == 0;
    if (strcmp(name, "quiet") == 0)
        call->quiet = true;
    else if (strcmp(name, "summary") == 0)
        call->summary = value;
    else if (strcmp(name, "output") == 0)
        call->output = value;
    else
        fendex_job_set(call->job, name, value);
    return ARGUMENTS_RUN;
}

static bool is_standard(const char *path) {
    return path && strcmp(path, "-") == 0;
}

/* Only one thing goes to standard output: the data, unless something else is sent there. */
static arguments_result route_output(invocation *call, int standard_users) {
    standard_users += is_standard(call->summary) + is_standard(call->output);
    if (standard_users > 1)
        return complain(call, "only one output can be ", "-");
    call->has_standard_output_taken = standard_users > 0;
    if (!call->output && !standard_users && !call->command->writes_index)
        call->output = "-";
    if (call->output)
        fendex_job_set(call->job, "output", call->output);
    if (call->output && !call->has_format)
        take_format_from_name(call);
    if (call->summary)
        fendex_job_set(call->job, "count-positions", NULL);
    return ARGUMENTS_RUN;
}

static arguments_result read_options(int count, char **words, invocation *call) {
    struct option table[OPTIONS_MAX] = {{0}};
    for (int i = 0; OPTIONS[i].name; i++)
        table[i] =
            (struct option){OPTIONS[i].name, OPTIONS[i].value != NULL, NULL, FIRST_LONG_OPTION + i};
    int standard_users = 0;
    for (int found; (found = getopt_long(count, words, ":o:hq", table, NULL)) != -1;) {
        char letter[] = {'-', (char)optopt, '\0'};
        if (found == ':')
            return complain(call, "a value must follow ", words[optind - 1]);
        if (found == '?')
            return complain(call, "cannot read the option ",
                            optopt > 0 && optopt < FIRST_LONG_OPTION ? letter : words[optind - 1]);
        const char *name = found == 'o'   ? "output"
                           : found == 'h' ? "help"
                           : found == 'q' ? "quiet"
                                          : OPTIONS[found - FIRST_LONG_OPTION].name;
        standard_users +=
            is_standard(optarg) && (strcmp(name, "rejects") == 0 || strcmp(name, "removed") == 0);
        arguments_result result = take_option(call, name, optarg);
        if (result != ARGUMENTS_RUN)
            return result;
    }
    call->operands = words + optind;
    call->operand_count = (size_t)(count - optind);
    return route_output(call, standard_users);
}

static arguments_result add_inputs(invocation *call) {
    if (!call->operand_count && !call->command->inputs_default_to_stdin)
        return complain(call,
                        call->command->reads_records ? "name an input, or - for standard input"
                                                     : "name an index",
                        "");
    if (call->operand_count > 1 && call->command->takes_one_operand)
        return complain(call, "one input is enough; also given: ", call->operands[1]);
    if (!call->operand_count)
        fendex_job_add_input(call->job, "-");
    for (size_t i = 0; i < (call->command->takes_queries ? 1 : call->operand_count); i++)
        fendex_job_add_input(call->job, call->operands[i]);
    return ARGUMENTS_RUN;
}

arguments_result read_arguments(int count, char **words, invocation *call) {
    const char *first = count > 1 ? words[1] : "";
    bool wants_help =
        strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0;
    if (count < 2 || (wants_help && count == 2)) {
        print_overview(wants_help ? stdout : stderr);
        return wants_help ? ARGUMENTS_ANSWERED : ARGUMENTS_BAD;
    }
    if (strcmp(first, "--version") == 0)
        return print_version();
    const char *name = wants_help ? words[2] : first;
    for (const command *const *each = COMMANDS; *each; each++)
        if (strcmp((*each)->name, name) == 0)
            call->command = *each;
    if (!call->command)
        return complain(call, "there is no command ", name);
    if (wants_help)
        return take_option(call, "help", "");
    arguments_result result = read_options(count - 1, words + 1, call);
    return result == ARGUMENTS_RUN ? add_inputs(call) : result;
}
