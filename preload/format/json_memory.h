/* preload/format/json_memory.h: scratch memory from jansson's allocator, which each side sets. */
#pragma once
#include <jansson.h>
#include <string.h>

static inline void *bp_json_allocate_zeroed(size_t size)
{
    json_malloc_t allocate;
    json_get_alloc_funcs(&allocate, NULL);
    void *memory = allocate(size + 1);
    return memory ? memset(memory, 0, size) : NULL;
}

static inline void bp_json_release(void *memory)
{
    json_free_t release;
    json_get_alloc_funcs(NULL, &release);
    if (memory)
        release(memory);
}
