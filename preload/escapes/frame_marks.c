#include "preload/escapes/frame_marks.h"
#include "preload/arch/readable.h"
#include "preload/base/memory.h"

struct marks {
    uintptr_t sp; /* of the copies; 0 once one was made elsewhere */
    struct mark {
        struct bp_range frame;
        uintptr_t return_slot, return_address;
    } of[BP_WATCHED_CAPTURES];
};

static struct bp_map marks_by_tally = {.shared = true};

void bp_frame_mark(struct bp_tally *tally, unsigned watched, const struct bp_stack_frame *frame,
                   struct bp_call call)
{
    struct marks *marks = bp_map_pointer(&marks_by_tally, tally->self);
    if (!marks && tally->self && (marks = bp_memory_keep(sizeof *marks)) &&
        bp_map_put(&marks_by_tally, tally->self, (uintptr_t)marks))
        marks->sp = call.sp;
    if (!marks || marks->sp != call.sp || !frame->return_slot)
        return;
    struct mark *mark = &marks->of[watched];
    mark->frame = frame->extent;
    mark->return_slot = frame->return_slot;
    mark->return_address = bp_return_address_at(mark->return_slot);
}

bool bp_frame_marks_confirm(struct bp_tally *tally, struct bp_call call)
{
    struct marks *marks = tally->self ? bp_map_pointer(&marks_by_tally, tally->self) : NULL;
    if (!marks)
        return false;
    bool holds = marks->sp == call.sp;
    for (const struct mark *mark = marks->of; holds && mark < marks->of + BP_WATCHED_CAPTURES;
         mark++)
        holds = !mark->frame.end || bp_return_address_at(mark->return_slot) == mark->return_address;
    if (!holds)
        bp_store(marks->sp, 0);
    return holds;
}

bool bp_marked_frame_has_ended(bp_ref origin, unsigned watched, uintptr_t pointer)
{
    const struct marks *marks = bp_map_pointer(&marks_by_tally, origin);
    const struct mark *mark = marks && bp_load(marks->sp) ? &marks->of[watched] : NULL;
    return mark && bp_within(&mark->frame, pointer) &&
           bp_is_readable(mark->return_slot, sizeof mark->return_address) &&
           bp_return_address_at(mark->return_slot) != mark->return_address;
}
