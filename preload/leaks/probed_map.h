/* preload/leaks/probed_map.h: the memory map of a process that has no /proc, as in a chroot.
 * Keeping /proc open across chroot would give the program a way out of it, so the address space is
 * probed instead. Call exclusively, with the other threads stopped. */
#pragma once
#include "preload/graph/proc_files.h"

/* As bp_each_mapping. False if there is too much to probe. */
bool bp_each_probed_mapping(void (*visit)(const struct bp_maps_line *, void *), void *argument);
