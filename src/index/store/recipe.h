/* A recipe says how a source was read, in lines of a name and a value. It has `bytes`, the size of
 * the content; `after`, where the index had that many of them already; and each reading option
 * that can act on the source, as in "--max-ply 20". */
#pragma once

#include "index/store/catalog.h"
#include "scan/source.h"

/* Sets the recipe of a source, whose form must be known, and what else says how it is read. Call
 * free() on the recipe. */
bool recipe_fill(source_info *info, const source *of, fendex_job *job);

/* 0 where the recipe, which may be NULL, has no such line. */
uint64_t recipe_number(const char *recipe, const char *name);

/* In any order of their lines. Only `one` may have no recipe. */
bool recipes_are_equal(const source_info *one, const source_info *other);

/* Whether the same content would give other records. False where either has no recipe. */
bool recipes_give_other_records(const source_info *one, const source_info *other);

/* Fails unless --max-ply, --take, --min-elo and --where are those of one of the first `count`
 * sources, as far as they can act on both. */
bool check_selection(const catalog *contents, uint64_t count, const source_info *added,
                     failure *error);
