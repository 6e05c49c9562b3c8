#include "job/option_table.h"

#include "base/workers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define AT(member) .offset = offsetof(fendex_job, options.member)
#define READ(member) AT(reading.member), .is_for_reading = true
#define NOTED(member) .noted = offsetof(fendex_job, options.member)
#define SWITCH(member) .offset = offsetof(fendex_job, switches.member)

const job_options DEFAULT_OPTIONS = {.reading = {.max_ply = UNLIMITED},
                                     .places = UNLIMITED,
                                     .shard = NO_SHARD,
                                     .slice_size = 256 * MIB,
                                     .limit = UNLIMITED,
                                     .port = 8964,
                                     .format = NO_FORMAT};

/* The headings in help, in the order in which a record meets them. */
static const char READING[] = "Reading";
static const char SELECTING[] = "Selecting";
static const char COMPARING[] = "Comparing";
static const char ARRANGING[] = "Arranging";
static const char WRITING[] = "Writing";
static const char RUNNING[] = "Running";
static const char CLUSTERS[] = "Clusters";

static const char GAMES[] =
    "games: PGN, rows with moves and players or a result, or other rows with moves under --take";

/* clang-format off */
const option_row OPTIONS[] = {
    {{"from", "FORM", "the input's form (default: told from the content)", READING},
     FORM, READ(from)},
    {{"take", "all|start|end|moves|game", "what a game yields (default all; game where games are written)", READING},
     CHOICE, READ(take), NOTED(reading.has_take), .acts = ON_GAMES, .effect = CHANGES_SELECTION},
    {{"max-ply", "N", "read games only this far", READING},
     NUMBER, READ(max_ply), .acts = ON_GAMES, .effect = CHANGES_SELECTION, .meant_for = GAMES},
    {{"variations", NULL, "read side lines in every game, and not only in those without a result", READING},
     FLAG, READ(variations), .acts = ON_GAMES, .effect = CHANGES_RECORDS},
    {{"no-variations", NULL, "read main lines alone", READING},
     FLAG, READ(no_variations), .acts = ON_GAMES},
    {{"column", "NAME|N", "the column or JSON member with the FEN", READING},
     TEXT, READ(column), .acts = ON_COLUMNS, .effect = CHANGES_RECORDS, .meant_for = "CSV and JSON"},
    {{"label", "NAME|N|none", "the column, member, EPD opcode or PGN tag to label records with", READING},
     TEXT, READ(label)},
    {{"score", "NAME|N", "the column, member or opcode with the score", READING},
     TEXT, READ(score), .acts = ON_NAMED_FIELDS, .meant_for = "lines, CSV and JSON"},
    {{"result", "NAME|N", "the one with the result", READING},
     TEXT, READ(result), .acts = ON_NAMED_FIELDS, .meant_for = "lines, CSV and JSON"},
    {{"pov", "form|white|mover", "whose score and result text gives (default: told from the boards)", READING},
     CHOICE, READ(pov)},
    {{"unit", "auto|pawns|cp", "of the scores in text (default: told from the boards)", READING},
     CHOICE, READ(unit)},
    {{"assume", "FIELD=VALUE,...", "for a record that lacks one: result=0.5, score=0, move=quiet", READING},
     ASSUMPTION, READ(assumed)},
    {{"moves", "COLUMN", "the column of moves, unless it is called pgn, movetext or moves", READING},
     TEXT, READ(moves), .acts = ON_COLUMNS, .effect = CHANGES_RECORDS, .meant_for = "CSV and JSON"},
    {{"play", "N|all", "how many of them (default all; 1 for Lichess puzzles)", READING},
     NUMBER, READ(play), NOTED(reading.has_play), .acts = ON_NAMED_FIELDS, .effect = CHANGES_RECORDS,
     .meant_for = "a list of moves beside a FEN; a game has --max-ply and --take"},
    {{"letters", "KQRBN", "the king, queen, rook, bishop and knight of another language", READING},
     TEXT, READ(letters)},
    {{"standard", NULL, "it is no Chess960, whatever its castling rights suggest", READING},
     FLAG, READ(is_standard)},
    {{"strict", NULL, "reject what check calls an error", READING},
     FLAG, READ(strict)},
    {{"rejects", "FILE", "write the rejected records here, byte for byte", READING, true},
     TEXT, AT(rejects)},
    {{"names", "FILE", "a table of opening names; give the option once for each", READING}, INPUTS, AT(names)},

    {{"where", "EXPR", "only such records, as in 'pieces > 6 and not check'", SELECTING},
     EXPRESSION, READ(filter), .effect = CHANGES_SELECTION},
    {{"min-elo", "N", "only games where both players have this rating", SELECTING},
     NUMBER, READ(min_elo), .acts = ON_GAMES, .effect = CHANGES_SELECTION, .meant_for = GAMES},
    {{"exclude", "X", "drop the positions that are in the file or index X", SELECTING},
     INPUTS, AT(excluded)},
    {{"only", "X", "keep only the positions that are in X", SELECTING}, INPUTS, AT(only)},
    {{"only-new", NULL, "with --append, leave out the games and positions that it has", SELECTING},
     FLAG, AT(only_new)},
    {{"side", "white|black", "the games are this side's repertoire", SELECTING},
     CHOICE, AT(side), .least = SIDE_WHITE},
    {{"min-count", "N", "only positions that occur N times or more", SELECTING},
     NUMBER, AT(min_count), .least = 1, .selects = true},
    {{"places", "N", "list only N places of a position, the highest rated; 0 keeps no games", SELECTING},
     NUMBER, AT(places), .most = 10000},
    {{"conflicts", NULL, "only groups whose fields or labels disagree", SELECTING},
     FLAG, AT(conflicts), .selects = true},
    {{"limit", "N", "at most N positions, games, places or findings", SELECTING},
     NUMBER, AT(limit), .selects = true},

    {{"ep", "legal|pseudo|written", "when an en passant square stays (default legal)", COMPARING},
     KEY_RULE},
    {{"chess960", NULL, "K and Q name the outermost rook", COMPARING},
     KEY_RULE},
    {{"ignore", "ep|castling|turn", "leave these out of the key; commas join them", COMPARING},
     KEY_RULE},
    {{"symmetry", "flip|mirror|all|mover", "also match these images of a position", COMPARING},
     KEY_RULE},
    {{"near", "N", "also find positions that differ on up to N squares", COMPARING},
     NUMBER, AT(near), .least = 1, .most = 4, .selects = true},
    {{"by", "move|result|label|TERM", "records are repeats only if they are equal in that too", COMPARING},
     TEXT, AT(by), .selects = true},
    {{"keep", "first|last|max|min|notes|mean", "which repeat stays (default first; for games, notes)", COMPARING},
     CHOICE, AT(keep), NOTED(has_keep)},
    {{"fill", NULL, "take what a record lacks from its first repeat that has it", COMPARING},
     FLAG, AT(fill)},

    {{"sample", "N|P%", "keep that many records, chosen uniformly", ARRANGING}, AMOUNT, AT(sample)},
    {{"per", "game|position|TERM", "sample each game, or each value of a term; hold out by position", ARRANGING},
     TEXT, AT(per)},
    {{"shuffle", NULL, "write the records in a uniform order", ARRANGING}, FLAG, AT(shuffle)},
    {{"sort", "TERM|date", "in rising order of that; records without a value come last", ARRANGING},
     TEXT, AT(sort)},
    {{"reverse", NULL, "with --sort, in falling order", ARRANGING}, FLAG, AT(reverse)},
    {{"holdout", "FILE", "send a share of the games, or else of the positions, here", ARRANGING, true}, TEXT, AT(holdout)},
    {{"holdout-share", "P%", "that share (default 10%)", ARRANGING}, SHARE, AT(holdout_share)},
    {{"seed", "N", "for --sample, --shuffle and --holdout (default 0)", ARRANGING}, NUMBER, AT(seed)},
    {{"order", "id|count", "by id (default), or the most frequent first", ARRANGING},
     CHOICE, AT(order)},

    {{"output", "FILE", "write here; -o for short", WRITING, true}, TEXT, AT(output)},
    {{"format", "text|json|csv|html", "the report's format", WRITING}, CHOICE, AT(format)},
    {{"to", "FORM", "write this form", WRITING}, FORM_TO_WRITE, AT(to)},
    {{"columns", "NAME,...|all|none", "the other columns, opcodes or tags to carry along", WRITING},
     TEXT, AT(columns)},
    {{"castling", "key|xfen|shredder", "the letters of written castling rights", WRITING},
     CHOICE, AT(castling)},
    {{"cut", NULL, "write games only as far as --max-ply, and no shorter ones", WRITING},
     FLAG, AT(cut)},
    {{"fix", NULL, "rewrite placement, castling and en passant in their clean form", WRITING},
     FLAG, AT(fix)},
    {{"mark", NULL, "give records the skip mark in place of removing them", WRITING}, FLAG, AT(mark)},
    {{"removed", "FILE", "write the dropped records here", WRITING, true}, TEXT, AT(removed)},
    {{"hash", NULL, "put each key's hash and a tab before it", WRITING}, FLAG, AT(hash)},
    {{"aligned", NULL, "print an empty line for an input line without a key", WRITING},
     FLAG, AT(aligned)},
    {{"append", NULL, "add to an existing index", WRITING}, FLAG, AT(append)},
    {{"replace", NULL, "with --append, first take out what it holds under the same path", WRITING},
     FLAG, AT(replace)},
    {{"as-is", NULL, "add each input whole, whatever the index holds", WRITING}, FLAG, AT(as_is)},
    {{"shards", "N", "a folder of N index files, each with a range of the hash", WRITING},
     NUMBER, AT(shards), .least = 1, .most = SHARDS_MAX},
    {{"port", "N", "on 127.0.0.1; 0 takes a free one (default 8964)", WRITING},
     NUMBER, AT(port), .most = UINT16_MAX},

    {{"skip-bad", NULL, "exit 0 even if records were rejected", RUNNING},
     FLAG, AT(skip_bad)},
    {{"force", NULL, "replace existing files", RUNNING}, FLAG, AT(force)},
    {{"summary", "FILE", "write the totals as JSON; - is standard output", RUNNING, true},
     TEXT, AT(summary)},
    {{"threads", "N", "default: one for each core", RUNNING},
     NUMBER, AT(threads), .least = 1, .most = WORKERS_MAX},
    {{"memory", "SIZE", "the most to use, from 32M up (default: half of what there is)", RUNNING},
     SIZE, AT(memory), .least = MEMORY_FLOOR},
    {{"tmp", "DIR", "for spill files (default: beside the output, else $TMPDIR)", RUNNING},
     TEXT, AT(tmp)},
    {{"quiet", NULL, "no progress, notes or totals", RUNNING}, FLAG, AT(quiet)},
    {{"help", NULL, "show all options; -h shows the most used", RUNNING}, REQUEST},
    {{"version", NULL, "show the version and the kernel in use", RUNNING}, REQUEST},

    {{"slice", "TEXT", "read only a part of the file, as printed by split", CLUSTERS}, TEXT, AT(slice)},
    {{"part", NULL, "the input is one part of a build, and may be rejected whole", CLUSTERS},
     FLAG, AT(is_part)},
    {{"size", "SIZE", "about this many bytes in a slice (default 256M)", CLUSTERS},
     SIZE, AT(slice_size), .least = MIB},
    {{"shard", "I", "write only shard I, from 0, to the -o file", CLUSTERS},
     NUMBER, AT(shard), .most = SHARDS_MAX - 1},

    {{"count-positions", NULL, "fill the totals of canon and check as a summary needs them"},
     FLAG, SWITCH(count_positions)},
    {{"row-numbers", NULL, "dedup writes the numbers of a table's rows; see arrow.h"},
     FLAG, SWITCH(row_numbers)},
    {{"batch-size", "N", "the rows in each batch of a stream of records; see arrow.h"},
     NUMBER, SWITCH(batch_size), .least = 1},
    {{NULL}}
};
/* clang-format on */
_Static_assert(COUNT_OF(OPTIONS) <= OPTIONS_MAX, "raise OPTIONS_MAX");

