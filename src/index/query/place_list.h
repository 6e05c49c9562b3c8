/* Puts the records of one position in the order of a report: spelling by spelling, each where it
 * first occurs. A position may have more records than memory holds. */
#pragma once

#include "chess/difference.h"
#include "index/query/notes.h"
#include "index/store/catalog.h"
#include "sort/occurrence_entry.h"

/* Nearly every position has so few records that they need no sorter. */
#define FEW_PLACES 16

typedef struct {
    const catalog *contents;
    char key[FENDEX_KEY_CAPACITY];
    size_t key_size;
    size_t rights_at; /* where the key's castling field starts */
    uint64_t count;
    bool is_many;
    occurrence few[FEW_PLACES];
    size_t few_text_size;
    char few_text[4 * KIB]; /* they, packed */
    unsigned few_left;      /* a bit for each that was not given out yet */
    unsigned few_alike;     /* those of them that have the current spelling */
    sorter by_spelling;
    sorter by_first_place;
    buffer text;
    buffer first_text;
    printer notes_room;
    spelled first;
    const struct disagreement *disagreement; /* of its records, where a report has set it */
    /* What place_list_next() sets: */
    fendex_spelling spelling;
    bool is_tidy; /* the spelling has no character that a key could not have */
    fendex_place place;
    span notes;
    uint64_t number; /* counts a spelling's places from 0 */
} place_list;

void place_list_init(place_list *list, size_t memory, const char *tmp, failure *error);
void place_list_free(place_list *freed);

/* For each position: begin, add its occurrences in order, sort, and then take its places. */
void place_list_begin(place_list *list, const catalog *contents, span key);
bool place_list_add(place_list *list, const occurrence *added);
/* Its source is renumbered by `source_ids`, unless that is NULL. */
bool place_list_add_packed(place_list *list, span packed, const uint64_t *source_ids);
bool place_list_sort(place_list *list);

/* False at the end and on failure. */
bool place_list_next(place_list *list);
