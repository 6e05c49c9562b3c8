#include "formats/json/members.h"

#include "base/text.h"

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

span json_named_field(const record *of, const char *wanted) {
    reader *in = reader_of(of);
    json_members_walk walk = {.left = object_of(of)};
    uint64_t least = UNLIMITED;
    span value = {0};
    span name;
    for (json_token token; (token = json_next_member(&walk, &name)).kind != JSON_END;) {
        if (walk.depth < least && json_name_is(in, name, wanted)) {
            least = walk.depth;
            value = json_value(walk.state, walk.left, token);
        }
    }
    return value.size ? json_unescape(value, &in->field_room) : (span){0};
}

/* Lichess's `evals` is a list of analyses, each with a `depth` and its best line first. */
static span deepest_analysis(span list) {
    json_state state = {0};
    span deepest = {0};
    uint64_t most = 0;
    for (json_token token; (token = json_next(&state, &list)).kind != JSON_END;) {
        if (token.kind != JSON_OPEN || state.depth != 2)
            continue;
        json_members_walk walk = {.left = json_value(state, list, token)};
        span analysis = walk.left;
        uint64_t depth = 0;
        span name;
        while ((token = json_next_member(&walk, &name)).kind != JSON_END)
            if (walk.depth == 1 && span_is(name, "depth"))
                text_to_count(token.text, &depth);
        if (!deepest.data || depth > most) {
            deepest = analysis;
            most = depth;
        }
    }
    return deepest;
}

/* Where two members fill one field, the first counts. */
static void take_members(const record *of, span object, field_units units, fields *into) {
    json_members_walk walk = {.left = object};
    span name;
    for (json_token token; (token = json_next_member(&walk, &name)).kind != JSON_END;) {
        field_role role = role_of(name, reader_of(of)->options);
        if (walk.depth == 1 && token.kind == JSON_OPEN && span_is(name, "evals"))
            take_members(of, deepest_analysis(json_value(walk.state, walk.left, token)),
                         (field_units){0}, into);
        else if (role != ROLE_COUNT && (token.kind != JSON_OPEN || role >= ROLE_MOVE))
            fields_take(of, into, role, json_value(walk.state, walk.left, token), units);
    }
}

void json_fill_fields(const record *of, fields *into) {
    const reader *in = reader_of(of);
    take_members(of, object_of(of), json_layout_of(in)->units, into);
    reader_orient(of, into, 0);
    fields_read_move(into, record_board(of));
}

void json_append_tags(const record *of, buffer *to) {
    reader *in = reader_of(of);
    const json_members *members = in->current;
    json_members_walk walk = {.left = members->object};
    span name;
    for (json_token token; (token = json_next_member(&walk, &name)).kind != JSON_END;)
        if (walk.depth == 1 && token.kind != JSON_OPEN && token.text.data != members->fen.data &&
            token.text.data != members->moves.data)
            row_append_tag(
                to, name, json_unescape(json_value(walk.state, walk.left, token), &in->field_room));
}
