// What both parts of a generated program use. It is C and C++, for gcc and for clang.
#pragma once
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NOINLINE __attribute__((noinline))

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;
typedef float f32;
typedef double f64;
typedef long double f80;
typedef struct { u64 whole; double fraction; } pair; // passed in two kinds of register
typedef struct { u64 words[9]; } record;             // passed and returned in memory
typedef double vector __attribute__((vector_size(16)));
#if defined(__AVX512F__)
typedef double widest __attribute__((vector_size(64)));
#elif defined(__AVX__)
typedef double widest __attribute__((vector_size(32)));
#else
typedef vector widest;
#endif

static inline u64 mix(u64 hash, u64 value) { return (hash ^ value ^ hash >> 29) * 0x9e3779b97f4a7c15 + 1; }

// make_TYPE turns a number into a value, and fold_TYPE turns all of a value into a number.
#define NUMBER(type, mask)                                                                         \
    static inline type make_##type(u64 seed) { return (type)(seed & (mask)); }                     \
    static inline u64 fold_##type(type value) { return (u64)value; }
NUMBER(u8, 0xff)
NUMBER(u32, 0xffffffff)
NUMBER(u64, ~0ull)
NUMBER(f32, 0xffffff)
NUMBER(f64, 0xffffffffffff)
NUMBER(f80, ~0ull >> 1)

#define ELEMENTS(type, elements, count)                                                            \
    static inline type make_##type(u64 seed) {                                                     \
        type value;                                                                                \
        for (unsigned i = 0; i < (count); i++) elements[i] = (u32)mix(seed, i);                    \
        return value;                                                                              \
    }                                                                                              \
    static inline u64 fold_##type(type value) {                                                    \
        u64 hash = 0;                                                                              \
        for (unsigned i = 0; i < (count); i++) hash = mix(hash, (u64)elements[i]);                 \
        return hash;                                                                               \
    }
ELEMENTS(record, value.words, 9)
ELEMENTS(vector, value, 2)
ELEMENTS(widest, value, sizeof(widest) / sizeof(double))

static inline pair make_pair(u64 seed) { return (pair){seed, make_f64(seed >> 7)}; }
static inline u64 fold_pair(pair value) { return mix(value.whole, fold_f64(value.fraction)); }

// Prints a line. Threads that run side by side each have a log, which is printed when all have ended.
void note(const char *what, u64 first, u64 second);
// A number that tells one object of this log from the others.
u64 next_serial(void);
// Blocks call each other freely, so calls cost fuel, and that ends every recursion.
int spend(int fuel);
void refuel(void);

// The header of a block, as a binding for another language declares it.
struct header {
    void *isa;
    int flags, reserved;
    void *invoke;
    const struct descriptor *descriptor;
};
struct descriptor {
    unsigned long reserved, size;
    void (*copy)(void *to, const void *from);
    void (*dispose)(const void *block);
};
enum { ON_HEAP = 1 << 24, HAS_HELPERS = 1 << 25, IS_GLOBAL = 1 << 28, FIELD_IS_BLOCK = 7 };
#define INVOKE(type, block) ((type)((const struct header *)(block))->invoke)

#ifdef __BLOCKS__
#include <Block.h>
typedef void (^action)(void);
typedef u64 (^step)(u64);
#else
extern void *_NSConcreteStackBlock[32], *_NSConcreteGlobalBlock[32];
void *_Block_copy(const void *block);
void _Block_release(const void *block);
void _Block_object_assign(void *field, const void *object, const int kind);
void _Block_object_dispose(const void *object, const int kind);
#endif

static inline void release_variable(const void *variable) { _Block_release(*(void *const *)variable); }
#define OWNED __attribute__((cleanup(release_variable)))

// An `action` takes nothing and returns nothing; a `step` takes a number and returns one.
void run_action(const void *action);
void run_on_thread(const void *action);
void run_side_by_side(const void *step, int threads, int rounds);
u64 run_until_jump(const void *action);
void jump_out(u64 value);
void keep_in(void **slot, const void *block);
void note_header(const void *block);
void retain_as_swift_does(const void *block);

int run_program(void);

#ifdef __cplusplus
}

struct traced {
    u64 value, serial;
    explicit traced(u64 seed) : value(seed), serial(next_serial()) { note("construct", serial, value); }
    traced(const traced &other) : value(other.value), serial(next_serial()) { note("copy", serial, other.serial); }
    void operator=(const traced &other) { value = other.value, note("assign", serial, other.serial); }
    ~traced() { note("destroy", serial, value); }
};
static inline traced make_traced(u64 seed) { return traced(seed); }
static inline u64 fold_traced(const traced &object) { return object.value; }
#endif
