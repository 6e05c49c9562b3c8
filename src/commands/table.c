/* Every command. */
#include "base/text.h"
#include "commands/command.h"
#include "pipeline/options.h"

static const command *const COMMANDS[] = {
    &INDEX_COMMAND, &DUPES_COMMAND, &CANON_COMMAND,  &DEDUP_COMMAND, &CONVERT_COMMAND,
    &CHECK_COMMAND, &STATS_COMMAND, &LOOKUP_COMMAND, &GAMES_COMMAND, &EXPORT_COMMAND,
    &SERVE_COMMAND, &MERGE_COMMAND, &VERIFY_COMMAND, &SPLIT_COMMAND, &SEAL_COMMAND};

const fendex_command *fendex_command_at(size_t number) {
    return number < COUNT_OF(COMMANDS) ? &COMMANDS[number]->about : NULL;
}

bool fendex_command_takes(const fendex_command *about, const fendex_option *option) {
    if (text_is_any(span_of(option->name), ((const command *)about)->options))
        return true;
    return option->section == KEY_OPTIONS || option->section == COMMON_OPTIONS ||
           (option->section == INPUT_OPTIONS && about->reads_records);
}
