/* preload/host/placement.h: which loaded module an address is in, and where that module lies.
 * Takes no lock and never allocates, so it may be called anywhere, while other threads load and
 * unload modules. dl_iterate_phdr and dladdr would take the loader's lock. */
#pragma once
#include "preload/common/hints.h"
#include <link.h>

struct bp_placement {
    const struct link_map *link_map; /* NULL if no module holds the address */
    struct bp_range extent;
    uintptr_t unwind_table; /* if the loader gave it: use bp_placement_unwind_table */
};

/* Asks _dl_find_object, or does the search below where glibc is older than 2.35. */
struct bp_placement bp_placement_of(uintptr_t address);

/* Reads the loader's list. Call bp_note_first_modules first, if there may be other threads. */
struct bp_placement bp_placement_search(uintptr_t address);

/* The module's program headers, or NULL if its ELF header is not mapped. */
const ElfW(Phdr) * bp_placement_segments(const struct bp_placement *placement, size_t *count);
/* Its .eh_frame_hdr, or 0. */
uintptr_t bp_placement_unwind_table(const struct bp_placement *placement);
