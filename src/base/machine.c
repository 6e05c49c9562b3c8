#include "base/machine.h"

#include "base/text.h"

#include <fcntl.h>
#include <limits.h>
#include <omp.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#define MEMBERSHIP "/proc/self/cgroup"
#define CGROUP_ROOT "/sys/fs/cgroup"
/* A stack, and the heap that malloc() reserves for each thread. */
#define ADDRESS_SPACE_PER_THREAD (72 * MIB)

static span read_small_file(const char *path, char *into, size_t capacity) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return span_of("");
    ssize_t size = read(fd, into, capacity);
    close(fd);
    return (span){into, size > 0 ? (size_t)size : 0};
}

/* A word of one of a cgroup's files; UINT64_MAX for "max", -1 or no such file. */
static uint64_t read_number(const char *group, const char *file, int word) {
    char path[PATH_MAX + 32];
    char content[64];
    snprintf(path, sizeof path, "%s/%s", group, file);
    span text = read_small_file(path, content, sizeof content);
    while (word-- > 0)
        text_take_word(&text);
    uint64_t number = UINT64_MAX;
    text_to_count(text_take_word(&text), &number);
    return number;
}

/* Each of these tries the files of both versions of cgroups. */
static uint64_t memory_of(const char *group) {
    uint64_t limit = read_number(group, "memory.max", 0);
    return limit != UINT64_MAX ? limit : read_number(group, "memory.limit_in_bytes", 0);
}

static uint64_t cores_of(const char *group) {
    uint64_t quota = read_number(group, "cpu.max", 0);
    uint64_t period = read_number(group, "cpu.max", 1);
    if (period == UINT64_MAX) {
        quota = read_number(group, "cpu.cfs_quota_us", 0);
        period = read_number(group, "cpu.cfs_period_us", 0);
    }
    return quota == UINT64_MAX || !quota || !period ? UINT64_MAX : (quota - 1) / period + 1;
}

/* A line of `membership` is number:controllers:path, with no controllers in version 2. */
static uint64_t lowest_limit(const char *membership, const char *root,
                             uint64_t (*limit_of)(const char *group)) {
    char content[4096];
    uint64_t lowest = UINT64_MAX;
    for (span text = read_small_file(membership, content, sizeof content); text.size;) {
        span line = text_take_line(&text);
        const char *first = span_find(line, ':');
        const char *second = first ? span_find(span_between(first + 1, span_end(line)), ':') : NULL;
        for (const char *end = span_end(line); second && end > second; end--) {
            if (end < span_end(line) && *end != '/')
                continue;
            char group[PATH_MAX];
            snprintf(group, sizeof group, "%s/%.*s%.*s", root, (int)(second - first - 1), first + 1,
                     (int)(end - second - 1), second + 1);
            uint64_t limit = limit_of(group);
            lowest = MIN(lowest, limit);
        }
    }
    return lowest;
}

uint64_t cgroup_memory_limit(const char *membership, const char *root) {
    return lowest_limit(membership, root, memory_of);
}

uint64_t cgroup_core_limit(const char *membership, const char *root) {
    return lowest_limit(membership, root, cores_of);
}

static uint64_t half_the_address_space(void) {
    struct rlimit limit;
    return (getrlimit(RLIMIT_AS, &limit) == 0 ? limit.rlim_cur : UINT64_MAX) / 2;
}

size_t machine_threads(void) {
    uint64_t quota = cgroup_core_limit(MEMBERSHIP, CGROUP_ROOT);
    return MIN((size_t)omp_get_max_threads(), quota);
}

size_t machine_threads_most(void) {
    uint64_t fitting = half_the_address_space() / ADDRESS_SPACE_PER_THREAD;
    return MAX(fitting, 1);
}

uint64_t machine_memory(void) {
    uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t cgroup = cgroup_memory_limit(MEMBERSHIP, CGROUP_ROOT);
    uint64_t address_space = half_the_address_space();
    return MIN(MIN(memory, cgroup), address_space);
}
