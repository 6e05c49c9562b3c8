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
static uint32_t selection_of(uint64_t max_ply, uint64_t min_elo, unsigned take, span expression) {
    uint64_t numbers[] = {max_ply, min_elo, take, (uint64_t)hash_of(expression)};
    return (uint32_t)XXH3_64bits(numbers, sizeof numbers) | 1;
}

static span where_of(const job_options *options) {
    return span_of(options->where ? options->where : "");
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
    const read_options *reading = &job->options.reading;
    info->selection = of->shape.is_empty ? 0
                                         : selection_of(reading->max_ply, reading->min_elo,
                                                        reading->take, where_of(&job->options));
    info->is_as_is = job->options.as_is && of->shape.has_games;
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

span recipe_other_path(const source_info *of) {
    return value_of(of->recipe, "also");
}

bool recipe_set_other_path(source_info *of, span path, bool stands, failure *error) {
    char *line = allocate_text(error, "\nalso %.*s\n", (int)path.size, path.data);
    char *found = line && of->recipe ? strstr(of->recipe, line) : NULL;
    char *longer = stands && !found && line && of->recipe && !memchr(path.data, '\n', path.size)
                       ? allocate_text(error, "%s%s", of->recipe, line + 1)
                       : NULL;
    if (found && !stands)
        memmove(found + 1, found + strlen(line), strlen(found + strlen(line)) + 1);
    if (longer) {
        free(of->recipe);
        of->recipe = longer;
    }
    free(line);
    return longer || (found && !stands);
}

static where *parse_expression(span text, failure *error) {
    char *terminated = text.size ? allocate_text(error, "%.*s", (int)text.size, text.data) : NULL;
    where *expression = terminated ? where_parse(terminated, "where", error) : NULL;
    free(terminated);
    return expression;
}

/* Tries each of the given options with and without. */
static span guess_rule(const source_info *of, const job_options *given, game_rule *guess) {
    const read_options *reading = &given->reading;
    for (unsigned tried = 0; tried < 4 * (TAKE_END + 1); tried++) {
        *guess = (game_rule){tried & 1 ? reading->max_ply : UNLIMITED, tried / 4};
        span expression = tried & 2 ? where_of(given) : span_of("");
        if (of->selection ==
            selection_of(guess->max_ply, reading->min_elo, guess->take, expression))
            return expression;
    }
    *guess = (game_rule){reading->max_ply, TAKE_ALL};
    return span_of("");
}

game_rule recipe_rule(const source_info *of, const job_options *given, failure *error) {
    span take = value_of(of->recipe, "take");
    span expression = value_of(of->recipe, "where");
    game_rule found = {UNLIMITED, span_is(take, "start") ? TAKE_START
                                  : span_is(take, "end") ? TAKE_END
                                                         : TAKE_ALL};
    text_to_count(value_of(of->recipe, "max-ply"), &found.max_ply);
    if (!of->recipe)
        expression = guess_rule(of, given, &found);
    if ((found.filter = parse_expression(expression, error)) && where_is_of_game(found.filter)) {
        where_free(found.filter);
        found.filter = NULL;
    }
    found.needs_text = found.filter && ((where_fields(found.filter) & HAS_SCORE) ||
                                        value_of(of->recipe, "assume").size);
    return found;
}

bool recipe_narrow(source_info *of, game_rule by, const char *expression, failure *error) {
    printer to = {0};
    for (span left = span_of(of->recipe ? of->recipe : ""); left.size;) {
        span line = text_take_line(&left);
        if (!span_starts(line, "--max-ply ") && !span_starts(line, "--where "))
            print_format(&to, "%.*s\n", (int)line.size, line.data);
    }
    if (!of->recipe && by.take != TAKE_ALL)
        print(&to, by.take == TAKE_START ? "--take start\n" : "--take end\n");
    if (by.max_ply != UNLIMITED)
        print_format(&to, "--max-ply %" PRIu64 "\n", by.max_ply);
    span old = value_of(of->recipe, "where");
    span added = span_of(expression && !span_equal(old, span_of(expression)) ? expression : "");
    print(&to, old.size || added.size ? "--where " : "");
    size_t start = to.text.size;
    print_format(&to, old.size && added.size ? "(%.*s) and (%s)" : "%.*s%s", (int)old.size,
                 old.data, added.data);
    uint32_t selection = selection_of(by.max_ply, recipe_number(of->recipe, "min-elo"), by.take,
                                      span_from(buffer_span(&to.text), start));
    for (size_t i = start; i < to.text.size; i++)
        to.text.data[i] = (char)(is_line_end(to.text.data[i]) ? ' ' : to.text.data[i]);
    append_terminated(&to.text, span_of(old.size || added.size ? "\n" : ""));
    free(of->recipe);
    of->recipe = to.text.data;
    of->selection = selection;
    return buffer_ok(&to.text, error);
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
    return one->recipe && !differ_in(one, other, "after") && !differ_in(one, other, "bytes") &&
           !differ_by(one, other, CHANGES_VALUES);
}

bool recipes_give_other_records(const source_info *one, const source_info *other) {
    return differ_by(one, other, CHANGES_RECORDS) ||
           (one->stores_games != other->stores_games && one->recipe && other->recipe);
}

static bool selects_games(const source_info *of) {
    where *expression = parse_expression(value_of(of->recipe, "where"), &(failure){0});
    bool is_of_game = expression && where_is_of_game(expression);
    where_free(expression);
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
