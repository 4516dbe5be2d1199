/* Finds a module's literals: in its data, and in the functions that refer to a literal's class. */
#include "preload/base/memory.h"
#include "preload/guards/guards.h"
#include "preload/guards/tableless.h"
#include "preload/host/classes.h"
#include "preload/stacks/unwinder.h"
#include "runtime/abi.h"
#include <sys/mman.h>

enum {
    INVOKE = offsetof(struct Block_layout, invoke),
    DESCRIPTOR = offsetof(struct Block_layout, descriptor),
    NEARBY = 64 /* stores */
};

struct bp_map bp_guards = {.shared = true};

struct store {
    struct bp_frame_slot slot;
    uintptr_t value, pc;
};

/* A function that refers to a class, and also takes the address of `value`. */
struct mention {
    uintptr_t value, pc;
    struct bp_range function;
};

struct search {
    struct bp_loaded_module *module;
    uint32_t without_tables;  /* literals built where no function's bounds are known */
    struct bp_array classes;  /* addresses through which code reaches the two literal classes */
    struct bp_map visited;    /* functions */
    struct bp_range function; /* being read */
    struct bp_array stores;   /* in it */
    struct bp_array mentions;
};

static struct bp_guard *spare_guards;
static struct bp_builder *spare_builders;

static bool is_literal_class(uintptr_t word)
{
    return bp_is_literal_class((const void *)word);
}

static bool is_descriptor(const struct bp_loaded_module *module, uintptr_t address)
{
    const struct Block_descriptor_1 *descriptor = (const void *)address;
    struct bp_range room = bp_segment_around(module, address, PF_R);
    return room.start && address + sizeof *descriptor <= room.end && !descriptor->reserved &&
           descriptor->size >= sizeof(struct Block_layout) && descriptor->size <= UINT32_MAX;
}

/* NULL unless `address` starts a function of the module. */
static struct bp_guard *guard_at(struct bp_loaded_module *module, uintptr_t address)
{
    if (!bp_module_holds(module, address, PF_X))
        return NULL;
    struct bp_guard *guard = bp_guard_for(address);
    if (guard || bp_function_at(address).start != address)
        return guard;
    if (!(guard = spare_guards ? spare_guards : bp_memory_keep(sizeof *guard)))
        return NULL;
    spare_guards = guard->next;
    *guard = (struct bp_guard){.invoke = address, .function = address, .next = module->guards};
    if (!bp_map_put(&bp_guards, address, (uintptr_t)guard))
        return NULL;
    return module->guards = guard;
}

static void add_builder(struct bp_guard *guard, struct bp_builder found)
{
    if (bp_is_built_at(guard, found.pc))
        return;
    struct bp_builder *builder = spare_builders ? spare_builders : bp_memory_keep(sizeof *builder);
    if (builder) {
        spare_builders = builder->next;
        *builder = found;
        builder->next = guard->builders;
        guard->builders = builder;
    }
}

static void note_constant(uintptr_t value, uintptr_t pc, void *argument)
{
    struct search *search = argument;
    struct mention *mention = bp_module_holds(search->module, value, PF_X)
                                  ? bp_array_add(&search->mentions, sizeof *mention)
                                  : NULL;
    if (mention)
        *mention = (struct mention){value, pc, search->function};
}

static void note_store(struct bp_frame_slot slot, uintptr_t value, uintptr_t pc, void *argument)
{
    struct search *search = argument;
    struct store *store = is_literal_class(value) || bp_within(&search->module->extent, value)
                              ? bp_array_add(&search->stores, sizeof *store)
                              : NULL;
    if (store)
        *store = (struct store){slot, value, pc};
}

/* The nearest store at `distance` from `invoke`'s place, or NULL. Slots are reused. */
static const struct store *neighbour(const struct search *search, const struct store *invoke,
                                     int32_t distance)
{
    const struct store *stores = search->stores.items;
    size_t index = (size_t)(invoke - stores);
    for (size_t step = 1; step <= NEARBY; step++) {
        size_t others[] = {distance < 0 ? index - step : index + step,
                           distance < 0 ? index + step : index - step};
        for (size_t i = 0; i < BP_LENGTH(others); i++)
            if (others[i] < search->stores.count &&
                stores[others[i]].slot.base == invoke->slot.base &&
                stores[others[i]].slot.offset == invoke->slot.offset + distance)
                return &stores[others[i]];
    }
    return NULL;
}

/* An invoke function is stored the right distance from a class, or from a descriptor. */
static void place_literals(const struct search *search)
{
    const struct store *stores = search->stores.items, *end = stores + search->stores.count;
    for (const struct store *invoke = stores; invoke < end; invoke++) {
        if (!bp_module_holds(search->module, invoke->value, PF_X))
            continue;
        const struct store *isa = neighbour(search, invoke, -INVOKE);
        const struct store *descriptor = neighbour(search, invoke, DESCRIPTOR - INVOKE);
        bool has_class = isa && is_literal_class(isa->value);
        bool has_descriptor = descriptor && is_descriptor(search->module, descriptor->value);
        struct bp_guard *guard =
            has_class || has_descriptor ? guard_at(search->module, invoke->value) : NULL;
        if (!guard)
            continue;
        if (has_descriptor)
            guard->descriptor = descriptor->value;
        struct bp_builder builder = {.function = search->function, .pc = invoke->pc};
        if (has_class && isa->slot.base < BP_SLOT_ELSEWHERE)
            builder.slot = isa->slot;
        add_builder(guard, builder);
    }
}

