#include "preload/process/sandbox.h"
#include "preload/arch/readable.h"
#include "preload/host/roster.h"
#include "preload/host/seccomp_filter.h"
#include "preload/host/settings.h"
#include "preload/host/symbols.h"
#include "preload/process/exits.h"
#include "preload/process/signals.h"
#include "preload/tallies/context.h"
#include "runtime/arch/valgrind.h"
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* Recording takes about a sixth of this. */
enum { LEAST_ADDRESS_SPACE = 64 << 20 };

static bool is_tight(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur < LEAST_ADDRESS_SPACE;
}

/* Valgrind would blame the program for the memory that we read. */
void bp_sandbox_check_tools(void)
{
    if (blocks_running_on_valgrind() && bp_settings.runtime != BP_RUNTIME_OWN)
        bp_liberty.level = BP_ONLY_FORWARD;
}

bool bp_sandbox_has_room(void)
{
    if (bp_may_do_anything() && !is_tight(RLIMIT_AS) && !is_tight(RLIMIT_DATA))
        return true;
    bp_poke(bp_liberty.level, BP_ONLY_FORWARD);
    bp_roster_tell_use(blocks_running_on_valgrind() ? BP_CAVEAT_VALGRIND : BP_CAVEAT_CONFINED);
    return false;
}

static void set_liberty(void *liberty)
{
    bp_liberty = *(const struct bp_liberty *)liberty;
    if (bp_fork_page.epoch)
        bp_contexts_forget_addresses(); /* each thread asks again whether it may record */
}

/* Libraries pass no filter at all, to learn what the kernel supports. */
static bool can_read(const struct sock_fprog *filter)
{
    if (!bp_may_count())
        return filter && filter->filter;
    return bp_is_readable((uintptr_t)filter, sizeof *filter) &&
           bp_is_readable((uintptr_t)filter->filter, sizeof *filter->filter);
}

/* Filters add up. */
static struct bp_liberty liberty_in_mode(long mode, const struct sock_fprog *filter)
{
    struct bp_liberty left = {.level = BP_DO_ANYTHING};
    if (mode == SECCOMP_MODE_STRICT)
        left = (struct bp_liberty){BP_ONLY_FORWARD, true, true, true};
    else if (mode == SECCOMP_MODE_FILTER && can_read(filter))
        left = bp_liberty_under(filter);
    return (struct bp_liberty){left.level > bp_liberty.level ? left.level : bp_liberty.level,
                               left.is_filtered || bp_liberty.is_filtered,
                               left.is_gagged || bp_liberty.is_gagged,
                               left.forbids_threads || bp_liberty.forbids_threads};
}

/* Both are variadic, which passes integers alike. Declared so, they can end in a jump. */
typedef long system_call(long, long, long, long, long, long, long);
system_call bp_wrapped_syscall __asm__("syscall"), bp_wrapped_prctl __asm__("prctl");

static long call_next(long number, long a, long b, long c, long d, long e, long f)
{
    return BP_NEXT_AS(system_call, "syscall")(number, a, b, c, d, e, f);
}

BP_COLD static long confine(long mode, long number, long a, long b, long filter)
{
    struct bp_liberty before = bp_liberty,
                      after = liberty_in_mode(mode, (const struct sock_fprog *)filter);
    bp_poke(bp_liberty.forbids_threads, after.forbids_threads);
    if (!after.is_filtered)
        return call_next(number, a, b, filter, 0, 0, 0);
    bool was_watching = bp_signals_stop_watching();
    bp_exclusively(set_liberty, &after);
    long result = call_next(number, a, b, filter, 0, 0, 0);
    if (result < 0) {
        bp_exclusively(set_liberty, &before);
        if (was_watching)
            bp_signals_watch();
    }
    return result;
}

BP_EXPORT long bp_wrapped_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    int operation = (int)a;
    if (bp_unlikely((int)number == SYS_exit_group))
        a = bp_finish_exit(operation);
    else if (bp_unlikely((int)number == SYS_prctl) && operation == PR_SET_SECCOMP)
        return confine((int)b, number, a, b, c);
    else if (bp_unlikely((int)number == SYS_seccomp) && operation <= SECCOMP_SET_MODE_FILTER)
        return confine(operation ? SECCOMP_MODE_FILTER : SECCOMP_MODE_STRICT, number, a, b, c);
    return call_next(number, a, b, c, d, e, f);
}

BP_EXPORT long bp_wrapped_prctl(long option, long a, long b, long c, long d, long e, long f)
{
    if ((int)option == PR_SET_SECCOMP)
        return confine((int)a, SYS_prctl, option, a, b);
    return BP_NEXT_AS(system_call, "prctl")(option, a, b, c, d, e, f);
}
