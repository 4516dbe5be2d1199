/* analyzer/analysis/swift_cycle.h: which closure of a cycle is the one to change. */
#pragma once
#include "analyzer/profile/profile.h"

struct bp_swift_cycle {
    const struct bp_place *closure; /* the user's; NULL if the cycle has none */
    size_t owner;                   /* the step that the closure keeps alive */
    bool is_users;                  /* it has a closure or an object of the user's */
    bool has_closure;               /* it goes through one, if only a library's */
};

struct bp_swift_cycle bp_read_swift_cycle(const struct bp_profile *profile,
                                          const struct bp_leak *leak);

/* The closure whose context the step points to, if it is the user's; or NULL. */
const struct bp_place *bp_step_closure(const struct bp_profile *profile,
                                       const struct bp_step *step);
