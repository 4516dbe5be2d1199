#include "preload/times/policy.h"
#include "preload/arch/cpu.h"
#include "preload/base/liberty.h"
#include "preload/host/files.h"
#include "preload/host/settings.h"
#include "preload/host/symbols.h"
#include <string.h>

static bool times_waits, times_runs;

static void note_tracer(char *line, void *is_traced)
{
    static const char label[] = "TracerPid:\t";
    if (strncmp(line, label, strlen(label)) == 0)
        *(bool *)is_traced = line[strlen(label)] != '0';
}

void bp_timing_start(void)
{
    if (!bp_settings.times)
        return;
    bool is_traced = false;
    bp_each_line("/proc/self/status", note_tracer, &is_traced);
    bp_store(times_waits, true);
    bp_store(times_runs,
             bp_settings.times == BP_TIMES_ALWAYS || (!is_traced && !bp_has_sanitizer()));
}

/* `backtrace` is not among them: we stand in for it. */
void bp_timing_admit(const struct link_map *module)
{
    static const char *const walkers[] = {"_Unwind_Backtrace", "unw_backtrace", "unw_step",
                                          "_UL" BP_LIBUNWIND_ARCH "_step",
                                          "_U" BP_LIBUNWIND_ARCH "_step"};
    for (size_t i = 0; i < BP_LENGTH(walkers) && bp_settings.times != BP_TIMES_ALWAYS; i++) {
        if (bp_module_imports(module, walkers[i]))
            bp_store(times_runs, false);
    }
}

bool bp_may_time_waits(void)
{
    return bp_load(times_waits) && bp_may_count();
}

bool bp_may_time_runs(void)
{
    return bp_load(times_runs) && bp_may_count();
}
