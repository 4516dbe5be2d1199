/* preload/graph/signpost.h: where the preload keeps what a scan needs. A scan from outside finds
 * this among the program's data by its first words, so it works on a core file too. */
#pragma once
#include "preload/base/map.h"
#include "preload/graph/image.h"

/* Change the last digits with any layout that is reached from here. */
#define BP_SIGNPOST_MARK "\177blockprof sig3"

enum {
    BP_TRACKED_REGION_BITS = 28,
    BP_TRACKED_REGION = 1 << BP_TRACKED_REGION_BITS,
    BP_TRACKED_GRAIN = 8,
};

/* What is known of a stretch of addresses that an allocator other than glibc's uses. */
struct bp_tracked_region {
    /* Of the chunks that start in a page: they all come from one size class. 0 for a page that is
     * not the allocator's, and 1 for one of its pages in which no chunk has started. */
    uint64_t sizes[BP_TRACKED_REGION / BP_SMALLEST_PAGE];
    uint64_t chunk_starts[BP_TRACKED_REGION / BP_TRACKED_GRAIN / 64];
};

struct bp_tracker {
    struct bp_tracked_region **regions; /* by the top bits of an address */
    struct bp_range locals;             /* the allocator's own, from the thread pointer */
    uint32_t moves_under_way;
    bool is_complete; /* it has seen every chunk */
};

struct bp_signpost {
    _Alignas(16) char mark[16];
    struct bp_state_header *const *header;
    char *const *chunks;
    const struct bp_own_mapping *mappings;
    struct bp_thread *const *threads;
    const struct bp_map *guards, *host_notes;
    const struct bp_tracker *tracker;
    const bool *host_makes_objects;
    intptr_t guard_scratch; /* from the thread pointer */
    size_t guard_scratch_size;
};

/* Calls `visit` with each address in the modules' data where the 16 bytes of `mark` stand. */
void bp_each_signpost(struct bp_image *image, const char *mark,
                      void (*visit)(uintptr_t address, void *), void *argument);

/* NULL if the process does not have this version of the preload. Gives that module its role. */
const struct bp_signpost *bp_find_profiler(struct bp_image *image);

/* Looks in one of the preload's tables. */
uint64_t bp_image_map_get(struct bp_image *image, const struct bp_map *map, uint64_t key);
