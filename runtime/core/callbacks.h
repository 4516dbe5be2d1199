/* runtime/core/callbacks.h: what an object runtime has asked to be told. */
#pragma once

#include "runtime/abi.h"

typedef void (*blocks_callback)(const void *object);

struct blocks_callbacks {
    blocks_callback retain, release, destruct;
    /* Once set, a thread that holds no reference may try to take one at any moment. */
    bool weak_references;
};

extern BLOCKS_HIDDEN struct blocks_callbacks blocks_callbacks;

void blocks_set_callbacks(const struct Block_callbacks_RR *callbacks);

static inline void blocks_notify(const blocks_callback *callback, const void *object)
{
    blocks_callback function = __atomic_load_n(callback, __ATOMIC_ACQUIRE);
    if (function)
        function(object);
}

static inline bool blocks_weak_references_exist(void)
{
    return __atomic_load_n(&blocks_callbacks.weak_references, __ATOMIC_RELAXED);
}

static inline void blocks_expect_weak_references(void)
{
    if (!blocks_weak_references_exist())
        __atomic_store_n(&blocks_callbacks.weak_references, true, __ATOMIC_SEQ_CST);
}
