/* What all parts of the library share. */
#ifndef FENDEX_COMMON_H
#define FENDEX_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FENDEX_API __attribute__((visibility("default")))

typedef enum fendex_status {
    FENDEX_OK = 0,
    FENDEX_NOT_FOUND = 1,  /* a lookup missed; the job goes on */
    FENDEX_UNREADABLE = 2, /* a FEN or query was rejected; the job goes on */
    FENDEX_BAD_USAGE = 3,
    FENDEX_BAD_INPUT = 4,
    FENDEX_BAD_INDEX = 5,
    FENDEX_EXISTS = 6,
    FENDEX_BUSY = 7,
    FENDEX_IO_ERROR = 8,
    FENDEX_CLOSED_PIPE = 9,
    FENDEX_NO_MEMORY = 10,
    FENDEX_CANCELLED = 11,
    FENDEX_END = 12 /* a cursor has no more */
} fendex_status;

/* Bytes from an input: not terminated, and not always UTF-8. */
typedef struct fendex_text {
    const char *data;
    size_t size;
} fendex_text;

FENDEX_API const char *fendex_version(void);

/* The kernel in use, or NULL when FENDEX_KERNEL names one that this CPU cannot run. */
FENDEX_API const char *fendex_kernel(void);

typedef struct fendex_problem {
    const char *source;
    uint64_t line;   /* from 1; 0 where there is none */
    uint64_t column; /* in bytes, from 1 */
    bool is_error;   /* else a warning */
    const char *code;
    const char *message;
    const char *hint;
} fendex_problem;

/* These two write a terminated line that is safe to show in a terminal, cut to `capacity`. */
FENDEX_API void fendex_show_text(const char *text, char *into, size_t capacity);
FENDEX_API void fendex_show_problem(const fendex_problem *found, char *into, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
