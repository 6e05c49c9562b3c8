#include "forms/label_shape.h"

#include "forms/reader.h"

/* label_fields() reads a line's label, and a table's joined score and result, by their habit. */
static bool tell_fields(const layout *shape, const read_options *options) {
    const field_map *map = &shape->map;
    if (options->score || options->result || options->pov || options->unit ||
        options->assumed.has || map->turned || map->overrules_unit || map->has_lone_cells ||
        shape->has_games || shape->has_puzzles || options->moves)
        return false;
    if (!(shape->form->traits & FORM_HAS_COLUMNS))
        return shape->form == &LINES_READER || shape->form == &TEXT_READER;
    bool are_named = shape->label_joins_cells && !map->has_unnamed_cells && !map->results;
    return !(map->filled & ~(are_named ? 1U << ROLE_SCORE | 1U << ROLE_RESULT : 0));
}

label_shape labels_of(const layout *shape, const read_options *options) {
    label_shape labels = shape->labels;
    labels.are_picked = options->label || options->no_labels;
    /* With `bm` goes `am`. */
    labels.hide_fields =
        options->label ? shape->form == &LINES_READER && span_is(span_of(options->label), "bm")
                       : !options->no_labels && !tell_fields(shape, options);
    return labels;
}
