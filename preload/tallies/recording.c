#include "preload/tallies/recording.h"
#include "preload/base/liberty.h"
#include "preload/host/launch.h"
#include "preload/host/roster.h"
#include "preload/host/settings.h"
#include "preload/stacks/other_threads.h"
#include "preload/tallies/catalog.h"
#include "preload/tallies/events.h"
#include "preload/tallies/output.h"
#include "preload/tallies/profile_writer.h"
#include <sys/mman.h>
#include <unistd.h>

enum {
    INHERITED_CAVEATS = 1 << BP_CAVEAT_NO_UNWINDER | 1 << BP_CAVEAT_NO_GUARDS |
                        1 << BP_CAVEAT_HOST_RUNTIME | 1 << BP_CAVEAT_OWN_RUNTIME
};

static bool has_recorded;

static void start_first(void)
{
    madvise(&bp_fork_page, sizeof bp_fork_page, MADV_WIPEONFORK);
    bp_launch_read_settings();
    bp_output_anchor();
    bp_state_open(true);
    bp_roster_tell_use(BP_CAVEAT_LOST);
}

static void start_in_child(void)
{
    const struct bp_state_header *parent = bp_header;
    uint32_t caveats = parent->caveats, guarded = parent->guarded, unguarded = parent->unguarded;
    bp_threads_keep_only_self();
    bp_contexts_keep_only_own();
    bp_tallies_forget_all();
    bp_catalog_forget_all();
    bp_state_open(bp_settings.children);
    if (bp_settings.children)
        bp_roster_tell_use(BP_CAVEAT_LOST);
    bp_header->caveats = caveats & INHERITED_CAVEATS;
    bp_header->guarded = guarded;
    bp_header->unguarded = unguarded;
}

bool bp_process_may_record(void)
{
    return bp_fork_page.epoch ? bp_may_count() : bp_may_do_anything();
}

static void start_recording(void)
{
    if (has_recorded)
        start_in_child();
    else
        start_first();
    has_recorded = true;
    bp_fork_page.pid = getpid();
    bp_profile_describe_process();
    bp_contexts_forget_addresses();
}

void bp_process_ensure_recording(void)
{
    if (!bp_process_may_record())
        return;
    if (!bp_fork_page.epoch)
        start_recording();
    bp_threads_meet_self();
}

bool bp_process_is_recording(void)
{
    return bp_load(bp_fork_page.epoch) && bp_may_count() && bp_fork_page.pid == getpid();
}
