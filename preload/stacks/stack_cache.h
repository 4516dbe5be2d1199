/* preload/stacks/stack_cache.h: remembers a value for each pair of a call stack and an event.
 * A walk notes where each return address, and each frame pointer that mattered, was found: the
 * stack's shape. Next time those slots are hashed in one run of independent loads. If the hash is
 * known, a walk would have read the same words, so none is needed.
 * Threads: one owner. No libc and no vector registers, except exclusively. */
#pragma once
#include "preload/base/map.h"
#include "preload/stacks/walk.h"

enum { BP_MAX_FRAMES = 1024 };

struct bp_trace {
    uint32_t depth, slot_count;
    bool has_shape, uses_first_fp;
    uint64_t hash;
    uintptr_t pcs[BP_MAX_FRAMES]; /* innermost first */
    uint32_t slots[2 * BP_MAX_FRAMES + 2];
};

struct bp_shape {
    uintptr_t sp, fp_mask;
    uint32_t slot_count, misses;
    uint64_t slots[]; /* an even number: an offset from `sp`, under 32 random bits */
};

struct bp_stack_cache { /* all zero is empty */
    struct bp_map shapes, values;
    char *shape_memory;
    size_t shape_memory_used, shape_memory_size;
    struct bp_trace trace;
};

/* `reach` limits a stack to the frames within that many bytes of the call; 0 takes them all. */
BP_INLINE uint64_t bp_shape_key(struct bp_call call, uintptr_t reach)
{
    return call.sp ^ (bp_word_at(call.sp) << 20) ^ (reach << 44);
}

BP_INLINE uint64_t bp_shape_hash(const struct bp_shape *shape, struct bp_call call, uint64_t event)
{
    uint64_t sum = call.fp & shape->fp_mask;
    const uint64_t *slot = shape->slots, *end = slot + shape->slot_count;
    do {
        sum += bp_fold_product(bp_word_at(call.sp + (uint32_t)slot[0]) + slot[0],
                               bp_word_at(call.sp + (uint32_t)slot[1]) + slot[1]);
    } while ((slot += 2) != end);
    return bp_mix(sum, event);
}

/* The fast way. NULL if the value is unknown, or must be found by a walk. */
BP_INLINE void *bp_stack_recall(const struct bp_stack_cache *cache, struct bp_call call,
                                uintptr_t reach, uint64_t event)
{
    const struct bp_shape *shape = bp_map_pointer(&cache->shapes, bp_shape_key(call, reach));
    if (bp_unlikely(!shape || shape->sp != call.sp))
        return NULL;
    return bp_map_pointer(&cache->values, bp_shape_hash(shape, call, event));
}

void bp_trace_take(struct bp_trace *trace, const struct bp_position *from, uintptr_t reach);

/* Stores a value under any key, such as a mix of `trace.hash` and an event. Old ones may be lost.
 */
void bp_stack_cache_put(struct bp_stack_cache *cache, uint64_t key, const void *value);

/* Lets bp_stack_recall find `value`. `cache->trace` must have just been taken for this call. */
void bp_stack_memorize(struct bp_stack_cache *cache, struct bp_call call, uintptr_t reach,
                       uint64_t event, const void *value);

/* Call exclusively. Shapes fit only one thread's stack; values last until a module is unloaded. */
void bp_stack_cache_forget_shapes(struct bp_stack_cache *cache);
void bp_stack_cache_forget_all(struct bp_stack_cache *cache);
