/* streams/ hands records and keys to a program that pulls them, through <fendex/records.h> and
 * <fendex/arrow.h>. Nothing is read before the program asks for it.
 *
 * This file is the record iterator: a scan that goes on by one chunk whenever the last is used up.
 */
#include "scan/scan.h"

#include <stdlib.h>

struct fendex_records {
    scan state;
    bool has_ended;
    buffer waiting; /* records, whose texts lie back to back in `texts` */
    buffer texts;
    size_t next;
    size_t next_text;
};

_Static_assert((int)FENDEX_HAS_SCORE == HAS_SCORE && (int)FENDEX_HAS_MATE == HAS_MATE &&
                   (int)FENDEX_HAS_RESULT == HAS_RESULT && (int)FENDEX_HAS_MOVE == HAS_MOVE,
               "the public bits are the record's");

static void keep_record(scan_worker *worker, const record *read) {
    fendex_records *records = scan_context(worker);
    const board *position = record_board(read);
    const fields *known = record_fields(read);
    position_key room;
    record_clean_fen(read, &worker->owner->reading.rules, CASTLING_AS_KEY, &room);
    fendex_record kept = {.source = worker->current.from->in.name,
                          .line = read->line,
                          .game = read->game.number,
                          .ply = read->game.number ? read->game.ply : fields_ply(known, position),
                          .key = read->key,
                          .hash = hash_of(read->key),
                          .fen = key_with_clocks(&room, position),
                          .label = read->label,
                          .has = known->has & (HAS_SCORE | HAS_MATE | HAS_RESULT | HAS_MOVE),
                          .score = known->has & HAS_SCORE ? known->score : 0,
                          .mate = known->mate,
                          .result = known->has & HAS_RESULT ? fields_points(known) : 0};
    if (known->has & HAS_MOVE)
        move_write_uci(move_for_key(position, known->best, IMAGE_SAME), kept.move);
    buffer_append(&records->texts, kept.key);
    buffer_append(&records->texts, kept.fen);
    buffer_append(&records->texts, kept.label);
    BUFFER_PUSH(&records->waiting, &kept);
}

fendex_records *fendex_records_open(fendex_job *job) {
    fendex_records *records = job_prepare(job) ? allocate(1, sizeof *records, &job->error) : NULL;
    if (records && scan_begin(&records->state, job, &job->options.reading,
                              &(scan_sink){.accept = keep_record, .context = records}))
        return records;
    fendex_records_close(records);
    return NULL;
}

fendex_status fendex_records_next(fendex_records *records, const fendex_record **next) {
    fendex_job *job = records->state.job;
    *next = NULL;
    while (records->next == BUFFER_COUNT(fendex_record, &records->waiting) && !records->has_ended) {
        records->next = records->next_text = records->waiting.size = records->texts.size = 0;
        records->has_ended = !scan_step(&records->state);
        summarize(&job->totals, NULL, &records->state.counts);
    }
    if (!buffer_ok(&records->waiting, &job->error) || !buffer_ok(&records->texts, &job->error) ||
        failed(&job->error))
        return job_status(job);
    if (records->has_ended)
        return FENDEX_END;
    fendex_record *given = &BUFFER_ITEMS(fendex_record, &records->waiting)[records->next++];
    given->key.data = records->texts.data + records->next_text;
    given->fen.data = given->key.data + given->key.size;
    given->label.data = given->fen.data + given->fen.size;
    records->next_text += given->key.size + given->fen.size + given->label.size;
    *next = given;
    return FENDEX_OK;
}

void fendex_records_close(fendex_records *records) {
    if (!records)
        return;
    scan_free(&records->state);
    buffer_free(&records->waiting);
    buffer_free(&records->texts);
    free(records);
}
