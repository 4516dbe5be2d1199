/* runtime/compiler.h: short names for the compiler features that the fast paths rely on. */
#pragma once

#include <stdint.h>

/* A pointer-sized field, whatever its declared type. */
typedef uintptr_t __attribute__((may_alias)) blocks_word;

#define blocks_likely(condition) __builtin_expect(!!(condition), 1)
#define blocks_unlikely(condition) __builtin_expect(!!(condition), 0)

#define BLOCKS_INLINE static inline __attribute__((always_inline))

/* On a declaration, lets other files reach the symbol without the global offset table. */
#define BLOCKS_HIDDEN __attribute__((visibility("hidden")))

/* Initial-exec storage needs no call into the loader, which could allocate. */
#define BLOCKS_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

/* Orders this thread's accesses as its own signal handlers see them. Emits no instruction. */
#define blocks_signal_fence() __atomic_signal_fence(__ATOMIC_SEQ_CST)
