#include "preload/stacks/walk.h"
#include "preload/arch/code.h"
#include "preload/arch/readable.h"
#include "preload/stacks/unwinder.h"

enum { LARGEST_GUESSED_FRAME = 16 * 1024, REMEMBERED_PAGES = 4096 };

/* Coroutine stacks have no known bounds, and a system call for each walk would be too slow. Only a
 * broken chain could lead to a page that has been unmapped since it was seen here. */
static bool was_readable(uintptr_t address)
{
    static uintptr_t pages[REMEMBERED_PAGES];
    uintptr_t page = address / BP_SMALLEST_PAGE,
              *remembered = &pages[bp_map_home(page) % REMEMBERED_PAGES];
    if (page && bp_peek(*remembered) == page)
        return true;
    if (!bp_page_is_readable(address))
        return false;
    bp_poke(*remembered, page);
    return true;
}

static bool can_read(const struct bp_frame_walk *walk, uintptr_t slot)
{
    if (slot % sizeof slot)
        return false;
    return slot == (uintptr_t)&walk->first_fp || bp_within(&walk->trusted, slot) ||
           was_readable(slot);
}

static bool leave_signal_frame(struct bp_frame_walk *walk, union bp_rule rule)
{
    uintptr_t saved = bp_words_from(walk->sp, rule.offset);
    uintptr_t link = saved - bp_return_depth(rule);
    if (!can_read(walk, saved) || !can_read(walk, saved + sizeof saved))
        return false;
    uintptr_t sp = bp_word_at(saved), pc = bp_word_at(saved + sizeof saved);
    if (!pc)
        return false;
    walk->doubtful |= sp <= walk->sp || !bp_within(&walk->trusted, sp);
    walk->fp_slot = bp_words_from(saved, rule.saved_fp);
    walk->return_slot = 0;
    walk->link = can_read(walk, link) ? bp_word_at(link) : 0;
    walk->sp = walk->link_sp = sp;
    walk->pc = pc;
    return true;
}

static uintptr_t address_in_link(uintptr_t link)
{
    return bp_address_behind_stub(bp_without_signature(link));
}

static bool return_by_link(struct bp_frame_walk *walk, union bp_rule rule)
{
    uintptr_t return_address = bp_own_machine.has_link_register && walk->link_sp == walk->sp
                                   ? address_in_link(walk->link)
                                   : 0;
    if (!bp_may_be_code(return_address))
        return false;
    walk->link = walk->return_slot = 0;
    walk->pc = return_address - 1;
    walk->sp = bp_words_from(walk->sp, rule.offset);
    return true;
}

static bool guess_holds(const struct bp_frame_walk *walk, uintptr_t end)
{
    return end - walk->sp <= LARGEST_GUESSED_FRAME &&
           was_readable(bp_return_address_at(end - sizeof end));
}

bool bp_walk_step_with_care(struct bp_frame_walk *walk, union bp_rule rule)
{
    walk->irregular = true;
    if (rule.kind == BP_RULE_SIGNAL)
        return leave_signal_frame(walk, rule);
    if (rule.kind == BP_RULE_LINK)
        return return_by_link(walk, rule);
    uintptr_t from = walk->sp;
    if (rule.kind != BP_RULE_SP) {
        if (!walk->fp_slot || !can_read(walk, walk->fp_slot))
            return false;
        from = bp_word_at(walk->fp_slot);
    }
    uintptr_t end = bp_words_from(from, rule.offset);
    if (rule.kind == BP_RULE_REALIGN)
        end = can_read(walk, end) ? bp_word_at(end) : 0;
    if (end < walk->sp + bp_return_depth(rule) || !can_read(walk, end - bp_return_depth(rule)) ||
        (rule.kind == BP_RULE_GUESS && !guess_holds(walk, end)) || !bp_walk_arrive(walk, rule, end))
        return false;
    if (rule.kind == BP_RULE_REALIGN)
        walk->fp_slot = bp_words_from(from, rule.saved_fp);
    walk->doubtful |= rule.kind == BP_RULE_GUESS;
    return true;
}

uintptr_t bp_walk_frame_end(const struct bp_frame_walk *walk)
{
    union bp_rule rule = bp_rule_for(walk->pc);
    if (rule.kind == BP_RULE_FP && can_read(walk, walk->fp_slot))
        return bp_words_from(bp_word_at(walk->fp_slot), rule.offset);
    return rule.kind == BP_RULE_SP || rule.kind == BP_RULE_LINK
               ? bp_words_from(walk->sp, rule.offset)
               : 0;
}

bool bp_walk_reaches(struct bp_frame_walk *walk, uintptr_t base)
{
    while (walk->sp < base && !walk->doubtful && bp_walk_step(walk))
        continue;
    return base && walk->sp >= base && !walk->doubtful && walk->trusted.start != walk->trusted.end;
}

bool bp_walk_to_frame_holding(struct bp_frame_walk *walk, uintptr_t address,
                              struct bp_stack_frame *frame)
{
    do {
        frame->pc = walk->pc;
        frame->extent.start = walk->sp;
        if (!bp_walk_step(walk) || walk->doubtful)
            return false;
    } while (walk->sp <= address);
    frame->extent.end = walk->sp;
    frame->return_slot = walk->return_slot;
    /* A signal frame also spans the red zone of the function that it interrupted. */
    return address >= frame->extent.start && bp_rule_kind_at(frame->pc) != BP_RULE_SIGNAL;
}

uintptr_t bp_return_slot_of(uintptr_t end, const struct bp_position *inside,
                            const struct bp_range *stack)
{
    if (!bp_own_machine.has_link_register)
        return end - sizeof end;
    struct bp_frame_walk walk;
    struct bp_stack_frame frame;
    bp_walk_start(&walk, inside, stack);
    return bp_walk_to_frame_holding(&walk, end - 1, &frame) && frame.extent.end == end
               ? frame.return_slot
               : 0;
}

struct bp_position bp_caller_at_entry(const struct bp_position *entry)
{
    if (entry->link)
        return (struct bp_position){address_in_link(entry->link) - 1, entry->sp, entry->fp, 0};
    return !bp_own_machine.has_link_register && bp_is_readable(entry->sp, sizeof entry->sp)
               ? bp_caller_of((struct bp_call){entry->sp, entry->fp})
               : (struct bp_position){0};
}

uintptr_t bp_guess_frame_pointer(const struct bp_position *position, const struct bp_range *stack)
{
    struct bp_frame_walk walk;
    bp_walk_start(&walk, position, stack);
    walk.fp_slot = 0;
    while (!walk.fp_slot && bp_walk_step(&walk))
        continue;
    union bp_rule rule = bp_rule_for(walk.pc);
    if (walk.fp_slot || rule.kind != BP_RULE_FP)
        return 0;
    struct bp_frame_layout layout = bp_code_frame_layout(bp_function_at(walk.pc));
    return bp_words_from(walk.sp + layout.variables + layout.saved, -rule.offset);
}
