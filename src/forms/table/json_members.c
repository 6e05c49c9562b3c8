#include "forms/table/json_members.h"

#include "chess/fen_text.h"

bool json_name_is(reader *in, span name, const char *wanted) {
    return wanted && span_is(json_unescape(name, &in->other_room), wanted);
}

void json_read_record(reader *in, record *read, const json_members *members) {
    span text =
        members->fen.data ? json_unescape(members->fen, &in->fen_room) : span_head(read->raw, 0);
    if (members->fen.data && text.data != members->fen.data)
        read->escaped = members->fen;
    if (in->fen_room.failed)
        return;
    read->label = json_unescape(members->label, &in->label_room);
    in->current = members;
    row_read(in, read, text, json_unescape(members->moves, &in->moves_room));
    in->current = NULL;
}

void json_reject_token(reader *in, const record *bad, json_token token) {
    problem found;
    span rest = span_head(token.text, 64);
    if (token.kind == JSON_TOO_DEEP)
        problem_set(&found, PROBLEM_TOO_LONG, rest.data, TOO_DEEP_MESSAGE);
    else if (token.kind == JSON_END)
        problem_set(&found, PROBLEM_SYNTAX, rest.data, "the JSON ends inside an object or array");
    else
        problem_set(&found, PROBLEM_SYNTAX, rest.data, "invalid JSON at '%s'",
                    excerpt_of(text_take_line(&rest)).text);
    reader_reject(in, bad, &found);
}

json_token json_next_member(json_members_walk *walk, span *name) {
    for (*name = (span){0};;) {
        walk->depth = walk->state.depth;
        json_token token = json_next(&walk->state, &walk->left);
        if (token.kind == JSON_END || token.kind >= JSON_BAD)
            return (json_token){JSON_END, token.text};
        if (name->data)
            return token;
        *name = token.kind == JSON_NAME ? token.text : (span){0};
    }
}

static span object_of(const record *read) {
    return ((const json_members *)reader_of(read)->current)->object;
}

json_token json_find_members(reader *in, span line, wanted_member wanted[WANTED_MEMBERS]) {
    json_state state = {0};
    span name = {0};
    do {
        uint64_t depth = state.depth;
        json_token token = json_next(&state, &line);
        if (token.kind == JSON_END || token.kind >= JSON_BAD)
            return token;
        for (size_t i = 0; name.data && i < WANTED_MEMBERS; i++) {
            if (depth < wanted[i].depth && json_name_is(in, name, wanted[i].name.data)) {
                wanted[i].value = json_value(state, line, token);
                wanted[i].depth = depth;
            }
        }
        name = token.kind == JSON_NAME ? token.text : (span){0};
    } while (state.depth);
    return is_blank_or_comment(line) ? (json_token){JSON_CLOSE, line}
                                     : (json_token){JSON_BAD, span_trim(line)};
}

wanted_member json_find_member(reader *in, span object, const char *name) {
    wanted_member wanted[WANTED_MEMBERS] = {{span_of(name), .depth = UNLIMITED}};
    json_find_members(in, object, wanted);
    return wanted[0];
}

/* Takes the next object or list that is an item of `list`; without data after the last. */
static span take_item(json_state *state, span *list) {
    for (json_token token; (token = json_next(state, list)).kind != JSON_END;)
        if (token.kind == JSON_OPEN && state->depth == 2)
            return json_value(*state, *list, token);
    return (span){0};
}

/* Lichess's `evals` is a list of analyses, each with a `depth` and its best line first. */
static span deepest_analysis(span list) {
    json_state state = {0};
    span deepest = {0};
    uint64_t most = 0;
    for (span analysis; (analysis = take_item(&state, &list)).data;) {
        json_members_walk walk = {.left = analysis};
        uint64_t depth = 0;
        span name;
        for (json_token token; (token = json_next_member(&walk, &name)).kind != JSON_END;)
            if (walk.depth == 1 && span_is(name, "depth"))
                text_to_count(token.text, &depth);
        if (!deepest.data || depth > most) {
            deepest = analysis;
            most = depth;
        }
    }
    return deepest;
}

