#include "analyzer/image/leak_scan.h"

#include "analyzer/image/modules.h"
#include "analyzer/image/outside_state.h"
#include "analyzer/image/sources.h"
#include "analyzer/image/threads.h"

enum { MOST_COPIES = 20, PAUSE_US = 10000, SCAN_NUMBER = INT32_MAX };

/* Without its binaries, no block in a core file could be recognised. */
static bool has_binaries(const struct bp_outside_image *outside, struct bp_error *err)
{
    BP_EACH (const struct bp_image_module, module, outside->image.modules) {
        const struct bp_mapped_file *file = module->source;
        if (outside->is_core && file && !file->own_path) {
            bp_fail(err, "%s is missing, or is not the build that the core file is from",
                    file->path);
            return bp_error_mend(err,
                                 "run blockprof where the program ran, or put that build there");
        }
    }
    return true;
}

/* NULL with no error if it is too soon. */
static GBytes *scan(struct bp_outside_image *outside, const char *origin, bool may_wait,
                    struct bp_error *err)
{
    if (outside->is_too_large) {
        bp_fail(err, "%s maps more than the limit of %d GiB", origin, BP_MOST_MAPPED_GIB);
        bp_error_mend(err, "if it was built with a sanitizer, build it without");
        return NULL;
    }
    bp_find_modules(outside);
    if (!has_binaries(outside, err))
        return NULL;
    bp_unwind_threads(outside);
    struct bp_outside_state state;
    bp_outside_state_open(&state, outside);
    size_t used_before = state.records.header(&state.records)->used;
    enum bp_scan_result result =
        bp_scan_image(&outside->image, &state.records, SCAN_NUMBER, may_wait);
    struct bp_state_header *header = state.records.header(&state.records);
    header->verdict = SCAN_NUMBER;
    if (result == BP_SCAN_DONE && (outside->has_runtime || header->used > used_before))
        return g_bytes_new_take(state.bytes, header->used);
    g_free(state.bytes);
    if (result == BP_SCAN_FAILED) {
        bp_fail(err, "there is not enough memory to scan %s", origin);
    } else if (result == BP_SCAN_DONE) {
        bp_fail(err, "%s does not use Blocks", origin);
        bp_error_mend(err, "name a program that is built with -fblocks or uses Dispatch");
    }
    return NULL;
}

GBytes *bp_scan_process(pid_t pid, struct bp_error *err)
{
    g_autofree char *origin = g_strdup_printf("process %d", pid);
    for (int copies = 1;; copies++, g_usleep(PAUSE_US)) {
        g_autoptr(bp_outside_image) outside = bp_copy_process(pid, err);
        GBytes *state = outside ? scan(outside, origin, copies < MOST_COPIES, err) : NULL;
        if (state || err->cause[0])
            return state;
    }
}

GBytes *bp_scan_core(const char *path, struct bp_error *err)
{
    g_autoptr(bp_outside_image) outside = bp_read_core(path, err);
    return outside ? scan(outside, path, false, err) : NULL;
}
