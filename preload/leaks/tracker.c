#include "preload/leaks/tracker.h"
#include "preload/arch/code.h"
#include "preload/host/modules.h"
#include "preload/host/symbols.h"
#include "preload/stacks/unwinder.h"
#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>

enum {
    WORD_BITS = 64,
    UNUSED_PAGE = 1,
    REGION_COUNT = 1 << (BP_MOST_ADDRESS_BITS - BP_TRACKED_REGION_BITS)
};

struct bp_tracker bp_tracker;

static const struct link_map *allocator;
static size_t (*usable_size)(uintptr_t chunk);
static bool was_used_unseen;

static void *map_sparse(size_t size)
{
    void *memory = BP_NEXT(mmap)(NULL, size, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

BP_COLD static struct bp_tracked_region *make_region(struct bp_tracked_region **place)
{
    int host_errno = errno;
    struct bp_tracked_region *region = map_sparse(sizeof *region), *winner = NULL;
    if (!region)
        bp_poke(bp_tracker.is_complete, false);
    else if (!bp_replace(*place, winner, region))
        BP_NEXT(munmap)(region, sizeof *region);
    errno = host_errno;
    return bp_load(*place);
}

static struct bp_tracked_region *region_of(uintptr_t address)
{
    struct bp_tracked_region **place =
        &bp_tracker.regions[address >> BP_TRACKED_REGION_BITS & (REGION_COUNT - 1)];
    return bp_likely(bp_load(*place)) ? *place : make_region(place);
}

static void mark_chunk(uintptr_t chunk, bool is_live)
{
    struct bp_tracked_region *region = chunk ? region_of(chunk) : NULL;
    if (!region)
        return;
    size_t grain = chunk % BP_TRACKED_REGION / BP_TRACKED_GRAIN;
    uint64_t *word = &region->chunk_starts[grain / WORD_BITS];
    uint64_t bit = UINT64_C(1) << grain % WORD_BITS;
    if (is_live)
        __atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
    else
        __atomic_fetch_and(word, ~bit, __ATOMIC_RELAXED);
}

/* Until its constructor has run, tcmalloc allocates in order to answer, and then says 0. */
static size_t ask_size(uintptr_t chunk)
{
    static BP_THREAD_LOCAL bool is_asking;
    if (is_asking)
        return 0;
    is_asking = true;
    size_t size = usable_size(chunk);
    is_asking = false;
    return size;
}

/* A chunk that was aligned within a larger one seems smaller than its neighbours. */
static void note_size(uintptr_t chunk, size_t requested, bool is_aligned)
{
    struct bp_tracked_region *region = chunk ? region_of(chunk) : NULL;
    if (!region)
        return;
    uint64_t *known = &region->sizes[chunk % BP_TRACKED_REGION / BP_SMALLEST_PAGE];
    size_t size = ask_size(chunk);
    bool is_exact = size && !is_aligned;
    size = size ? size : bp_round_up(requested + 1, BP_TRACKED_GRAIN);
    if (is_exact ? size != bp_peek(*known) : size > bp_peek(*known))
        bp_poke(*known, size);
}

typedef uintptr_t entry_point(uintptr_t, uintptr_t, uintptr_t);

BP_INLINE uintptr_t adopt(uintptr_t chunk, size_t requested, bool is_aligned)
{
    note_size(chunk, requested, is_aligned);
    mark_chunk(chunk, true);
    return chunk;
}

BP_INLINE uintptr_t allocate(entry_point *original, uintptr_t a, uintptr_t b, uintptr_t c)
{
    return adopt(original(a, b, c), a, false);
}

BP_INLINE uintptr_t allocate_array(entry_point *original, uintptr_t a, uintptr_t b, uintptr_t c)
{
    return adopt(original(a, b, c), a * b, false);
}

/* Text holds no pointer, so its size matters little. */
BP_INLINE uintptr_t copy_text(entry_point *original, uintptr_t a, uintptr_t b, uintptr_t c)
{
    return adopt(original(a, b, c), 0, false);
}

BP_INLINE uintptr_t align(entry_point *original, uintptr_t a, uintptr_t b, uintptr_t c)
{
    return adopt(original(a, b, c), a > b ? a : b, true);
}

BP_INLINE uintptr_t align_into(entry_point *original, uintptr_t place, uintptr_t b, uintptr_t c)
{
    uintptr_t error = original(place, b, c);
    if (!(int)error)
        adopt(bp_word_at(place), c, true);
    return error;
}

BP_INLINE uintptr_t release(entry_point *original, uintptr_t chunk, uintptr_t b, uintptr_t c)
{
    mark_chunk(chunk, false);
    return original(chunk, b, c);
}

BP_INLINE uintptr_t move(entry_point *original, uintptr_t old, uintptr_t size, uintptr_t c)
{
    bp_add(bp_tracker.moves_under_way, 1);
    uintptr_t chunk = adopt(release(original, old, size, c), size, true);
    if (!chunk && size)
        mark_chunk(old, true);
    bp_add(bp_tracker.moves_under_way, -1);
    return chunk;
}

/* clang-format off */
#define ENTRY_POINTS(X)                                                                            \
    X(malloc, allocate) X(calloc, allocate_array) X(mallocx, allocate) X(strdup, copy_text)               \
    X(strndup, copy_text) X(memalign, align) X(aligned_alloc, align)           \
    X(valloc, align) X(pvalloc, align) X(posix_memalign, align_into)                               \
    X(realloc, move) X(reallocarray, move) X(rallocx, move)                                        \
    X(free, release) X(dallocx, release) X(sdallocx, release) X(free_sized, release)               \
    X(free_aligned_sized, release)                                                                 \
    OPERATORS(X, _Znwm, _ZdlPv) OPERATORS(X, _Znam, _ZdaPv)
#define OPERATORS(X, new, delete)                                                                  \
    X(new, allocate) X(new##RKSt9nothrow_t, allocate) X(new##St11align_val_t, align)               \
    X(new##St11align_val_tRKSt9nothrow_t, align)                                                   \
    X(delete, release) X(delete##m, release) X(delete##RKSt9nothrow_t, release)                    \
    X(delete##St11align_val_t, release) X(delete##mSt11align_val_t, release)                       \
    X(delete##St11align_val_tRKSt9nothrow_t, release)
#define DEFINE_TRACKER(name, how)                                                                  \
    static uintptr_t original_##name;                                                              \
    static uintptr_t track_##name(uintptr_t a, uintptr_t b, uintptr_t c)                           \
    {                                                                                              \
        return how((entry_point *)original_##name, a, b, c);                                       \
    }
#define LIST_TRACKER(name, how) {#name, track_##name, &original_##name},

ENTRY_POINTS(DEFINE_TRACKER)

static const struct tracker {
    const char *name;
    entry_point *handler;
    uintptr_t *original;
} trackers[] = {ENTRY_POINTS(LIST_TRACKER)};
/* clang-format on */

static bool is_allocator_code(const void *address)
{
    static const struct link_map *first_malloc;
    if (!bp_peek(first_malloc))
        bp_poke(first_malloc, bp_definer_of("malloc", _r_debug.r_map));
    return first_malloc != bp_libc() && first_malloc == bp_link_map_at((uintptr_t)address);
}

static void mark_pages(uintptr_t start, size_t size, bool is_allocators)
{
    for (uintptr_t page = start; page < start + size; page += BP_SMALLEST_PAGE) {
        struct bp_tracked_region *region = region_of(page);
        if (region)
            region->sizes[page % BP_TRACKED_REGION / BP_SMALLEST_PAGE] =
                is_allocators ? UNUSED_PAGE : 0;
    }
}

BP_EXPORT void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    void *memory = BP_NEXT(mmap)(address, size, protection, flags, file, offset);
    if (memory == MAP_FAILED || !is_allocator_code(__builtin_return_address(0)))
        return memory;
    if (bp_peek(allocator))
        mark_pages((uintptr_t)memory, size, true);
    else
        bp_poke(was_used_unseen, true);
    return memory;
}

BP_EXPORT int munmap(void *address, size_t size)
{
    if (bp_peek(allocator) && is_allocator_code(__builtin_return_address(0)))
        mark_pages((uintptr_t)address, size, false);
    return BP_NEXT(munmap)(address, size);
}

void bp_tracker_prepare(void)
{
    extern void *__curbrk; /* null until the first sbrk */
    const struct link_map *first = bp_definer_of("malloc", _r_debug.r_map);
    usable_size = (size_t(*)(uintptr_t))bp_symbol_in(first, "malloc_usable_size").start;
    /* In the executable, the program's calls may have been inlined past the entry points. */
    if (was_used_unseen || __curbrk || first == bp_libc() || first == _r_debug.r_map ||
        !usable_size || bp_has_sanitizer())
        return;
    bp_tracker.regions = map_sparse(REGION_COUNT * sizeof(struct bp_tracked_region *));
    allocator = bp_tracker.regions ? first : NULL;
}

/* Chunks from an allocator's own names for its calls would be missed. */
static bool is_called_by_name(void)
{
    static const char *const names[] = {
        "mi_malloc",   "mi_zalloc", "mi_calloc", "mi_new", "mi_malloc_aligned",
        "mi_heap_new", "tc_malloc", "tc_calloc", "tc_new", "tc_memalign",
        "xallocx"};
    for (const struct link_map *module = _r_debug.r_map; module;
         module = bp_next_first_module(module))
        for (size_t i = 0; module != allocator && i < BP_LENGTH(names); i++)
            if (bp_module_imports(module, names[i]))
                return true;
    return false;
}

/* A module that was there from the start has them at the same place for every thread. */
static struct bp_range locals_of(const struct bp_loaded_module *module)
{
    char *locals = NULL;
    for (size_t i = 0; i < module->segment_count; i++) {
        if (module->segments[i].p_type == PT_TLS &&
            dlinfo((void *)module->link_map, RTLD_DI_TLS_DATA, &locals) == 0 && locals) {
            uintptr_t start = (uintptr_t)locals - (uintptr_t)__builtin_thread_pointer();
            return (struct bp_range){start, start + module->segments[i].p_memsz};
        }
    }
    return (struct bp_range){0};
}

void bp_tracker_start(void)
{
    struct bp_loaded_module *module = bp_module_of(allocator);
    struct bp_detour detours[BP_LENGTH(trackers)];
    if (!module || is_called_by_name())
        return;
    for (size_t i = 0; i < BP_LENGTH(trackers); i++)
        detours[i] = (struct bp_detour){bp_symbol_in(allocator, trackers[i].name),
                                        (void (*)(void))trackers[i].handler, trackers[i].original};
    bool is_complete = bp_code_detour(module, detours, BP_LENGTH(detours), bp_function_at).start;
    for (size_t i = 0; i < BP_LENGTH(detours); i++)
        is_complete &= !detours[i].function.start || *detours[i].resume;
    bp_tracker.locals = locals_of(module);
    bp_tracker.is_complete = is_complete;
}
