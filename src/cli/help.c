/* Help and completion, from the library's tables of commands and options. */
#include "cli/invocation.h"

#define MEANING_COLUMN 25
#define LINE_WIDTH 90

const fendex_command *command_named(const char *name) {
    size_t i = 0;
    while (fendex_command_at(i) && strcmp(fendex_command_at(i)->name, name) != 0)
        i++;
    return fendex_command_at(i);
}

const fendex_option *option_named(const char *name) {
    size_t i = 0;
    while (fendex_option_at(i) && strcmp(fendex_option_at(i)->name, name) != 0)
        i++;
    return fendex_option_at(i);
}

void print_overview(FILE *to) {
    fputs("fendex finds duplicate chess positions, however their FENs are spelled.\n\n"
          "  Clean a database:        fendex dedup train.csv -o clean.csv\n"
          "  Find duplicate puzzles:  fendex dupes puzzles.csv mates.pgn --take start\n"
          "  Build an opening index:  fendex index games.pgn -o openings.db\n\n"
          "Usage: fendex COMMAND [OPTION...] [INPUT...]\n",
          to);
    const char *group = NULL;
    const fendex_command *command;
    for (size_t i = 0; (command = fendex_command_at(i)); i++) {
        if (command->group != group)
            fprintf(to, "\n%s:\n", group = command->group);
        fprintf(to, "  %-8s %s\n", command->name, command->purpose);
    }
    fputs("\nAn input is a file, a folder or - with FEN or EPD lines, prose, CSV, JSON, PGN or an\n"
          "engine's training set, compressed or not. For Parquet, run 'python -m fendex'.\n"
          "'fendex COMMAND -h' shows examples, and 'fendex COMMAND --help' all its options.\n\n"
          "Exit status: 0 done; 1 done, with findings; 2 not done, and no file was changed.\n",
          to);
}

/* Adds a word to a list in the column of the meanings. `width` is 0 before the first. */
static void print_listed(fendex_text word, int *width) {
    if (!*width || *width + 1 + (int)word.size > LINE_WIDTH)
        *width = printf("\n%*s", MEANING_COLUMN + 1, "") - 1;
    *width += printf(" %.*s", (int)word.size, word.data);
}

static fendex_text choice_of(const fendex_command *command, const fendex_option *option,
                             size_t number) {
    return command ? fendex_command_choice(command, option, number)
                   : fendex_option_choice(option, number);
}

/* A few choices stand in the value's place, and many under the meaning. */
static void print_option(const fendex_command *command, const fendex_option *option,
                         bool lists_terms) {
    bool has_few =
        option->value && strchr(option->value, '|') && choice_of(command, option, 0).size;
    int width = printf("  --%s %s", option->name, option->value && !has_few ? option->value : "");
    fendex_text choice;
    for (size_t i = 0; has_few && (choice = choice_of(command, option, i)).size; i++)
        width += printf("%s%.*s", i ? "|" : "", (int)choice.size, choice.data);
    if (width >= MEANING_COLUMN)
        putchar('\n');
    printf("%*s%s", MEANING_COLUMN - (width < MEANING_COLUMN ? width : 0), "", option->meaning);
    width = 0;
    for (size_t i = 0; !has_few && (choice = choice_of(command, option, i)).size; i++)
        print_listed(choice, &width);
    for (size_t i = 0; lists_terms && option == option_named("where") && fendex_term_at(i); i++)
        print_listed((fendex_text){fendex_term_at(i), strlen(fendex_term_at(i))}, &width);
    putchar('\n');
}

static void print_introduction(const fendex_command *command) {
    printf("Usage: fendex %s %s\nExamples:\n", command->name, command->usage);
    for (const char *line = command->examples; *line; line += strcspn(line, "\n") + 1)
        printf("  %.*s\n", (int)strcspn(line, "\n"), line);
}

void print_short_help(const fendex_command *command) {
    print_introduction(command);
    puts("\nMost used options:");
    char name[32];
    int size;
    for (const char *at = command->usual_options; sscanf(at, "%31s%n", name, &size) == 1;
         at += size)
        print_option(command, option_named(name), false);
    printf("\n'fendex %s --help' shows all of them.\n", command->name);
}

void print_long_help(const fendex_command *command) {
    if (command)
        print_introduction(command);
    const char *section = NULL;
    const fendex_option *option;
    for (size_t i = 0; (option = fendex_option_at(i)); i++) {
        if (command ? !fendex_command_offers(command, option) : !option->section)
            continue;
        if (option->section != section)
            printf("\n%s:\n", section = option->section);
        print_option(command, option, true);
    }
}

void print_completions(const char *command_name, const char *option_word) {
    for (size_t i = 0; !command_name && fendex_command_at(i); i++)
        printf("%s:%s\n", fendex_command_at(i)->name, fendex_command_at(i)->purpose);
    const fendex_command *command = command_name ? command_named(command_name) : NULL;
    const fendex_option *option;
    for (size_t i = 0; command && (option = fendex_option_at(i)); i++) {
        if (!fendex_command_offers(command, option))
            continue;
        if (!option_word)
            printf("--%s:%s\n", option->name, option->meaning);
        if (!option_word || strncmp(option_word, "--", 2) != 0 ||
            strcmp(option_word + 2, option->name) != 0)
            continue;
        fendex_text choice;
        for (size_t n = 0; (choice = fendex_command_choice(command, option, n)).size; n++)
            printf("%.*s\n", (int)choice.size, choice.data);
    }
}
