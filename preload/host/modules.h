/* preload/host/modules.h: the loaded executable and libraries. Call exclusively. */
#pragma once
#include "preload/base/hints.h"
#include <link.h>

struct bp_module {
    const struct link_map *link_map;
    struct bp_range extent;
    uintptr_t bias; /* a loaded address, less the address in the file */
    const ElfW(Phdr) * segments;
    size_t segment_count;
    char path[4096];
    uint32_t record; /* in the state file, or 0 */
    bool has_blocks, has_dispatch;
    struct bp_guard *guards;
    struct bp_range stubs; /* of its guards */
    struct bp_module *next;
};

/* For a module that is not kept. This one, and those that only read a module, need no lock. */
void bp_module_describe(const struct link_map *link_map, struct bp_module *module);

/* NULL if no module holds the address, or there is no memory. */
struct bp_module *bp_module_at(uintptr_t address);
struct bp_module *bp_module_of(const struct link_map *link_map);
struct bp_module *bp_modules(void);

bool bp_module_is_loaded(const struct bp_module *module);
void bp_module_forget(struct bp_module *module);

/* Empty unless the segment is loaded from the file and has all of `flags`. */
struct bp_range bp_segment_contents(const struct bp_module *module, size_t index, unsigned flags);
/* The same, if addresses can be stored in it. */
struct bp_range bp_segment_addresses(const struct bp_module *module, size_t index);
struct bp_range bp_segment_around(const struct bp_module *module, uintptr_t address,
                                  unsigned flags);
bool bp_module_holds(const struct bp_module *module, uintptr_t address, unsigned flags);
struct bp_range bp_module_build_id(const struct bp_module *module);
