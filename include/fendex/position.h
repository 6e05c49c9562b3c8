/* The keys of FENs. These calls need no job, and are safe from any thread. */
#ifndef FENDEX_POSITION_H
#define FENDEX_POSITION_H

#include <fendex/common.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FENDEX_KEY_CAPACITY 96

typedef struct fendex_key_result {
    char key[FENDEX_KEY_CAPACITY];
    int64_t hash;      /* the position's id, unless it collides with another in an index */
    const char *code;  /* why the text was rejected, or NULL */
    char message[256]; /* the same in words */
} fendex_key_result;

/* `options` is NULL, or key options as on the command line: "--ep pseudo --symmetry flip".
 * Returns FENDEX_OK, FENDEX_UNREADABLE or FENDEX_BAD_USAGE. */
FENDEX_API fendex_status fendex_key(const char *fen, size_t size, const char *options,
                                    fendex_key_result *result);

/* Writes the keys of `count` FENs back to back into `keys`, which has room for `count` times
 * FENDEX_KEY_CAPACITY bytes. Key i ends at `ends[i]`, and is empty where FEN i is unreadable.
 * `hashes` may be NULL. FENDEX_UNREADABLE says that at least one was; fendex_key() tells why. */
FENDEX_API fendex_status fendex_keys(const fendex_text *fens, size_t count, const char *options,
                                     char *keys, uint64_t *ends, int64_t *hashes);

#ifdef __cplusplus
}
#endif

#endif
