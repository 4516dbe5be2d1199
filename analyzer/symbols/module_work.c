#include "analyzer/symbols/module_work.h"

#include "analyzer/base/array.h"
#include "analyzer/symbols/step_names.h"

struct planner {
    struct bp_profile *profile;
    struct bp_module_work *work;
    bool retry;
};

static void add_index(struct bp_indexes *indexes, size_t index)
{
    *BP_APPEND(indexes->items, indexes->count) = (int32_t)index;
}

static int32_t module_of_literal(const struct bp_profile *profile, int32_t literal)
{
    int32_t invoke = literal == BP_NONE ? BP_NONE : profile->literals[literal].invoke;
    return invoke == BP_NONE ? BP_NONE : profile->frames[invoke].module;
}

static bool is_retried(const struct planner *planner, int32_t module)
{
    return planner->retry && planner->profile->modules[module].symbols < BP_SYMBOLS_LINES;
}

static void plan_call(struct planner *planner, int32_t process, struct bp_call_place call)
{
    const struct bp_profile *profile = planner->profile;
    for (call.caller = *call.stack; call.caller != BP_NONE;
         call.caller = profile->stacks[call.caller].parent) {
        int32_t module = profile->frames[profile->stacks[call.caller].frame].module;
        if (module == BP_NONE)
            return;
        bool is_users = !profile->modules[module].system;
        bool is_dispatch = g_str_has_prefix(profile->modules[module].name, "libdispatch");
        bool is_unread =
            !profile->processes[process].symbolized || (is_users && is_retried(planner, module));
        struct bp_module_work *work = &planner->work[module];
        if (is_unread && (is_users || (is_dispatch && call.destination == BP_TO_RELEASE)))
            *BP_APPEND(work->calls, work->call_count) = call;
        if (!is_dispatch)
            return;
        call.destination = BP_TO_DISPATCH;
    }
}

static void plan_site(struct planner *planner, struct bp_site *site)
{
    if (site->parent != BP_NONE || site->literal == BP_NONE ||
        bp_process_has(&planner->profile->processes[site->process], BP_CAVEAT_UNPROFILED))
        return;
    enum bp_destination destination = site->kind == BP_SITE_RELEASE ? BP_TO_RELEASE : BP_TO_COPY;
    plan_call(
        planner, site->process,
        (struct bp_call_place){&site->stack, .destination = destination, .literal = site->literal});
}

static void plan_misuse(struct planner *planner, size_t index)
{
    static const enum bp_destination destinations[BP_USE_COUNT] = {
        [BP_USE_INVOKE] = BP_TO_INVOKE,
        [BP_USE_COPY] = BP_TO_COPY,
        [BP_USE_CAPTURE] = BP_TO_COPY,
        [BP_USE_RELEASE] = BP_TO_RELEASE,
    };
    struct bp_misuse *misuse = &planner->profile->misuses[index];
    plan_call(planner, misuse->process,
              (struct bp_call_place){&misuse->stack, .destination = destinations[misuse->use],
                                     .literal = misuse->literal});
    int32_t module = module_of_literal(planner->profile, misuse->literal);
    if (module != BP_NONE && misuse->kind == BP_MISUSE_DANGLING_CAPTURE &&
        misuse->word == BP_WORD_UNKNOWN &&
        (!planner->profile->processes[misuse->process].symbolized || is_retried(planner, module)))
        add_index(&planner->work[module].misuses, index);
}

static void plan_steps(struct planner *planner, size_t leak, const struct bp_step *steps,
                       size_t count)
{
    const struct bp_profile *profile = planner->profile;
    for (size_t i = 0; i < count; i++) {
        int32_t module = bp_step_module(profile, &steps[i]);
        struct bp_indexes *leaks = module == BP_NONE ? NULL : &planner->work[module].leaks;
        if (leaks && (!leaks->count || leaks->items[leaks->count - 1] != (int32_t)leak) &&
            (!profile->processes[profile->leaks[leak].process].symbolized ||
             is_retried(planner, module)))
            add_index(leaks, leak);
    }
}

static void mark_libraries(struct planner *planner)
{
    const struct bp_profile *profile = planner->profile;
    for (size_t i = 0; i < profile->module_count; i++)
        planner->work[i].is_users_library = !profile->modules[i].system;
    for (size_t i = 0; i < profile->process_count; i++) {
        if (profile->processes[i].executable != BP_NONE)
            planner->work[profile->processes[i].executable].is_users_library = false;
    }
}

struct bp_module_work *bp_plan_module_work(struct bp_profile *profile, bool retry)
{
    struct planner planner = {profile, g_new0(struct bp_module_work, profile->module_count), retry};
    mark_libraries(&planner);
    for (size_t i = 0; i < profile->frame_count; i++) {
        const struct bp_frame *frame = &profile->frames[i];
        if (frame->module != BP_NONE &&
            (!frame->place_count || is_retried(&planner, frame->module)))
            add_index(&planner.work[frame->module].frames, i);
    }
    for (size_t i = 0; i < profile->literal_count; i++) {
        int32_t module = module_of_literal(profile, (int32_t)i);
        if (module != BP_NONE)
            add_index(&planner.work[module].literals, i);
    }
    for (size_t i = 0; i < profile->site_count; i++)
        plan_site(&planner, &profile->sites[i]);
    for (size_t i = 0; i < profile->misuse_count; i++)
        plan_misuse(&planner, i);
    for (size_t i = 0; i < profile->leak_count; i++) {
        plan_steps(&planner, i, profile->leaks[i].cycle, profile->leaks[i].cycle_length);
        plan_steps(&planner, i, profile->leaks[i].path, profile->leaks[i].path_length);
    }
    return planner.work;
}

void bp_module_work_clear(struct bp_module_work *work)
{
    g_free(work->frames.items);
    g_free(work->literals.items);
    g_free(work->misuses.items);
    g_free(work->leaks.items);
    g_free(work->calls);
}
