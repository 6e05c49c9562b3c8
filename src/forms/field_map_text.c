/* A source's field map in words, with the evidence for it. */
#include "forms/field_map.h"

#include <inttypes.h>

static const char *const COMMENT_NAMES[COMMENT_KINDS] = {"[%eval]", "wv=", "an engine's comment",
                                                         "Arena's comment"};

static void print_share(printer *to, uint64_t part, uint64_t all) {
    print_format(to, "%" PRIu64 "%% of ", all ? (100 * part + all / 2) / all : 0);
    print_count(to, all, 0);
}

/* As the convention would have it. */
static void print_side_evidence(printer *to, const side_evidence *found) {
    print(to, "the sign follows the material in ");
    print_share(to, side_following(found, WHITE), side_records(found, WHITE));
    print(to, " records with White to move, and in ");
    print_share(to, side_following(found, BLACK), side_records(found, BLACK));
    print(to, " with Black");
}

static void print_unit_evidence(printer *to, const unit_evidence *found) {
    print(to, "the score is 40 times the lead or more in ");
    print_share(to, found->ratio_from_40, found->numbers - found->level);
    print(to, " records, and under 3 in ");
    print_share(to, found->level_below_3, found->level);
    print(to, " level ones");
}

static void print_comment_evidence(printer *to, const comment_evidence *found) {
    print(to, "the sign changes in ");
    print_share(to, found->sign_changes, found->pairs);
    print(to, " pairs of plies");
}

static void print_rights_evidence(printer *to, const rights_evidence *found) {
    print_share(to, found->kept, found->stripped);
    print(to, " records that would lose a castling right keep all theirs in Chess960");
}

void field_map_list_overruled(printer *to, const field_map *map) {
    const evidence *found = &map->at_start;
    if (map->is_chess960) {
        print(to, "as Chess960: ");
        print_rights_evidence(to, &found->rights);
        append_terminated(&to->text, span_of("; --standard says no"));
    }
    if (map->overrules_unit) {
        print_format(to, "with scores in %s: ", map->is_in_pawns ? "pawns" : "centipawns");
        print_unit_evidence(to, &found->unit);
        append_terminated(&to->text, span_of("; --unit overrules that"));
    }
    for (unsigned field = HAS_SCORE; field <= HAS_RESULT; field *= HAS_RESULT) {
        if (!(map->turned & field))
            continue;
        print_format(to, "with %s %s: taken the other way, ",
                     field == HAS_SCORE && map->has_movers_score ? "White's" : "the mover's",
                     field == HAS_SCORE ? "scores" : "results");
        print_side_evidence(to, field == HAS_SCORE ? &found->scores : &found->results);
        append_terminated(&to->text, span_of("; --pov overrules that"));
    }
    for (comment_kind kind = 0; kind < COMMENT_KINDS; kind++) {
        const comment_map *own = &map->comments[kind];
        if (own->is_turned) {
            print_format(to, "with %s score in %s: taken the other way, ",
                         kind < COMMENT_ENGINE ? "the mover's" : "White's", COMMENT_NAMES[kind]);
            print_comment_evidence(to, &found->comments[kind]);
            append_terminated(&to->text, span_of("; --pov overrules that"));
        }
        if (own->is_in_centipawns) {
            print_format(to, "with centipawns in %s", COMMENT_NAMES[kind]);
            append_terminated(&to->text, span_of(", which has no decimals; --unit overrules that"));
        }
        if (own->counts_otherwise) {
            print_format(to, "with the mates of %s in %s", COMMENT_NAMES[kind],
                         kind == COMMENT_ARENA ? "plies" : "moves");
            append_terminated(&to->text, span_of(", by which of them are odd"));
        }
    }
}

static void describe_side(printer *to, const side_evidence *found, bool is_turned) {
    if (judge_side(found) == TOO_LITTLE)
        return;
    print(to, is_turned ? "    taken the other way, " : "    ");
    print_side_evidence(to, found);
    print(to, "\n");
}

static const char *side_for(const read_options *options, bool is_movers_by_habit) {
    return (options->pov ? options->pov == POV_MOVER : is_movers_by_habit) ? "the mover's"
                                                                           : "White's";
}

/* Begins a line, unless there is no such cell. */
static bool print_cell(printer *to, const layout *shape, const char *field, const cell_name *name,
                       size_t column) {
    if (!name->text[0] && column == NO_COLUMN)
        return false;
    print_format(to, "  %s: %s ", field, name->text[0] ? shape->form->cell_noun : "cell");
    if (name->text[0])
        print_visible(to, span_of(name->text));
    else
        print_number(to, column + 1);
    return true;
}

