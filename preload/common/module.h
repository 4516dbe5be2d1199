/* preload/common/module.h: a loaded executable or library, and what its program headers say. */
#pragma once
#include "preload/common/hints.h"
#include <link.h>

struct bp_loaded_module {
    const struct link_map *link_map;
    struct bp_range extent;
    uintptr_t bias; /* a loaded address, less the address in the file */
    const ElfW(Phdr) * segments;
    size_t segment_count;
    char path[4096];
    uint32_t record; /* in the state file, or 0 */
    bool has_blocks, has_swift;
    struct bp_guard *guards;
    struct bp_range stubs; /* of its guards */
    struct bp_loaded_module *next;
};

/* Empty unless the segment is loaded from the file and has all of `flags`. */
struct bp_range bp_segment_contents(const struct bp_loaded_module *module, size_t index,
                                    unsigned flags);
/* The same, if addresses can be stored in it. */
struct bp_range bp_segment_addresses(const struct bp_loaded_module *module, size_t index);
struct bp_range bp_segment_around(const struct bp_loaded_module *module, uintptr_t address,
                                  unsigned flags);
bool bp_module_holds(const struct bp_loaded_module *module, uintptr_t address, unsigned flags);
struct bp_range bp_module_build_id(const struct bp_loaded_module *module);
/* In the contents of one PT_NOTE segment. */
struct bp_range bp_build_id_among(const void *notes, const ElfW(Phdr) * segment);
