/* preload/stacks/stack_cache.h: remembers a value for each pair of a call stack and an event.
 * A walk notes where each return address, and each frame pointer that mattered, was found: the
 * stack's shape. Next time those slots are hashed in one run of independent loads. If the hash is
 * known, a walk would have read the same words, so none is needed.
 * Threads: one owner. No libc and no vector registers, except exclusively. */
#pragma once
#include "preload/base/map.h"
#include "preload/format/state_layout.h"
#include "preload/stacks/walk.h"

enum { BP_MAX_FRAMES = 1024, BP_FEW_FRAMES = 4 };

/* Set `depth` to 0 when a module is unloaded: a walk reuses the rules of the one before. */
struct bp_backtrace {
    uint32_t depth, slot_count;
    bool has_shape, uses_first_fp;
    uint64_t hash;
    uint32_t slots[2 * BP_MAX_FRAMES + 2];
    struct {
        uintptr_t pc;
        union bp_rule rule;
    } frames[BP_MAX_FRAMES]; /* innermost first */
};

struct bp_shape {
    uintptr_t sp;
    uint64_t fp_weight;            /* 0 if the caller's frame pointer did not matter */
    uint32_t slot_count, patience; /* how many walks of other shapes it outlasts */
    uint32_t misses;
    uint64_t slots[]; /* an even number: an offset from `sp`, under 32 random bits */
};

/* The last answer for a call. It is known before the hash that confirms it, so the processor can go
 * ahead with the work while the stack is still being read. */
struct bp_recent {
    uintptr_t sp, caller; /* with the reach in its top bits */
    const struct bp_shape *shape;
    struct bp_answer answer;
} __attribute__((aligned(64)));

enum { BP_RECENT_BITS = 6 };

struct bp_stack_cache { /* all zero is empty */
    struct bp_recent recent[1 << BP_RECENT_BITS];
    struct bp_map shapes, values;
    struct bp_map walked; /* by `trace.hash`; apart, so that `values` stays in the cache */
    char *shape_memory;
    size_t shape_memory_used, shape_memory_size;
    struct bp_backtrace trace;
};

/* A `reach` limits a stack to the frames within that many bytes of the call, or is one of these. */
enum { BP_REACH_ALL, BP_REACH_FEW_FRAMES };

BP_INLINE uint64_t bp_shape_key(struct bp_call call, uintptr_t reach)
{
    return call.sp ^ (bp_word_at(call.sp) << 20) ^ (reach << 44);
}

BP_INLINE struct bp_recent *bp_recent_for(struct bp_stack_cache *cache, struct bp_call call,
                                          uintptr_t reach)
{
    uint32_t mixed = (uint32_t)(call.sp + bp_word_at(call.sp) + reach) * 0x9e3779b1;
    return &cache->recent[mixed >> (32 - BP_RECENT_BITS)];
}

BP_INLINE uint64_t bp_slot_pair_hash(const uint64_t *slots, uintptr_t sp)
{
    return bp_fold_product(bp_word_at(sp + (uint32_t)slots[0]) + slots[0],
                           bp_word_at(sp + (uint32_t)slots[1]) + slots[1]);
}

BP_INLINE uint64_t bp_shape_hash(const struct bp_shape *shape, struct bp_call call, uint64_t event)
{
    uint64_t sum = call.fp * shape->fp_weight;
    const uint64_t *slots = shape->slots, *end = slots + shape->slot_count;
    if (shape->slot_count & 2) {
        sum += bp_slot_pair_hash(slots, call.sp);
        slots += 2;
    }
    for (; slots != end; slots += 4)
        sum += bp_slot_pair_hash(slots, call.sp) + bp_slot_pair_hash(slots + 2, call.sp);
    return sum + event; /* the sum is as good as random */
}

/* The fast way. NULL if the value is unknown, or must be found by a walk. `guess` keeps the answer
 * for next time; without one, the call's own last answer serves. */
BP_INLINE void *bp_stack_recall_with(struct bp_stack_cache *cache, struct bp_call call,
                                     uintptr_t reach, uint64_t event, struct bp_answer *guess)
{
    struct bp_recent *recent = bp_recent_for(cache, call, reach);
    if (bp_unlikely(recent->sp != call.sp) ||
        bp_unlikely(recent->caller != bp_word_at(call.sp) + (reach << 48))) {
        const struct bp_shape *shape =
            bp_map_pointer_to_any(&cache->shapes, bp_shape_key(call, reach));
        if (!shape || shape->sp != call.sp)
            return NULL;
        recent->sp = call.sp;
        recent->caller = bp_word_at(call.sp) + (reach << 48);
        recent->shape = shape;
    }
    uint64_t hash = bp_shape_hash(recent->shape, call, event);
    guess = guess ? guess : &recent->answer;
    if (bp_likely(hash == guess->hash)) {
        if (!guess->value)
            __builtin_unreachable();
        return guess->value;
    }
    void *value = bp_map_pointer_to_any(&cache->values, hash);
    if (bp_likely(value))
        *guess = (struct bp_answer){hash, value};
    return value;
}

BP_INLINE void *bp_stack_recall(struct bp_stack_cache *cache, struct bp_call call, uintptr_t reach,
                                uint64_t event)
{
    return bp_stack_recall_with(cache, call, reach, event, NULL);
}

void bp_trace_take(struct bp_backtrace *trace, const struct bp_position *from, uintptr_t reach);

/* Stores a value in `values` or `walked`, under any key. Old ones may be lost. */
void bp_stack_cache_put(struct bp_map *map, uint64_t key, const void *value);

/* Lets bp_stack_recall find `value`. `cache->trace` must have just been taken for this call. */
void bp_stack_memorize(struct bp_stack_cache *cache, struct bp_call call, uintptr_t reach,
                       uint64_t event, const void *value);
void bp_stack_walk_and_memorize(struct bp_stack_cache *cache, struct bp_call call, uintptr_t reach,
                                uint64_t event, const void *value);

/* Call exclusively. Shapes fit only one thread's stack; values last until a module is unloaded. */
void bp_stack_cache_forget_shapes(struct bp_stack_cache *cache);
void bp_stack_cache_forget_all(struct bp_stack_cache *cache);
