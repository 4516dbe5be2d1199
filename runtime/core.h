/* runtime/core.h: the logic of the Blocks runtime, under names that are not exported.
 * Threads: any, and signal handlers as far as the memory provider allows.
 * Host:    needs no set-up, and leaves errno alone.
 * Memory:  comes from the provider that runtime/core/memory.h describes. Compile every file of one
 *          library with the same BLOCKS_MEMORY_HEADER. */
#pragma once

#include "runtime/core/block.h"
#include "runtime/core/callbacks.h"
#include "runtime/core/captures.h"
#include "runtime/core/cell.h"
