#include "preload/process/finish.h"
#include "preload/base/exclusive.h"
#include "preload/base/liberty.h"
#include "preload/host/clock.h"
#include "preload/host/files.h"
#include "preload/host/settings.h"
#include "preload/leaks/verdict.h"
#include "preload/leaks/world.h"
#include "preload/tallies/output.h"
#include "preload/tallies/profile_writer.h"
#include "preload/tallies/recording.h"
#include "preload/tallies/state_file.h"
#include "preload/tallies/timeline.h"
#include <unistd.h>

struct end {
    enum bp_ending ending;
    int status;
    struct bp_verdict_request verdict;
    bool was_first, must_wait;
};

enum { NAP_NS = 100000 };

static bool is_saved_as_json;

static void finish(void *argument)
{
    struct end *end = argument;
    end->must_wait = bp_fork_page.finisher && bp_fork_page.finisher != __builtin_thread_pointer();
    if (bp_header->ending || end->must_wait)
        return;
    bp_header->now_us = bp_clock_now();
    bool has_crashed = end->ending == BP_ENDING_SIGNAL && !end->verdict.signal;
    end->must_wait = !has_crashed && !bp_state_is_lost() && !bp_verdict_try(&end->verdict);
    bp_fork_page.finisher = end->must_wait ? __builtin_thread_pointer() : NULL;
    if (end->must_wait)
        return;
    end->was_first = true;
    bp_header->status = end->status;
    bp_header->ending = end->ending;
    if (bp_state_is_lost())
        bp_notice("the profile is lost: something cut %s short", bp_output_state_path());
    else if (bp_settings.json || !bp_state_is_all_in_file() || !bp_state_confirm_file())
        is_saved_as_json = bp_profile_save_as_json();
    else if (bp_may_do_anything())
        bp_state_trim_file();
    if (end->ending != BP_ENDING_SIGNAL)
        bp_world_resume();
}

static bool finish_in_time(struct end end)
{
    bp_capture_registers(&end.verdict.registers);
    while (bp_process_is_recording() && (bp_exclusively(finish, &end), end.must_wait))
        bp_nap(NAP_NS);
    return end.was_first;
}

bool bp_finish(enum bp_ending ending, int status)
{
    return finish_in_time((struct end){
        .ending = ending, .status = status, .verdict.may_go_on = ending == BP_ENDING_EXEC});
}

void bp_finish_stopped(int signal, const ucontext_t *context)
{
    finish_in_time(
        (struct end){.ending = BP_ENDING_SIGNAL, .status = signal, .verdict.signal = context});
}

static void undo(void *unused)
{
    (void)unused;
    bp_header->ending = BP_ENDING_UNKNOWN;
    bp_verdict_withdraw();
    bp_world_wake();
    if (!is_saved_as_json) {
        bp_state_confirm_file();
        return;
    }
    bp_world_stop(true); /* or what the others count during the copy would be lost */
    bp_state_restore_file();
    bp_world_wake();
    unlink(bp_output_profile_path());
    is_saved_as_json = false;
}

void bp_finish_undo(void)
{
    bp_exclusively(undo, NULL);
}