const fendex_option *fendex_option_at(size_t number) {
    return number < COUNT_OF(OPTIONS) - 1 ? &OPTIONS[number].about : NULL;
}

bool option_is_shared(const option_row *which, bool reads_records) {
    return which->about.section == RUNNING || which->kind == KEY_RULE ||
           (reads_records && (which->is_for_reading || strcmp(which->about.name, "rejects") == 0));
}

/* `offset` is that of a member of the job's own read_options. */
static const void *member_of(const read_options *reading, size_t offset) {
    return (const char *)reading + (offset - offsetof(fendex_job, options.reading));
}

static bool is_noted(const option_row *which, const read_options *reading) {
    return which->is_for_reading && which->noted && *(const bool *)member_of(reading, which->noted);
}

static span assumption_text(const fields *assumed, char *room) {
    char *end = room;
    bool is_mate = assumed->has & HAS_MATE;
    if (assumed->has & HAS_RESULT)
        end += snprintf(end, 32, " result=%" PRIu64 "e-9",
                        (uint64_t)(fields_points(assumed) * WHOLE_POINT + 0.5));
    if (assumed->has & (HAS_SCORE | HAS_MATE))
        end += snprintf(end, 32, is_mate ? " score=#%d" : " score=%d",
                        is_mate ? assumed->mate : assumed->score);
    return span_trim(span_between(room, stpcpy(end, assumed->has & HAS_MOVE ? " move=quiet" : "")));
}

