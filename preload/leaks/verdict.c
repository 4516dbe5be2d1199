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

enum { STIRS_FOR_ANY = 3, STIRS_FOR_WORKERS = 30, MOST_STIRS = 200 };

struct scan {
    struct bp_registers registers;
    uint32_t number;
    bool is_last_try, must_stir, succeeded;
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
    scan->must_stir = is_open && !scan->is_last_try &&
                      (uses_glibc_malloc() ? bp_glibc_heap_is_busy() : bp_jemalloc_heap_is_busy());
    scan->succeeded = is_open && !scan->must_stir && judge(scan);
    bp_graph_free();
    bp_roots_close();
}

static bool scan_memory(const struct bp_registers *captured, uint32_t number, bool may_go_on)
{
    struct scan scan = {*captured, number, false, bp_world_stop(may_go_on), false};
    bp_unwinder_return_past(&scan.registers, is_part_of_exit);
    for (int stirs = 0; scan.must_stir; stirs++) {
        if (stirs)
            bp_world_stir();
        scan.is_last_try = stirs == MOST_STIRS;
        /* A thread that has just said it is done is still among frames full of old pointers. */
        bool is_settling = (bp_dispatch_is_settling() && stirs < STIRS_FOR_WORKERS) ||
                           (bp_world_is_busy() && stirs < STIRS_FOR_ANY);
        if (!is_settling)
            bp_with_files(try_scan, &scan);
    }
    return scan.succeeded;
}

void bp_verdict_reach(const struct bp_registers *captured, bool may_go_on)
{
    static uint32_t scans;
    if (bp_header->caveats & 1U << BP_CAVEAT_HOST_RUNTIME)
        return;
    scans++;
    /* A sanitizer maps terabytes, and keeps the program's variables where we cannot tell them. */
    bool may_scan = bp_may_do_anything() && !bp_has_sanitizer();
    if (!has_live_objects() || (may_scan && scan_memory(captured, scans, may_go_on)))
        bp_header->verdict = scans;
    else
        bp_state_caveat(bp_may_do_anything() ? BP_CAVEAT_SCAN_FAILED : BP_CAVEAT_SANDBOXED);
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
