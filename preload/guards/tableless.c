#include "preload/guards/tableless.h"
#include "preload/arch/code.h"
#include "preload/host/classes.h"
#include "preload/stacks/unwinder.h"

enum { MOST_BYTES_BEFORE_OPERAND = 8, BYTES_FOLLOWED = 2048 };

static void note_store(struct bp_frame_slot slot, uintptr_t value, uintptr_t pc, void *stores_class)
{
    (void)slot;
    if (bp_is_literal_class((const void *)value) && !bp_function_at(pc).start)
        *(bool *)stores_class = true;
}

/* Where the instruction starts is unknown, so each possible start is tried. */
bool bp_tableless_code_builds_literal(const struct bp_loaded_module *module, uintptr_t place)
{
    bool stores_class = false;
    struct bp_code_visitor visitor = {.store = note_store, .argument = &stores_class};
    struct bp_range code = bp_segment_around(module, place, PF_R | PF_X);
    uintptr_t end = code.end - place < BYTES_FOLLOWED ? code.end : place + BYTES_FOLLOWED;
    for (uintptr_t start = place - 1;
         !stores_class && start >= code.start && place - start <= MOST_BYTES_BEFORE_OPERAND;
         start--)
        bp_code_visit(module, (struct bp_range){start, end}, &visitor);
    return stores_class;
}
