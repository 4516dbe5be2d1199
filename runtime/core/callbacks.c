#include "runtime/core/callbacks.h"

#include <string.h>

struct blocks_callbacks blocks_callbacks;

void blocks_set_callbacks(const struct Block_callbacks_RR *callbacks)
{
    struct Block_callbacks_RR known = {0};
    if (callbacks)
        memcpy(&known, callbacks, callbacks->size < sizeof known ? callbacks->size : sizeof known);
    blocks_expect_weak_references();
    __atomic_store_n(&blocks_callbacks.retain, known.retain, __ATOMIC_RELEASE);
    __atomic_store_n(&blocks_callbacks.release, known.release, __ATOMIC_RELEASE);
    __atomic_store_n(&blocks_callbacks.destruct, known.destructInstance, __ATOMIC_RELEASE);
}
