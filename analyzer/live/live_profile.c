#include "analyzer/live/live_profile.h"

#include "analyzer/live/state_files.h"
#include "analyzer/profile/load.h"
#include "analyzer/profile/place.h"
#include "analyzer/profile/profile_file.h"

/* Modules and frames keep their indexes, since the new profile starts empty. */
static void copy_symbols(struct bp_profile *profile, const struct bp_profile *earlier)
{
    for (size_t i = 0; i < earlier->module_count; i++) {
        const struct bp_module *module = &earlier->modules[i];
        int32_t index = bp_profile_add_module(profile, module->disk_paths->pdata[0],
                                              module->build_id, module->size, module->mtime);
        profile->modules[index].symbols = module->symbols;
    }
    for (size_t i = 0; i < earlier->frame_count; i++) {
        const struct bp_frame *frame = &earlier->frames[i];
        int32_t index = bp_profile_add_frame(profile, frame->module, frame->address);
        for (size_t place = 0; place < frame->place_count; place++)
            bp_frame_add_place(profile, index, &frame->places[place]);
    }
}

/* A file that cannot be read any more belonged to a process that has just ended. */
static bool load_state_files(struct bp_profile *profile, GPtrArray *paths, struct bp_error *err)
{
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        size_t size;
        g_autofree char *bytes = bp_read_profile_file(path, &size, err);
        if (bytes ? !bp_profile_load_bytes(profile, path, bytes, size, err)
                  : g_file_test(path, G_FILE_TEST_EXISTS))
            return false;
    }
    if (!profile->process_count)
        return false;
    *err = (struct bp_error){0};
    return true;
}

/* A state file's own clock stands still while its process is idle. */
static void run_until_now(struct bp_process *process)
{
    if (process->ending != BP_ENDING_UNKNOWN)
        return;
    process->ending = BP_ENDING_RUNNING;
    process->duration_us = MAX(process->duration_us, g_get_real_time() - process->started_us);
    if (process->sample_count)
        process->timeline[process->sample_count - 1].us = process->duration_us;
}

struct bp_profile *bp_read_live_profile(pid_t pid, const struct bp_profile *earlier,
                                        const struct bp_symbol_options *options,
                                        struct bp_error *err)
{
    g_autoptr(GPtrArray) paths = bp_find_state_files(pid, err);
    if (!paths)
        return NULL;
    g_autoptr(bp_profile) profile = bp_profile_new();
    if (earlier)
        copy_symbols(profile, earlier);
    if (!load_state_files(profile, paths, err))
        return NULL;
    for (size_t i = 0; i < profile->process_count; i++)
        run_until_now(&profile->processes[i]);
    bp_symbolize(profile, options);
    return g_steal_pointer(&profile);
}
