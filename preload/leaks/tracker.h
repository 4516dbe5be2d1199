/* preload/leaks/tracker.h: knows the live chunks of a shared allocator other than glibc's, such as
 * jemalloc, tcmalloc or mimalloc. None of them can list its chunks without running its own code.
 * Their entry points are detoured, which also catches the loader's calls and operator new, and each
 * chunk is marked in a bitmap. Wrappers of mmap and munmap mark the pages that are theirs. */
#pragma once
#include "preload/graph/signpost.h"

extern BP_HIDDEN struct bp_tracker bp_tracker;

/* Call before the profiler's first malloc. Does nothing if the allocator has been used already. */
void bp_tracker_prepare(void);

/* Call exclusively, once the decoder is loaded. */
void bp_tracker_start(void);
