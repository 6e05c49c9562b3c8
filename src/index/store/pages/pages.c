#include "index/store/pages/pages.h"

#include "io/file.h"

/* SQLite takes its locks at 1 GiB, and keeps the page there unused. */
#define PAGES_BEFORE_LOCK (((uint64_t)1 << 30) / PAGE_SIZE_BYTES)
/* The default limit of SQLite before 3.45. */
#define PAGES_MAX 1073741822

uint32_t page_number(uint64_t before) {
    return (uint32_t)(before + 1 + (before >= PAGES_BEFORE_LOCK));
}

bool page_file_write(page_file *file, uint32_t first_page, span pages) {
    uint64_t offset = (uint64_t)(first_page - 1) * PAGE_SIZE_BYTES;
    if (!file_write(file->fd, pages, offset, file->name, file->error))
        return false;
    if (pages.size >= 64 * KIB && !file->is_temporary)
        file_start_sync(file->fd, offset, pages.size);
    return true;
}

void page_run_begin(page_run *run, page_file *file, uint64_t ticket) {
    *run = (page_run){
        .file = file, .ticket = ticket, .unwritten = run->unwritten, .limit = run->limit};
    run->unwritten.size = 0;
}

bool page_run_take_turn(page_run *run) {
    if (!run->has_turn && turnstile_enter(&run->file->gate, run->ticket, run->file->error)) {
        run->has_turn = true;
        run->first = run->file->pages;
    }
    return run->has_turn;
}

static bool write_out(page_run *run) {
    span pages = buffer_span(&run->unwritten);
    uint64_t end = run->first + run->count;
    uint64_t before = end - pages.size / PAGE_SIZE_BYTES;
    run->unwritten.size = 0;
    if (end > PAGES_MAX)
        return fail(run->file->error, FENDEX_BAD_USAGE, "%s would pass 4 TiB; use --shards",
                    run->file->name);
    size_t low = before < PAGES_BEFORE_LOCK ? MIN(end, PAGES_BEFORE_LOCK) - before : 0;
    return page_file_write(run->file, page_number(before),
                           span_head(pages, low * PAGE_SIZE_BYTES)) &&
           page_file_write(run->file, page_number(before + low),
                           span_from(pages, low * PAGE_SIZE_BYTES));
}

char *page_run_add(page_run *run) {
    if (run->unwritten.size >= run->limit && !(page_run_take_turn(run) && write_out(run)))
        return NULL;
    char *page = buffer_extend(&run->unwritten, PAGE_SIZE_BYTES);
    run->count += page != NULL;
    return buffer_ok(&run->unwritten, run->file->error) ? page : NULL;
}

bool page_run_end(page_run *run) {
    if (failed(run->file->error) || !page_run_take_turn(run))
        return false;
    run->file->pages = run->first + run->count;
    turnstile_leave(&run->file->gate);
    return write_out(run);
}
