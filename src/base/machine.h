/* What this process may use of the machine. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* One for each core that it may run on, within its cgroup's CPU quota. */
size_t machine_threads(void);

/* How many threads fit in half the address-space limit. */
size_t machine_threads_most(void);

/* The least of physical memory, the cgroup's limit and half the address-space limit. */
uint64_t machine_memory(void);

/* The lowest limit on the cgroups that `membership` (as /proc/self/cgroup) lists, or on their
 * parents, under the mount point `root`. UINT64_MAX where there is none. */
uint64_t cgroup_memory_limit(const char *membership, const char *root);
uint64_t cgroup_core_limit(const char *membership, const char *root);
