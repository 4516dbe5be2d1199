/* preload/format/block_signature.h: recognises the signature that the compiler gives each literal,
 * which is all that shows of Blocks in a stripped program with its runtime linked in. */
#pragma once
#include <stdbool.h>
#include <string.h>

/* A return type, the size of the arguments, then the block itself at offset 0. */
#define BP_BLOCK_ARGUMENT "@?0"

static inline bool bp_is_block_signature(const char *text, size_t size)
{
    const char *self = memmem(text, size, BP_BLOCK_ARGUMENT, strlen(BP_BLOCK_ARGUMENT));
    for (const char *letter = text; self && letter < self; letter++)
        if (*letter <= ' ' || *letter > '~')
            return false;
    return self && self - text >= 2 && self[-1] >= '0' && self[-1] <= '9' &&
           (strchr("^@{(r", text[0]) || (strchr("vcCsSiIlLqQfdDB*", text[0]) && self - text <= 5 &&
                                         text[1] >= '0' && text[1] <= '9'));
}
