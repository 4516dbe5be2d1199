#include "preload/hooks/host_runtime.h"
#include "preload/base/liberty.h"
#include "preload/base/memory.h"
#include "preload/hooks/host_quarantine.h"
#include "preload/hooks/runtimes.h"
#include "preload/host/settings.h"
#include "preload/host/symbols.h"
#include "preload/objects/lifetime.h"
#include "runtime/core.h"

static struct {
    __typeof__(_Block_copy) *copy;
    __typeof__(_Block_release) *release;
    __typeof__(_Block_object_assign) *assign;
    __typeof__(_Block_object_dispose) *dispose;
    __typeof__(_Block_tryRetain) *try_retain;
    __typeof__(_Block_isDeallocating) *is_deallocating;
    __typeof__(_Block_use_RR2) *use_callbacks;
} host;
static bool ran_out_of_memory;

/* These are set before bp_host_makes_objects, which the hooks read without ordering. */
#define HOST(member) (__atomic_thread_fence(__ATOMIC_ACQUIRE), bp_peek(host.member))

struct lookup {
    const void *object;
    struct bp_object_note *note;
};

void bp_host_runtime_choose(void)
{
    const struct bp_runtime *runtime = bp_runtimes_best();
#define FIND(member, name)                                                                         \
    bp_poke(host.member, (__typeof__(host.member))runtime->originals[BP_ENTRY##name])
    FIND(copy, _Block_copy);
    FIND(release, _Block_release);
    FIND(assign, _Block_object_assign);
    FIND(dispose, _Block_object_dispose);
    FIND(try_retain, _Block_tryRetain);
    FIND(is_deallocating, _Block_isDeallocating);
    FIND(use_callbacks, _Block_use_RR2);
    bool is_wanted = bp_settings.runtime == BP_RUNTIME_AUTO
                         ? bp_has_sanitizer()
                         : bp_settings.runtime == BP_RUNTIME_HOST;
    bool is_needed =
        runtime->is_objective_c || bp_runtimes_any_unseen() || ran_out_of_memory || !bp_may_count();
    bool was_hosted = bp_host_makes_objects;
    bp_store(bp_host_makes_objects, (is_wanted || is_needed) && host.copy);
    if (bp_runtimes_any_unseen())
        bp_state_caveat(BP_CAVEAT_OWN_RUNTIME);
    if (bp_host_makes_objects && !runtime->has_quarantine)
        bp_state_caveat(BP_CAVEAT_HOST_RUNTIME);
    if (was_hosted != bp_host_makes_objects && bp_fork_page.epoch)
        bp_contexts_forget_addresses();
}

static void take_over(void *unused)
{
    (void)unused;
    ran_out_of_memory = true;
    bp_host_runtime_choose();
}

bool bp_host_runtime_take_over(void)
{
    bp_exclusively(take_over, NULL);
    return bp_host_makes_objects;
}

/* Without the lock, a table that is growing may seem to lack a key. */
static void find_surely(void *argument)
{
    struct lookup *lookup = argument;
    lookup->note = bp_host_note(lookup->object);
    if (!lookup->note && (lookup->note = bp_memory_keep(sizeof *lookup->note)))
        bp_map_put(&bp_host_notes, (uintptr_t)lookup->object, (uintptr_t)lookup->note);
}

static struct bp_object_note *note_for(const void *object)
{
    struct lookup lookup = {object, bp_host_note(object)};
    if (!lookup.note && bp_host_makes_objects && bp_may_count())
        bp_exclusively(find_surely, &lookup);
    return lookup.note;
}

static bool is_live(const struct bp_object_note *note)
{
    return note && (bp_note_state(note) == BP_NOTE_BLOCK || bp_note_state(note) == BP_NOTE_CELL);
}

static void count_made(const void *object, struct bp_tally *tally, enum bp_note_state state,
                       uint32_t references)
{
    struct bp_object_note *note = note_for(object);
    struct bp_context *context = note && tally ? bp_context_enter() : NULL;
    if (!context)
        return;
    if (is_live(note)) /* the runtime freed the last object here by a call that we never saw */
        bp_object_ended(context, note, bp_note_tally(context, note), bp_release_under_way());
    bp_object_made(context, note, tally, state, tally != bp_under_way.cause);
    note->host_references = references;
    bp_context_leave(context);
}

/* Returns whether that was its last. */
static bool count_reference(const void *object, int32_t step)
{
    struct bp_object_note *note = note_for(object);
    /* The last holder must see what the others wrote in the note. */
    if (!is_live(note) ||
        __atomic_add_fetch(&note->host_references, (uint32_t)step, __ATOMIC_ACQ_REL))
        return false;
    struct bp_context *context = bp_context_enter();
    if (context) {
        bp_object_ended(context, note, bp_note_tally(context, note), bp_release_under_way());
        bp_context_leave(context);
    }
    return true;
}

void *bp_host_copy(const struct Block_layout *block)
{
    struct bp_tally *tally = bp_under_way.event;
    __auto_type host_copy = HOST(copy);
    void *copy = host_copy ? host_copy(block) : (void *)block;
    if (copy && copy != block)
        count_made(copy, tally, BP_NOTE_BLOCK, 1);
    else if (copy && bp_host_is_heap(block))
        count_reference(copy, 1);
    return copy;
}

void bp_host_release(const struct Block_layout *block)
{
    bool was_last = bp_host_is_heap(block) && count_reference(block, -1);
    __auto_type release = HOST(release);
    if (release)
        bp_host_quarantine_release(release, block, was_last && bp_host_makes_objects);
}

bool bp_host_try_retain(const struct Block_layout *block)
{
    __auto_type try_retain = HOST(try_retain);
    bool taken = !try_retain || try_retain(block);
    if (taken && bp_host_is_heap(block))
        count_reference(block, 1);
    return taken;
}

void bp_host_assign(void **field, const void *object, int kind)
{
    enum { SCOPE_AND_BLOCK = 2 };
    struct bp_tally *tally = bp_under_way.event;
    const void *before = object && blocks_is_cell_kind(kind) ? blocks_cell_current(object) : NULL;
    *field = (void *)object;
    __auto_type assign = HOST(assign);
    if (assign)
        assign(field, object, kind);
    if (before && *field != before)
        count_made(*field, tally, BP_NOTE_CELL, SCOPE_AND_BLOCK);
    else if (before)
        count_reference(before, 1);
}

void bp_host_dispose(const void *object, int kind)
{
    if (object && blocks_is_cell_kind(kind) &&
        !bp_within(&bp_own_stack.range, (uintptr_t)blocks_cell_current(object)))
        count_reference(blocks_cell_current(object), -1);
    __auto_type dispose = HOST(dispose);
    if (dispose)
        dispose(object, kind);
}

BP_EXPORT bool _Block_isDeallocating(const void *block)
{
    return pool_owns(block) || !host.is_deallocating ? blocks_is_deallocating(block)
                                                     : host.is_deallocating(block);
}

/* Either runtime may come to make objects, so both are told. */
BP_EXPORT void _Block_use_RR2(const Block_callbacks_RR *callbacks)
{
    blocks_set_callbacks(callbacks);
    if (host.use_callbacks)
        host.use_callbacks(callbacks);
}
