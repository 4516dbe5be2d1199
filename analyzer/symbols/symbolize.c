#include "analyzer/symbols/symbolize.h"

#include "analyzer/base/progress.h"
#include "analyzer/profile/charge.h"
#include "analyzer/profile/leaks.h"
#include "analyzer/profile/load.h"
#include "analyzer/profile/place.h"
#include "analyzer/symbols/debuginfod.h"
#include "analyzer/symbols/libraries.h"
#include "analyzer/symbols/literal_names.h"
#include "analyzer/symbols/macro_lines.h"
#include "analyzer/symbols/restore_frames.h"
#include "analyzer/symbols/source_lines.h"
#include "analyzer/symbols/swift_names.h"

static struct bp_lookup *look_up(struct bp_profile *profile, size_t module,
                                 const struct bp_module_work *work,
                                 const struct bp_symbol_options *options)
{
    if (!work->frames.count && !work->misuses.count && !work->leaks.count && !work->call_count)
        return NULL;
    return bp_look_up_module(profile, (int32_t)module, work, options);
}

/* The user's libraries stay open while the rest, which may be a thousand programs, take turns. */
static void do_plan(struct bp_profile *profile, const struct bp_module_work *plan,
                    const struct bp_symbol_options *options)
{
    g_autofree struct bp_block_ending *endings =
        g_new0(struct bp_block_ending, profile->literal_count);
    g_autoptr(GPtrArray) libraries = g_ptr_array_new_with_free_func((GDestroyNotify)bp_lookup_free);
    for (size_t i = 0; i < profile->module_count; i++) {
        struct bp_lookup *lookup =
            plan[i].is_users_library ? look_up(profile, i, &plan[i], options) : NULL;
        if (lookup)
            g_ptr_array_add(libraries, lookup);
    }
    for (size_t i = 0; i < libraries->len; i++) {
        struct bp_lookup *library = libraries->pdata[i];
        bp_restore_frames(library, &plan[library->module], libraries, endings);
    }
    for (size_t i = 0; i < profile->module_count; i++) {
        struct bp_lookup *lookup =
            plan[i].is_users_library ? NULL : look_up(profile, i, &plan[i], options);
        if (!lookup)
            continue;
        bp_restore_frames(lookup, &plan[i], libraries, endings);
        bp_lookup_free(lookup);
    }
    bp_restore_block_frames(profile, plan, endings);
}

/* For each stack from BP_NONE up: 1 + the root of a site that has it, or 0. */
static int32_t *find_sites_by_stack(const struct bp_profile *profile)
{
    int32_t *sites = g_new0(int32_t, profile->stack_count + 1);
    for (size_t i = 0; i < profile->site_count; i++)
        sites[profile->sites[i].stack + 1] = profile->sites[i].root + 1;
    return sites;
}

/* A hop is the stack of some site, to which tail calls may have been added since. */
static void update_trail(const struct bp_profile *profile, struct bp_hops *trail,
                         const int32_t *sites_by_old_stack)
{
    for (size_t hop = 0; hop < bp_hop_count(trail); hop++) {
        int32_t site = sites_by_old_stack[trail->stacks[hop] + 1] - 1;
        if (site != BP_NONE)
            trail->stacks[hop] = profile->sites[site].stack;
    }
}

static void read_modules(struct bp_profile *profile, const struct bp_symbol_options *options)
{
    bool retry =
        options->retry || options->debug_dirs.count || options->sysroot || options->debuginfod;
    g_autofree struct bp_module_work *plan = bp_plan_module_work(profile, retry);
    g_autofree int32_t *sites_by_old_stack = find_sites_by_stack(profile);
    do_plan(profile, plan, options);
    for (size_t i = 0; i < profile->module_count; i++)
        bp_module_work_clear(&plan[i]);
    /* A nested event shares its parent's stack, to which tail calls may have been added. */
    for (size_t i = 0; i < profile->site_count; i++) {
        profile->sites[i].stack = profile->sites[profile->sites[i].root].stack;
        update_trail(profile, &profile->sites[i].queued_from, sites_by_old_stack);
    }
    for (size_t i = 0; i < profile->misuse_count; i++)
        update_trail(profile, &profile->misuses[i].queued_from, sites_by_old_stack);
}

void bp_symbolize(struct bp_profile *profile, const struct bp_symbol_options *options)
{
    read_modules(profile, options);
    for (size_t i = 0; i < profile->frame_count; i++) {
        if (!profile->frames[i].place_count)
            bp_frame_add_place(profile, (int32_t)i, &(struct bp_place){0});
    }
    bp_demangle_swift(profile);
    bp_mark_libraries(profile, &options->libraries);
    for (size_t i = 0; i < profile->literal_count; i++)
        bp_name_literal(profile, &profile->literals[i]);
    bp_count_alike_leaks(profile);
    bp_charge_sites(profile);
    if (options->no_source)
        bp_remove_source_lines(profile);
    else
        bp_attach_source_lines(profile);
    bp_mark_macro_lines(profile);
    bp_progress_end();
}

void bp_symbol_options_clear(struct bp_symbol_options *options)
{
    g_free(options->debug_dirs.items);
    g_free(options->libraries.items);
}

static bool check_folder(const char *option, const char *path, struct bp_error *err)
{
    return !path || g_file_test(path, G_FILE_TEST_IS_DIR) ||
           bp_fail(err, "--%s names %s, which is not a folder", option, path);
}

bool bp_check_symbol_options(const struct bp_symbol_options *options, struct bp_error *err)
{
    for (size_t i = 0; i < options->debug_dirs.count; i++) {
        if (!check_folder("debug-dir", options->debug_dirs.items[i], err))
            return false;
    }
    return check_folder("sysroot", options->sysroot, err) &&
           (!options->debuginfod || bp_debuginfod_check(err));
}

struct bp_profile *bp_open_profiles(char *const *paths, size_t count,
                                    const struct bp_symbol_options *options, struct bp_error *err)
{
    g_autoptr(bp_profile) profile = bp_profile_new();
    if (!bp_check_symbol_options(options, err) || !bp_profile_load(profile, paths, count, err))
        return NULL;
    bp_symbolize(profile, options);
    return g_steal_pointer(&profile);
}
