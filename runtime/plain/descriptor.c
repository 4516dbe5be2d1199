/* The exported calls that read a block's descriptor. */
#include "runtime/abi.h"

static bool has_flags(const void *block, int32_t flags)
{
    return block && (blocks_flags(block) & flags) == flags;
}

unsigned long Block_size(void *block)
{
    return block ? ((const struct Block_layout *)block)->descriptor->size : 0;
}

const char *_Block_signature(void *block)
{
    const struct Block_descriptor_3 *types = blocks_types(block);
    return types ? types->signature : NULL;
}

bool _Block_has_signature(void *block)
{
    return _Block_signature(block) != NULL;
}

bool _Block_use_stret(void *block)
{
    return has_flags(block, BLOCK_HAS_SIGNATURE | BLOCK_USE_STRET);
}

const char *_Block_layout(void *block)
{
    const struct Block_descriptor_3 *types = blocks_types(block);
    return types && !has_flags(block, BLOCK_HAS_EXTENDED_LAYOUT) ? types->layout : NULL;
}

const char *_Block_extended_layout(void *block)
{
    const struct Block_descriptor_3 *types = blocks_types(block);
    if (!types || !has_flags(block, BLOCK_HAS_EXTENDED_LAYOUT))
        return NULL;
    return types->layout ? types->layout : "";
}
