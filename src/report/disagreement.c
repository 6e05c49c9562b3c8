/* What the records of a conflict disagree in, in each format. */
#include "index/query/disagreement.h"
#include "report/group.h"

static void text_value_line(printer *to, const held_value *value) {
    print_count(to, value->count, 9);
    print(to, " x ");
    print_visible(to, buffer_span(&value->text));
    print(to, value->count > 1 ? "   first at " : "   at ");
    print_visible(to, span_of(value->source));
    print_number_after(to, ":", value->line);
    print(to, value->label.size ? "  " : "");
    print_visible(to, buffer_span(&value->label));
    print(to, "\n");
}

void text_disagreement(printer *to, const disagreement *of) {
    for (subject each = 0; each < SUBJECTS; each++) {
        if (!disagrees_in(of, each))
            continue;
        const value_list *values = &of->values[each];
        print_format(to, "    they disagree in the %s%s:\n", subject_name(each),
                     each == IN_SCORE && !of->shows_labels ? ", from White's side" : "");
        for (size_t i = 0; i < values->count; i++)
            text_value_line(to, &values->listed[i]);
        if (values->others)
            text_rest(to, 8, values->others, "record", "with other values");
    }
}

void json_disagreement(printer *to, const disagreement *of) {
    const char *comma = "";
    print(to, ",\"disagrees\":[");
    for (subject each = 0; each < SUBJECTS; each++) {
        if (!disagrees_in(of, each))
            continue;
        const value_list *values = &of->values[each];
        print_format(to, "%s{\"field\":\"%s\",\"values\":[", comma, subject_name(each));
        for (size_t i = 0; i < values->count; i++) {
            const held_value *value = &values->listed[i];
            json_text_member(to, i ? "},{\"value\":" : "{\"value\":", buffer_span(&value->text));
            print_number_after(to, ",\"count\":", value->count);
            json_text_member(to, ",\"source\":", span_of(value->source));
            print_number_after(to, ",\"line\":", value->line);
            json_text_member(to, ",\"label\":", buffer_span(&value->label));
        }
        print_number_after(to, "}],\"others\":", values->others);
        print(to, "}");
        comma = ",";
    }
    print(to, "]");
}

void csv_disagreement(printer *to, const disagreement *of) {
    const char *before = ",";
    for (subject each = 0; each < SUBJECTS; each++)
        if (disagrees_in(of, each)) {
            print_format(to, "%s%s", before, subject_name(each));
            before = " ";
        }
}
