#include "preload/escapes/place.h"
#include "preload/base/exclusive.h"
#include "preload/base/liberty.h"
#include "preload/host/clock.h"
#include "preload/host/sleep.h"
#include "preload/host/symbols.h"
#include "preload/stacks/lost_link.h"

enum { MOST_WAITS = 32, NAP_NS = 50000, MOST_NAPS = 400, SETTLING_NS = 300000 };

static void locate_from(struct bp_frame_walk *walk, uintptr_t address, struct bp_stack_spot *place)
{
    bool below = address < walk->sp;
    if ((below || bp_walk_to_frame_holding(walk, address, &place->frame)) &&
        bp_walk_reaches(walk, place->thread->stack.base))
        place->evidence = below ? BP_EVIDENCE_BELOW_STACK : BP_EVIDENCE_UNDER_FRAME;
}

/* All zero unless the thread is asleep in a system call. */
static struct bp_position resting_position(pid_t thread)
{
    struct bp_sleep sleep = bp_thread_sleep("self", thread);
    return (struct bp_position){sleep.sp ? sleep.pc - 1 : 0, sleep.sp, 0, 0};
}

static bool may_wait_for(uint64_t subject)
{
    static struct bp_map waited;
    return waited.count < MOST_WAITS && !bp_map_get(&waited, subject) &&
           bp_map_put(&waited, subject, true);
}

/* A thread that hands over a block usually waits soon after, once it gets the processor. */
static struct bp_position await_rest(pid_t thread)
{
    struct bp_position position = {0};
    int64_t limit = bp_processor_time(thread) + SETTLING_NS;
    for (int naps = 0; !position.sp && naps < MOST_NAPS; naps++) {
        bool had_its_time = bp_processor_time(thread) > limit;
        bp_nap(NAP_NS);
        position = resting_position(thread);
        if (had_its_time || !bp_thread_id_exists(thread))
            break;
    }
    return position;
}

static void locate_in_sleeper(uintptr_t address, const struct bp_position *position,
                              struct bp_stack_spot *place)
{
    struct bp_frame_walk walk;
    if (address < position->sp && address >= position->sp - bp_own_machine.red_zone &&
        !bp_is_in_libc(position->pc))
        return;
    /* The kernel tells only these two of a sleeper's registers. */
    const struct bp_range *stack = &place->thread->stack.range;
    struct bp_position guess = {.pc = position->pc, .sp = position->sp};
    guess.link = bp_guess_link(&guess, stack);
    guess.fp = bp_guess_frame_pointer(&guess, stack);
    bp_walk_start(&walk, &guess, stack);
    locate_from(&walk, address, place);
}

/* The thread may wake while we walk its stack, so an answer counts only if it comes twice. */
static void locate_in_other(uintptr_t address, uint64_t subject, struct bp_stack_spot *place)
{
    pid_t thread = place->thread->id;
    struct bp_position position = resting_position(thread);
    if (!position.sp && bp_may_do_anything() && may_wait_for(subject))
        position = await_rest(thread);
    if (!position.sp)
        return;
    struct bp_stack_spot again = *place;
    locate_in_sleeper(address, &position, place);
    struct bp_position later = place->evidence ? resting_position(thread) : position;
    if (place->evidence && later.sp == position.sp && later.pc == position.pc)
        locate_in_sleeper(address, &later, &again);
    if (again.evidence != place->evidence || again.frame.pc != place->frame.pc)
        place->evidence = BP_EVIDENCE_NONE;
}

struct bp_stack_spot bp_place_of(uintptr_t address, const struct bp_position *here,
                                 uint64_t subject)
{
    struct bp_stack_spot place = {.thread = bp_thread_holding(address)};
    if (!place.thread)
        return place;
    if (bp_within(&bp_own_stack.range, address)) {
        struct bp_frame_walk walk;
        bp_walk_start(&walk, here, &bp_own_stack.range);
        locate_from(&walk, address, &place);
        return place;
    }
    if (bp_thread_state(place.thread) == BP_THREAD_ALIVE)
        locate_in_other(address, subject, &place);
    enum bp_thread_state state = bp_thread_state(place.thread);
    if (state == BP_THREAD_ENDED || state == BP_THREAD_JOINED)
        place.evidence = BP_EVIDENCE_THREAD_ENDED;
    return place;
}
