/* Block.h: copying and releasing blocks, for C and C++. */
#ifndef _BLOCK_H_
#define _BLOCK_H_

#ifndef BLOCK_EXPORT
#ifdef __cplusplus
#define BLOCK_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define BLOCK_EXPORT extern __attribute__((visibility("default")))
#endif
#endif

/* Returns a block that outlives the current scope: a heap copy of a stack block, the same heap
 * block with one more reference, or a global block or NULL as it is. Returns NULL when memory runs
 * out. Balance each call with _Block_release. */
BLOCK_EXPORT void *_Block_copy(const void *block);

/* Gives back one reference to a heap block, and destroys the block with the last. Does nothing to
 * NULL, a global block or a stack block. */
BLOCK_EXPORT void _Block_release(const void *block);

/* The compiler's output refers to these, and so may code that builds blocks by hand. */
BLOCK_EXPORT void _Block_object_assign(void *field, const void *object, const int kind);
BLOCK_EXPORT void _Block_object_dispose(const void *object, const int kind);
BLOCK_EXPORT void *_NSConcreteGlobalBlock[32];
BLOCK_EXPORT void *_NSConcreteStackBlock[32];

/* Variadic, because the preprocessor splits a literal at its commas. */
#define Block_copy(...) ((__typeof__(__VA_ARGS__))_Block_copy((const void *)(__VA_ARGS__)))
#define Block_release(...) _Block_release((const void *)(__VA_ARGS__))

#endif
