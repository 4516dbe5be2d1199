#include "preload/hooks/runtimes.h"
#include "preload/arch/code.h"
#include "preload/base/liberty.h"
#include "preload/hooks/host_quarantine.h"
#include "preload/hooks/objfw_methods.h"
#include "preload/host/symbols.h"
#include "preload/stacks/unwinder.h"
#include "runtime/abi.h"
#include <sys/mman.h>

enum { MOST_RUNTIMES = 64 };

/* Static, so that forwarding works where no memory can be had. */
static struct bp_runtime runtimes[MOST_RUNTIMES];
static bool has_too_many;

static void redirect(struct bp_runtime *runtime, const struct bp_survey *survey,
                     const struct bp_loaded_module *module)
{
    /* By name, these would be the executable's, if it has a runtime of its own. */
#define OWN_ENTRY(name) (void (*)(void)) bp_symbol_in(bp_own_link_map(), #name).start,
    void (*const hooks[])(void) = {BP_RUNTIME_ENTRIES(OWN_ENTRY)};
    struct bp_detour detours[BP_ENTRY_COUNT];
    for (size_t i = 0; i < BP_ENTRY_COUNT; i++)
        detours[i] = (struct bp_detour){survey->entries[i], hooks[i], &runtime->originals[i]};
    runtime->stubs = bp_code_detour(module, detours, BP_ENTRY_COUNT, bp_function_at);
}

void bp_runtimes_add(const struct bp_survey *survey, const struct bp_loaded_module *module)
{
    struct bp_runtime *runtime = runtimes;
    while (runtime < runtimes + MOST_RUNTIMES && runtime->link_map)
        runtime++;
    if (runtime == runtimes + MOST_RUNTIMES) {
        has_too_many = true;
        return;
    }
    *runtime = (struct bp_runtime){.link_map = survey->link_map,
                                   .address = (uintptr_t)survey->link_map->l_ld,
                                   .is_objective_c = survey->is_objective_c,
                                   .is_unseen = survey->hides_runtime};
    if (module && !survey->hides_runtime)
        redirect(runtime, survey, module);
    if (survey->is_objective_c && bp_may_count())
        runtime->is_unseen |= !bp_objfw_redirect_methods(survey->link_map);
    /* An executable's `free` is all the program's, and a sanitizer has a quarantine of its own. */
    if (module && survey->is_objective_c && survey->link_map != _r_debug.r_map &&
        !bp_has_sanitizer())
        runtime->has_quarantine = bp_host_quarantine_attach(module);
    for (size_t i = 0; i < BP_ENTRY_COUNT; i++) {
        if (runtime->originals[i] || !survey->entries[i].start)
            continue;
        runtime->originals[i] = survey->entries[i].start;
        runtime->is_unseen |= i < BP_BASIC_ENTRIES && !survey->is_interposed;
    }
}

void bp_runtimes_forget(const struct link_map *replaced)
{
    for (struct bp_runtime *runtime = runtimes; runtime < runtimes + MOST_RUNTIMES; runtime++) {
        if (!runtime->link_map || (runtime->link_map != replaced &&
                                   bp_link_map_at(runtime->address) == runtime->link_map))
            continue;
        if (runtime->stubs.start)
            munmap((void *)runtime->stubs.start, runtime->stubs.end - runtime->stubs.start);
        *runtime = (struct bp_runtime){0};
    }
}

static unsigned merit(const struct bp_runtime *runtime)
{
    unsigned entries = 0;
    for (size_t i = 0; i < BP_BASIC_ENTRIES; i++)
        entries += runtime->originals[i] != 0;
    return entries * 2 + runtime->is_objective_c;
}

const struct bp_runtime *bp_runtimes_best(void)
{
    const struct bp_runtime *best = runtimes;
    for (const struct bp_runtime *other = runtimes; other < runtimes + MOST_RUNTIMES; other++)
        best = merit(other) > merit(best) ? other : best;
    return best;
}

bool bp_runtimes_any_unseen(void)
{
    bool found = has_too_many;
    for (size_t i = 0; i < MOST_RUNTIMES; i++)
        found |= runtimes[i].is_unseen;
    return found;
}
