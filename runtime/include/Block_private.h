/* Block_private.h: the layouts of the Blocks ABI, and the calls that language bindings, object
 * runtimes and debuggers use. For C and C++. */
#ifndef _BLOCK_PRIVATE_H_
#define _BLOCK_PRIVATE_H_

#include "Block.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Block_layout.flags */
enum {
    BLOCK_DEALLOCATING = 0x0001,
    BLOCK_REFCOUNT_MASK = 0xfffe, /* counts in steps of two, and stays full once it has been */
    BLOCK_IS_NOESCAPE = 1 << 23,
    BLOCK_NEEDS_FREE = 1 << 24,
    BLOCK_HAS_COPY_DISPOSE = 1 << 25,
    BLOCK_HAS_CTOR = 1 << 26,
    BLOCK_IS_GC = 1 << 27,
    BLOCK_IS_GLOBAL = 1 << 28,
    BLOCK_USE_STRET = 1 << 29,
    BLOCK_HAS_DESCRIPTOR = BLOCK_USE_STRET, /* what the bit meant before signatures */
    BLOCK_HAS_SIGNATURE = 1 << 30,
    BLOCK_HAS_EXTENDED_LAYOUT = -0x7fffffff - 1
};

/* A descriptor is part 1, then part 2 if BLOCK_HAS_COPY_DISPOSE, then part 3 if
 * BLOCK_HAS_SIGNATURE. */
struct Block_descriptor_1 {
    unsigned long reserved;
    unsigned long size;
};

struct Block_descriptor_2 {
    void (*copy)(void *destination, const void *source);
    void (*dispose)(const void *block);
};

struct Block_descriptor_3 {
    const char *signature;
    const char *layout;
};

/* Parts 1 and 2 as one structure. */
struct Block_descriptor {
    unsigned long reserved;
    unsigned long size;
    void (*copy)(void *destination, void *source);
    void (*dispose)(void *block);
};

/* The captures follow. */
struct Block_layout {
    void *isa;
    int32_t flags;
    int32_t reserved;
    void (*invoke)(void *block, ...);
    struct Block_descriptor *descriptor;
};

/* Block_byref.flags */
enum {
    BLOCK_BYREF_NEEDS_FREE = 1 << 24,
    BLOCK_BYREF_HAS_COPY_DISPOSE = 1 << 25,
    BLOCK_BYREF_LAYOUT_EXTENDED = 1 << 28,
    BLOCK_BYREF_LAYOUT_MASK = -0x10000000
};

/* The cell of a __block variable is this, then part 2 if BLOCK_BYREF_HAS_COPY_DISPOSE, then part 3
 * if its layout bits equal BLOCK_BYREF_LAYOUT_EXTENDED, then the variable. */
struct Block_byref {
    void *isa;
    struct Block_byref *forwarding;
    int32_t flags;
    uint32_t size;
};

struct Block_byref_2 {
    void (*byref_keep)(struct Block_byref *destination, struct Block_byref *source);
    void (*byref_destroy)(struct Block_byref *cell);
};

struct Block_byref_3 {
    const char *layout;
};

/* The `kind` of _Block_object_assign and _Block_object_dispose. */
enum {
    BLOCK_FIELD_IS_OBJECT = 3,
    BLOCK_FIELD_IS_BLOCK = 7,
    BLOCK_FIELD_IS_BYREF = 8,
    BLOCK_FIELD_IS_WEAK = 16,
    BLOCK_BYREF_CALLER = 128
};

BLOCK_EXPORT void *_NSConcreteMallocBlock[32];
BLOCK_EXPORT void *_NSConcreteAutoBlock[32];
BLOCK_EXPORT void *_NSConcreteFinalizingBlock[32];
BLOCK_EXPORT void *_NSConcreteWeakBlockVariable[32];

/* How an object runtime hears of captured objects and of dying blocks. A member that is NULL, or
 * lies beyond `size`, is not called. */
struct Block_callbacks_RR {
    size_t size;
    void (*retain)(const void *object);
    void (*release)(const void *object);
    void (*destructInstance)(const void *block);
};
typedef struct Block_callbacks_RR Block_callbacks_RR;

BLOCK_EXPORT void _Block_use_RR2(const Block_callbacks_RR *callbacks);

/* Takes a reference unless the last one is already gone. The caller keeps the memory valid, as a
 * weak table does by taking its lock in destructInstance or in the dispose helper. */
BLOCK_EXPORT bool _Block_tryRetain(const void *block);
BLOCK_EXPORT bool _Block_isDeallocating(const void *block);

/* There is no collector, so this is _Block_copy. */
BLOCK_EXPORT void *_Block_copy_collectable(const void *block);

BLOCK_EXPORT unsigned long Block_size(void *block);
BLOCK_EXPORT bool _Block_has_signature(void *block);
BLOCK_EXPORT bool _Block_use_stret(void *block);

/* The Objective-C type encoding, or NULL. */
BLOCK_EXPORT const char *_Block_signature(void *block);

/* Each returns NULL unless the block has that form of layout. An empty extended layout is "". */
BLOCK_EXPORT const char *_Block_layout(void *block);
BLOCK_EXPORT const char *_Block_extended_layout(void *block);

/* Descriptions for a debugger. The 16 most recent texts stay valid. */
BLOCK_EXPORT const char *_Block_dump(const void *block);
BLOCK_EXPORT const char *_Block_byref_dump(struct Block_byref *cell);

#endif
