/* runtime/pool/huge.h: slots that have a mapping to themselves. Takes no lock. */
#pragma once

#include <stddef.h>

/* Returns NULL when memory has run out. */
void *pool_huge_take(size_t size, size_t alignment);
void pool_huge_give(void *slot);
