#include "report/limited_output.h"

void items_pass_on(printed_items *from, limited_output *out) {
    size_t count = MIN(BUFFER_COUNT(size_t, &from->ends), out->job->options.limit - out->written);
    if (BUFFERS_OK(&out->job->error, &from->text.text, &from->ends) && count)
        print_span(out->to,
                   (span){from->text.text.data, BUFFER_ITEMS(size_t, &from->ends)[count - 1]});
    printer_relieve(out->to);
    out->written += count;
    buffer_reset(&from->text.text);
    from->ends.size = 0;
}

static bool check_source(void *context, const source *next) {
    return job_check_has_games(((limited_output *)context)->job, next);
}

bool scan_games_for(limited_output *out, scan *state, const read_options *reading, scan_sink sink) {
    sink.context = out;
    sink.start_source = check_source;
    return !failed(&out->job->error) && scan_inputs(state, out->job, reading, &sink) &&
           scan_check_any_accepted(state);
}
