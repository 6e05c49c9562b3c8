/* A JSON document of any size: every string that starts with a placement is a record. Its label
 * comes from the nearest object around it that has one or, for a member name, from its value. Where
 * moves are played, every object that has them is one record instead. */
#include "forms/table/json_members.h"

_Static_assert(sizeof(json_state) <= sizeof((chunk_place *)0)->own, "a place has room for it");

typedef struct {
    json_members members;
    json_token
        fault; /* JSON_STRING where there is none, and JSON_NAME for moves that were cut off */
    span name; /* of the FEN's member */
    size_t depth;
    uint64_t game; /* its number, or NO_GAME */
} finding;

typedef struct {
    const char *begin;
    size_t first_finding;
    json_members members;
    uint64_t game;
} scope;

typedef struct {
    reader *in;
    scope scopes[NESTING_MAX + 1];
    uint64_t games;
    size_t open;
    size_t open_unseen; /* past the nesting limit */
} walk;

/* Cuts after the last of the least nested commas, so that objects smaller than a chunk stay whole.
 */
static size_t cut_values(const layout *shape, span text, bool give_up, chunk_place *place) {
    (void)give_up;
    const char *moves_member = OWN(const json_layout, shape)->moves_member;
    uint64_t games = place->games;
    json_state state = *OWN(json_state, place);
    uint64_t least = UNLIMITED;
    size_t size = 0;
    span left = text;
    for (json_token token; (token = json_next(&state, &left)).kind != JSON_END;) {
        bool is_boundary = token.kind == JSON_COMMA || (token.kind == JSON_CLOSE && !state.depth);
        games += moves_member && token.kind == JSON_NAME && span_is(token.text, moves_member);
        if (is_boundary && state.depth <= least) {
            place->games = games;
            least = state.depth;
            size = (size_t)(left.data - text.data);
            *OWN(json_state, place) = state;
        }
    }
    return size;
}

/* How surely a FEN inside a game's object is its first position. */
static int rank_as_start(const walk *w, const finding *found, size_t count) {
    const char *column = w->in->options->column;
    if ((found->depth > w->open + 1 && count > 1) || text_is_any(found->name, END_NAMES))
        return 0;
    return text_is_any(found->name, START_NAMES)           ? 3
           : span_is(found->name, column ? column : "fen") ? 2
                                                           : count == 1;
}

/* The game takes the place of the FENs inside it. */
static void add_game(walk *w, const scope *closed, const char *end) {
    buffer *items = &w->in->items;
    finding game = {{.moves = closed->members.moves, .object = span_between(closed->begin, end)},
                    {.kind = JSON_STRING},
                    .game = closed->game};
    size_t count = BUFFER_COUNT(finding, items);
    size_t kept = closed->first_finding;
    int best = 0;
    for (size_t i = kept; i < count; i++) {
        finding found = BUFFER_ITEMS(finding, items)[i];
        int rank = rank_as_start(w, &found, count - closed->first_finding);
        if (found.game != NO_GAME) {
            BUFFER_ITEMS(finding, items)[kept++] = found;
        } else if (rank > best) {
            best = rank;
            game.members.fen = found.members.fen;
            game.members.label = found.members.label;
        }
    }
    items->size = kept * sizeof game;
    BUFFER_PUSH(items, &game);
}

static void close_scope(walk *w, const char *end) {
    if (w->open_unseen || !w->open) {
        w->open_unseen -= w->open_unseen > 0;
        return;
    }
    const scope *closed = &w->scopes[w->open--];
    if (closed->members.moves.data)
        add_game(w, closed, end);
    if (BUFFER_COUNT(finding, &w->in->items) == closed->first_finding + 1 && end[-1] == '}') {
        span *object = &BUFFER_ITEMS(finding, &w->in->items)[closed->first_finding].members.object;
        *object = object->data ? *object : span_between(closed->begin, end);
    }
    if (!closed->members.label.data)
        return;
    for (size_t i = closed->first_finding; i < BUFFER_COUNT(finding, &w->in->items); i++) {
        json_members *members = &BUFFER_ITEMS(finding, &w->in->items)[i].members;
        if (!members->label.data)
            members->label = closed->members.label;
    }
}

static void open_scope(walk *w, const char *begin, bool named_by_fen) {
    size_t found = BUFFER_COUNT(finding, &w->in->items);
    if (w->open == NESTING_MAX)
        w->open_unseen++;
    else
        w->scopes[++w->open] =
            (scope){.begin = begin, .first_finding = found - (named_by_fen && found)};
}

static bool is_record(reader *in, json_token token, span name) {
    if (token.kind != JSON_NAME && token.kind != JSON_STRING)
        return false;
    const char *column = in->options->column;
    if (token.kind == JSON_STRING && name.data && json_name_is(in, name, column ? column : "fen"))
        return true;
    return !column && token.text.size >= 8 &&
           starts_like_placement(json_unescape(span_head(token.text, 256), &in->fen_room));
}

