#include "preload/base/memory.h"
#include "preload/arch/machine.h"
#include "preload/base/liberty.h"
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ARENA_STEP = 256 * 1024,
    LARGE = 4 << 20,
    LARGEST_SPARE = 10 * BP_SMALLEST_PAGE,
    SPARES = 12
};

struct bp_own_mapping bp_own_mappings = {&bp_own_mappings, &bp_own_mappings, 0, NULL};

static void *link_in(struct bp_own_mapping *mapping, size_t size)
{
    mapping->size = size;
    mapping->previous->next = mapping->next->previous = mapping;
    if (size >= LARGE)
        madvise(mapping, size, MADV_HUGEPAGE);
    return mapping + 1;
}

/* Each module that is loaded needs a few small tables for a moment. Clearing an old one costs far
 * less than mapping, touching and unmapping a new one. Spares stay in `bp_own_mappings`. */
static struct bp_own_mapping *spares[SPARES];

static void *take_spare(size_t size)
{
    for (size_t i = 0; i < SPARES; i++) {
        struct bp_own_mapping *mapping = spares[i];
        if (mapping && mapping->size == size) {
            spares[i] = NULL;
            return memset(mapping + 1, 0, size - sizeof *mapping);
        }
    }
    return NULL;
}

static bool keep_as_spare(struct bp_own_mapping *mapping)
{
    for (size_t i = 0; i < SPARES && mapping->size <= LARGEST_SPARE; i++) {
        if (!spares[i]) {
            spares[i] = mapping;
            return true;
        }
    }
    return false;
}

void *bp_memory_map(size_t size)
{
    if (!bp_may_count())
        return NULL;
    size = bp_round_up(size + sizeof(struct bp_own_mapping), (size_t)getpagesize());
    void *spare = take_spare(size);
    if (spare)
        return spare;
    struct bp_own_mapping *mapping =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    mapping->previous = &bp_own_mappings;
    mapping->next = bp_own_mappings.next;
    return link_in(mapping, size);
}

static void *remap(void *memory, size_t size)
{
    struct bp_own_mapping *mapping = (struct bp_own_mapping *)memory - 1;
    size = bp_round_up(size + sizeof *mapping, (size_t)getpagesize());
    mapping = mremap(mapping, mapping->size, size, MREMAP_MAYMOVE);
    return mapping == MAP_FAILED ? NULL : link_in(mapping, size);
}

void bp_memory_unmap(void *memory)
{
    if (!memory || !bp_may_count())
        return;
    struct bp_own_mapping *mapping = (struct bp_own_mapping *)memory - 1;
    if (keep_as_spare(mapping))
        return;
    mapping->previous->next = mapping->next;
    mapping->next->previous = mapping->previous;
    munmap(mapping, mapping->size);
}

void bp_memory_each_mapping(void (*visit)(struct bp_range, void *), void *argument)
{
    for (struct bp_own_mapping *mapping = bp_own_mappings.next; mapping != &bp_own_mappings;
         mapping = mapping->next)
        visit((struct bp_range){(uintptr_t)mapping, (uintptr_t)mapping + mapping->size}, argument);
}

void *bp_arena_take(struct bp_arena *arena, size_t size)
{
    size = bp_round_up(size, sizeof(void *));
    if (size > (size_t)(arena->end - arena->next)) {
        size_t step = size > ARENA_STEP ? size : ARENA_STEP;
        char *memory = bp_memory_map(step);
        if (!memory)
            return NULL;
        ((struct bp_own_mapping *)memory)[-1].earlier_in_arena = arena->last_mapping;
        *arena = (struct bp_arena){memory, memory + step, memory};
    }
    arena->next += size;
    return arena->next - size;
}

void bp_arena_free(struct bp_arena *arena)
{
    for (struct bp_own_mapping *memory = arena->last_mapping, *earlier; memory; memory = earlier) {
        earlier = memory[-1].earlier_in_arena;
        bp_memory_unmap(memory);
    }
    *arena = (struct bp_arena){0};
}

void *bp_memory_keep(size_t size)
{
    static struct bp_arena kept;
    return bp_arena_take(&kept, size);
}

void *bp_array_add(struct bp_array *array, size_t item_size)
{
    if (array->count == array->capacity) {
        size_t capacity = array->capacity ? array->capacity * 2 : 1024;
        void *items = array->items ? remap(array->items, capacity * item_size)
                                   : bp_memory_map(capacity * item_size);
        if (!items)
            return NULL;
        array->items = items;
        array->capacity = capacity;
    }
    return (char *)array->items + array->count++ * item_size;
}

void bp_array_free(struct bp_array *array)
{
    bp_memory_unmap(array->items);
    *array = (struct bp_array){0};
}

/* Shell's sort, with gaps that shrink by 2.25. */
void bp_array_sort_by_address(struct bp_array *array, size_t item_size)
{
    char *items = array->items, held[item_size];
    for (size_t gap = array->count; gap > 1;) {
        gap = gap < 5 ? 1 : gap * 4 / 9;
        size_t stride = gap * item_size;
        for (char *item = items + stride; item < items + array->count * item_size;
             item += item_size) {
            uintptr_t key = bp_word_at((uintptr_t)item);
            char *place = item;
            memcpy(held, item, item_size);
            for (; place >= items + stride && bp_word_at((uintptr_t)place - stride) > key;
                 place -= stride)
                memcpy(place, place - stride, item_size);
            memcpy(place, held, item_size);
        }
    }
}
