#include "analyzer/analysis/leak_kind.h"

#include "analyzer/analysis/swift_cycle.h"
#include "analyzer/profile/leaks.h"
#include "analyzer/profile/place.h"
#include "analyzer/profile/system_code.h"

/* Outermost first. */
static GPtrArray *places_of(const struct bp_profile *profile, int32_t stack)
{
    GPtrArray *places = g_ptr_array_new();
    struct bp_walk walk = bp_walk_stack(profile, stack);
    for (const struct bp_place *place; (place = bp_walk_next(&walk));)
        g_ptr_array_insert(places, 0, (void *)place);
    return places;
}

/* An optimiser drops a variable once the way to its release is cut off, as by exit or an endless
 * loop. */
static bool may_drop_variables(const struct bp_place *place)
{
    return !place->system && !(place->traits & BP_KEEPS_VARIABLES) &&
           !bp_is_swift_symbol(place->symbol);
}

/* Where two stacks part, they are in one call of one function. That may own the block if each
 * function between it and the copy could have handed the block out. */
static const struct bp_place *owner_on(const struct bp_profile *profile, int32_t thread_stack,
                                       int32_t copy_stack)
{
    g_autoptr(GPtrArray) running = places_of(profile, thread_stack);
    g_autoptr(GPtrArray) copying = places_of(profile, copy_stack);
    guint depth = 0, shortest = MIN(running->len, copying->len);
    while (depth + 1 < shortest &&
           !bp_place_compare(running->pdata[depth], copying->pdata[depth]) &&
           ((struct bp_place *)running->pdata[depth + 1])->function ==
               ((struct bp_place *)copying->pdata[depth + 1])->function)
        depth++;
    const struct bp_place *owner = shortest ? running->pdata[depth] : NULL;
    if (!depth || !may_drop_variables(owner))
        return NULL;
    for (guint i = depth + 1; i < copying->len; i++) {
        const struct bp_place *ended = copying->pdata[i];
        if (!ended->system && ended->traits & BP_GIVES_NO_POINTER)
            return NULL;
    }
    return owner;
}

/* Without a copy's stack, it is the function in which the literal is written. */
static const struct bp_place *writer_on(const struct bp_profile *profile, int32_t thread_stack,
                                        int32_t literal)
{
    const char *writer = literal == BP_NONE ? NULL : profile->literals[literal].owner;
    struct bp_walk walk = bp_walk_stack(profile, thread_stack);
    for (const struct bp_place *place; writer && (place = bp_walk_next(&walk));) {
        if (place->name == writer && may_drop_variables(place))
            return place;
    }
    return NULL;
}

/* A variable holds one thing, so each root needs a thread of its own. */
const struct bp_place *bp_possible_owner(const struct bp_profile *profile,
                                         const struct bp_leak *leak)
{
    const struct bp_process *process = &profile->processes[leak->process];
    const struct bp_site *site = bp_leak_site(profile, leak);
    const struct bp_place *owner = NULL;
    int64_t owners = 0;
    for (size_t i = 0;
         i < process->thread_count && leak->alike_roots <= (int64_t)process->thread_count; i++) {
        const struct bp_place *found = bp_process_has(process, BP_CAVEAT_UNPROFILED)
                                           ? writer_on(profile, process->threads[i], site->literal)
                                           : owner_on(profile, process->threads[i], site->stack);
        owner = found ? found : owner;
        owners += found != NULL;
    }
    return leak->alike_roots <= owners ? owner : NULL;
}

static bool may_have_an_owner(const struct bp_profile *profile, const struct bp_leak *leak)
{
    const struct bp_process *process = &profile->processes[leak->process];
    const struct bp_place *literal =
        bp_literal_place(profile, bp_leak_site(profile, leak)->literal);
    /* Any running function may have been handed one block. */
    bool is_lone = bp_process_has(process, BP_CAVEAT_UNPROFILED) && leak->alike_roots == 1 &&
                   !(literal && literal->traits & BP_KEEPS_VARIABLES);
    return is_lone || (process->hidden_pointers && leak->alike_roots <= process->hidden_pointers) ||
           bp_possible_owner(profile, leak);
}

static bool is_held_by_one_word(const struct bp_leak *holding)
{
    return holding->is_sole && holding->path_length == 1 && holding->path->frame != BP_NONE;
}

/* A word that a dead frame left where a text buffer now lies. A function that was running when the
 * block was copied might have put it there. */
static bool is_held_by_a_stale_word(const struct bp_profile *profile, const struct bp_leak *holding)
{
    if (!is_held_by_one_word(holding) || !holding->path->is_text ||
        bp_process_has(&profile->processes[holding->process], BP_CAVEAT_UNPROFILED))
        return false;
    const struct bp_frame *frame = &profile->frames[holding->path->frame];
    struct bp_walk walk = bp_walk_stack(profile, bp_leak_site(profile, holding)->stack);
    for (const struct bp_place *place; (place = bp_walk_next(&walk));) {
        if (place->function == frame->places[frame->place_count - 1].function)
            return false;
    }
    return true;
}

bool bp_may_be_finding(const struct bp_leak *leak)
{
    return leak->fate != BP_FATE_REACHABLE || leak->cycle_length ||
           (is_held_by_one_word(leak) &&
            (leak->path->kind == BP_STEP_FRAME || leak->path->is_text));
}

enum bp_finding_kind bp_kind_of_leak(const struct bp_profile *profile, const struct bp_leak *leak)
{
    struct bp_swift_cycle cycle = bp_read_swift_cycle(profile, leak);
    if ((cycle.has_closure || !leak->member_count) &&
        !(leak->fate == BP_FATE_LOST ? cycle.is_users : cycle.closure != NULL))
        return BP_FINDING_REACHABLE; /* a library's own, which the user cannot fix */
    if (leak->fate == BP_FATE_ABANDONED)
        return BP_FINDING_ABANDONED;
    if (cycle.is_users)
        return BP_FINDING_RETAIN_CYCLE;
    if (leak->fate == BP_FATE_REACHABLE && !is_held_by_a_stale_word(profile, leak))
        return BP_FINDING_REACHABLE;
    if (may_have_an_owner(profile, leak))
        return leak->fate == BP_FATE_LOST ? BP_FINDING_POSSIBLE_LEAK : BP_FINDING_REACHABLE;
    return leak->cycle_length ? BP_FINDING_RETAIN_CYCLE : BP_FINDING_LEAK;
}
