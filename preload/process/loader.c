/* Notices modules as they come and go.
 * Wrapping dlopen would break its search relative to the caller, and would come after the module's
 * constructors. But each module's _init calls __gmon_start__ if anything defines it. */
#include "preload/guards/guards.h"
#include "preload/hooks/host_runtime.h"
#include "preload/host/launch.h"
#include "preload/host/symbols.h"
#include "preload/process/finish.h"
#include "preload/process/roster.h"
#include "preload/process/start.h"
#include "preload/stacks/rules.h"
#include "preload/tallies/catalog.h"
#include <dlfcn.h>

void __gmon_start__(void);
const char *__asan_default_options(void);

/* An executable may hold its own copy of a class, and then defines the name. */
static bool has_blocks(const struct link_map *module)
{
    static const char *const names[] = {"_NSConcreteStackBlock", "_NSConcreteGlobalBlock",
                                        "_Block_copy"};
    for (size_t i = 0; module != bp_own_link_map() && i < BP_LENGTH(names); i++)
        if (bp_module_imports(module, names[i]) || bp_symbol_in(module, names[i]).start)
            return true;
    return false;
}

static void forget(struct bp_module *module)
{
    bp_map_forget(&bp_rules, module->extent);
    bp_catalog_forget_addresses(module->extent);
    bp_guards_forget(module);
    bp_module_forget(module);
    if (bp_fork_page.epoch)
        bp_contexts_forget_addresses();
}

static void forget_unloaded(void *unused)
{
    (void)unused;
    bool any_had_blocks = false;
    for (struct bp_module *module = bp_modules(), *next; module; module = next) {
        next = module->next;
        if (!bp_module_is_loaded(module)) {
            any_had_blocks |= module->searched;
            forget(module);
        }
    }
    if (any_had_blocks && bp_fork_page.epoch)
        bp_host_runtime_choose();
}

static void search(struct bp_module *module)
{
    struct bp_guard_counts counts = {0};
    bool was_hosted = bp_host_makes_objects;
    module->searched = true;
    bp_process_ensure_recording();
    bp_guards_install(module, bp_process_may_patch() ? &counts : NULL);
    bp_header->guarded += counts.guarded;
    bp_header->unguarded += counts.unguarded;
    bp_host_runtime_choose();
    if (was_hosted != bp_host_makes_objects)
        bp_contexts_forget_addresses();
}

static void admit(void *link_map)
{
    struct bp_module *module = bp_module_of(link_map);
    if (module && !module->searched && has_blocks(link_map))
        search(module);
}

/* A second _init at the same place means that another thread's dlclose has yet to tell us. */
static void announce(void *link_map)
{
    forget_unloaded(NULL);
    struct bp_module *module = bp_module_of(link_map);
    if (module && module->announced)
        forget(module);
    admit(link_map);
    if ((module = bp_module_of(link_map)))
        module->announced = true;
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
    bp_finish_expect();
    bp_exclusively(read_settings, NULL);
    bp_roster_add_self();
    for (struct link_map *module = _r_debug.r_map; module; module = module->l_next) {
        if (has_blocks(module)) {
            bp_process_activate();
            bp_exclusively(admit, module);
        }
    }
}

BP_EXPORT void __gmon_start__(void)
{
    const struct link_map *module = bp_link_map_at((uintptr_t)__builtin_return_address(0));
    start_once();
    if (module && !bp_process_is_active() && has_blocks(module))
        bp_process_activate();
    if (module && bp_process_is_active())
        bp_exclusively(announce, (void *)module);
}

/* An executable built with -pg has a __gmon_start__ of its own. */
__attribute__((constructor)) static void on_load(void)
{
    start_once();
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