span reading_value(const option_row *which, const fendex_job *job, const read_options *reading,
                   char room[OPTION_VALUE_ROOM]) {
    if (!which->is_for_reading)
        return span_of("");
    const void *member = member_of(reading, which->offset);
    const char *text = NULL;
    if (which->kind == ASSUMPTION)
        return assumption_text(member, room);
    if (which->kind == CHOICE && *(const unsigned *)member)
        return fendex_option_choice(&which->about, *(const unsigned *)member);
    if (which->kind == NUMBER &&
        (is_noted(which, reading) ||
         memcmp(member, member_of(&DEFAULT_OPTIONS.reading, which->offset), sizeof(uint64_t)) != 0))
        return span_between(room, text_write_count(room, *(const uint64_t *)member));
    if (which->kind == FLAG && *(const bool *)member)
        text = "yes";
    if (which->kind == EXPRESSION)
        text = job->options.where;
    if (which->kind == TEXT || which->kind == FORM)
        text =
            member == &reading->label && reading->no_labels ? "none" : *(const char *const *)member;
    return span_of(text ? text : "");
}

bool reading_is_given(const option_row *which, const fendex_job *job, const read_options *reading) {
    return is_noted(which, reading) ||
           reading_value(which, job, reading, (char[OPTION_VALUE_ROOM]){0}).size;
}

