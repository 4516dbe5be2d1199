#include "analyzer/symbols/symbolize.h"

#include "analyzer/base/array.h"
#include "analyzer/base/progress.h"
#include "analyzer/profile/load.h"
#include "analyzer/profile/place.h"
#include "analyzer/symbols/debuginfod.h"
#include "analyzer/symbols/demangle.h"
#include "analyzer/symbols/literal_names.h"
#include "analyzer/symbols/module_symbols.h"
#include "analyzer/symbols/source_lines.h"

static void add_index(struct bp_indexes *indexes, size_t index)
{
    *BP_APPEND(indexes->items, indexes->count) = (int32_t)index;
}

static int32_t module_of_literal(const struct bp_profile *profile, int32_t literal)
{
    int32_t invoke = literal == BP_NONE ? BP_NONE : profile->literals[literal].invoke;
    return invoke == BP_NONE ? BP_NONE : profile->frames[invoke].module;
}

static struct bp_module_work *plan_work(const struct bp_profile *profile, bool retry)
{
    struct bp_module_work *work = g_new0(struct bp_module_work, profile->module_count);
    for (size_t i = 0; i < profile->frame_count; i++) {
        const struct bp_frame *frame = &profile->frames[i];
        if (frame->module != BP_NONE &&
            (!frame->place_count ||
             (retry && profile->modules[frame->module].symbols < BP_SYMBOLS_LINES)))
            add_index(&work[frame->module].frames, i);
    }
    for (size_t i = 0; i < profile->literal_count; i++) {
        int32_t module = module_of_literal(profile, (int32_t)i);
        if (module != BP_NONE)
            add_index(&work[module].literals, i);
    }
    for (size_t i = 0; i < profile->misuse_count; i++) {
        const struct bp_misuse *misuse = &profile->misuses[i];
        int32_t module = module_of_literal(profile, misuse->literal);
        if (module != BP_NONE && misuse->kind == BP_MISUSE_DANGLING_CAPTURE &&
            misuse->word == BP_WORD_UNKNOWN)
            add_index(&work[module].misuses, i);
    }
    return work;
}

/* Returns what bp_attach_source_lines() wants to know of each frame. */
static int64_t *read_modules(struct bp_profile *profile, const struct bp_symbol_options *options)
{
    bool retry =
        options->retry || options->debug_dirs.count || options->sysroot || options->debuginfod;
    g_autofree struct bp_module_work *plan = plan_work(profile, retry);
    int64_t *built = g_new0(int64_t, profile->frame_count);
    for (size_t i = 0; i < profile->module_count; i++) {
        struct bp_module_work *work = &plan[i];
        int64_t time = 0;
        if (work->frames.count || work->misuses.count)
            time = bp_read_module_symbols(profile, &profile->modules[i], work, options);
        for (size_t frame = 0; frame < work->frames.count; frame++)
            built[work->frames.items[frame]] = time;
        g_free(work->frames.items);
        g_free(work->literals.items);
        g_free(work->misuses.items);
    }
    return built;
}

void bp_symbolize(struct bp_profile *profile, const struct bp_symbol_options *options)
{
    g_autofree int64_t *built = read_modules(profile, options);
    for (size_t i = 0; i < profile->frame_count; i++) {
        if (!profile->frames[i].place_count)
            bp_frame_add_place(profile, (int32_t)i, &(struct bp_place){0});
    }
    bp_demangle_swift(profile);
    for (size_t i = 0; i < profile->literal_count; i++)
        bp_name_literal(profile, &profile->literals[i]);
    if (options->no_source)
        bp_remove_source_lines(profile);
    else
        bp_attach_source_lines(profile, built);
    bp_progress_end();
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
