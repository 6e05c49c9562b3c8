#include "io/database/target.h"

#include "io/file.h"
#include "io/path.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* A claim on a name is a lock on one byte of its folder, so it needs no file and outlasts no
 * process. A folder takes only shared locks, so a job sets its own and then looks for another's.
 * True where there is none. */
static bool set_claim(index_target *target, const char *path, short kind) {
    char *resolved = path_resolve(path, target->error);
    char *folder = resolved ? path_folder(resolved, target->error) : NULL;
    if (folder && !target->has_claim)
        target->has_claim = (target->claim = file_open(folder, O_RDONLY | O_DIRECTORY)) >= 0;
    off_t place = folder ? hash_of(span_of(path_name(resolved))) & INT32_MAX : 0;
    free(folder);
    free(resolved);
    struct flock own = {.l_type = kind, .l_start = place, .l_len = 1};
    struct flock other = {.l_type = F_WRLCK, .l_start = place, .l_len = 1};
    return !target->has_claim || fcntl(target->claim, F_OFD_SETLK, &own) != 0 ||
           fcntl(target->claim, F_OFD_GETLK, &other) != 0 || other.l_type == F_UNLCK;
}

bool target_wait_turn(index_target *target, const char *path) {
    struct stat before;
    bool existed = stat(path, &before) == 0;
    for (int waited_ms = 0; !set_claim(target, path, F_RDLCK) && !failed(target->error);) {
        set_claim(target, path, F_UNLCK);
        /* By chance, so that two jobs do not keep giving way to each other. */
        unsigned char chance;
        sqlite3_randomness(sizeof chance, &chance);
        waited_ms += sqlite3_sleep(1 + chance % LOCK_POLL_MS) * existed;
        struct stat now;
        if (existed && stat(path, &now) == 0 && !is_unchanged(&before, &now)) {
            before = now;
            waited_ms = 0;
        }
        if (waited_ms > WRITER_PATIENCE_MS)
            return fail_locked(target->error, path);
    }
    return !failed(target->error);
}

bool target_create(index_target *target, const char *path, size_t shards, bool replace) {
    failure *error = target->error;
    if (!shards && access(path, F_OK) != 0)
        set_claim(target, path, F_RDLCK);
    target->files = allocate(shards + 1, sizeof *target->files, error);
    if (!target->files)
        return false;
    if (!shards)
        return pending_open(&target->files[target->file_count++], path, replace, error);
    shard_folder_open(&target->folder, path, shards, replace, error);
    while (!failed(error) && target->file_count <= shards)
        pending_open_beside(&target->files[target->file_count++], target->folder.path, error);
    return !failed(error);
}

bool target_sync(index_target *target) {
    for (size_t i = 0; i < target->file_count; i++)
        if (!pending_sync(&target->files[i], target->error))
            return false;
    return true;
}

bool target_publish(index_target *target, bool may_withdraw) {
    if (target->folder.path)
        return shard_folder_publish(&target->folder, target->files, target->error);
    if (!target->file_count)
        return true;
    pending_file *file = &target->files[0];
    if (!file->replace && access(file->path, F_OK) == 0)
        return fail(target->error, FENDEX_EXISTS,
                    "another process has created %s meanwhile; --append adds to it", file->path);
    if (database_open_replaced(&target->replaced, file->path, target->error) &&
        !target->is_intermediate) {
        bool is_open = pending_take_hidden_name(file, target->error) &&
                       database_connect(&target->finished, file->hidden_name, target->error);
        pending_discard(file);
        return is_open;
    }
    return !failed(target->error) && pending_publish(file, may_withdraw, target->error);
}

void target_withdraw(index_target *target) {
    if (target->folder.path)
        shard_folder_withdraw(&target->folder);
    else if (target->file_count)
        pending_withdraw(&target->files[0]);
}

bool target_commit(index_target *target) {
    database *appended = &target->appended;
    if (!target->finished.connection)
        return !appended->connection || database_run(appended, "COMMIT");
    database *old = appended->connection ? appended : &target->replaced;
    /* A copy needs a transaction of its own. The lock is kept from the one to the other. */
    return (!appended->connection ||
            database_run(
                old, "PRAGMA locking_mode = EXCLUSIVE; COMMIT; PRAGMA locking_mode = NORMAL")) &&
           database_overwrite(old, &target->finished);
}

void target_free(index_target *target) {
    for (size_t i = 0; i < target->file_count; i++)
        pending_discard(&target->files[i]);
    database_close(&target->appended);
    database_close(&target->replaced);
    database_close(&target->finished);
    if (target->has_claim)
        close(target->claim);
    free(target->files);
    shard_folder_discard(&target->folder);
    *target = (index_target){0};
}
