#include "base/machine.h"

#include "base/text.h"

#include <fcntl.h>
#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

size_t machine_threads(void) {
    return (size_t)omp_get_max_threads();
}

static span read_small_file(const char *path, char *into, size_t capacity) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return span_of("");
    ssize_t size = read(fd, into, capacity);
    close(fd);
    return (span){into, size > 0 ? (size_t)size : 0};
}

static uint64_t lowest_limit(const char *root, const char *controller, span group,
                             const char *file) {
    uint64_t lowest = UINT64_MAX;
    for (size_t size = 0; size <= group.size; size++) {
        if (size < group.size && group.data[size] != '/')
            continue;
        char path[PATH_MAX];
        char content[32];
        snprintf(path, sizeof path, "%s%s%.*s/%s", root, controller, (int)size, group.data, file);
        uint64_t limit = UINT64_MAX;
        text_to_count(span_trim(read_small_file(path, content, sizeof content)), &limit);
        lowest = MIN(lowest, limit);
    }
    return lowest;
}

uint64_t cgroup_memory_limit(const char *membership, const char *root) {
    char content[4096];
    uint64_t lowest = UINT64_MAX;
    for (span text = read_small_file(membership, content, sizeof content); text.size;) {
        span line = text_take_line(&text);
        const char *colon = span_find(line, ':');
        span entry = span_between(colon ? colon : line.data, span_end(line));
        uint64_t limit = UINT64_MAX;
        if (span_starts(entry, "::"))
            limit = lowest_limit(root, "", span_from(entry, 2), "memory.max");
        else if (span_starts(entry, ":memory:"))
            limit = lowest_limit(root, "/memory", span_from(entry, 8), "memory.limit_in_bytes");
        lowest = MIN(lowest, limit);
    }
    return lowest;
}

uint64_t machine_memory(void) {
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t cgroup = cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup");
    memory = MIN(memory, cgroup);
    struct rlimit address_space;
    if (getrlimit(RLIMIT_AS, &address_space) == 0)
        memory = MIN(memory, address_space.rlim_cur / 2);
    return memory;
}
