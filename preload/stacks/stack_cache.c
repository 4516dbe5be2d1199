#include "preload/stacks/stack_cache.h"
#include "preload/base/exclusive.h"
#include "preload/base/memory.h"
#include "preload/host/threads.h"
#include <string.h>

enum {
    FIRST_SHAPE_MEMORY = 32 * 1024, /* holds the largest shape */
    MOST_SHAPE_MEMORY = 2 << 20,
    MOST_VALUES = (1 << 19) - 2,
    FIRST_PATIENCE = 4,
    MOST_PATIENCE = 1 << 16,
};

void bp_trace_take(struct bp_backtrace *trace, const struct bp_position *from, uintptr_t reach)
{
    struct bp_frame_walk walk;
    bp_walk_start(&walk, from, &bp_own_stack.range);
    struct bp_call call = {from->sp - sizeof from->pc, from->fp};
    uintptr_t limit = reach > BP_REACH_FEW_FRAMES ? call.sp + reach : UINTPTR_MAX;
    uint32_t most = reach == BP_REACH_FEW_FRAMES ? BP_FEW_FRAMES : BP_MAX_FRAMES;
    uint32_t depth = 0, known = trace->depth, *slot = trace->slots;
    uintptr_t base = bp_own_stack.base;
    uint64_t hash = 0;
    trace->uses_first_fp = false;
    walk.return_slot = call.sp;
    for (;;) {
        /* Past the base lie the frames that started the thread, which follow from the rest. */
        if (walk.sp < base || !depth)
            *slot++ = (uint32_t)(walk.return_slot - call.sp);
        if (bp_unlikely(depth >= known || trace->frames[depth].pc != walk.pc)) {
            trace->frames[depth].pc = walk.pc;
            trace->frames[depth].rule = bp_rule_for(walk.pc);
        }
        union bp_rule rule = trace->frames[depth++].rule;
        hash = bp_mix(hash, walk.pc);
        if (depth == most || walk.sp > limit || !bp_walk_step_by(&walk, rule))
            break;
        if (walk.used_fp_slot == (uintptr_t)&walk.first_fp)
            trace->uses_first_fp = true;
        else if (walk.used_fp_slot)
            *slot++ = (uint32_t)(walk.used_fp_slot - call.sp);
    }
    if ((slot - trace->slots) % 2)
        *slot++ = 0;
    trace->depth = depth;
    trace->slot_count = (uint32_t)(slot - trace->slots);
    trace->hash = hash;
    trace->has_shape = !walk.irregular && walk.sp - call.sp <= UINT32_MAX &&
                       (walk.sp >= base || walk.sp > limit || depth == most);
}

void bp_stack_cache_forget_shapes(struct bp_stack_cache *cache)
{
    bp_map_free(&cache->shapes);
    cache->shape_memory_used = 0;
    memset(cache->recent, 0, sizeof cache->recent);
}

static void forget_values(void *map)
{
    bp_map_free(map);
}

void bp_stack_cache_forget_all(struct bp_stack_cache *cache)
{
    bp_stack_cache_forget_shapes(cache);
    bp_map_free(&cache->values);
    bp_map_free(&cache->walked);
    cache->trace.depth = 0;
}

void bp_stack_cache_put(struct bp_map *map, uint64_t key, const void *value)
{
    if (map->count >= MOST_VALUES)
        bp_exclusively(forget_values, map);
    bp_map_put(map, key, (uintptr_t)value);
}

static void renew_shape_memory(void *argument)
{
    struct bp_stack_cache *cache = argument;
    size_t size = cache->shape_memory ? cache->shape_memory_size * 8 : FIRST_SHAPE_MEMORY;
    char *larger = size <= MOST_SHAPE_MEMORY ? bp_memory_map(size) : NULL;
    bp_stack_cache_forget_shapes(cache);
    if (larger) {
        bp_memory_unmap(cache->shape_memory);
        cache->shape_memory = larger;
        cache->shape_memory_size = size;
    }
}

static struct bp_shape *new_shape(struct bp_stack_cache *cache, uintptr_t sp, uint32_t patience)
{
    const struct bp_backtrace *trace = &cache->trace;
    size_t size = sizeof(struct bp_shape) + trace->slot_count * sizeof(uint64_t);
    if (cache->shape_memory_used + size > cache->shape_memory_size)
        bp_exclusively(renew_shape_memory, cache);
    if (!cache->shape_memory)
        return NULL;
    struct bp_shape *shape = (void *)(cache->shape_memory + cache->shape_memory_used);
    cache->shape_memory_used += size;
    shape->sp = sp;
    shape->fp_weight = trace->uses_first_fp ? bp_mix(1, 1) | 1 : 0;
    shape->slot_count = trace->slot_count;
    shape->misses = 0;
    shape->patience = patience;
    /* With the epoch, an answer kept outside the cache cannot outlast a module. */
    for (uint32_t i = 0; i < trace->slot_count; i++)
        shape->slots[i] =
            bp_mix(bp_mix(i, bp_peek(bp_fork_page.epoch)), trace->slots[i]) << 32 | trace->slots[i];
    return shape;
}

static bool fits(const struct bp_shape *shape, const struct bp_backtrace *trace, uintptr_t sp)
{
    if (shape->sp != sp || shape->slot_count != trace->slot_count ||
        (shape->fp_weight != 0) != trace->uses_first_fp)
        return false;
    uint32_t differences = 0;
    for (uint32_t i = 0; i < trace->slot_count; i++)
        differences |= (uint32_t)shape->slots[i] ^ trace->slots[i];
    return !differences;
}

void bp_stack_memorize(struct bp_stack_cache *cache, struct bp_call call, uintptr_t reach,
                       uint64_t event, const void *value)
{
    if (!cache->trace.has_shape)
        return;
    uint64_t key = bp_shape_key(call, reach);
    struct bp_shape *shape = bp_map_pointer(&cache->shapes, key);
    if (!shape || !fits(shape, &cache->trace, call.sp)) {
        /* Shapes that take turns would otherwise evict each other every time. */
        if (shape && ++shape->misses < shape->patience)
            return;
        uint32_t patience = shape ? shape->patience * 4 : FIRST_PATIENCE;
        shape = new_shape(cache, call.sp, patience < MOST_PATIENCE ? patience : MOST_PATIENCE);
        if (!shape || !bp_map_put(&cache->shapes, key, (uintptr_t)shape))
            return;
        bp_recent_for(cache, call, reach)->sp = 0;
    }
    bp_stack_cache_put(&cache->values, bp_shape_hash(shape, call, event), value);
}

void bp_stack_walk_and_memorize(struct bp_stack_cache *cache, struct bp_call call, uintptr_t reach,
                                uint64_t event, const void *value)
{
    struct bp_position caller = bp_caller_of(call);
    bp_trace_take(&cache->trace, &caller, reach);
    bp_stack_memorize(cache, call, reach, event, value);
}