static span form_choice(size_t number, bool is_written) {
    for (size_t i = 0; form_at(i); i++) {
        bool is_repeat = i && strcmp(form_at(i)->name, form_at(i - 1)->name) == 0;
        if (!is_repeat && (is_written ? form_at(i)->writer != NULL : form_at(i)->reader != NULL) &&
            number-- == 0)
            return span_of(form_at(i)->name);
    }
    return span_of("");
}

fendex_text fendex_option_choice(const fendex_option *about, size_t number) {
    const option_row *which = (const option_row *)about;
    if (which->kind == FORM || which->kind == FORM_TO_WRITE)
        return form_choice(number, which->kind == FORM_TO_WRITE);
    bool has_choices = about->value && (which->kind == CHOICE || which->kind == KEY_RULE);
    const char *at = has_choices ? about->value : "";
    for (; number && *at; number--) {
        at += strcspn(at, "|");
        at += *at == '|';
    }
    return (span){at, strcspn(at, "|")};
}

/* 512M, 1.5G, 2GiB. Units are powers of 1024. */
static bool parse_size(span text, uint64_t *size) {
    static const char *const UNITS[] = {"b", "k kb kib", "m mb mib", "g gb gib", "t tb tib"};
    size_t digits = strspn(text.data, "0123456789.");
    span unit = span_trim(span_from(text, digits));
    span written = span_head(text, digits);
    double number = text_take_number(&written, '.');
    if (!digits || written.size)
        return false;
    for (size_t power = 0; power < COUNT_OF(UNITS); power++, number *= 1024) {
        if (!unit.size || text_is_any(unit, UNITS[power])) {
            *size = (uint64_t)MIN(number, 1e18);
            return true;
        }
    }
    return false;
}

