/* A folder of shards, whose manifest says what they belong to. It is assembled under a hidden name,
 * and then swapped with the old one. Nothing is deleted that is not provably a part of an index. */
#pragma once

#include "io/database/database.h"
#include "io/pending.h"

#define SHARDS_MAX 4096
#define MANIFEST_NAME "manifest.json"
#define MANIFEST_ROOM 256

typedef struct {
    uint64_t version;
    uint64_t shards;
    uint64_t build;
} manifest;

char *shard_path(const char *folder, size_t shard, failure *error);
span manifest_text(uint64_t shards, uint64_t build, char room[MANIFEST_ROOM]);

/* False where the folder has no manifest of ours. */
bool manifest_parse(const char *folder, manifest *into, failure *error);

typedef struct {
    char *path;     /* with links resolved */
    char *old_path; /* where the folder that it replaced waits to be deleted */
    bool replace;
    bool is_published;
    size_t shards;
    size_t old_shards;
} shard_folder;

/* Call shard_folder_discard() whatever the result. */
bool shard_folder_open(shard_folder *folder, const char *path, size_t shards, bool replace,
                       failure *error);

/* `files` are the shards, and then the manifest. */
bool shard_folder_publish(shard_folder *folder, pending_file *files, failure *error);
void shard_folder_withdraw(shard_folder *folder);
void shard_folder_discard(shard_folder *folder);
