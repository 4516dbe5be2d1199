#include "preload/tallies/recording.h"
#include "preload/base/liberty.h"
#include "preload/host/clock.h"
#include "preload/host/launch.h"
#include "preload/host/roster.h"
#include "preload/host/settings.h"
#include "preload/stacks/other_threads.h"
#include "preload/tallies/catalog.h"
#include "preload/tallies/events.h"
#include "preload/tallies/output.h"
#include "preload/tallies/timeline.h"
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MOST_ARGUMENTS = 256,
    INHERITED_CAVEATS = 1 << BP_CAVEAT_NO_UNWINDER | 1 << BP_CAVEAT_NO_GUARDS |
                        1 << BP_CAVEAT_HOST_RUNTIME | 1 << BP_CAVEAT_OWN_RUNTIME
};

static bool has_recorded;

static void start_first(void)
{
    madvise(&bp_fork_page, sizeof bp_fork_page, MADV_WIPEONFORK);
    bp_launch_read_settings();
    bp_clock_find();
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

/* Only on request, even the first: a program that sets its title may put anything there. */
static void record_arguments(void)
{
    char *const *arguments = bp_launch_arguments();
    size_t count = bp_word_at(bp_launch_stack());
    for (size_t i = 0; i < count && i < MOST_ARGUMENTS && arguments[i]; i++)
        bp_record_add(BP_RECORD_ARGUMENT, &(struct bp_record){0}, sizeof(struct bp_record),
                      arguments[i]);
}

static void describe_process(void)
{
    bp_timeline_start();
    bp_header->pid = (uint32_t)getpid();
    bp_header->ppid = (uint32_t)getppid();
    (void)snprintf(bp_header->name, sizeof bp_header->name, "%s", bp_program_name());
    bp_header->executable = bp_catalog_module(bp_module_of(_r_debug.r_map));
    if (bp_settings.arguments)
        record_arguments();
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
    describe_process();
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