static bool set_number(const option_row *which, span value, uint64_t *field, failure *error) {
    uint64_t number = UNLIMITED;
    if (which->kind == SIZE) {
        if (!parse_size(value, &number) || number < which->least)
            return fail(error, FENDEX_BAD_USAGE,
                        "--%s takes a size such as 512M or 2G, at least %" PRIu64 "M, not '%s'",
                        which->about.name, which->least / MIB, value.data);
    } else if (!text_to_count(value, &number) &&
               !(span_is(value, "all") && strcmp(which->about.name, "play") == 0)) {
        return fail(error, FENDEX_BAD_USAGE, "--%s takes a whole number, not '%s'",
                    which->about.name, value.data);
    } else if (number < which->least || (which->most && number > which->most)) {
        bool is_low = number < which->least;
        return fail(error, FENDEX_BAD_USAGE, "--%s must be at %s %" PRIu64, which->about.name,
                    is_low ? "least" : "most", is_low ? which->least : which->most);
    }
    *field = number;
    return true;
}

static bool set_amount(const option_row *which, span value, amount *field, failure *error) {
    span left = value;
    uint64_t count;
    double number = text_take_number(&left, '.');
    *field = (amount){true, span_is(left, "%"), span_is(left, "%") ? number / 100 : number};
    if (field->is_share ? value.size > 1 && number <= 100
                        : which->kind == AMOUNT && text_to_count(value, &count))
        return true;
    return fail(error, FENDEX_BAD_USAGE, "--%s takes %sa share from 0%% to 100%%, not '%s'",
                which->about.name, which->kind == AMOUNT ? "a whole number or " : "", value.data);
}

/* A second expression must hold too. */
static void set_expression(fendex_job *job, const char *text) {
    where_free(job->filter);
    job->filter = where_parse(text, "where", &job->error);
    char *both = job->filter && job->options.where
                     ? allocate_text(&job->error, "(%s) and (%s)", job->options.where, text)
                     : NULL;
    if (both) {
        where_free(job->filter);
        job->filter = where_parse(both, "where", &job->error);
    }
    job->options.where = job_keep_text(job, both ? both : text);
    job->options.reading.filter = job->filter;
    job->options.reading.switches.keeps_all_moves |= where_has_term(job->filter, "plies");
    free(both);
}

static void set_assumption(span list, fields *assumed, failure *error) {
    while (list.size) {
        span value = text_take_part(&list, ",");
        span name = text_take_part(&value, "=");
        double number = 0;
        bool is_number = number_parse(value = span_trim(value), &number);
        if (span_is(name, "score"))
            assumed->has &= ~(unsigned)(HAS_SCORE | HAS_MATE);
        if (span_is(name, "move") && span_is(value, "quiet"))
            assumed->has |= HAS_MOVE;
        else if (span_is(name, "result") && is_number && number >= 0 && number <= 1)
            fields_set_points(assumed, number);
        else if (span_is(name, "result") ? !fields_read_result(assumed, value)
                                         : !span_is(name, "score") || span_find(value, '.') ||
                                               !fields_read_score(assumed, value, false))
            fail(error, FENDEX_BAD_USAGE,
                 "--assume takes a result from 0 to 1, a score in centipawns and a quiet move, as "
                 "in result=0.5,score=0,move=quiet; not '%s=%s'",
                 excerpt_of(name).text, excerpt_of(value).text);
    }
}

static bool find_choice(const option_row *which, span value, unsigned *number, failure *error) {
    char choices[256] = "";
    char *end = choices;
    span choice;
    for (*number = 0; (choice = fendex_option_choice(&which->about, *number)).size; ++*number) {
        if (span_equal(choice, value))
            return true;
        end = span_copy(span_copy(end, span_of(*number ? " " : "")), choice);
    }
    return fail(error, FENDEX_BAD_USAGE, "--%s takes one of: %s; not '%s'", which->about.name,
                choices, value.data);
}

