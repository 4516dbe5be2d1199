/* preload/leaks/jemalloc_heap.h: knows jemalloc's live chunks, which it has no way to list.
 * Its entry points are detoured, which also catches the loader's calls and operator new, and each
 * chunk is marked in a bitmap. Wrappers of mmap and munmap mark the pages that are jemalloc's. */
#pragma once
#include <stdbool.h>

/* Call before the profiler's first malloc. Does nothing unless malloc is a shared jemalloc that has
 * not been used yet. */
void bp_jemalloc_heap_prepare(void);

/* Call exclusively, once the decoder is loaded. */
void bp_jemalloc_heap_track(void);

/* Call these with the threads stopped and the roots open. */
bool bp_jemalloc_heap_is_busy(void);

/* Returns false if the chunks are not known. */
bool bp_jemalloc_heap_add_chunks(void);
