/* preload/hooks/runtimes.h: the Blocks runtimes that the program brought, shared or linked in.
 * Our symbols catch only callers that look them up globally. So each runtime's own entry points are
 * led to the hooks too, and dlsym, RTLD_DEEPBIND and a private copy all arrive there.
 * Call exclusively. */
#pragma once
#include "preload/host/modules.h"
#include "preload/host/survey.h"

struct bp_runtime {
    const struct link_map *link_map;     /* NULL for none */
    uintptr_t originals[BP_ENTRY_COUNT]; /* code that does what each entry point did, or 0 */
    uintptr_t address;                   /* any in its module */
    struct bp_range stubs;
    bool is_objective_c;
    bool has_quarantine; /* see host_quarantine.h */
    bool is_unseen;      /* some calls reach it without passing the hooks */
};

/* `module` is NULL when no code may be patched. */
void bp_runtimes_add(const struct bp_survey *survey, const struct bp_loaded_module *module);

/* Forgets those that are no longer loaded, and any in `replaced`, which may be NULL. */
void bp_runtimes_forget(const struct link_map *replaced);

/* The one to forward to: an Objective-C runtime, or else the first that is whole. Never NULL. */
const struct bp_runtime *bp_runtimes_best(void);
bool bp_runtimes_any_unseen(void);
