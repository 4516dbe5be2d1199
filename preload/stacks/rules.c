/* A rule is learnt by letting libunwind step over made-up registers. Each register holds a tag, and
 * a read of tagged memory gives the address with a further tag, so the caller's registers come out
 * spelling where they were found. */
#include "preload/stacks/rules.h"
#include "preload/base/exclusive.h"
#include "preload/stacks/unwinder.h"
#include "preload/stacks/walk.h"

enum tag { SP = 0x51, FP = 0x52, LINK = 0x53, OTHER = 0x54, LOADED = 0x10, TAG_SHIFT = 56 };
static const uintptr_t middle = (uintptr_t)1 << 40;

struct bp_map bp_rules = {.shared = true};

struct lesson {
    uintptr_t pc;
    union bp_rule rule;
};

static uintptr_t tagged(uintptr_t tag)
{
    return tag << TAG_SHIFT | middle;
}

static unsigned tag_of(uintptr_t word)
{
    return (unsigned)(word >> TAG_SHIFT);
}

static int64_t offset_of(uintptr_t word)
{
    return (int64_t)(word - tagged(tag_of(word)));
}

static uintptr_t loaded_from(uintptr_t address)
{
    return address + ((uintptr_t)LOADED << TAG_SHIFT);
}

static bool read_tagged(uintptr_t address, uintptr_t *word)
{
    *word = loaded_from(address);
    return tag_of(address) != 0;
}

static const union bp_rule last = {.kind = BP_RULE_LAST};

/* From distances in bytes. */
static union bp_rule make_rule(enum bp_rule_kind kind, int64_t offset, int64_t return_depth,
                               int64_t saved_fp)
{
    const int64_t word = sizeof(uintptr_t);
    union bp_rule rule = {.kind = kind,
                          .saved_fp = saved_fp / word,
                          .return_depth = (uint64_t)(return_depth / word),
                          .offset = offset / word};
    bool fits = rule.offset * word == offset && rule.saved_fp * word == saved_fp &&
                (int64_t)bp_return_depth(rule) == return_depth;
    return fits ? rule : last;
}

static union bp_rule interpret_signal_frame(const struct bp_position *caller)
{
    int64_t at = offset_of(caller->sp);
    int64_t link_depth = caller->link ? at - offset_of(caller->link) : (int64_t)sizeof caller->sp;
    return make_rule(BP_RULE_SIGNAL, at, link_depth, offset_of(caller->fp) - at);
}

static union bp_rule interpret(const struct bp_position *caller)
{
    uintptr_t sp = caller->sp, fp = caller->fp, pc = caller->pc;
    int64_t depth = offset_of(sp) - offset_of(pc);
    bool is_saved_in_frame = tag_of(pc) == tag_of(sp) + LOADED && depth > 0;
    if (is_saved_in_frame && (tag_of(sp) == SP || tag_of(sp) == FP)) {
        enum bp_rule_kind kind = tag_of(sp) == SP ? BP_RULE_SP : BP_RULE_FP;
        if (fp == tagged(FP))
            return make_rule(kind, offset_of(sp), depth, 0);
        if (tag_of(fp) == tag_of(sp) + LOADED)
            return make_rule(kind, offset_of(sp), depth, offset_of(fp) - offset_of(pc));
    }
    if (is_saved_in_frame && tag_of(sp) == FP + LOADED && tag_of(fp) == FP + LOADED)
        return make_rule(BP_RULE_REALIGN, offset_of(sp), depth, offset_of(fp));
    if (pc == tagged(LINK) && tag_of(sp) == SP && fp == tagged(FP))
        return make_rule(BP_RULE_LINK, offset_of(sp), 0, 0);
    if (tag_of(sp) == SP + LOADED && tag_of(fp) == SP + LOADED && pc == sp + sizeof pc)
        return interpret_signal_frame(caller);
    return last;
}

static void learn(void *argument)
{
    struct lesson *lesson = argument;
    struct bp_registers registers = {0};
    for (size_t i = 0; i < BP_REGISTER_COUNT; i++)
        registers.value[i] = tagged(i == bp_own_machine.return_address ? LINK : OTHER);
    registers.value[bp_own_machine.frame_pointer] = tagged(FP);
    registers.value[BP_REGISTER_SP] = tagged(SP);
    registers.value[BP_REGISTER_PC] = lesson->pc;
    lesson->rule = last;
    if (!bp_unwinder_is_loaded())
        return;
    const int64_t word = sizeof(uintptr_t);
    enum bp_unwound result = bp_unwinder_step(&registers, read_tagged);
    struct bp_position caller = bp_position_of(&registers);
    if (result == BP_UNWOUND_CALLER)
        lesson->rule = interpret(&caller);
    else if (result == BP_UNWOUND_NO_TABLE)
        lesson->rule = make_rule(BP_RULE_GUESS, 2 * word, word, -word);
    bp_map_put(&bp_rules, lesson->pc, lesson->rule.bits);
}

union bp_rule bp_rule_learn(uintptr_t pc)
{
    struct lesson lesson;
    lesson.pc = pc;
    bp_exclusively(learn, &lesson);
    return lesson.rule;
}

bool bp_is_whole_function(struct bp_range function)
{
    union bp_rule rule = function.start ? bp_rule_for(function.start) : last;
    return bp_own_machine.has_link_register ? rule.kind == BP_RULE_LINK && rule.offset == 0
                                            : rule.kind == BP_RULE_SP && rule.offset == 1;
}