static void read_function_at(uintptr_t place, void *argument)
{
    struct search *search = argument;
    if (bp_within(&search->function, place))
        return;
    search->function = bp_function_at(place);
    if (!search->function.start) {
        search->without_tables += bp_tableless_code_builds_literal(search->module, place);
        return;
    }
    if (bp_map_get(&search->visited, search->function.start))
        return;
    bp_map_put(&search->visited, search->function.start, true);
    search->stores.count = 0;
    struct bp_code_visitor visitor = {
        .constant = note_constant, .store = note_store, .argument = search};
    bp_code_visit(search->module, search->function, &visitor);
    place_literals(search);
}

static void add_class_address(struct search *search, uintptr_t address)
{
    uintptr_t *added = bp_array_add(&search->classes, sizeof *added);
    if (added)
        *added = address;
}

static void add_own_class(uintptr_t address, void *argument)
{
    struct search *search = argument;
    if (is_literal_class(address) && bp_within(&search->module->extent, address))
        add_class_address(search, address);
}

/* A word that holds a class starts a global literal, or else code reads it: it is a slot of the
 * GOT, or starts a header that is copied whole. */
static void search_data(struct search *search, struct bp_range data)
{
    for (uintptr_t at = bp_round_up(data.start, sizeof at); at + sizeof at <= data.end;
         at += sizeof at) {
        if (bp_likely(!is_literal_class(bp_word_at(at))))
            continue;
        const struct Block_layout *literal = (const void *)at;
        bool is_header = at + sizeof *literal <= data.end && !literal->reserved &&
                         (literal->flags & BLOCK_IS_GLOBAL ||
                          is_descriptor(search->module, (uintptr_t)literal->descriptor));
        struct bp_guard *guard =
            is_header ? guard_at(search->module, (uintptr_t)literal->invoke) : NULL;
        if (guard)
            guard->descriptor = (uintptr_t)literal->descriptor;
        if (guard && literal->flags & BLOCK_IS_GLOBAL)
            guard->global_literal = at;
        else
            add_class_address(search, at);
    }
}

static void search_module(struct search *search)
{
    const struct bp_loaded_module *module = search->module;
    for (size_t i = 0; i < module->segment_count; i++)
        search_data(search, bp_segment_addresses(module, i));
    bp_classes_each(add_own_class, search);
    const uintptr_t *classes = search->classes.items;
    for (size_t i = 0; i < module->segment_count; i++)
        for (size_t c = 0; c < search->classes.count; c++)
            bp_code_each_reference(bp_segment_contents(module, i, PF_R | PF_X), classes[c],
                                   read_function_at, search);
    /* A function may build a literal in a way that was not understood. */
    const struct mention *mentions = search->mentions.items;
    for (size_t i = 0; i < search->mentions.count; i++) {
        struct bp_guard *guard = bp_guard_for(mentions[i].value);
        if (guard)
            add_builder(
                guard, (struct bp_builder){.function = mentions[i].function, .pc = mentions[i].pc});
    }
}

static bool all_builders_place(const struct bp_guard *guard)
{
    for (const struct bp_builder *builder = guard->builders; builder; builder = builder->next)
        if (!builder->slot.base)
            return false;
    return guard->builders != NULL;
}

uint32_t bp_guards_find(struct bp_loaded_module *module)
{
    struct search search = {.module = module};
    search_module(&search);
    for (struct bp_guard *guard = module->guards; guard; guard = guard->next)
        guard->is_placed = all_builders_place(guard);
    bp_array_free(&search.classes);
    bp_array_free(&search.stores);
    bp_array_free(&search.mentions);
    bp_map_free(&search.visited);
    return search.without_tables;
}

void bp_guards_forget(const struct bp_loaded_module *unloaded)
{
    if (!unloaded->guards)
        return;
    bp_map_forget(&bp_guards, unloaded->extent);
    bp_map_forget(&bp_guards, unloaded->stubs);
    if (unloaded->stubs.start)
        munmap((void *)unloaded->stubs.start, unloaded->stubs.end - unloaded->stubs.start);
    for (struct bp_guard *guard = unloaded->guards, *next; guard; guard = next) {
        for (struct bp_builder *builder = guard->builders, *later; builder; builder = later) {
            later = builder->next;
            builder->next = spare_builders;
            spare_builders = builder;
        }
        next = guard->next;
        guard->next = spare_guards;
        spare_guards = guard;
    }
}