static bool holds(span value, const char *at) {
    return at >= value.data && at < span_end(value);
}

span json_of_deepest(reader *in, span object, const char *name, span value) {
    span evals = json_find_member(in, object, "evals").value;
    return holds(evals, value.data) ? json_find_member(in, deepest_analysis(evals), name).value
                                    : value;
}

span json_named_field(const record *of, const char *wanted) {
    reader *in = reader_of(of);
    wanted_member found = json_find_member(in, object_of(of), wanted);
    span value = found.value.data && found.depth > 1
                     ? json_of_deepest(in, object_of(of), wanted, found.value)
                     : found.value;
    return value.size ? json_unescape(value, &in->field_room) : (span){0};
}

/* The item of a list that holds `at`, or with NULL its first. */
static span item_holding(span list, const char *at) {
    json_state state = {0};
    span item = take_item(&state, &list);
    while (at && item.data && !holds(item, at))
        item = take_item(&state, &list);
    return item;
}

/* A list is about other positions, but for its item that holds the FEN, and for Lichess's analyses
 * of this one. Where two members have one role, the first counts. */
static void find_cells(const record *of, span object, field_cell found[ROLE_COUNT]) {
    reader *in = reader_of(of);
    const char *fen_at = ((const json_members *)in->current)->fen.data;
    json_members_walk walk = {.left = object};
    span name;
    for (json_token token; (token = json_next_member(&walk, &name)).kind != JSON_END;) {
        field_role role = role_of(name, in->options);
        bool is_list = token.kind == JSON_OPEN && token.text.data[0] == '[';
        /* What a player's object holds is that player's, and not White's. */
        bool is_player = token.kind == JSON_OPEN && !is_list && text_is_any(name, "white black");
        if (!is_list && !is_player && (role == ROLE_COUNT || token.kind == JSON_OPEN))
            continue;
        span value = json_value(walk.state, walk.left, token);
        if (is_list || (is_player && !(fen_at && holds(value, fen_at)))) {
            walk.left = span_between(span_end(value) - 1, span_end(walk.left));
            walk.state.lax = true;
        }
        if (is_list && fen_at && holds(value, fen_at)) {
            find_cells(of, item_holding(value, fen_at), found);
        } else if (is_list && text_is_any(name, "evals pvs")) {
            find_cells(of, name.size == 3 ? item_holding(value, NULL) : deepest_analysis(value),
                       found);
        } else if (role != ROLE_COUNT && !found[role].kind &&
                   (!is_list || (role >= ROLE_MOVE && !span_find(value, '{')))) {
            found[role] = cell_of_text(json_unescape(value, &in->cell_rooms[role]));
            found[role].name = name;
        }
    }
}

void json_named_cells(const record *of, field_cell found[ROLE_COUNT]) {
    find_cells(of, object_of(of), found);
}

void json_each_cell(const record *of, cell_visitor *visit, void *context) {
    reader *in = reader_of(of);
    const json_members *members = in->current;
    json_members_walk walk = {.left = members->object};
    span name;
    for (json_token token; (token = json_next_member(&walk, &name)).kind != JSON_END;) {
        if (walk.depth != 1)
            continue;
        named_cell each = {
            json_unescape(name, &in->other_room), json_value(walk.state, walk.left, token),
            token.kind == JSON_STRING ? CARRIED_TEXT
            : token.kind == JSON_OPEN ? CARRIED_NESTED
                                      : CARRIED_LITERAL,
            role_of(name, in->options),
            token.text.data == members->fen.data || token.text.data == members->moves.data};
        if (each.kind == CARRIED_TEXT)
            each.value = json_unescape(each.value, &in->field_room);
        if (each.kind == CARRIED_NESTED && (each.role < ROLE_MOVE || span_find(each.value, '{')))
            each.role = ROLE_COUNT;
        visit(context, &each);
    }
}
