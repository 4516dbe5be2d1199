#include "preload/process/exits.h"
#include "preload/arch/code.h"
#include "preload/base/exclusive.h"
#include "preload/host/modules.h"
#include "preload/host/settings.h"
#include "preload/host/symbols.h"
#include "preload/leaks/verdict.h"
#include "preload/process/finish.h"
#include "preload/tallies/recording.h"
#include "preload/tallies/state_file.h"
#include <stdlib.h>
#include <unistd.h>

static int quick_status;

static void note_error(void *record, void *found)
{
    enum bp_misuse_kind kind = ((const struct bp_misuse_record *)record)->kind;
    *(bool *)found |= kind != BP_MISUSE_DANGLING_CAPTURE && kind != BP_MISUSE_STACK_RELEASE;
}

static void note_leak(void *record, void *found)
{
    *(bool *)found |= ((const struct bp_leak_record *)record)->verdict == bp_header->verdict;
}

static void look_for_errors(void *found)
{
    bp_state_each(BP_RECORD_MISUSE, note_error, found);
    bp_state_each(BP_RECORD_LEAK, note_leak, found);
}

int bp_finish_exit(int status)
{
    bool has_errors = false;
    if (bp_finish(BP_ENDING_EXIT, status & UINT8_MAX) && bp_settings.exit_code)
        bp_exclusively(look_for_errors, &has_errors);
    return has_errors ? bp_settings.exit_code : status;
}

/* glibc lets a handler call exit again, and then still flushes the streams. */
static void after_exit_handlers(int status, void *unused)
{
    (void)unused;
    int final_status = bp_finish_exit(status);
    if (final_status != status)
        exit(final_status);
}

static void after_quick_exit_handlers(void)
{
    _exit(quick_status);
}

static void remember_globals(void *unused)
{
    (void)unused;
    bp_verdict_remember_globals();
}

static void before_destructors(void *unused)
{
    static pid_t done_in;
    if (bp_process_is_recording() &&
        __atomic_exchange_n(&done_in, getpid(), __ATOMIC_RELAXED) != getpid())
        bp_exclusively(remember_globals, unused);
}

/* Exit handlers run newest first, so ours is set again after each of the program's. */
int __cxa_atexit(void (*handler)(void *), void *argument, void *module);
BP_EXPORT int __cxa_atexit(void (*handler)(void *), void *argument, void *module)
{
    int result = BP_NEXT(__cxa_atexit)(handler, argument, module);
    if (result == 0 && bp_process_is_recording())
        BP_NEXT(__cxa_atexit)(before_destructors, NULL, NULL);
    return result;
}

void bp_exits_expect(void)
{
    int __cxa_at_quick_exit(void (*handler)(void), void *module);
    on_exit(after_exit_handlers, NULL);
    __cxa_at_quick_exit(after_quick_exit_handlers, NULL);
}

void bp_exits_expect_raw(void)
{
    const struct bp_loaded_module *program = bp_module_of(_r_debug.r_map);
    /* Searching every program's code would take longer than the rest of start-up. */
    if (program && bp_symbol_in(program->link_map, "_cgo_topofstack").start)
        bp_code_divert_exits(program, _exit);
}

BP_EXPORT void quick_exit(int status)
{
    quick_status = status;
    BP_NEXT(quick_exit)(status);
    __builtin_unreachable();
}

BP_EXPORT void _exit(int status)
{
    BP_NEXT(_exit)(bp_finish_exit(status));
    __builtin_unreachable();
}

BP_EXPORT void _Exit(int status)
{
    _exit(status);
}

/* The parent ends inside libc, where we would not see it. */
BP_EXPORT int daemon(int keep_folder, int keep_streams)
{
    bool finished = bp_finish(BP_ENDING_EXIT, 0);
    pid_t parent = getpid();
    int result = BP_NEXT(daemon)(keep_folder, keep_streams);
    if (finished && getpid() == parent)
        bp_finish_undo();
    return result;
}
