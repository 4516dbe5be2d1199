#include "preload/leaks/verdict.h"
#include "preload/base/liberty.h"
#include "preload/host/files.h"
#include "preload/host/symbols.h"
#include "preload/leaks/dispatch.h"
#include "preload/leaks/glibc_heap.h"
#include "preload/leaks/groups.h"
#include "preload/leaks/jemalloc_heap.h"
#include "preload/leaks/mark.h"
#include "preload/leaks/roots.h"
#include "preload/leaks/world.h"
#include "preload/stacks/unwinder.h"
#include "preload/tallies/balance.h"

/* The first two are in a thread's own processor time, so that a loaded machine changes nothing. */
enum { TIME_IN_PROGRAM_NS = 300000, TIME_ON_THE_WAY_OUT_NS = 3000000, PATIENCE_US = 2000000 };

struct scan {
    struct bp_registers registers;
    uint32_t number;
    bool is_last_try, must_wait, succeeded;
};

static bool uses_glibc_malloc(void)
{
    return bp_definer_of("malloc", _r_debug.r_map) == bp_libc();
}

/* These frames lie where the program's dead ones did, and their gaps hold its old pointers. */
static bool is_part_of_exit(uintptr_t pc)
{
    struct bp_range exit = bp_symbol_in(bp_libc(), "exit"),
                    quick_exit = bp_symbol_in(bp_libc(), "quick_exit");
    return bp_is_own_code(pc) || bp_within(&exit, pc) || bp_within(&quick_exit, pc);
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

static void count_reachable(void)
{
    for (uint32_t index = 0; index < bp_graph.nodes.count; index++) {
        const struct bp_node *node = bp_node(index);
        bp_ref site =
            node->is_reached && bp_node_is_object(node) ? bp_note_site(bp_node_note(node)) : 0;
        if (site)
            ((struct bp_site_record *)bp_record_at(site))->reachable++;
    }
}

static bool judge(const struct scan *scan)
{
    bp_graph_add_objects();
    if (!(uses_glibc_malloc() ? bp_glibc_heap_add_chunks() : bp_jemalloc_heap_add_chunks()))
        bp_state_caveat(BP_CAVEAT_OPAQUE_HEAP);
    bp_graph_index();
    if (bp_graph.failed)
        return false;
    bp_glibc_heap_drop_cached_chunks();
    size_t lost_objects = bp_mark_reachable(&scan->registers);
    if (lost_objects == SIZE_MAX)
        return false;
    count_reachable();
    struct bp_lost *lost = lost_objects ? bp_find_owners() : NULL;
    bool recorded = !lost_objects || (lost && bp_record_leaks(lost, scan->number));
    bp_memory_unmap(lost);
    return recorded;
}

static void try_scan(void *argument)
{
    struct scan *scan = argument;
    bool is_open = bp_roots_open();
    scan->must_wait = is_open && !scan->is_last_try &&
                      (uses_glibc_malloc() ? bp_glibc_heap_is_busy() : bp_jemalloc_heap_is_busy());
    scan->succeeded = is_open && !scan->must_wait && judge(scan);
    bp_graph_free();
    bp_roots_close();
}

/* A thread that has just said it is done is still among frames full of old pointers. */
static bool is_about_to_rest(const struct bp_stopped_thread *stopped)
{
    if (stopped->is_asleep)
        return false;
    struct bp_position position = bp_position_of(&stopped->registers);
    const struct bp_thread *thread = bp_thread_holding(position.sp);
    bool has_left_program = bp_is_own_code(position.pc) ||
                            (thread && bp_dispatch_is_idle_worker(&position, &thread->stack));
    return bp_processor_time(stopped->id) - stopped->first_stop_ns <
           (has_left_program ? TIME_ON_THE_WAY_OUT_NS : TIME_IN_PROGRAM_NS);
}

static void scan_memory(struct scan *scan, bool may_go_on)
{
    if (!bp_world_stop(may_go_on))
        return;
    bp_dispatch_find();
    scan->must_wait = !scan->is_last_try && bp_world_any(is_about_to_rest);
    if (scan->must_wait)
        return;
    bp_unwinder_return_past(&scan->registers, is_part_of_exit);
    bp_with_files(try_scan, scan);
}

bool bp_verdict_try(struct bp_verdict_attempts *attempts, const struct bp_registers *captured,
                    bool may_go_on)
{
    static uint32_t scans;
    if (bp_header->caveats & 1U << BP_CAVEAT_HOST_RUNTIME)
        return true;
    if (!attempts->give_up_us)
        attempts->give_up_us = bp_clock_now() + PATIENCE_US;
    struct scan scan = {.registers = *captured,
                        .number = ++scans,
                        .is_last_try = bp_clock_now() > attempts->give_up_us,
                        .succeeded = !has_live_objects()};
    /* A sanitizer maps terabytes, and keeps the program's variables where we cannot tell them. */
    if (!scan.succeeded && bp_may_do_anything() && !bp_has_sanitizer())
        scan_memory(&scan, may_go_on);
    if (scan.must_wait)
        bp_world_loosen();
    else if (scan.succeeded)
        bp_header->verdict = scans;
    else
        bp_state_caveat(bp_may_do_anything() ? BP_CAVEAT_SCAN_FAILED : BP_CAVEAT_SANDBOXED);
    return !scan.must_wait;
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
