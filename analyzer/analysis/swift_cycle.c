#include "analyzer/analysis/swift_cycle.h"

const struct bp_place *bp_step_closure(const struct bp_profile *profile, const struct bp_step *step)
{
    const struct bp_place *place = step->frame == BP_NONE || bp_step_is_root(step)
                                       ? NULL
                                       : profile->frames[step->frame].places;
    return place && !place->system ? place : NULL;
}

/* A closure that captures only another closure cannot hold it weakly, so the best is the last one
 * before an object of the user's. */
struct bp_swift_cycle bp_read_swift_cycle(const struct bp_profile *profile,
                                          const struct bp_leak *leak)
{
    struct bp_swift_cycle cycle = {0};
    const struct bp_place *last = NULL;
    for (size_t i = 0; i < 2 * leak->cycle_length; i++) {
        size_t at = i % leak->cycle_length;
        const struct bp_step *step = &leak->cycle[at];
        if (last && step->kind == BP_STEP_OBJECT)
            return (struct bp_swift_cycle){last, at, true, true};
        const struct bp_place *closure = bp_step_closure(profile, step);
        last = closure ? closure : last;
        cycle.has_closure |= step->frame != BP_NONE;
        if (closure && !cycle.closure)
            cycle = (struct bp_swift_cycle){closure, (at + 1) % leak->cycle_length, true, true};
        if (step->kind == BP_STEP_OBJECT && !cycle.is_users) {
            cycle.owner = at;
            cycle.is_users = true;
        }
    }
    cycle.is_users &= cycle.has_closure;
    return cycle;
}
