/* Every command, and what each takes. */
#include "base/nearest.h"
#include "base/text.h"
#include "commands/command.h"
#include "job/option_table.h"
#include "record/terms.h"

const char CLEANING[] = "Clean a database";
const char FINDING[] = "Find duplicates";
const char INDEXING[] = "Build an opening index and ask it";
const char CLUSTERING[] = "Steps of a build on a cluster";

/* In the order of help. */
static const command *const COMMANDS[] = {
    &DEDUP_COMMAND, &CONVERT_COMMAND, &CHECK_COMMAND,  &DUPES_COMMAND,  &STATS_COMMAND,
    &CANON_COMMAND, &INDEX_COMMAND,   &SERVE_COMMAND,  &LOOKUP_COMMAND, &GAMES_COMMAND,
    &TREE_COMMAND,  &COMPARE_COMMAND, &EXPORT_COMMAND, &MERGE_COMMAND,  &VERIFY_COMMAND,
    &SPLIT_COMMAND, &SEAL_COMMAND};

const fendex_command *fendex_command_at(size_t number) {
    return number < COUNT_OF(COMMANDS) ? &COMMANDS[number]->about : NULL;
}

bool fendex_command_takes(const fendex_command *about, const fendex_option *option) {
    const command *own = (const command *)about;
    if (own->refused_options && text_is_any(span_of(option->name), own->refused_options))
        return false;
    return text_is_any(span_of(option->name), own->options) ||
           option_is_shared((const option_row *)option, about->reads_records);
}

bool fendex_command_offers(const fendex_command *about, const fendex_option *option) {
    const command *own = (const command *)about;
    span name = span_of(option->name);
    /* An index has its own key options, and only checks that those given are the same. */
    const char *of_indexes = text_is_any(span_of(about->name), "lookup serve")
                                 ? "ep ignore symmetry"
                                 : "ep ignore symmetry chess960 skip-bad";
    return fendex_command_takes(about, option) &&
           !(own->idle_options && text_is_any(name, own->idle_options)) &&
           (about->reads_records || !text_is_any(name, of_indexes));
}

static bool takes_choice(const command *own, const fendex_option *option, size_t number) {
    if (strcmp(option->name, "format") == 0)
        return number <= own->last_format;
    if (strcmp(option->name, "take") == 0)
        return number < TAKE_MOVES || own->compares_games;
    /* A choice of --to is a form's name, and so a C string. */
    return strcmp(option->name, "to") != 0 ||
           own->writes(form_for_writing(fendex_option_choice(option, number).data)->writer);
}

fendex_text fendex_command_choice(const fendex_command *about, const fendex_option *option,
                                  size_t number) {
    span choice = span_of("");
    for (size_t i = 0;
         fendex_command_takes(about, option) && (choice = fendex_option_choice(option, i)).size;
         i++)
        if (takes_choice((const command *)about, option, i) && number-- == 0)
            break;
    return choice;
}

const char *fendex_term_at(size_t number) {
    return term_at(number) ? term_as_written(term_at(number)) : NULL;
}

const char *fendex_nearest_name(const fendex_command *about, fendex_text typed) {
    nearest_name nearest = nearest_to(typed);
    for (size_t i = 0; !about && fendex_command_at(i); i++)
        nearest_consider(&nearest, fendex_command_at(i)->name);
    for (size_t i = 0; about && fendex_option_at(i); i++)
        if (fendex_command_takes(about, fendex_option_at(i)))
            nearest_consider(&nearest, fendex_option_at(i)->name);
    return nearest.name;
}