static void find_records(walk *w, const chunk *claimed) {
    reader *in = w->in;
    json_state state = *OWN(const json_state, &claimed->place);
    span left = claimed->text;
    span name = {0};
    bool named_by_fen = false;
    json_token token;
    while ((token = json_next(&state, &left)).kind != JSON_END) {
        if (token.kind >= JSON_BAD) {
            BUFFER_PUSH(&in->items, (&(finding){.fault = token}));
            continue;
        }
        json_members *own = &w->scopes[w->open].members;
        if (name.data && !w->open_unseen &&
            json_name_is(in, name, json_layout_of(in)->label_member))
            own->label = json_value(state, left, token);
        if (name.data && json_layout_of(in)->moves_member &&
            span_is(name, json_layout_of(in)->moves_member)) {
            w->scopes[w->open].game = ++w->games;
            own->moves = w->open_unseen ? own->moves : json_value(state, left, token);
        }
        if (token.kind == JSON_OPEN)
            open_scope(w, token.text.data, named_by_fen);
        else if (token.kind == JSON_CLOSE)
            close_scope(w, left.data);
        bool found = is_record(in, token, name);
        if (found)
            BUFFER_PUSH(&in->items, (&(finding){{.fen = token.text},
                                                {.kind = JSON_STRING},
                                                token.kind == JSON_STRING ? name : (span){0},
                                                w->open,
                                                NO_GAME}));
        named_by_fen = found && token.kind == JSON_NAME;
        name = token.kind == JSON_NAME ? token.text : (span){0};
    }
    for (size_t i = 0; i <= (claimed->ends_source ? 0 : w->open); i++)
        if (w->scopes[i].members.moves.data)
            BUFFER_PUSH(&in->items, (&(finding){.fault = {JSON_NAME, w->scopes[i].members.moves}}));
    if (claimed->ends_source && state.depth && !state.lax)
        BUFFER_PUSH(&in->items, (&(finding){.fault = token}));
}

static void read_values(reader *in, const chunk *claimed) {
    walk w = {.in = in, .games = claimed->place.games};
    in->items.size = 0;
    find_records(&w, claimed);
    const char *counted = claimed->text.data;
    uint64_t line = claimed->place.line;
    for (size_t i = 0; i < BUFFER_COUNT(finding, &in->items) && !in->has_enough; i++) {
        const finding *found = &BUFFER_ITEMS(finding, &in->items)[i];
        bool is_fault = found->fault.kind != JSON_STRING;
        span rest = span_head(found->fault.text, KIB);
        span raw = is_fault                  ? text_take_line(&rest)
                   : found->members.fen.data ? found->members.fen
                                             : found->members.moves;
        if (raw.data > counted)
            line += in->options->simd->count_line_ends(counted, raw.data);
        counted = MAX(counted, raw.data);
        record read = {.raw = raw, .line = line, .game = {in->layout->has_games ? found->game : 0}};
        if (found->fault.kind == JSON_NAME)
            reader_reject_as(in, &read, PROBLEM_TOO_LONG, raw.data,
                             "the object around these moves is longer than 256 KiB");
        else if (is_fault)
            json_reject_token(in, &read, found->fault);
        else
            json_read_record(in, &read, &found->members);
    }
}

/* To the next comma, or the end of the document or of an unclosed string's line. Brackets on the
 * way are counted. */
static size_t skip_value(const kernel *simd, span text, bool is_last, chunk_place *place) {
    enum { OUTSIDE, IN_STRING, AFTER_BACKSLASH };
    (void)simd, (void)is_last;
    OWN(json_state, place)->lax = true;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (place->skip_state != OUTSIDE && is_line_end(c)) {
            place->is_oversize = false;
            return i;
        }
        if (place->skip_state == AFTER_BACKSLASH) {
            place->skip_state = IN_STRING;
        } else if (c == '"') {
            place->skip_state = place->skip_state == OUTSIDE ? IN_STRING : OUTSIDE;
        } else if (place->skip_state == IN_STRING) {
            place->skip_state = c == '\\' ? AFTER_BACKSLASH : IN_STRING;
        } else if (is_one_of(c, "[]{},")) {
            json_next(OWN(json_state, place), &(span){text.data + i, 1});
            place->is_oversize = c != ',' && OWN(json_state, place)->depth;
            if (!place->is_oversize)
                return i + 1;
        }
    }
    return text.size;
}

const form_reader JSON_DOCUMENT_READER = {.description = "a JSON document",
                                          .traits = FORM_HAS_COLUMNS | FORM_HAS_NAMED_FIELDS |
                                                    FORM_IS_ONE_PIECE | FORM_HAS_NO_SLICES,

                                          .cut = cut_values,
                                          .read = read_values,
                                          .skip = skip_value,
                                          JSON_FUNCTIONS};
