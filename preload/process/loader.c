/* Notices modules as they come and go.
 * Wrapping dlopen would break its search relative to the caller, and would come after the module's
 * constructors. But each module's _init calls __gmon_start__ if anything defines it, and the loader
 * holds its lock meanwhile. At any other time a module may vanish, so what is needed is kept. */
#include "preload/base/liberty.h"
#include "preload/guards/guards.h"
#include "preload/hooks/host_runtime.h"
#include "preload/hooks/runtimes.h"
#include "preload/host/child_environment.h"
#include "preload/host/launch.h"
#include "preload/host/roster.h"
#include "preload/host/symbols.h"
#include "preload/process/exits.h"
#include "preload/process/sandbox.h"
#include "preload/process/start.h"
#include "preload/stacks/rules.h"
#include "preload/tallies/catalog.h"
#include "preload/tallies/recording.h"
#include "preload/times/policy.h"
#include <dlfcn.h>
#include <errno.h>

void __gmon_start__(void);
const char *__asan_default_options(void);

static void forget(struct bp_loaded_module *module)
{
    bp_map_forget(&bp_rules, module->extent);
    bp_catalog_forget_addresses(module->extent);
    bp_classes_forget(module->extent);
    bp_guards_forget(module);
    bp_module_forget(module);
    if (bp_fork_page.epoch)
        bp_contexts_forget_addresses();
}

/* `replaced` is being loaded. If it is known, another thread's dlclose has yet to tell us. */
static void forget_unloaded(void *replaced)
{
    for (struct bp_loaded_module *module = bp_modules(), *next; module; module = next) {
        next = module->next;
        if (module->link_map == replaced || !bp_module_is_loaded(module))
            forget(module);
    }
    bp_runtimes_forget(replaced);
    bp_host_runtime_choose();
}

static void admit_runtime(void *argument)
{
    const struct bp_survey *survey = argument;
    struct bp_loaded_module *module = bp_module_of(survey->link_map);
    if (module) {
        module->has_blocks = true;
        module->has_swift = survey->has_swift;
    }
    for (enum bp_class kind = 0; kind < BP_CLASS_NONE; kind++)
        bp_class_add(survey->classes[kind], kind);
    bp_process_ensure_recording();
    if (survey->has_runtime || survey->hides_runtime)
        bp_runtimes_add(survey, bp_process_may_patch() ? module : NULL);
    bp_host_runtime_choose();
}

static void guard_literals(struct bp_loaded_module *module)
{
    if (!module || !module->has_blocks || !bp_may_count())
        return;
    uint32_t unread = bp_guards_find(module);
    if (!bp_process_may_patch())
        return;
    if (module->guards)
        bp_timing_admit(module->link_map);
    bp_guards_install(module);
    bp_header->unguarded += unread;
    for (const struct bp_guard *guard = module->guards; guard; guard = guard->next) {
        bool is_guarded = guard->invoke != guard->function;
        bp_header->guarded += is_guarded;
        bp_header->unguarded += !is_guarded;
        if (!is_guarded)
            bp_catalog_unguarded(guard);
    }
}

static void admit(void *survey)
{
    admit_runtime(survey);
    guard_literals(bp_module_of(((const struct bp_survey *)survey)->link_map));
}

static void guard_first_modules(void *unused)
{
    (void)unused;
    for (struct bp_loaded_module *module = bp_modules(); module; module = module->next)
        guard_literals(module);
}

static void read_settings(void *unused)
{
    (void)unused;
    bp_launch_read_settings();
}

/* Runs before any constructor but libc's, when every start-up module is loaded and relocated. */
static void start_once(void)
{
    static bool has_started;
    if (has_started)
        return;
    has_started = true;
    int host_errno = errno; /* getauxval sets it where there is no vDSO */
    bp_note_first_modules();
    bp_threads_note_main();
    bp_exits_expect();
    bp_exclusively(read_settings, NULL);
    bp_sandbox_check_tools();
    bp_environment_inherit();
    bp_roster_tell_arrival();
    for (const struct link_map *module = _r_debug.r_map; module;
         module = bp_next_first_module(module)) {
        struct bp_survey survey;
        if (bp_survey_module(module, &survey)) {
            bp_process_activate();
            bp_exclusively(admit_runtime, &survey);
        }
    }
    if (bp_process_is_active())
        bp_exclusively(guard_first_modules, NULL);
    errno = host_errno;
}

BP_EXPORT void __gmon_start__(void)
{
    const struct link_map *module = bp_link_map_at((uintptr_t)__builtin_return_address(0));
    struct bp_survey survey;
    start_once();
    if (!module || bp_is_first_module(module))
        return;
    if (bp_process_is_active())
        bp_exclusively(forget_unloaded, (void *)module);
    if (bp_survey_module(module, &survey)) {
        bp_process_activate();
        bp_exclusively(admit, &survey);
    }
}

/* An executable built with -pg has a __gmon_start__ of its own. */
__attribute__((constructor)) static void on_load(void)
{
    start_once();
    bp_environment_inherit();
}

/* A shared ASan refuses to start unless it is loaded first, for fear that malloc is not its own. We
 * leave malloc alone. */
BP_EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

BP_EXPORT int dlclose(void *handle)
{
    int result = BP_NEXT(dlclose)(handle);
    if (bp_process_is_active())
        bp_exclusively(forget_unloaded, NULL);
    return result;
}

/* Programs ask these which function, or which plugin, a block belongs to. */
BP_EXPORT int dladdr(const void *address, Dl_info *info)
{
    return BP_NEXT(dladdr)((const void *)bp_function_behind((uintptr_t)address), info);
}

BP_EXPORT int dladdr1(const void *address, Dl_info *info, void **more, int flags)
{
    return BP_NEXT(dladdr1)((const void *)bp_function_behind((uintptr_t)address), info, more,
                            flags);
}
