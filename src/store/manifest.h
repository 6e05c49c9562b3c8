/* The names in a folder of shards, and the file that says what they belong to. */
#pragma once

#include "store/catalog.h"

#define SHARDS_MAX 4096
#define MANIFEST_NAME "manifest.json"
#define MANIFEST_ROOM 256

typedef struct {
    uint64_t version;
    uint64_t shards;
    uint64_t build;
} manifest;

char *shard_path(const char *folder, size_t shard, failure *error);
span manifest_text(const catalog *contents, char room[MANIFEST_ROOM]);

/* False where the folder has no manifest of ours. */
bool manifest_read(const char *folder, manifest *into);
