/* The exported calls that copy and release, for the library with no profiler in it. */
#include "runtime/core.h"

void *_Block_copy(const void *block)
{
    return blocks_copy(block);
}

void *_Block_copy_collectable(const void *block)
{
    return _Block_copy(block);
}

void _Block_release(const void *block)
{
    blocks_release(block);
}

void _Block_object_assign(void *field, const void *object, const int kind)
{
    blocks_assign(field, object, kind);
}

void _Block_object_dispose(const void *object, const int kind)
{
    blocks_dispose(object, kind);
}

bool _Block_tryRetain(const void *block)
{
    return blocks_try_retain(block);
}

bool _Block_isDeallocating(const void *block)
{
    return blocks_is_deallocating(block);
}

void _Block_use_RR2(const Block_callbacks_RR *callbacks)
{
    blocks_set_callbacks(callbacks);
}
