#include "analyzer/symbols/restore_frames.h"

struct callee {
    struct bp_lookup *lookup;
    const struct bp_function_symbol *function; /* NULL if it is unknown */
};

/* With two definitions, there is no telling which one the loader chose. */
static struct callee find_export(const GPtrArray *libraries, const char *name)
{
    struct callee found = {0};
    for (size_t i = 0; i < libraries->len; i++) {
        struct bp_lookup *library = libraries->pdata[i];
        const struct bp_function_symbol *function =
            bp_symbol_table_find_name(&library->symbols, name);
        if (function && found.function)
            return (struct callee){0};
        if (function)
            found = (struct callee){library, function};
    }
    return found;
}

/* Moves the frames of `stack` that lie inside `old_base` onto `new_base`. */
static int32_t rebase(struct bp_profile *profile, int32_t stack, int32_t old_base, int32_t new_base)
{
    if (stack == old_base)
        return new_base;
    struct bp_stack innermost = profile->stacks[stack];
    int32_t parent = rebase(profile, innermost.parent, old_base, new_base);
    return bp_profile_add_stack(profile, parent, innermost.frame);
}

static void restore(struct callee callee, const struct bp_call_place *call)
{
    struct bp_lookup *lookup = callee.lookup;
    struct bp_profile *profile = lookup->profile;
    struct bp_tail_calls calls =
        bp_find_tail_calls(lookup->tail_finder, callee.function->start, call->destination);
    int32_t stack = call->caller;
    for (size_t i = 0; i < calls.count; i++) {
        int32_t frame = bp_profile_add_frame(profile, lookup->module, calls.jumps[i]);
        if (!profile->frames[frame].place_count)
            bp_look_up_frame(lookup, frame);
        /* A jump that several lines share has no line, and then its caller's says more. */
        if (lookup->code && !profile->frames[frame].places->line)
            return;
        stack = bp_profile_add_stack(profile, stack, frame);
    }
    *call->stack = rebase(profile, *call->stack, call->caller, stack);
}

void bp_restore_frames(struct bp_lookup *lookup, const struct bp_module_work *work,
                       const GPtrArray *libraries)
{
    const struct bp_profile *profile = lookup->profile;
    for (size_t i = 0; i < work->call_count; i++) {
        const struct bp_call_place *call = &work->calls[i];
        uint64_t address = profile->frames[profile->stacks[call->caller].frame].address;
        struct bp_callee called = bp_find_callee(lookup->tail_finder, address);
        struct callee callee = {lookup, called.function};
        if (!called.function && called.import)
            callee = find_export(libraries, called.import);
        if (callee.function)
            restore(callee, call);
    }
}
