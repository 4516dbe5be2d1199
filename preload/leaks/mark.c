#include "preload/leaks/mark.h"
#include "preload/arch/guard_stub.h"
#include "preload/host/symbols.h"
#include "preload/leaks/dispatch.h"
#include "preload/leaks/roots.h"
#include "preload/leaks/world.h"
#include "preload/stacks/unwinder.h"

enum { DESCRIPTOR_SIZE = 2048 }; /* glibc's is larger, and holds a thread's result within this */

static uint32_t *pending, pending_count;
static size_t lost_objects;
static uintptr_t previous_end; /* of the last part read for unaligned pointers */

static void reach(uint32_t index)
{
    struct bp_node *node = index == BP_NO_NODE ? NULL : bp_node(index);
    if (!node || node->is_reached)
        return;
    node->is_reached = true;
    lost_objects -= bp_node_is_object(node);
    pending[pending_count++] = index;
}

static void reach_word(uintptr_t word)
{
    reach(bp_graph_find(word));
}

static void reach_from(struct bp_range range, bool is_idle_worker)
{
    for (uintptr_t at = bp_round_up(range.start, sizeof at); at + sizeof at <= range.end;
         at += sizeof at) {
        uint32_t index = bp_graph_find(bp_word_at(at));
        if (index != BP_NO_NODE && !(is_idle_worker && bp_dispatch_has_let_go(bp_node(index))))
            reach(index);
    }
}

static void reach_from_root(struct bp_range part, const struct bp_mapping *mapping)
{
    (void)mapping;
    reach_from(part, false);
}

/* Below the stack pointer all is dead, unless the thread is on a coroutine's or a signal's stack.
 */
static void reach_from_thread(const struct bp_registers *registers, size_t red_zone, bool is_asleep)
{
    struct bp_position position = bp_position_of(registers);
    const struct bp_thread *thread = bp_thread_holding(position.sp);
    bool is_known = thread && bp_thread_state(thread) == BP_THREAD_ALIVE, is_idle_worker = false;
    struct bp_frame_walk walk;
    if (is_known)
        bp_walk_start(&walk, &position, &thread->stack.range);
    if (is_known && bp_walk_reaches(&walk, thread->stack.base)) {
        struct bp_range live = {position.sp - red_zone, thread->stack.base};
        is_idle_worker = is_asleep && bp_dispatch_is_idle_worker(&position, &thread->stack);
        if (is_idle_worker)
            reach_from(live, true);
        bp_roots_exclude(
            (struct bp_range){thread->stack.range.start, is_idle_worker ? live.end : live.start});
    }
    reach_from((struct bp_range){(uintptr_t)registers, (uintptr_t)(registers + 1)}, is_idle_worker);
}

/* A thread asleep in libc gave it at most the arguments of that call. libc's frames, like ours, lie
 * where dead ones did, and their gaps hold old pointers. */
static void reach_from_stopped(const struct bp_stopped_thread *thread)
{
    struct bp_registers registers = thread->registers;
    bool in_libc = thread->is_asleep && bp_is_in_libc(registers.value[BP_REGISTER_PC]);
    if (in_libc) {
        reach_word(bp_argument_register(&registers, 0));
        reach_word(bp_argument_register(&registers, 1));
        bp_unwinder_return_past(&registers, bp_is_in_libc);
    } else {
        reach_from(thread->vector_registers, false);
    }
    reach_from_thread(&registers, in_libc ? 0 : BP_RED_ZONE, in_libc);
}

static void account_for_known_threads(void)
{
    for (const struct bp_thread *thread = bp_threads(); thread; thread = thread->next) {
        enum bp_thread_state state = bp_thread_state(thread);
        struct bp_range dead = thread->stack.range;
        dead.end += state == BP_THREAD_JOINED ? DESCRIPTOR_SIZE : 0;
        if (!thread->id)
            reach_word((uintptr_t)thread->argument);
        else if (state == BP_THREAD_ALIVE || thread->is_main)
            bp_roots_exclude(bp_guard_leftovers(thread->handle));
        else if (state != BP_THREAD_GONE)
            bp_roots_exclude(dead);
    }
}

/* A child is not blamed for what it inherited, nor a thread for what it is destroying. */
static void reach_blameless(void)
{
    for (uint32_t index = 0; index < bp_graph.nodes.count; index++) {
        const struct bp_node *node = bp_node(index);
        if (bp_node_is_object(node) &&
            (!bp_note_site(bp_node_note(node)) || !bp_node_references(node)))
            reach(index);
    }
}

/* Packed structures and byte queues keep pointers at any address. Shifted data often looks like a
 * low address, as in the heap of a program at a fixed place, so one of those must be exact. */
static void reach_unaligned(struct bp_range part)
{
    enum { HIGH_BITS = 40 };
    uintptr_t at = part.start == previous_end ? part.start - (sizeof at - 1) : part.start;
    uintptr_t telling_bytes =
        bp_graph.span.start >> HIGH_BITS ? UINTPTR_MAX << HIGH_BITS : UINTPTR_MAX;
    previous_end = part.end;
    while (at + sizeof at <= part.end) {
        uintptr_t word = bp_word_at(at);
        uint32_t index =
            at % sizeof at && bp_within(&bp_graph.span, word) ? bp_graph_search(word) : BP_NO_NODE;
        if (index != BP_NO_NODE && (word >> HIGH_BITS || word == bp_node(index)->start))
            reach(index);
        at += word & telling_bytes ? 1 : 3; /* neither of the next two can be a pointer */
    }
}

static void reach_unaligned_from_root(struct bp_range part, const struct bp_mapping *mapping)
{
    (void)mapping;
    reach_unaligned(part);
}

static void trace(bool is_thorough)
{
    while (pending_count && lost_objects) {
        const struct bp_node *node = bp_node(pending[--pending_count]);
        size_t offset = 0;
        for (uint32_t to; (to = bp_graph_next_edge(node, &offset)) != BP_NO_NODE;)
            reach(to);
        if (is_thorough)
            bp_graph_each_part(node, reach_unaligned);
    }
}

/* Costs more, so it is done only before something is called lost. */
static bool look_in_odd_places(void)
{
    for (uint32_t index = 0; index < bp_graph.nodes.count; index++)
        if (bp_node(index)->is_reached)
            bp_graph_each_part(bp_node(index), reach_unaligned);
    bp_roots_each_in_kernel(reach_word);
    bool is_complete = bp_roots_each(reach_unaligned_from_root);
    trace(true);
    return is_complete;
}

size_t bp_mark_reachable(const struct bp_registers *own)
{
    if (!(pending = bp_memory_map(bp_graph.nodes.count * sizeof *pending)))
        return SIZE_MAX;
    pending_count = previous_end = 0;
    lost_objects = bp_graph.object_count;
    bp_dispatch_drop_caches();
    reach_blameless();
    reach_from_thread(own, 0, false);
    bp_world_each(reach_from_stopped);
    account_for_known_threads();
    bool is_complete = bp_roots_each(reach_from_root);
    trace(false);
    if (lost_objects)
        is_complete &= look_in_odd_places();
    bp_memory_unmap(pending);
    return is_complete ? lost_objects : SIZE_MAX;
}
