#include "preload/leaks/verdict.h"
#include "preload/base/liberty.h"
#include "preload/format/swift_tools.h"
#include "preload/host/files.h"
#include "preload/host/modules.h"
#include "preload/host/survey.h"
#include "preload/host/symbols.h"
#include "preload/leaks/own_image.h"
#include "preload/leaks/world.h"
#include "preload/objects/note.h"
#include "preload/stacks/unwinder.h"
#include "preload/tallies/balance.h"
#include <unistd.h>

/* The first two are in a thread's own processor time, so that a loaded machine changes nothing. */
enum { TIME_IN_PROGRAM_NS = 300000, TIME_ON_THE_WAY_OUT_NS = 3000000, PATIENCE_US = 2000000 };

struct scan {
    struct bp_image_thread own;
    struct bp_registers registers;
    uint32_t number;
    bool may_wait;
    enum bp_scan_result result;
};

static struct bp_array held_by_globals;

/* These frames lie where the program's dead ones did, and their gaps hold its old pointers. */
static bool is_part_of_exit(uintptr_t pc)
{
    struct bp_range exit = bp_symbol_in(bp_libc(), "exit"),
                    quick_exit = bp_symbol_in(bp_libc(), "quick_exit");
    return bp_is_own_code(pc) || bp_within(&exit, pc) || bp_within(&quick_exit, pc);
}

/* It passes frames of libc on the way, but no others. */
static void return_past_exit(struct bp_registers *registers)
{
    struct bp_registers walked = *registers;
    for (uintptr_t pc; bp_is_in_libc(pc = walked.value[BP_REGISTER_PC]) || is_part_of_exit(pc);) {
        /* Beyond a signal's frame, every register matters. */
        if (!bp_unwinder_step_to_caller(&walked) || !walked.is_at_call)
            break;
        if (is_part_of_exit(pc))
            *registers = walked;
    }
    bp_registers_after_call(&bp_own_machine, registers);
}

static void add_freed(void *tally, void *balance)
{
    *(uint64_t *)balance -= bp_load(((struct bp_tally *)tally)->freed);
}

static void add_made(void *record, void *balance)
{
    struct bp_tally *tally = record;
    *(uint64_t *)balance += tally->bytes ? bp_load(tally->count) : 0;
}

/* Frees are read first, so that other threads can only make the balance too high. */
static bool has_live_objects(void)
{
    uint64_t balance = 0;
    bp_state_each(BP_RECORD_TALLY, add_freed, &balance);
    bp_state_each(BP_RECORD_TALLY, add_made, &balance);
    return balance != 0;
}

/* Its closures can be lost with no block alive. The toolchain's programs are not under test. */
static bool has_swift_of_its_own(void)
{
    bool has_swift = bp_definer_of(BP_SWIFT_MARK, _r_debug.r_map);
    for (const struct bp_loaded_module *module = bp_modules(); module; module = module->next)
        has_swift |= module->has_swift;
    const struct bp_loaded_module *program = bp_module_of(_r_debug.r_map);
    return has_swift && program && !bp_is_swift_tool(program->path);
}

static bool is_worth_a_scan(void)
{
    return has_live_objects() || bp_host_makes_objects || bp_header->is_swift;
}

/* A sanitizer maps terabytes, and keeps the program's variables where we cannot tell them. */
static bool can_scan(void)
{
    return bp_may_do_anything() && !bp_has_sanitizer();
}

static struct scan prepare(const struct bp_verdict_request *request)
{
    const ucontext_t *signal = request->signal;
    struct scan scan = {.own = {.id = gettid(),
                                .pointer = (uintptr_t)__builtin_thread_pointer(),
                                .is_asleep = signal && (bp_call_was_interrupted(signal) ||
                                                        bp_call_will_restart(signal)),
                                .is_calling = !signal},
                        .registers = request->registers,
                        .result = BP_SCAN_FAILED};
    if (!signal) {
        return_past_exit(&scan.registers);
        return scan;
    }
    bp_registers_from_signal(signal, &scan.registers);
    bp_thread_set_vectors(&scan.own, bp_vector_registers_in(signal));
    return scan;
}

static void try_scan(void *argument)
{
    struct scan *scan = argument;
    struct bp_image *image = bp_own_image_open(scan->own, &scan->registers);
    BP_EACH (const uintptr_t, object, held_by_globals)
        if (image)
            BP_IMAGE_ADD(image, kept_words, (struct bp_kept_word){*object, BP_STEP_DESTROYED});
    if (image)
        scan->result = bp_scan_image(image, &bp_own_records, scan->number, scan->may_wait);
    bp_own_image_close();
}

/* A thread that has just said it is done is still among frames full of old pointers. */
static bool is_about_to_rest(const struct bp_stopped_thread *stopped)
{
    int64_t time_run = bp_processor_time(stopped->id) - stopped->first_stop_ns;
    if (stopped->is_asleep || time_run >= TIME_ON_THE_WAY_OUT_NS)
        return false;
    return time_run < TIME_IN_PROGRAM_NS ||
           bp_is_own_code(stopped->registers.value[BP_REGISTER_PC]) ||
           bp_is_worker_alone(&stopped->registers);
}

static enum bp_scan_result scan_memory(struct bp_verdict_request *request, uint32_t number)
{
    struct scan scan = prepare(request);
    scan.number = number;
    scan.may_wait = bp_clock_now() < request->give_up_us;
    if (!bp_world_stop(request->may_go_on))
        return BP_SCAN_FAILED;
    if (scan.may_wait && bp_world_any(is_about_to_rest))
        return BP_SCAN_TOO_SOON;
    bp_with_files(try_scan, &scan);
    return scan.result;
}

bool bp_verdict_try(struct bp_verdict_request *request)
{
    static uint32_t scans;
    if (bp_host_makes_objects && bp_has_sanitizer())
        return true;
    if (!request->give_up_us)
        request->give_up_us = bp_clock_now() + PATIENCE_US;
    scans++;
    bp_header->is_swift = has_swift_of_its_own();
    enum bp_scan_result result = !is_worth_a_scan() ? BP_SCAN_DONE
                                 : can_scan()       ? scan_memory(request, scans)
                                                    : BP_SCAN_FAILED;
    if (result == BP_SCAN_TOO_SOON)
        bp_world_loosen();
    else if (result == BP_SCAN_DONE)
        bp_header->verdict = scans;
    else
        bp_state_caveat(bp_may_do_anything() ? BP_CAVEAT_SCAN_FAILED : BP_CAVEAT_SANDBOXED);
    return result != BP_SCAN_TOO_SOON;
}

static void scan_globals(void *argument)
{
    const struct scan *scan = argument;
    struct bp_image *image = bp_own_image_open(scan->own, &scan->registers);
    if (image)
        bp_scan_globals(image, &bp_own_records, &held_by_globals);
    bp_own_image_close();
}

void bp_verdict_remember_globals(void)
{
    struct bp_verdict_request request = {0};
    if (!can_scan() || !has_live_objects())
        return;
    bp_capture_registers(&request.registers);
    struct scan scan = prepare(&request);
    if (bp_world_stop(true))
        bp_with_files(scan_globals, &scan);
    bp_world_wake();
}

static void clear_reachable(void *site, void *unused)
{
    (void)unused;
    ((struct bp_site_record *)site)->reachable = 0;
}

void bp_verdict_withdraw(void)
{
    bp_header->verdict = 0;
    bp_state_each(BP_RECORD_SITE, clear_reachable, NULL);
}