static void set_option(fendex_job *job, const option_row *which, span value) {
    void *field = (char *)job + which->offset;
    failure *error = &job->error;
    unsigned choice = 0;
    if (which->kind == KEY_RULE) {
        rule key_option = rule_named(span_of(which->about.name));
        rules_set(&job->options.reading.rules, key_option, value, error);
        job->options.rules_given |= 1U << key_option;
    } else if ((which->kind == FLAG) != (value.size == 0)) {
        fail(error, FENDEX_BAD_USAGE, "--%s %s", which->about.name,
             value.size ? "takes no value" : "needs a value");
    } else if ((which->kind == CHOICE || which->kind == FORM || which->kind == FORM_TO_WRITE) &&
               !find_choice(which, value, &choice, error)) {
        return;
    } else if (which->kind == FLAG) {
        *(bool *)field = true;
    } else if (which->kind == CHOICE) {
        *(unsigned *)field = choice + (unsigned)which->least;
    } else if (which->kind == AMOUNT || which->kind == SHARE) {
        set_amount(which, value, field, error);
    } else if (which->kind == ASSUMPTION) {
        set_assumption(value, field, error);
    } else if (which->kind == EXPRESSION) {
        set_expression(job, value.data);
    } else if (which->kind == TEXT || which->kind == FORM || which->kind == FORM_TO_WRITE) {
        *(const char **)field = job_keep_text(job, value.data);
    } else if (which->kind == INPUTS) {
        input_list_add(field, value.data, (span){0}, error);
    } else {
        set_number(which, value, field, error);
    }
}

static void note_given(fendex_job *job, const option_row *which, span value) {
    if (!which->selects && !which->is_for_reading && which->kind != KEY_RULE)
        return;
    buffer_append(&job->given, span_of(job->given.size ? " --" : "--"));
    buffer_append(&job->given, span_of(which->about.name));
    buffer_append(&job->given, span_of(value.size ? " " : ""));
    buffer_append(&job->given, value);
    buffer_ok(&job->given, &job->error);
}

static const option_row *row_named(const char *name) {
    const option_row *which = OPTIONS;
    while (which->about.name && !span_is(span_of(name), which->about.name))
        which++;
    return which;
}

fendex_status fendex_job_set(fendex_job *job, const char *name, const char *value) {
    read_options *reading = &job->options.reading;
    span text = span_of(value ? value : "");
    const option_row *which = row_named(name);
    if (!which->about.name || which->kind == REQUEST) {
        fail(&job->error, FENDEX_BAD_USAGE, "there is no option '%s'", name);
        return job_status(job);
    }
    name = which->about.name;
    if (job->is_prepared &&
        (which->kind == SIZE || which->kind == EXPRESSION || strcmp(name, "threads") == 0))
        fail(&job->error, FENDEX_BAD_USAGE, "set '%s' before the job starts", name);
    else
        set_option(job, which, text);
    note_given(job, which, text);
    if (which->noted)
        *((bool *)job + which->noted) = true;
    if (reading->variations && reading->no_variations)
        fail(&job->error, FENDEX_BAD_USAGE, "give --variations or --no-variations, and not both");
    if (reading->is_standard && reading->rules.chess960)
        fail(&job->error, FENDEX_BAD_USAGE, "give --chess960 or --standard, and not both");
    if (reading->letters && !are_piece_letters(reading->letters))
        fail(&job->error, FENDEX_BAD_USAGE,
             "--letters takes five different ones, as in KDTLS, with commas between them if one is "
             "longer");

    if (strcmp(name, "label") == 0 && (reading->no_labels = strcmp(text.data, "none") == 0))
        reading->label = NULL;
    return job_status(job);
}

fendex_status fendex_job_add_table(fendex_job *job, const char *option_name, const char *name) {
    span mark = {TABLE_MARK, 0};
    if (!option_name)
        return job_add_input(job, name, mark);
    const option_row *which = row_named(option_name);
    if (which->kind == INPUTS)
        input_list_add((void *)((char *)job + which->offset), name, mark, &job->error);
    else
        fail(&job->error, FENDEX_BAD_USAGE, "--%s takes no table", option_name);
    return job_status(job);
}
