#include "analyzer/gate/bystanders.h"

#include "analyzer/analysis/leak_kind.h"

static bool may_have_finding(const struct bp_profile *profile, const struct bp_process *process)
{
    bool may = process->misuse_count;
    for (size_t i = 0; i < process->leak_count && !may; i++)
        may = bp_may_be_finding(&profile->leaks[process->first_leak + i]);
    return may;
}

/* A library may be in any process, but a system's program is only in its own. */
bool *bp_find_bystanders(const struct bp_profile *profile)
{
    g_autofree bool *is_program = g_new0(bool, profile->module_count + 1); /* from BP_NONE up */
    g_autofree bool *is_suspect = g_new0(bool, profile->module_count + 1);
    bool any_suspect = false;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct bp_process *process = &profile->processes[i];
        is_program[process->executable + 1] = true;
        any_suspect |= is_suspect[process->executable + 1] |= may_have_finding(profile, process);
    }
    bool *bystanders = g_new(bool, profile->module_count);
    for (size_t i = 0; i < profile->module_count; i++)
        bystanders[i] =
            !any_suspect || (profile->modules[i].system && is_program[i + 1] && !is_suspect[i + 1]);
    return bystanders;
}
