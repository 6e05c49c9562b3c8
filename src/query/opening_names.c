/* The names of openings. */
#include "store/opening_names.h"
#include "base/text.h"
#include "query/index.h"

bool index_append_name(fendex_index *index, span key, buffer *to) {
    database *db =
        index_reader_shard(&index->set.reader, hash_part(hash_of(key), index->set.shards));
    sql_value row[NAME_COLUMNS];
    bool has_name = db && name_read(db, key, row);
    append_terminated(to, has_name ? row[NAME_ECO].bytes : span_of(""));
    append_terminated(to, has_name ? row[NAME_NAME].bytes : span_of(""));
    return buffer_ok(to, index->error) && !failed(index->error);
}

fendex_status fendex_index_name(fendex_index *index, const fendex_position *position,
                                fendex_text *eco, fendex_text *name) {
    *eco = *name = span_of("");
    if (!index_enter(index))
        return failure_status(index->error);
    index->name_text.size = 0;
    if (index_append_name(index, span_of(position->key), &index->name_text)) {
        *eco = span_of(index->name_text.data);
        *name = span_of(span_end(*eco) + 1);
    }
    fendex_index_release(index);
    return failure_status(index->error);
}
