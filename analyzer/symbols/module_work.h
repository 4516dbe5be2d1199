/* analyzer/symbols/module_work.h: what a profile still needs from each of its binaries. */
#pragma once
#include "analyzer/symbols/tail_calls.h"

struct bp_indexes {
    int32_t *items;
    size_t count;
};

/* A stack whose innermost frame outside the system's libraries is in the module. For libdispatch
 * it is the innermost of all, which may have called a block that ended in a release. */
struct bp_call_place {
    int32_t *stack; /* in a site or a misuse */
    int32_t caller; /* the part of it that ends with that frame */
    enum bp_destination destination;
    int32_t literal;    /* of the block that the event befell */
    bool ends_in_block; /* set once the stack is known to lack the frame of a block */
};

struct bp_module_work {
    struct bp_indexes frames;    /* to be given places */
    struct bp_indexes literals;  /* whose function is in the module */
    struct bp_indexes misuses;   /* dangling captures of those literals, still to be judged */
    struct bp_indexes leaks;     /* with steps to be named from the module's types */
    struct bp_call_place *calls; /* which may have gone on through tail calls */
    size_t call_count;
    bool is_users_library;
};

/* One entry for each module, in an array to be freed with g_free(). With `retry`, stored symbols
 * that have no lines count as missing. */
struct bp_module_work *bp_plan_module_work(struct bp_profile *profile, bool retry);
void bp_module_work_clear(struct bp_module_work *work);
