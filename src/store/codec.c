#include "store/codec.h"

#include <inttypes.h>
#include <stdio.h>

const row_codec *codec_of(int64_t version) {
    static const row_codec *const CODECS[] = {&LAYOUT_1};
    return version >= 1 && version <= (int64_t)COUNT_OF(CODECS) ? CODECS[version - 1] : NULL;
}

bool schema_create(database *db, const row_codec *codec) {
    char header[160];
    snprintf(header, sizeof header,
             "PRAGMA page_size = %d; PRAGMA auto_vacuum = NONE; PRAGMA application_id = %d;"
             " PRAGMA user_version = %" PRId64,
             PAGE_SIZE_BYTES, APPLICATION_ID, codec->version);
    db->codec = codec;
    return database_run(db, header) && database_run(db, codec->positions.definition) &&
           database_run(db, codec->repeats.definition) && database_run(db, codec->other_tables) &&
           database_run(db, codec->views);
}
