/* preload/host/survey.h: what a module has to do with Blocks.
 * Call it while the loader is starting that module, or all of them. It keeps nothing, takes no lock
 * and leaves errno alone, since every module of every process goes through it. */
#pragma once
#include "preload/host/classes.h"
#include <link.h>

/* The first four are in every runtime. */
#define BP_RUNTIME_ENTRIES(X)                                                                      \
    X(_Block_copy)                                                                                 \
    X(_Block_release)                                                                              \
    X(_Block_object_assign)                                                                        \
    X(_Block_object_dispose)                                                                       \
    X(_Block_copy_collectable)                                                                     \
    X(_Block_tryRetain)                                                                            \
    X(_Block_isDeallocating)                                                                       \
    X(_Block_use_RR2)

#define BP_ENTRY_INDEX(name) BP_ENTRY##name,
enum bp_runtime_entry { BP_RUNTIME_ENTRIES(BP_ENTRY_INDEX) BP_ENTRY_COUNT, BP_BASIC_ENTRIES = 4 };

#define BP_SWIFT_MARK "swift_allocObject"

struct bp_survey {
    const struct link_map *link_map;
    struct bp_range entries[BP_ENTRY_COUNT]; /* of the runtime in it */
    uintptr_t classes[BP_CLASS_NONE];        /* that it defines */
    bool has_runtime;
    bool is_interposed;  /* it is a runtime and no more, and the loader prefers our symbols */
    bool is_objective_c; /* its blocks are objects, which only it can make */
    bool has_swift;      /* Swift's own runtime is in it */
    bool hides_runtime;  /* it has one whose symbols were stripped */
};

/* Returns whether the module uses or provides Blocks. */
bool bp_survey_module(const struct link_map *link_map, struct bp_survey *survey);
