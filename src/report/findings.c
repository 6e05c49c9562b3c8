#include "report/findings.h"
#include "chess/fen.h"
#include "chess/key.h"

#include <inttypes.h>

#define KNOWN_SHOWN 8

static const char *const KINDS[] = {"new", "gap", "conflict"};

void print_move_number(printer *to, const board *position) {
    print_number(to, MAX(position->fullmove, 1));
    print(to, position->turn == WHITE ? ". " : "... ");
}

/* Empty for the usual one. */
static span start_fen(const finding *what, position_key *room) {
    span text = whole_fen_of(*what->start, EP_LEGAL, CASTLING_AS_KEY, room);
    return span_head(text, span_equal(text, span_of(START_FEN)) ? 0 : text.size);
}

static void print_text_place(printer *to, const fendex_place *place) {
    print_visible(to, span_of(place->source));
    print_number_after(to, ":", place->line);
}

static void print_as_text(printer *to, const finding *what) {
    position_key room;
    span start = start_fen(what, &room);
    print_format(to, "%-10s", KINDS[what->kind]);
    print_move_number(to, what->position);
    print(to, what->played.san);
    for (size_t i = 0; i < what->other_count; i++) {
        print_format(to, " or %s (", what->others[i].played.san);
        print_text_place(to, &what->others[i].place);
        print(to, ")");
    }
    if (what->kind == FINDING_GAP) {
        const uint64_t results[] = {what->played.white, what->played.draws, what->played.black};
        print(to, "   ");
        print_counted(to, what->played.games, "game");
        for (size_t i = 0; i < COUNT_OF(results); i++) {
            print(to, (const char *[]){": White won ", ", drawn ", ", Black won "}[i]);
            print_count(to, results[i], 0);
        }
    }
    for (size_t i = 0; i < MIN(what->known_count, KNOWN_SHOWN); i++) {
        print(to, i ? ", " : "   the index has ");
        print(to, what->known[i].san);
        print(to, " (");
        print_count(to, what->known[i].games, 0);
        print(to, ")");
    }
    if (what->known_count > KNOWN_SHOWN)
        print_format(to, " and %zu more", what->known_count - KNOWN_SHOWN);
    if (start.size || what->moves.size) {
        print(to, start.size ? "\n          from " : "\n          ");
        print_span(to, start);
        print(to, !what->moves.size ? "" : start.size ? " after " : "after ");
        print_span(to, what->moves);
    }
    print(to, "\n          ");
    print_text_place(to, &what->place);
    print(to, what->eco.size || what->name.size ? "   " : "");
    print_visible(to, what->eco);
    print(to, what->eco.size && what->name.size ? " " : "");
    print_visible(to, what->name);
    print(to, "\n");
}

static void print_json_place(printer *to, const fendex_place *place) {
    json_text_member(to, "\"source\":", span_of(place->source));
    print_number_after(to, ",\"line\":", place->line);
    print_number_after(to, ",\"game\":", place->game);
    print_number_after(to, ",\"ply\":", place->ply);
}

/* The known moves or the others, each between two `quote`s. */
static void print_sans(printer *to, const finding *what, const char *quote, const char *separator) {
    for (size_t i = 0; i < what->known_count + what->other_count; i++) {
        print(to, i ? separator : "");
        print(to, quote);
        print(to, what->known_count ? what->known[i].san : what->others[i].played.san);
        print(to, quote);
    }
}

void json_result_members(printer *to, const fendex_move *played) {
    print_number_after(to, ",\"games\":", played->games);
    print_number_after(to, ",\"white\":", played->white);
    print_number_after(to, ",\"draws\":", played->draws);
    print_number_after(to, ",\"black\":", played->black);
}

static void print_as_json(printer *to, const finding *what) {
    position_key room;
    json_text_member(to, "{\"kind\":", span_of(KINDS[what->kind]));
    json_text_member(to, ",\"key\":", what->key);
    json_text_member(to, ",\"start\":", start_fen(what, &room));
    print(to, ",\"moves\":");
    print_json_string(to, what->moves);
    json_text_member(to, ",\"move\":", span_of(what->played.san));
    json_name_members(to, what->eco, what->name);
    print(to, ",");
    print_json_place(to, &what->place);
    if (what->kind == FINDING_GAP) {
        json_result_members(to, &what->played);
        print(to, "}\n");
        return;
    }
    print(to, what->kind == FINDING_NEW ? ",\"known\":[" : ",\"others\":[");
    print_sans(to, what, "\"", ",");
    print(to, what->kind == FINDING_NEW ? "],\"known_games\":[" : "],\"others_at\":[");
    for (size_t i = 0; i < what->known_count; i++)
        print_number_after(to, i ? "," : "", what->known[i].games);
    for (size_t i = 0; i < what->other_count; i++) {
        print(to, i ? ",{" : "{");
        print_json_place(to, &what->others[i].place);
        print(to, "}");
    }
    print(to, "]}\n");
}

static void print_as_csv(printer *to, const finding *what) {
    position_key room;
    const span texts[] = {span_of(KINDS[what->kind]),
                          what->key,
                          start_fen(what, &room),
                          what->moves,
                          span_of(what->played.san),
                          what->eco,
                          what->name,
                          span_of(what->place.source)};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        print_csv_cell(to, texts[i]);
        print(to, ",");
    }
    const fendex_move *played = &what->played;
    print_format(to, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",", what->place.line, what->place.game,
                 what->place.ply);
    if (what->kind == FINDING_GAP)
        print_format(to, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, played->games,
                     played->white, played->draws, played->black);
    print(to, what->kind == FINDING_CONFLICT ? ",,,,," : "");
    print_sans(to, what, "", " ");
    print(to, (const char *[]){",,,,,\n", ",\n", "\n"}[what->kind]);
}

void print_finding(printer *to, const finding *what, report_format format) {
    (format == FORMAT_JSON  ? print_as_json
     : format == FORMAT_CSV ? print_as_csv
                            : print_as_text)(to, what);
}
