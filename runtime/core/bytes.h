/* runtime/core/bytes.h: copies the captures of a literal that was built a moment ago.
 * Its stores are still in flight, and a load wider than the store that feeds it has to wait for the
 * cache. So small objects go a word at a time, which beats memcpy's vector loads. */
#pragma once

#include "runtime/abi.h"

#include <string.h>

enum { BLOCKS_WORDWISE_LIMIT = 128 };

BLOCKS_INLINE void blocks_copy_piece(char *to, const char *from, size_t width)
{
    uint64_t piece = 0;
    memcpy(&piece, from, width);
    __asm__("" : "+r"(piece)); /* or the compiler would merge the pieces again */
    memcpy(to, &piece, width);
}

/* Copies the bytes from `offset` up to `size`, and reads none beyond. */
BLOCKS_INLINE void blocks_copy_wordwise(void *heap, const void *source, size_t offset, size_t size)
{
    char *to = heap;
    const char *from = source;
    for (; offset + sizeof(uint64_t) <= size; offset += sizeof(uint64_t))
        blocks_copy_piece(to + offset, from + offset, sizeof(uint64_t));
    if (offset == size)
        return;
    if (offset + sizeof(uint32_t) <= size) {
        blocks_copy_piece(to + offset, from + offset, sizeof(uint32_t));
        offset += sizeof(uint32_t);
    }
    for (; offset < size; offset++)
        blocks_copy_piece(to + offset, from + offset, 1);
}

BLOCKS_INLINE void blocks_copy_bytes(void *heap, const void *source, size_t offset, size_t size)
{
    if (blocks_likely(size <= BLOCKS_WORDWISE_LIMIT))
        blocks_copy_wordwise(heap, source, offset, size);
    else
        memcpy((char *)heap + offset, (const char *)source + offset, size - offset);
}