static bool print_role(printer *to, const layout *shape, const char *field, field_role role) {
    const field_map *map = &shape->map;
    return print_cell(to, shape, field, &map->names[role],
                      map->filled >> role & 1 ? map->columns[role] : NO_COLUMN);
}

static void describe_cells(printer *to, const layout *shape, const read_options *options) {
    static const char *const SCALES[] = {"1, 0.5 and 0", "1, 0 and -1", "2, 1 and 0"};
    static const char *const MOVES[] = {"move", "line", "line", "moves to avoid"};
    const field_map *map = &shape->map;
    const char *side = side_for(options, map->has_movers_score != (map->turned & HAS_SCORE));
    if (print_cell(to, shape, "FEN", &map->fen_name, map->fen_column))
        print(to, "\n");
    if (print_cell(to, shape, "moves", &map->played_name, NO_COLUMN))
        print(to, shape->has_games ? ", a game\n" : ", played\n");
    if (print_role(to, shape, "score", ROLE_SCORE))
        print_format(to, ", %s, %s\n",
                     map->score_doubt   ? "of a unit that is in doubt"
                     : map->is_in_pawns ? "pawns"
                                        : "centipawns",
                     side);
    if (map->at_start.unit.fractions && judge_unit(&map->at_start.unit) != UNIT_UNTOLD) {
        print(to, "    ");
        print_unit_evidence(to, &map->at_start.unit);
        print(to, "\n");
    }
    describe_side(to, &map->at_start.scores, map->turned & HAS_SCORE);
    if (print_role(to, shape, "mate", ROLE_MATE))
        print_format(to, ", in moves, %s\n", side);
    if (print_role(to, shape, "result", ROLE_RESULT) ||
        (!(map->refused >> ROLE_LIKELY_RESULT & 1) &&
         print_role(to, shape, "result", ROLE_LIKELY_RESULT)))
        print_format(to, ", %s, %s\n", SCALES[map->results],
                     side_for(options, map->turned & HAS_RESULT));
    describe_side(to, &map->at_start.results, map->turned & HAS_RESULT);
    for (field_role role = ROLE_MOVE; role < ROLE_COUNT; role++)
        if ((role != ROLE_MOVES || strcmp(map->names[role].text, map->played_name.text) != 0) &&
            print_role(to, shape, MOVES[role - ROLE_MOVE], role))
            print(to, map->refused >> role & 1 ? ", not taken: most are illegal\n" : "\n");
}

static void describe_comments(printer *to, const field_map *map, comment_kind kind,
                              const read_options *options) {
    const comment_map *own = &map->comments[kind];
    bool is_in_cp = options->unit ? options->unit == UNIT_CP : own->is_in_centipawns;
    bool counts_plies =
        (kind == COMMENT_ENGINE || kind == COMMENT_WHITE_VALUE) != own->counts_otherwise;
    print_format(to, "  score: %s %s the move, %s%s, mates in %s\n", COMMENT_NAMES[kind],
                 kind == COMMENT_EVAL ? "after" : "before",
                 is_in_cp               ? "centipawns, "
                 : kind == COMMENT_EVAL ? ""
                                        : "pawns, ",
                 own->has_unclear_side
                     ? "of a side that is in doubt"
                     : side_for(options, (kind >= COMMENT_ENGINE) != own->is_turned),
                 counts_plies ? "plies" : "moves");
    if (judge_comment_side(&map->at_start.comments[kind]) == TOO_LITTLE)
        return;
    print(to, own->is_turned ? "    taken the other way, " : "    ");
    print_comment_evidence(to, &map->at_start.comments[kind]);
    print(to, "\n");
}

void field_map_describe(printer *to, const layout *shape, const read_options *options,
                        const value_notes *notes) {
    if (shape->form->cell_noun)
        describe_cells(to, shape, options);
    else if (!shape->has_games && shape->form->details.fill_fields)
        print_format(to, "  score and result: the form's own, unscaled, %s\n",
                     shape->labels.is_movers ? "the mover's" : "White's");
    for (comment_kind kind = 0; kind < COMMENT_KINDS; kind++)
        if (notes->found_by_boards.comments[kind].scores)
            describe_comments(to, &shape->map, kind, options);
    if (judge_standard(&shape->map.at_start.rights) == TOO_LITTLE)
        return;
    print_format(to, "  rules: %s\n    ",
                 shape->map.is_chess960 || options->rules.chess960 ? "Chess960" : "standard");
    print_rights_evidence(to, &shape->map.at_start.rights);
    print(to, "\n");
}
