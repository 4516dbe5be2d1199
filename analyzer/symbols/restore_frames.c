#include "analyzer/symbols/restore_frames.h"

#include "analyzer/base/index_map.h"

struct callee {
    struct bp_lookup *lookup;
    const struct bp_function_symbol *function; /* NULL if it is unknown */
    bool is_block;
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
            found = (struct callee){library, function, false};
    }
    return found;
}

static struct callee find_callee(struct bp_lookup *lookup, int32_t frame,
                                 const GPtrArray *libraries)
{
    struct bp_callee called =
        bp_find_callee(lookup->tail_finder, lookup->profile->frames[frame].address);
    if (!called.function && called.import)
        return find_export(libraries, called.import);
    return (struct callee){lookup, called.function, called.is_block};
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

/* Returns BP_NONE if a jump has no line, as when several lines share it: its caller's says more. */
static int32_t add_jumps(struct bp_lookup *lookup, int32_t stack, const struct bp_tail_calls *calls)
{
    struct bp_profile *profile = lookup->profile;
    for (size_t i = 0; i < calls->count; i++) {
        int32_t frame = bp_profile_add_frame(profile, lookup->module, calls->jumps[i]);
        if (!profile->frames[frame].place_count)
            bp_look_up_frame(lookup, frame);
        if (lookup->code && !profile->frames[frame].places->line)
            return BP_NONE;
        stack = bp_profile_add_stack(profile, stack, frame);
    }
    return stack;
}

static void restore(struct callee callee, struct bp_call_place *call)
{
    struct bp_tail_calls calls =
        bp_find_tail_calls(callee.lookup->tail_finder, callee.function->start, call->destination);
    int32_t stack = add_jumps(callee.lookup, call->caller, &calls);
    if (stack == BP_NONE)
        return;
    *call->stack = rebase(callee.lookup->profile, *call->stack, call->caller, stack);
    call->ends_in_block = calls.ends_in_block;
}

static struct bp_block_ending find_ending(struct bp_lookup *lookup, int32_t literal)
{
    const struct bp_profile *profile = lookup->profile;
    uint64_t invoke = profile->frames[profile->literals[literal].invoke].address;
    struct bp_tail_calls calls = bp_find_tail_calls(lookup->tail_finder, invoke, BP_TO_RELEASE);
    if (calls.ends_in_block)
        return (struct bp_block_ending){false, BP_NONE};
    return (struct bp_block_ending){calls.count || calls.is_ambiguous,
                                    add_jumps(lookup, BP_NONE, &calls)};
}

void bp_restore_frames(struct bp_lookup *lookup, const struct bp_module_work *work,
                       const GPtrArray *libraries, struct bp_block_ending *endings)
{
    const struct bp_profile *profile = lookup->profile;
    bool is_users = !profile->modules[lookup->module].system;
    g_autoptr(GHashTable) by_frame = bp_index_map_new();
    g_autoptr(GArray) callees = g_array_new(FALSE, FALSE, sizeof(struct callee));
    for (size_t i = 0; i < work->call_count; i++) {
        struct bp_call_place *call = &work->calls[i];
        int32_t frame = profile->stacks[call->caller].frame;
        guint index = (guint)bp_index_map_intern(by_frame, (uint64_t)frame, callees->len);
        if (index == callees->len)
            g_array_append_vals(callees, (struct callee[]){find_callee(lookup, frame, libraries)},
                                1);
        struct callee callee = g_array_index(callees, struct callee, index);
        call->ends_in_block = callee.is_block;
        if (callee.function && is_users)
            restore(callee, call);
    }
    for (size_t i = 0; i < work->literals.count && is_users; i++)
        endings[work->literals.items[i]] = find_ending(lookup, work->literals.items[i]);
}

/* Makes `sole` the ending that all of those offered to it have. */
static void offer(struct bp_block_ending *sole, struct bp_block_ending ending)
{
    if (!sole->may_release)
        *sole = ending;
    else if (ending.may_release && ending.jumps != sole->jumps)
        sole->jumps = BP_NONE;
}

void bp_restore_block_frames(struct bp_profile *profile, const struct bp_module_work *plan,
                             const struct bp_block_ending *endings)
{
    struct bp_block_ending of_all = {0};
    for (size_t i = 0; i < profile->literal_count; i++)
        offer(&of_all, endings[i]);
    if (!of_all.may_release)
        return;
    g_autofree struct bp_block_ending *of_holders =
        g_new0(struct bp_block_ending, profile->literal_count);
    for (size_t i = 0; i < profile->site_count; i++) {
        const struct bp_site *site = &profile->sites[i];
        int32_t holder = site->parent == BP_NONE ? BP_NONE : profile->sites[site->parent].literal;
        if (holder != BP_NONE && site->literal != BP_NONE)
            offer(&of_holders[site->literal], endings[holder]);
    }
    for (size_t module = 0; module < profile->module_count; module++) {
        for (size_t i = 0; i < plan[module].call_count; i++) {
            const struct bp_call_place *call = &plan[module].calls[i];
            if (!call->ends_in_block || call->destination != BP_TO_RELEASE ||
                call->literal == BP_NONE)
                continue;
            struct bp_block_ending held = of_holders[call->literal];
            *call->stack =
                rebase(profile, (held.may_release ? held : of_all).jumps, BP_NONE, *call->stack);
        }
    }
}
