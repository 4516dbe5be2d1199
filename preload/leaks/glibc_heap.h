/* preload/leaks/glibc_heap.h: lists the live chunks of glibc's malloc by walking its heaps, so that
 * malloc and free cost nothing extra while the program runs. Every step is checked, and a heap that
 * does not add up stays a root. */
#pragma once
#include <stdbool.h>

/* Call these with the threads stopped and the roots open. */
bool bp_glibc_heap_is_busy(void);

/* Returns false if some of the heap could not be understood. */
bool bp_glibc_heap_add_chunks(void);

/* Call once the graph is indexed. Chunks in fast bins and thread caches are free, yet marked in
 * use. */
void bp_glibc_heap_drop_cached_chunks(void);
