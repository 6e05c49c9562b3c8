/* A job's options by name. */
#include "base/text.h"
#include "base/workers.h"
#include "pipeline/job.h"

#include <inttypes.h>

typedef enum { FLAG, TEXT, PATHS, NUMBER, SIZE, CHOICE } option_kind;

typedef struct {
    const char *name;
    option_kind kind;
    size_t offset;
    uint64_t least;
    uint64_t most;       /* 0 where there is no limit */
    const char *choices; /* for TEXT, what it may be; for CHOICE, in the order of its enum */
} option;

#define AT(member) .offset = offsetof(job_options, member)

static const option OPTIONS[] = {
    {"from", TEXT, AT(reading.from), .choices = "lines csv json plain pgn"},
    {"column", TEXT, AT(reading.column)},
    {"label", TEXT, AT(reading.label)},
    {"moves", TEXT, AT(reading.moves)},
    {"play", NUMBER, AT(reading.play)},
    {"max-ply", NUMBER, AT(reading.max_ply)},
    {"min-elo", NUMBER, AT(reading.min_elo)},
    {"variations", FLAG, AT(reading.variations)},
    {"strict", FLAG, AT(reading.strict)},
    {"output", TEXT, AT(output)},
    {"tmp", TEXT, AT(tmp)},
    {"rejects", TEXT, AT(rejects)},
    {"removed", TEXT, AT(removed)},
    {"slice", TEXT, AT(slice)},
    {"exclude", PATHS, AT(excluded)},
    {"only", PATHS, AT(only)},
    {"threads", NUMBER, AT(threads), .least = 1, .most = WORKERS_MAX},
    {"memory", SIZE, AT(memory), .least = MEMORY_FLOOR},
    {"shards", NUMBER, AT(shards), .least = 1, .most = SHARDS_MAX},
    {"shard", NUMBER, AT(shard), .most = SHARDS_MAX - 1},
    {"size", SIZE, AT(slice_size), .least = MIB},
    {"limit", NUMBER, AT(limit)},
    {"min-count", NUMBER, AT(min_count), .least = 1},
    {"keep", CHOICE, AT(keep), .choices = "first last max min"},
    {"order", CHOICE, AT(order), .choices = "id count"},
    {"force", FLAG, AT(force)},
    {"append", FLAG, AT(append)},
    {"part", FLAG, AT(is_part)},
    {"skip-bad", FLAG, AT(skip_bad)},
    {"fix", FLAG, AT(fix)},
    {"hash", FLAG, AT(hash)},
    {"conflicts", FLAG, AT(conflicts)},
    {"count-positions", FLAG, AT(count_positions)},
};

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

static bool set_number(const option *which, span value, uint64_t *field, failure *error) {
    uint64_t number = UNLIMITED;
    if (which->kind == SIZE) {
        if (!parse_size(value, &number) || number < which->least)
            return fail(error, FENDEX_BAD_USAGE,
                        "--%s takes a size such as 512M or 2G, at least %" PRIu64 "M, not '%s'",
                        which->name, which->least / MIB, value.data);
    } else if (!text_to_count(value, &number) &&
               !(span_is(value, "all") && strcmp(which->name, "play") == 0)) {
        return fail(error, FENDEX_BAD_USAGE, "--%s takes a whole number, not '%s'", which->name,
                    value.data);
    } else if (number < which->least || (which->most && number > which->most)) {
        bool is_low = number < which->least;
        return fail(error, FENDEX_BAD_USAGE, "--%s must be at %s %" PRIu64, which->name,
                    is_low ? "least" : "most", is_low ? which->least : which->most);
    }
    *field = number;
    return true;
}

static bool find_choice(const option *which, span value, unsigned *number, failure *error) {
    span choices = span_of(which->choices);
    for (*number = 0; choices.size; ++*number)
        if (span_equal(text_take_word(&choices), value))
            return true;
    return fail(error, FENDEX_BAD_USAGE, "--%s takes one of: %s; not '%s'", which->name,
                which->choices, value.data);
}

static void set_option(fendex_job *job, const option *which, span value) {
    void *field = (char *)&job->options + which->offset;
    failure *error = &job->error;
    unsigned choice = 0;
    if ((which->kind == FLAG) != (value.size == 0))
        fail(error, FENDEX_BAD_USAGE, "--%s %s", which->name,
             value.size ? "takes no value" : "needs a value");
    else if (which->choices && !find_choice(which, value, &choice, error))
        return;
    else if (which->kind == FLAG)
        *(bool *)field = true;
    else if (which->kind == CHOICE)
        *(unsigned *)field = choice;
    else if (which->kind == TEXT)
        *(const char **)field = job_keep_text(job, value.data);
    else if (which->kind == PATHS)
        path_list_add(field, allocate_text(error, "%s", value.data), error);
    else
        set_number(which, value, field, error);
}

fendex_status fendex_job_set(fendex_job *job, const char *name, const char *value) {
    read_options *reading = &job->options.reading;
    span text = span_of(value ? value : "");
    rule key_option = rule_named(span_of(name));
    const option *which = OPTIONS;
    while (which < OPTIONS + COUNT_OF(OPTIONS) && strcmp(which->name, name) != 0)
        which++;
    if (key_option != RULE_COUNT) {
        rules_set(&reading->rules, key_option, text, &job->error);
        job->options.rules_given |= 1U << key_option;
    } else if (which == OPTIONS + COUNT_OF(OPTIONS)) {
        fail(&job->error, FENDEX_BAD_USAGE, "there is no option '%s'", name);
    } else if (job->is_prepared && (which->kind == SIZE || strcmp(name, "threads") == 0)) {
        fail(&job->error, FENDEX_BAD_USAGE, "set '%s' before the job starts", name);
    } else {
        set_option(job, which, text);
    }
    reading->has_play |= strcmp(name, "play") == 0;
    if (strcmp(name, "label") == 0 && (reading->no_labels = strcmp(text.data, "none") == 0))
        reading->label = NULL;
    return job_status(job);
}
