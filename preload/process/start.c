#include "preload/process/start.h"
#include "preload/arch/code.h"
#include "preload/base/liberty.h"
#include "preload/common/libraries.h"
#include "preload/host/files.h"
#include "preload/host/settings.h"
#include "preload/host/symbols.h"
#include "preload/leaks/tracker.h"
#include "preload/process/exits.h"
#include "preload/process/sandbox.h"
#include "preload/process/signals.h"
#include "preload/stacks/other_threads.h"
#include "preload/stacks/unwinder.h"
#include "preload/tallies/context.h"
#include "preload/tallies/recording.h"
#include "preload/times/policy.h"
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool is_active;

bool bp_process_is_active(void)
{
    return bp_load(is_active);
}

bool bp_process_may_patch(void)
{
    return bp_settings.guards && bp_may_do_anything() && bp_decoder_is_loaded() &&
           bp_unwinder_is_loaded();
}

/* The pool comes first: its lock also lets only one thread fork at a time. */
static void before_fork(void)
{
    pool_before_fork();
    bp_exclusive_hold();
}

static void after_fork_in_parent(void)
{
    bp_exclusive_let_go();
    pool_after_fork();
}

/* An earlier handler may have started the child's profile. */
static void after_fork_in_child(void)
{
    pid_t pid = bp_may_count() ? getpid() : 0;
    if (!pid || bp_fork_page.pid != pid) {
        memset(&bp_fork_page, 0, sizeof bp_fork_page); /* too large for a temporary */
        bp_fork_page.pid = pid;
    }
    pool_after_fork();
}

static void begin(void *unused)
{
    (void)unused;
    bp_process_ensure_recording();
}

static void note_libraries(void *loader_error)
{
    if (loader_error)
        bp_notice("%s; stacks or escape checks will be missing", (const char *)loader_error);
    if (!bp_unwinder_is_loaded())
        bp_state_caveat(BP_CAVEAT_NO_UNWINDER);
    if (bp_process_may_patch()) {
        bp_timing_start();
        bp_tracker_start();
        bp_exits_expect_raw();
    } else {
        bp_state_caveat(BP_CAVEAT_NO_GUARDS);
    }
    bp_threads_meet_all();
    bp_contexts_forget_addresses(); /* what was walked without the unwinder stops short */
}

static void take_our_place(void)
{
    bp_exclusively(begin, NULL);
    bp_tracker_prepare();
    bp_libraries_locate(bp_own_link_map()->l_name);
    bool loaded = bp_unwinder_load() && bp_decoder_load();
    bp_threads_start(bp_context_expect_end);
    bp_exclusively(note_libraries, loaded ? NULL : dlerror());
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    bp_signals_watch();
}

void bp_process_activate(void)
{
    if (__atomic_exchange_n(&is_active, true, __ATOMIC_ACQ_REL))
        return;
    int host_errno = errno;
    if (bp_sandbox_has_room())
        take_our_place();
    errno = host_errno;
}
