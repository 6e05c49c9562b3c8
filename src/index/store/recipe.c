#include "index/store/recipe.h"

#include <inttypes.h>
#include <stdlib.h>

/* Indexes hold these lines, so --no-NAME stays "--NAME no", and an option for named fields is
 * listed for any source. */
static void add_option(printer *to, const option_row *which, span value, const source *of) {
    bool is_negated = span_starts(span_of(which->about.name), "no-");
    if (!value.size || !(which->acts == ON_NAMED_FIELDS || acts_on(which->acts, of)))
        return;
    print_format(to, "--%s ", which->about.name + (is_negated ? strlen("no-") : 0));
    for (value = is_negated ? span_of("no") : value; value.size; value = span_from(value, 1))
        buffer_append_byte(&to->text, (char)(is_line_end(*value.data) ? ' ' : *value.data));
    print(to, "\n");
}

/* It is never 0. Indexes hold it, so it must not change. */
static uint32_t selection_of(const job_options *options) {
    const read_options *reading = &options->reading;
    uint64_t numbers[] = {reading->max_ply, reading->min_elo, reading->take,
                          (uint64_t)hash_of(span_of(options->where ? options->where : ""))};
    return (uint32_t)XXH3_64bits(numbers, sizeof numbers) | 1;
}

bool recipe_fill(source_info *info, const source *of, fendex_job *job) {
    printer to = {0};
    char room[OPTION_VALUE_ROOM];
    print_format(&to, "bytes %" PRIu64 "\n",
                 info->slice ? (uint64_t)of->in.status.st_size : of->cut_offset);
    for (const option_row *each = OPTIONS; each->about.name; each++)
        add_option(&to, each, reading_value(each, job, &job->options.reading, room), of);
    buffer_append_byte(&to.text, '\0');
    info->recipe = to.text.data;
    info->selection = of->shape.is_empty ? 0 : selection_of(&job->options);
    info->stores_games = job->target.error && of->shape.has_games;
    return buffer_ok(&to.text, &job->error);
}

static span value_of(const char *recipe, const char *name) {
    for (span left = span_of(recipe ? recipe : ""); left.size;) {
        span line = span_trim(text_take_line(&left));
        span word = text_take_part(&line, " ");
        if (span_is(span_from(word, span_starts(word, "--") ? 2 : 0), name))
            return line;
    }
    return span_of("");
}

uint64_t recipe_number(const char *recipe, const char *name) {
    uint64_t number;
    return text_to_count(value_of(recipe, name), &number) ? number : 0;
}

static bool differ_in(const source_info *one, const source_info *other, const char *name) {
    return !span_equal(value_of(one->recipe, name), value_of(other->recipe, name));
}

static bool differ_by(const source_info *one, const source_info *other, option_effect least) {
    bool differs = false;
    for (const option_row *each = OPTIONS; each->about.name; each++)
        differs |= each->is_for_reading && each->effect >= least &&
                   differ_in(one, other, each->about.name);
    return differs && one->recipe && other->recipe;
}

bool recipes_are_equal(const source_info *one, const source_info *other) {
    return one->recipe && strlen(one->recipe) == strlen(other->recipe) &&
           !differ_in(one, other, "bytes") && !differ_by(one, other, CHANGES_VALUES);
}

bool recipes_give_other_records(const source_info *one, const source_info *other) {
    return differ_by(one, other, CHANGES_RECORDS) ||
           (one->stores_games != other->stores_games && one->recipe && other->recipe);
}

static bool selects_games(const source_info *of) {
    span text = value_of(of->recipe, "where");
    failure ignored = {0};
    char *terminated = allocate_text(&ignored, "%.*s", (int)text.size, text.data);
    where *expression = terminated ? where_parse(terminated, "where", &ignored) : NULL;
    bool is_of_game = expression && where_is_of_game(expression);
    where_free(expression);
    free(terminated);
    return is_of_game;
}

typedef enum { SAYS_NOTHING, OTHER_WHERE, SAME_WHERE, OTHER_GAMES, SAME_GAMES } likeness;

static likeness likeness_of(const source_info *held, const source_info *added) {
    if (!held->selection || !added->selection)
        return SAYS_NOTHING;
    bool is_alike = held->selection == added->selection;
    if (held->stores_games && added->stores_games)
        return is_alike && !differ_by(held, added, CHANGES_SELECTION) ? SAME_GAMES : OTHER_GAMES;
    if (is_alike)
        return SAME_WHERE;
    if (!held->recipe || !added->recipe)
        return held->stores_games || added->stores_games ? SAYS_NOTHING : OTHER_WHERE;
    if (!differ_in(held, added, "where"))
        return SAME_WHERE;
    const source_info *games = held->stores_games ? held : added;
    const source_info *other = held->stores_games ? added : held;
    return games->stores_games && !value_of(other->recipe, "where").size && selects_games(games)
               ? SAYS_NOTHING
               : OTHER_WHERE;
}

static void print_difference(printer *to, const source_info *own, const source_info *other) {
    size_t shown = 0;
    for (const option_row *each = OPTIONS; each->about.name; each++) {
        span value = value_of(own->recipe, each->about.name);
        if (each->effect == CHANGES_SELECTION && differ_in(own, other, each->about.name) &&
            (each->acts != ON_GAMES || (own->stores_games && other->stores_games)))
            print_format(to, "%s%s--%s%s%.*s", shown++ ? ", " : "", value.size ? "" : "no ",
                         each->about.name, value.size ? " " : "", (int)MIN(value.size, 200),
                         value.data);
    }
    buffer_append_byte(&to->text, '\0');
}

static bool fail_other_selection(const source_info *held, const source_info *added,
                                 failure *error) {
    static const char CURE[] = "give the same, or --as-is to add it all the same";
    if (!held->recipe || !added->recipe)
        return fail(error, FENDEX_BAD_USAGE,
                    "%s was read with another --max-ply, --take, --min-elo or --where than %s; %s",
                    held->path, added->path, CURE);
    printer both = {0};
    print_difference(&both, held, added);
    size_t second = both.text.size;
    print_difference(&both, added, held);
    if (buffer_ok(&both.text, error))
        fail(error, FENDEX_BAD_USAGE, "the index has %s with %s, and %s comes with %s; %s",
             held->path, both.text.data, added->path, both.text.data + second, CURE);
    buffer_free(&both.text);
    return false;
}

bool check_selection(const catalog *contents, uint64_t count, const source_info *added,
                     failure *error) {
    likeness best = SAYS_NOTHING;
    const source_info *nearest = NULL;
    for (uint64_t id = 1; id <= count && best < (added->stores_games ? SAME_GAMES : SAME_WHERE);
         id++) {
        const source_info *held = catalog_source(contents, id);
        likeness own = likeness_of(held, added);
        nearest = own > best ? held : nearest;
        best = MAX(best, own);
    }
    return (best != OTHER_WHERE && best != OTHER_GAMES) ||
           fail_other_selection(nearest, added, error);
}
