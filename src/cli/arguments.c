/* The command line. */
#include "cli/invocation.h"
#include "cli/program.h"

#include <getopt.h>
#include <stdlib.h>

#define FIRST_LONG_OPTION 256
#define OPTIONS_MAX 96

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

static arguments_result refuse_option(const invocation *call, const char *word) {
    char complaint[256];
    const char *name = word + strspn(word, "-");
    int size = (int)strcspn(name, "=");
    const char *nearest = fendex_nearest_name(call->command, (fendex_text){name, (size_t)size});
    snprintf(complaint, sizeof complaint, "%s has no option %.*s%s", call->command->name,
             (int)(name - word) + (size < 100 ? size : 100), word,
             nearest ? "; the nearest is --" : "");
    return complain(call, complaint, nearest ? nearest : "");
}

static arguments_result refuse_command(const invocation *call, const char *word) {
    char complaint[256];
    const char *nearest = fendex_nearest_name(NULL, (fendex_text){word, strlen(word)});
    snprintf(complaint, sizeof complaint, "there is no command %.200s%s", word,
             nearest ? "; the nearest is " : "");
    return complain(call, complaint, nearest ? nearest : "");
}

static arguments_result take_option(invocation *call, const fendex_option *option,
                                    const char *value) {
    if (strcmp(option->name, "help") == 0) {
        print_long_help(call->command);
        return ARGUMENTS_ANSWERED;
    }
    if (strcmp(option->name, "version") == 0)
        return print_version();
    bool is_standard = option->names_output && value && strcmp(value, "-") == 0;
    call->standard_outputs += is_standard;
    call->quiet |= strcmp(option->name, "quiet") == 0;
    call->has_names |= strcmp(option->name, "names") == 0;
    if (strcmp(option->name, "output") == 0) {
        call->has_output = true;
        call->writes_to_standard_output = is_standard;
    }
    call->host->set(call->job, option->name, value);
    return ARGUMENTS_RUN;
}

/* Only one thing goes to standard output: the data, unless something else is sent there. */
static arguments_result route_output(invocation *call) {
    if (call->standard_outputs > 1)
        return complain(call, "only one output can be ", "-");
    if (!call->has_output && !call->standard_outputs && !call->command->writes_index)
        return take_option(call, option_named("output"), "-");
    return ARGUMENTS_RUN;
}

static arguments_result read_options(int count, char **words, invocation *call) {
    struct option table[OPTIONS_MAX + 1] = {{0}};
    size_t taken = 0;
    for (size_t i = 0; fendex_option_at(i) && taken < OPTIONS_MAX; i++) {
        const fendex_option *option = fendex_option_at(i);
        if (fendex_command_takes(call->command, option))
            table[taken++] = (struct option){option->name, option->value != NULL, NULL,
                                             FIRST_LONG_OPTION + (int)i};
    }
    for (int found; (found = getopt_long(count, words, ":o:hq", table, NULL)) != -1;) {
        if (found == ':')
            return complain(call, "a value must follow ", words[optind - 1]);
        if (found == '?' && optopt >= FIRST_LONG_OPTION)
            return complain(call, "no value may follow --",
                            fendex_option_at((size_t)optopt - FIRST_LONG_OPTION)->name);
        if (found == '?')
            return refuse_option(call,
                                 optopt ? (char[]){'-', (char)optopt, '\0'} : words[optind - 1]);
        if (found == 'h') {
            print_short_help(call->command);
            return ARGUMENTS_ANSWERED;
        }
        const fendex_option *option = found >= FIRST_LONG_OPTION
                                          ? fendex_option_at((size_t)found - FIRST_LONG_OPTION)
                                          : option_named(found == 'o' ? "output" : "quiet");
        if (!fendex_command_takes(call->command, option))
            return refuse_option(call, "-o");
        arguments_result result = take_option(call, option, optarg);
        if (result != ARGUMENTS_RUN)
            return result;
    }
    return route_output(call);
}

static arguments_result add_operands(invocation *call, int count, char **operands) {
    const fendex_command *command = call->command;
    if (!count && call->has_names)
        return ARGUMENTS_RUN;
    if (!count && !command->inputs_default_to_stdin)
        return complain(call,
                        command->reads_records ? "name an input, or - for standard input"
                                               : "name an index",
                        "");
    if (count > 1 && command->takes_one_operand)
        return complain(call, "one input is enough; also given: ", operands[1]);
    if (!count)
        fendex_job_add_input(call->job, "-");
    for (int i = 0; i < count; i++)
        (i && command->takes_queries ? fendex_job_add_query : fendex_job_add_input)(call->job,
                                                                                    operands[i]);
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
    if (strcmp(first, "--complete") == 0) {
        print_completions(count > 2 ? words[2] : NULL, count > 3 ? words[3] : NULL);
        return ARGUMENTS_ANSWERED;
    }
    const char *name = wants_help ? words[2] : first;
    if (!(call->command = command_named(name)) && !(wants_help && strcmp(name, "options") == 0))
        return refuse_command(call, name);
    if (wants_help)
        return take_option(call, option_named("help"), NULL);
    arguments_result result = read_options(count - 1, words + 1, call);
    return result == ARGUMENTS_RUN ? add_operands(call, count - 1 - optind, words + 1 + optind)
                                   : result;
}
