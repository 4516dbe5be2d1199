/* Finds every place that holds an invoke function's address, and puts its stub's there. */
#include "preload/arch/guard_stub.h"
#include "preload/arch/patching.h"
#include "preload/base/memory.h"
#include "preload/guards/guards.h"
#include "preload/host/symbols.h"
#include "preload/stacks/unwinder.h"

struct uses {
    const struct bp_loaded_module *module;
    struct bp_range functions; /* from the lowest to the highest */
    struct bp_array operands, words;
    uintptr_t rooms; /* one for each operand */
};

static bool is_invoke_function(uintptr_t address)
{
    return bp_guard_for(address) != NULL;
}

static bool is_in_header(const struct bp_loaded_module *module, const struct bp_guard *guard,
                         uintptr_t place)
{
    return guard->descriptor && place % sizeof place == 0 &&
           bp_module_holds(module, place + 2 * sizeof place - 1, PF_R) &&
           bp_word_at(place + sizeof place) == guard->descriptor;
}

/* At a fixed address, an integer may happen to equal a function. */
static void note_operand(const struct bp_operand *operand, void *argument)
{
    struct uses *uses = argument;
    struct bp_guard *guard = bp_guard_for(operand->value);
    /* Constants may share the code's segment, and are then seen again as words. */
    if (operand->kind == BP_OPERAND_UNREAD && is_in_header(uses->module, guard, operand->place))
        return;
    bool is_address =
        operand->kind == BP_OPERAND_RELATIVE ||
        (operand->kind == BP_OPERAND_ABSOLUTE && bp_is_built_at(guard, operand->place));
    struct bp_operand *kept = is_address ? bp_array_add(&uses->operands, sizeof *kept) : NULL;
    if (kept)
        *kept = *operand;
    guard->is_shared |= !kept;
}

static void note_words(struct uses *uses, struct bp_range data)
{
    for (uintptr_t at = bp_round_up(data.start, sizeof at); at + sizeof at <= data.end;
         at += sizeof at) {
        struct bp_guard *guard =
            bp_within(&uses->functions, bp_word_at(at)) ? bp_guard_for(bp_word_at(at)) : NULL;
        if (bp_likely(!guard))
            continue;
        bool is_address = uses->module->bias || is_in_header(uses->module, guard, at);
        uintptr_t *kept = is_address ? bp_array_add(&uses->words, sizeof *kept) : NULL;
        if (kept)
            *kept = at;
        guard->is_shared |= !kept;
    }
}

/* Other modules get their own pointer to it from the loader. */
static void note_export(uintptr_t address, void *argument)
{
    const struct uses *uses = argument;
    struct bp_guard *guard = bp_within(&uses->functions, address) ? bp_guard_for(address) : NULL;
    if (guard)
        guard->is_shared = true;
}

static void find_uses(struct uses *uses)
{
    const struct bp_loaded_module *module = uses->module;
    struct bp_operand_search search = {uses->functions, is_invoke_function, bp_function_at,
                                       note_operand, uses};
    for (size_t i = 0; i < module->segment_count; i++) {
        bp_code_each_operand(bp_segment_contents(module, i, PF_R | PF_X), &search);
        note_words(uses, bp_segment_addresses(module, i));
    }
    bp_each_export(module->link_map, note_export, uses);
}

static void write_stubs(const struct bp_loaded_module *module, struct bp_guard_stub *stubs)
{
    struct bp_guard_stub *next = stubs + 1;
    bp_guard_stubs_start(stubs);
    for (struct bp_guard *guard = module->guards; guard; guard = guard->next) {
        uintptr_t invoke =
            guard->is_shared ? 0 : bp_guard_stub_write(next++, stubs, guard, guard->function);
        if (invoke && bp_map_put(&bp_guards, invoke, (uintptr_t)guard))
            guard->invoke = invoke;
    }
}

static void each_operand(const struct uses *uses, __typeof__(bp_operand_set) *change)
{
    const struct bp_operand *operands = uses->operands.items;
    for (size_t i = 0; i < uses->operands.count; i++) {
        uintptr_t invoke = bp_guard_for(operands[i].value)->invoke;
        if (invoke != operands[i].value)
            change(&operands[i], invoke, uses->rooms + i * bp_operand_room);
    }
}

static void rewrite(const struct uses *uses)
{
    each_operand(uses, bp_operand_set);
    uintptr_t *const *words = uses->words.items;
    for (size_t i = 0; i < uses->words.count; i++)
        *words[i] = bp_guard_for(*words[i])->invoke;
}

void bp_guards_install(struct bp_loaded_module *module)
{
    struct uses uses = {.module = module, .functions = {UINTPTR_MAX, 0}};
    size_t count = 0;
    for (const struct bp_guard *guard = module->guards; guard; guard = guard->next, count++) {
        if (guard->function < uses.functions.start)
            uses.functions.start = guard->function;
        if (guard->function >= uses.functions.end)
            uses.functions.end = guard->function + 1;
    }
    if (!count)
        return;
    find_uses(&uses);
    size_t stubs_size = (count + 1) * sizeof(struct bp_guard_stub);
    struct bp_range stubs =
        bp_stubs_map(module, stubs_size + uses.operands.count * bp_operand_room);
    if (stubs.start) {
        uses.rooms = stubs.start + stubs_size;
        write_stubs(module, (struct bp_guard_stub *)stubs.start);
        each_operand(&uses, bp_operand_prepare);
    }
    if (bp_patching_begin(module, stubs)) {
        rewrite(&uses);
        bp_patching_end(module);
        module->stubs = stubs;
    } else {
        bp_map_forget(&bp_guards, stubs);
        for (struct bp_guard *guard = module->guards; guard; guard = guard->next)
            guard->invoke = guard->function;
    }
    bp_array_free(&uses.operands);
    bp_array_free(&uses.words);
}
