#include "preload/hooks/host_quarantine.h"
#include "preload/arch/patching.h"
#include "preload/hooks/host_runtime.h"
#include "preload/host/symbols.h"
#include "preload/objects/lifetime.h"
#include <stdlib.h>

enum { SMALL = 512, MOST_SMALL = 4096, LARGEST_KEPT = 256 << 10, MOST_LARGE = 16 };

static struct Block_layout *small[MOST_SMALL], *large[MOST_LARGE];
static size_t small_count, large_count;
static bool has_worked;
static BP_THREAD_LOCAL const void *being_released;

static void add_caveat(void *unused)
{
    (void)unused;
    bp_state_caveat(BP_CAVEAT_HOST_RUNTIME);
}

static void give_up(void)
{
    static bool has_given_up;
    if (!bp_peek(has_given_up)) {
        bp_poke(has_given_up, true);
        bp_exclusively(add_caveat, NULL);
    }
}

/* Returns the block whose place it takes, or NULL. */
static struct Block_layout *keep(struct Block_layout *block, struct bp_object_note *note)
{
    note->last_release = bp_release_under_way();
    bp_store(note->is_quarantined, true);
    struct Block_layout **place = block->descriptor->size <= SMALL
                                      ? &small[bp_add(small_count, 1) % MOST_SMALL]
                                      : &large[bp_add(large_count, 1) % MOST_LARGE];
    struct Block_layout *oldest = __atomic_exchange_n(place, block, __ATOMIC_ACQ_REL);
    struct bp_object_note *its_note = bp_host_note(oldest);
    if (its_note)
        bp_store(its_note->is_quarantined, false);
    return oldest;
}

static void free_for_runtime(void *memory)
{
    struct bp_object_note *note = bp_host_note(memory);
    if (note && bp_note_state(note) == BP_NOTE_BLOCK) {
        give_up();
    } else if (note && memory == being_released) {
        being_released = NULL;
        if (!bp_peek(has_worked))
            bp_poke(has_worked, true);
        if (((struct Block_layout *)memory)->descriptor->size <= LARGEST_KEPT)
            memory = keep(memory, note);
    }
    free(memory);
}

static void redirect(uintptr_t *slot, void *found)
{
    bp_store(*slot, (uintptr_t)free_for_runtime);
    *(bool *)found = true;
}

bool bp_host_quarantine_attach(const struct bp_loaded_module *runtime)
{
    bool found = false;
    if (bp_patching_unprotect(runtime)) {
        bp_each_import_slot(runtime->link_map, "free", redirect, &found);
        bp_patching_end(runtime);
    }
    return found;
}

void bp_host_quarantine_release(void (*release)(const void *), const void *block, bool is_last)
{
    const void *outer = being_released;
    being_released = block;
    release(block);
    being_released = outer;
    if (is_last && !bp_peek(has_worked))
        give_up();
}
