/* runtime/core/memory.h: where heap blocks and cells come from; the only points at which the
 * runtime can be observed. The header named by BLOCKS_MEMORY_HEADER supplies:
 *
 *   void *blocks_heap_class(void);
 *       The `isa` of a heap block.
 *   void *blocks_allocate(size_t size, size_t alignment, enum blocks_object_kind kind);
 *       Memory for a heap copy, or NULL.
 *   void blocks_free(void *object);
 *       After the last release and the dispose helper. A block's descriptor may be unmapped.
 *   void blocks_abandon(void *object);
 *       The copy was never published: its helper threw, a nested copy ran out of memory, or another
 *       thread moved the cell first. What it had captured has been released. */
#pragma once

#include "runtime/abi.h"

#ifndef BLOCKS_MEMORY_HEADER
#define BLOCKS_MEMORY_HEADER "runtime/plain/memory.h"
#endif
#include BLOCKS_MEMORY_HEADER
