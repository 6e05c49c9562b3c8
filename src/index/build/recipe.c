#include "index/build/recipe.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>

static void add_text(printer *to, const char *name, const char *value) {
    if (!value)
        return;
    print_format(to, "%s ", name);
    for (; *value; value++)
        buffer_append_byte(&to->text, (char)(is_line_end(*value) ? ' ' : *value));
    print(to, "\n");
}

static void add_number(printer *to, const char *name, bool is_given, uint64_t value) {
    if (is_given)
        print_format(to, "%s %" PRIu64 "\n", name, value);
}

static void add_assumed(printer *to, const fields *assumed) {
    if (!assumed->has)
        return;
    print(to, "--assume");
    if (assumed->has & HAS_RESULT)
        print_format(to, " result=%" PRIu64 "e-9",
                     (uint64_t)(fields_points(assumed) * WHOLE_POINT + 0.5));
    if (assumed->has & (HAS_SCORE | HAS_MATE))
        print_format(to, assumed->has & HAS_MATE ? " score=#%d" : " score=%d",
                     assumed->has & HAS_MATE ? assumed->mate : assumed->score);
    print(to, assumed->has & HAS_MOVE ? " move=quiet\n" : "\n");
}

static void add_options(printer *to, const source *of, const read_options *reading) {
    add_text(to, "--from", reading->from);
    if (of->shape.has_games) {
        add_text(to, "--take",
                 (const char *[]){NULL, "start", "end", "moves", "game"}[reading->take]);
        add_number(to, "--max-ply", reading->max_ply != UNLIMITED, reading->max_ply);
        add_number(to, "--min-elo", reading->min_elo, reading->min_elo);
        add_text(to, "--variations",
                 reading->variations      ? "yes"
                 : reading->no_variations ? "no"
                                          : NULL);
    }
    if (has_trait(of, FORM_HAS_COLUMNS)) {
        add_text(to, "--column", reading->column);
        add_text(to, "--moves", reading->moves);
    }
    add_number(to, "--play", reading->has_play, reading->play);
    add_text(to, "--label", reading->no_labels ? "none" : reading->label);
    add_text(to, "--score", reading->score);
    add_text(to, "--result", reading->result);
    add_text(to, "--pov", (const char *[]){NULL, "white", "mover"}[reading->pov]);
    add_text(to, "--unit", (const char *[]){NULL, "pawns", "cp"}[reading->unit]);
    add_assumed(to, &reading->assumed);
    add_text(to, "--letters", reading->letters);
    add_text(to, "--standard", reading->is_standard ? "yes" : NULL);
    add_text(to, "--strict", reading->strict ? "yes" : NULL);
}

/* It is never 0. Indexes hold it, so it must not change. */
static uint32_t selection_of(const job_options *options) {
    const read_options *reading = &options->reading;
    uint64_t numbers[] = {reading->max_ply, reading->min_elo, reading->take,
                          (uint64_t)hash_of(span_of(options->where ? options->where : ""))};
    return (uint32_t)XXH3_64bits(numbers, sizeof numbers) | 1;
}

bool recipe_fill(source_info *info, const source *of, const read_options *reading,
                 fendex_job *job) {
    printer to = {0};
    add_number(&to, "bytes", true, info->slice ? (uint64_t)of->in.status.st_size : of->cut_offset);
    add_options(&to, of, reading);
    add_text(&to, "--where", job->options.where);
    buffer_append_byte(&to.text, '\0');
    info->recipe =
        buffer_ok(&to.text, &job->error) ? allocate_text(&job->error, "%s", to.text.data) : NULL;
    info->selection = of->shape.is_empty ? 0 : selection_of(&job->options);
    info->stores_games = reading->switches.keeps_all_moves && of->shape.has_games;
    buffer_free(&to.text);
    return info->recipe;
}

static span value_of(const char *recipe, const char *name) {
    for (span left = span_of(recipe ? recipe : ""); left.size;) {
        span line = text_take_part(&left, "\n");
        if (span_is(text_take_part(&line, " "), name))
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

/* The first four select, and all but the first of those act on games alone. */
static const char *const DECISIVE[] = {"--where",      "--max-ply", "--take",  "--min-elo",
                                       "--variations", "--column",  "--moves", "--play"};
#define SELECTING 4

bool recipes_give_other_records(const source_info *one, const source_info *other) {
    bool differs = one->stores_games != other->stores_games;
    for (size_t i = 0; i < COUNT_OF(DECISIVE); i++)
        differs |= differ_in(one, other, DECISIVE[i]);
    return differs && one->recipe && other->recipe;
}

static bool selects_games(const source_info *of) {
    span text = value_of(of->recipe, "--where");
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
        return is_alike ? SAME_GAMES : OTHER_GAMES;
    if (is_alike)
        return SAME_WHERE;
    if (!held->recipe || !added->recipe)
        return held->stores_games || added->stores_games ? SAYS_NOTHING : OTHER_WHERE;
    if (!differ_in(held, added, "--where"))
        return SAME_WHERE;
    const source_info *games = held->stores_games ? held : added;
    const source_info *other = held->stores_games ? added : held;
    return games->stores_games && !value_of(other->recipe, "--where").size && selects_games(games)
               ? SAYS_NOTHING
               : OTHER_WHERE;
}

static void print_difference(printer *to, const source_info *own, const source_info *other) {
    size_t count = own->stores_games && other->stores_games ? SELECTING : 1;
    for (size_t i = 0, shown = 0; i < count; i++) {
        span value = value_of(own->recipe, DECISIVE[i]);
        if (differ_in(own, other, DECISIVE[i]))
            print_format(to, "%s%s%s%s%.*s", shown++ ? ", " : "", value.size ? "" : "no ",
                         DECISIVE[i], value.size ? " " : "", (int)MIN(value.size, 200), value.data);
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
