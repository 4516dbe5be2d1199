#include "preload/guards/guards.h"
#include "preload/base/memory.h"
#include "preload/stacks/unwinder.h"
#include "runtime/abi.h"
#include <sys/mman.h>

struct bp_map bp_guards = {.shared = true};

struct store {
    struct bp_frame_slot slot;
    uintptr_t value, pc;
};

struct search {
    struct bp_module *module;
    struct bp_guard *found;
    uint32_t without_tables;  /* literals built where no function's bounds are known */
    struct bp_array classes;  /* addresses through which code reaches the two literal classes */
    struct bp_map visited;    /* functions */
    struct bp_range function; /* being read */
    struct bp_array stores;   /* in it */
};

static struct bp_guard *spare_guards;
static struct bp_builder *spare_builders;

static bool is_literal_class(uintptr_t word)
{
    return blocks_is_literal_class((const void *)word);
}

/* NULL unless `address` starts a function of the module. */
static struct bp_guard *guard_at(struct search *search, uintptr_t address)
{
    if (!bp_module_holds(search->module, address, PF_X))
        return NULL;
    struct bp_guard *guard = bp_guard_for(address);
    if (guard || bp_function_at(address).start != address)
        return guard;
    if (!(guard = spare_guards ? spare_guards : bp_memory_keep(sizeof *guard)))
        return NULL;
    spare_guards = guard->next;
    *guard = (struct bp_guard){.function = address, .next = search->found};
    bp_map_put(&bp_guards, address, (uintptr_t)guard);
    return search->found = guard;
}

static void note_constant(uintptr_t value, uintptr_t pc, void *argument)
{
    struct search *search = argument;
    struct bp_guard *guard = guard_at(search, value);
    if (!guard || (guard->builders && guard->builders->function.start == search->function.start))
        return;
    struct bp_builder *builder = spare_builders ? spare_builders : bp_memory_keep(sizeof *builder);
    if (builder) {
        spare_builders = builder->next;
        *builder =
            (struct bp_builder){.function = search->function, .pc = pc, .next = guard->builders};
        guard->builders = builder;
    }
}

static void note_store(struct bp_frame_slot slot, uintptr_t value, uintptr_t pc, void *argument)
{
    struct search *search = argument;
    struct store *store = is_literal_class(value) || bp_guard_for(value)
                              ? bp_array_add(&search->stores, sizeof *store)
                              : NULL;
    if (store)
        *store = (struct store){slot, value, pc};
}

/* A literal is a class and an invoke function stored the right distance apart. */
static void place_literals(const struct search *search)
{
    const struct store *stores = search->stores.items, *end = stores + search->stores.count;
    for (const struct store *invoke = stores; invoke < end; invoke++) {
        struct bp_guard *guard = bp_guard_for(invoke->value);
        struct bp_builder *builder = guard ? guard->builders : NULL;
        if (!builder || builder->function.start != search->function.start)
            continue;
        for (const struct store *isa = stores; isa < end && !builder->slot.base; isa++) {
            if (is_literal_class(isa->value) && isa->slot.base == invoke->slot.base &&
                isa->slot.offset + (int32_t)offsetof(struct Block_layout, invoke) ==
                    invoke->slot.offset) {
                builder->slot = isa->slot;
                builder->pc = invoke->pc;
                guard->is_certain = true;
            }
        }
    }
}

static void read_function_at(uintptr_t place, void *argument)
{
    struct search *search = argument;
    if (bp_within(&search->function, place))
        return;
    search->function = bp_function_at(place);
    search->without_tables += !search->function.start;
    if (!search->function.start || bp_map_get(&search->visited, search->function.start))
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

/* A word that holds a class is either the start of a global literal or a slot of the GOT. */
static void search_data(struct search *search, struct bp_range data)
{
    for (uintptr_t at = bp_round_up(data.start, sizeof at); at + sizeof at <= data.end;
         at += sizeof at) {
        if (bp_likely(!is_literal_class(bp_word_at(at))))
            continue;
        const struct Block_layout *literal = (const void *)at;
        bool is_global = at + sizeof *literal <= data.end && literal->flags & BLOCK_IS_GLOBAL &&
                         !literal->reserved;
        struct bp_guard *guard = is_global ? guard_at(search, (uintptr_t)literal->invoke) : NULL;
        if (guard) {
            guard->global_literal = at;
            guard->is_certain = true;
        } else {
            add_class_address(search, at);
        }
    }
}

static void search_module(struct search *search)
{
    const struct bp_module *module = search->module;
    /* Only where addresses are fixed can one be stored without a relocation, in read-only data. */
    for (size_t i = 0; i < module->segment_count; i++)
        search_data(search, bp_segment_contents(module, i, module->bias ? PF_R | PF_W : PF_R));
    if (bp_within(&module->extent, (uintptr_t)_NSConcreteStackBlock))
        add_class_address(search, (uintptr_t)_NSConcreteStackBlock);
    if (bp_within(&module->extent, (uintptr_t)_NSConcreteGlobalBlock))
        add_class_address(search, (uintptr_t)_NSConcreteGlobalBlock);
    const uintptr_t *classes = search->classes.items;
    for (size_t i = 0; i < module->segment_count; i++)
        for (size_t c = 0; c < search->classes.count; c++)
            bp_code_each_reference(bp_segment_contents(module, i, PF_R | PF_X), classes[c],
                                   read_function_at, search);
}

static bool all_builders_place(const struct bp_guard *guard)
{
    for (const struct bp_builder *builder = guard->builders; builder; builder = builder->next)
        if (!builder->slot.base)
            return false;
    return guard->builders != NULL;
}

static void hook(struct search *search)
{
    struct bp_array detours = {0};
    for (struct bp_guard *guard = search->found; guard; guard = guard->next) {
        struct bp_detour *detour = bp_array_add(&detours, sizeof *detour);
        if (detour)
            *detour =
                (struct bp_detour){bp_function_at(guard->function), guard, NULL, &guard->resume};
    }
    search->module->stubs =
        bp_code_detour(search->module, detours.items, detours.count, bp_function_at);
    bp_array_free(&detours);
}

void bp_guards_install(struct bp_module *module, struct bp_guard_counts *counts)
{
    struct search search = {.module = module};
    search_module(&search);
    for (struct bp_guard *guard = search.found; guard; guard = guard->next)
        guard->is_placed = all_builders_place(guard);
    if (counts) {
        hook(&search);
        counts->unguarded += search.without_tables;
    }
    for (const struct bp_guard *guard = search.found; counts && guard; guard = guard->next) {
        counts->guarded += guard->is_certain && guard->resume;
        counts->unguarded += guard->is_certain && !guard->resume;
    }
    module->guards = search.found;
    bp_array_free(&search.classes);
    bp_array_free(&search.stores);
    bp_map_free(&search.visited);
}

void bp_guards_forget(const struct bp_module *unloaded)
{
    bp_map_forget(&bp_guards, unloaded->extent);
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
