/* preload/graph/heaps.h: the allocators whose live chunks can be listed, a file for each.
 * Each adds its chunks as nodes, and takes its memory out of the roots. It checks what it assumes
 * against the heap that it finds, and a heap that does not add up stays a root. */
#pragma once
#include "preload/graph/graph.h"

enum bp_heap_state { BP_HEAP_READ, BP_HEAP_UNKNOWN, BP_HEAP_BUSY };

/* glibc 2.34 to 2.43. It is walked, so malloc and free cost nothing extra. A locked arena nearly
 * always adds up too, and is walked unless `may_wait`. */
enum bp_heap_state bp_add_glibc_heap(struct bp_graph *graph, bool may_wait);

/* Call once the graph is indexed. Chunks in fast bins and thread caches are free, yet marked in
 * use. */
void bp_drop_glibc_caches(struct bp_graph *graph);

/* Another allocator, whose calls the preload has been following. */
enum bp_heap_state bp_add_tracked_heap(struct bp_graph *graph,
                                       const struct bp_image_module *module);

/* The pools of the preload and of our standalone runtime. */
void bp_add_pools(struct bp_graph *graph);
