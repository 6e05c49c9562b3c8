#include "store/manifest.h"

#include "base/text.h"
#include "io/file.h"
#include "store/codec.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

char *shard_path(const char *folder, size_t shard, failure *error) {
    return allocate_text(error, "%s/shard-%05zu.db", folder, shard);
}

span manifest_text(const catalog *contents, char room[MANIFEST_ROOM]) {
    snprintf(room, MANIFEST_ROOM,
             "{\"format\":\"fendex-shards\",\"version\":%d,\"shards\":%" PRIu64
             ",\"build\":\"%" PRIu64 "\"}\n",
             (int)NEWEST_VERSION, contents->shards, contents->build);
    return span_of(room);
}

/* A member's value without its quotes. The values are single words, so spacing and order are all
 * that a JSON tool can have changed. */
static span member(const char *text, const char *quoted_name) {
    const char *at = strstr(text, quoted_name);
    at = at ? at + strlen(quoted_name) : "";
    at += strspn(at, " \t\r\n:\"");
    return (span){at, strcspn(at, " \t\r\n,}\"")};
}

bool manifest_read(const char *folder, manifest *into) {
    char path[PATH_MAX];
    char text[4 * KIB] = {0};
    snprintf(path, sizeof path, "%s/" MANIFEST_NAME, folder);
    int fd = file_open(path, O_RDONLY | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool has_text = read(fd, text, sizeof text - 1) > 0;
    close(fd);
    span whole = span_trim(span_of(text));
    return has_text && span_starts(whole, "{") && span_ends(whole, "}") &&
           span_is(member(text, "\"format\""), "fendex-shards") &&
           text_to_count(member(text, "\"version\""), &into->version) &&
           text_to_count(member(text, "\"shards\""), &into->shards) &&
           text_to_count(member(text, "\"build\""), &into->build) && into->shards - 1 < SHARDS_MAX;
}
