#include "analyzer/gate/gaps.h"

#include "analyzer/base/array.h"
#include "analyzer/base/text.h"

#include <inttypes.h>
#include <signal.h>

enum cause { OWN_RUNTIME, HOST_RUNTIME, DROPPED, KILLED, RUNNING, UNSCANNED, CAUSE_COUNT };

static const struct {
    const char *cause, *mend;
} wording[CAUSE_COUNT] = {
    [OWN_RUNTIME] = {"has a Blocks runtime linked in statically that could not be found or patched",
                     "test a build that is not stripped, and leave guards on"},
    [HOST_RUNTIME] = {"ran on its own Blocks runtime, so leaks and late uses were not checked",
                      "use --runtime own, or ask only for --fail-on stack-escape"},
    [DROPPED] = {"dropped events that there was no room to record",
                 "give it more memory, and more disk space where profiles are written"},
    [KILLED] = {"was killed before its leak verdict",
                "let it exit, or pass --allow-killed if the suite kills it on purpose"},
    [RUNNING] = {"was still running, so it has no leak verdict",
                 "stop it and wait for it, or pass --allow-killed"},
    [UNSCANNED] =
        {"ended without a leak verdict",
         "the scan needs /proc and some free memory, and 'blockprof report' may say more"},
};

struct bp_error *bp_add_gap(struct bp_gaps *gaps)
{
    return BP_APPEND(gaps->items, gaps->count);
}

bool bp_process_used_blocks(const struct bp_process *process)
{
    return process->site_count || process->misuse_count;
}

static bool left_objects_alive(const struct bp_profile *profile, const struct bp_process *process)
{
    for (size_t i = 0; i < process->site_count; i++) {
        const struct bp_site *site = &profile->sites[process->first_site + i];
        if (bp_site_allocates(site) && site->count > site->freed)
            return true;
    }
    return false;
}

static bool needs(const struct bp_policy *policy, unsigned kinds)
{
    return policy->kinds & kinds || policy->limits[BP_BUDGET_LEAKED_BYTES] != BP_NO_LIMIT;
}

/* CAUSE_COUNT if nothing is missing. */
static enum cause find_cause(const struct bp_profile *profile, const struct bp_process *process,
                             const struct bp_policy *policy)
{
    const char *program =
        process->executable == BP_NONE ? NULL : profile->modules[process->executable].path;
    if (bp_process_has(process, BP_CAVEAT_OWN_RUNTIME))
        return bp_policy_ignores(policy, program) ? CAUSE_COUNT : OWN_RUNTIME;
    if (process->dropped)
        return DROPPED;
    if (process->verdict || !bp_process_used_blocks(process))
        return CAUSE_COUNT;
    if (bp_process_has(process, BP_CAVEAT_HOST_RUNTIME) &&
        needs(policy, BP_KINDS_UNRELEASED | BP_KINDS_LATE))
        return HOST_RUNTIME;
    if (process->ending == BP_ENDING_RUNNING)
        return RUNNING;
    if (process->ending == BP_ENDING_SIGNAL || process->ending == BP_ENDING_UNKNOWN)
        return KILLED;
    bool may_have_leaked = left_objects_alive(profile, process);
    return may_have_leaked && needs(policy, BP_KINDS_UNRELEASED) ? UNSCANNED : CAUSE_COUNT;
}

static void describe(struct bp_error *gap, enum cause cause, const struct bp_process *first,
                     size_t count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s (pid %" PRId64 ") %s", first->name, first->pid, wording[cause].cause);
    if (cause == KILLED && first->ending == BP_ENDING_SIGNAL && first->status < NSIG)
        g_string_append_printf(text, " (%s)", g_strsignal((int)first->status));
    if (count > 1)
        g_string_append_printf(text, ", like %s",
                               bp_counted((int64_t)count - 1, "other process").text);
    bp_fail(gap, "%s", text->str);
    bp_error_mend(gap, "%s", wording[cause].mend);
}

void bp_find_process_gaps(const struct bp_profile *profile, const struct bp_policy *policy,
                          struct bp_gaps *gaps)
{
    const struct bp_process *first[CAUSE_COUNT + 1] = {0};
    size_t counts[CAUSE_COUNT + 1] = {0}, finished = 0;
    for (size_t i = 0; i < profile->process_count; i++) {
        const struct bp_process *process = &profile->processes[i];
        enum cause cause = find_cause(profile, process, policy);
        if (counts[cause]++ == 0)
            first[cause] = process;
        finished += cause == CAUSE_COUNT && bp_process_used_blocks(process);
    }
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        bool allowed = policy->allow_killed && (cause == KILLED || cause == RUNNING);
        if (!counts[cause] || (allowed && finished))
            continue;
        struct bp_error *gap = bp_add_gap(gaps);
        describe(gap, cause, first[cause], counts[cause]);
        if (allowed)
            bp_error_mend(gap, "even with --allow-killed, one process must reach its verdict");
    }
}

void bp_find_stale_builds(const struct bp_profile *profile, struct bp_gaps *gaps)
{
    for (size_t i = 0; i < profile->module_count; i++) {
        const struct bp_module *module = &profile->modules[i];
        if (module->system || module->symbols != BP_SYMBOLS_REBUILT)
            continue;
        struct bp_error *gap = bp_add_gap(gaps);
        bp_fail(gap, "a profile is stale: %s was rebuilt after it was recorded", module->path);
        bp_error_mend(gap, "record into an empty folder, or use 'blockprof check -- COMMAND'");
        return;
    }
}
