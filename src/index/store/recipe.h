/* A recipe says how a source was read, in lines of a name and a value. It has `bytes`, the size of
 * the content; `after`, where the index had that many of them already; each reading option that can
 * act on the source, as in "--max-ply 20"; and `also`, for each other file that was skipped for
 * having the same content. */
#pragma once

#include "index/store/catalog.h"
#include "scan/source.h"

/* Sets the recipe of a source, whose form must be known, and what else says how it is read. Call
 * free() on the recipe. */
bool recipe_fill(source_info *info, const source *of, fendex_job *job);

/* 0 where the recipe, which may be NULL, has no such line. */
uint64_t recipe_number(const char *recipe, const char *name);

/* The first path that stands as `also`; empty where there is none. */
span recipe_other_path(const source_info *of);

/* Makes a path stand as `also`, or no longer. True where that changes the recipe. */
bool recipe_set_other_path(source_info *of, span path, bool stands, failure *error);

/* What positions the games of a source give. */
typedef struct {
    uint64_t max_ply;
    unsigned take;
    where *filter;   /* NULL unless it looks at positions; call where_free() on it */
    bool needs_text; /* of the games, such as their comments, which an index does not keep */
} game_rule;

/* A source of an earlier release has only a hash of its options, so its rule is a guess from those
 * that are `given`. Its number of records tells whether the guess is right. */
game_rule recipe_rule(const source_info *of, const job_options *given, failure *error);

/* Makes a source one that was read by that rule, and also with `expression`, unless that is NULL.
 */
bool recipe_narrow(source_info *of, game_rule by, const char *expression, failure *error);

/* In any order of their lines. Only `one` may have no recipe. */
bool recipes_are_equal(const source_info *one, const source_info *other);

/* Whether the same content would give other records. False where either has no recipe. */
bool recipes_give_other_records(const source_info *one, const source_info *other);

/* Fails unless --max-ply, --take, --min-elo and --where are those of one of the first `count`
 * sources, as far as they can act on both. */
bool check_selection(const catalog *contents, uint64_t count, const source_info *added,
                     failure *error);
