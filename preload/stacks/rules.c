/* A rule is learnt by letting libunwind step over made-up registers. Each register holds a tag, and
 * a read of tagged memory gives the address with a further tag, so the caller's registers come out
 * spelling where they were found. */
#include "preload/stacks/rules.h"
#include "preload/base/exclusive.h"
#include "preload/stacks/unwinder.h"

enum tag { SP = 0x51, FP = 0x52, OTHER = 0x53, LOADED = 0x10, TAG_SHIFT = 56 };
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

static union bp_rule make_rule(enum bp_rule_kind kind, int64_t offset, int64_t saved_fp)
{
    if (offset != (int32_t)offset || saved_fp != (int16_t)saved_fp)
        kind = BP_RULE_LAST;
    return (union bp_rule){.kind = kind, .offset = (int32_t)offset, .saved_fp = (int16_t)saved_fp};
}

static union bp_rule interpret(const struct bp_registers *caller)
{
    uintptr_t sp = caller->value[BP_REGISTER_SP], fp = caller->value[BP_REGISTER_FP];
    uintptr_t pc = caller->value[BP_REGISTER_PC];
    bool returns_from_top = pc == loaded_from(sp - sizeof pc);
    if (returns_from_top && (tag_of(sp) == SP || tag_of(sp) == FP)) {
        enum bp_rule_kind kind = tag_of(sp) == SP ? BP_RULE_SP : BP_RULE_FP;
        if (fp == tagged(FP))
            return make_rule(kind, offset_of(sp), 0);
        if (tag_of(fp) == tag_of(sp) + LOADED)
            return make_rule(kind, offset_of(sp), offset_of(fp) - offset_of(sp));
    }
    if (returns_from_top && tag_of(sp) == FP + LOADED && tag_of(fp) == FP + LOADED)
        return make_rule(BP_RULE_REALIGN, offset_of(sp), offset_of(fp));
    if (tag_of(sp) == SP + LOADED && tag_of(fp) == SP + LOADED && pc == sp + sizeof pc)
        return make_rule(BP_RULE_SIGNAL, offset_of(sp), offset_of(fp));
    return make_rule(BP_RULE_LAST, 0, 0);
}

static void learn(void *argument)
{
    struct lesson *lesson = argument;
    struct bp_registers registers;
    for (size_t i = 0; i < BP_REGISTER_COUNT; i++)
        registers.value[i] = tagged(i == BP_REGISTER_SP ? SP : i == BP_REGISTER_FP ? FP : OTHER);
    registers.value[BP_REGISTER_PC] = lesson->pc;
    lesson->rule = make_rule(BP_RULE_LAST, 0, 0);
    if (!bp_unwinder_is_loaded())
        return;
    const int64_t two_words = 2 * sizeof(uintptr_t);
    enum bp_unwound result = bp_unwinder_step(&registers, read_tagged);
    if (result == BP_UNWOUND_CALLER)
        lesson->rule = interpret(&registers);
    else if (result == BP_UNWOUND_NO_TABLE)
        lesson->rule = make_rule(BP_RULE_GUESS, two_words, -two_words);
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
    union bp_rule rule =
        function.start ? bp_rule_for(function.start) : make_rule(BP_RULE_LAST, 0, 0);
    return rule.kind == BP_RULE_SP && rule.offset == sizeof(uintptr_t);
}
