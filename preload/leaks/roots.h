/* preload/leaks/roots.h: the memory from which live data is traced.
 * Everything is a root unless it is known not to be, so ignorance errs towards reachable. */
#pragma once
#include "preload/leaks/pages.h"

bool bp_roots_open(void);
void bp_roots_close(void);
const struct bp_array *bp_roots_mappings(void);

/* For an allocator's memory, and the dead parts of stacks. */
void bp_roots_exclude(struct bp_range range);

/* Visits the roots, at most a page at a time. False if it ran out of memory. */
bool bp_roots_each(void (*visit)(struct bp_range part, const struct bp_mapping *mapping));

/* Visits the words that the program has given the kernel to keep, in epoll entries and timers. */
void bp_roots_each_in_kernel(void (*visit)(uintptr_t word));
