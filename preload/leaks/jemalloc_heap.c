#include "preload/leaks/jemalloc_heap.h"
#include "preload/arch/code.h"
#include "preload/host/modules.h"
#include "preload/host/symbols.h"
#include "preload/leaks/graph.h"
#include "preload/leaks/roots.h"
#include "preload/stacks/unwinder.h"
#include <sys/mman.h>

enum {
    REGION_BITS = 28,
    REGION = 1 << REGION_BITS,
    REGION_COUNT = 1 << (BP_ADDRESS_BITS - REGION_BITS),
    GRAIN = 8,
    WORD_BITS = 64
};

/* Made when jemalloc first maps memory in a region. */
struct region {
    uint8_t is_allocators[REGION / BP_PAGE];
    uint64_t chunk_starts[REGION / GRAIN / WORD_BITS];
};

static struct region **regions; /* REGION_COUNT of them, once there is an allocator */
static const struct link_map *allocator;
static bool is_tracked, is_incomplete;
static uint32_t moves_under_way;

static void mark_chunk(uintptr_t chunk, bool is_live)
{
    struct region *region = bp_load(regions[chunk >> REGION_BITS & (REGION_COUNT - 1)]);
    if (!region)
        return;
    size_t grain = chunk % REGION / GRAIN;
    uint64_t *word = &region->chunk_starts[grain / WORD_BITS], bit = UINT64_C(1)
                                                                     << grain % WORD_BITS;
    if (is_live)
        __atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
    else
        __atomic_fetch_and(word, ~bit, __ATOMIC_RELAXED);
}

typedef uintptr_t entry_point(uintptr_t, uintptr_t, uintptr_t);

BP_INLINE uintptr_t allocate(entry_point *original, uintptr_t a, uintptr_t b, uintptr_t c)
{
    uintptr_t chunk = original(a, b, c);
    mark_chunk(chunk, true);
    return chunk;
}

BP_INLINE uintptr_t allocate_into(entry_point *original, uintptr_t place, uintptr_t b, uintptr_t c)
{
    uintptr_t error = original(place, b, c);
    if (!(int)error)
        mark_chunk(bp_word_at(place), true);
    return error;
}

BP_INLINE uintptr_t release(entry_point *original, uintptr_t chunk, uintptr_t b, uintptr_t c)
{
    mark_chunk(chunk, false);
    return original(chunk, b, c);
}

BP_INLINE uintptr_t move(entry_point *original, uintptr_t old, uintptr_t size, uintptr_t c)
{
    bp_add(moves_under_way, 1);
    uintptr_t chunk = release(original, old, size, c);
    mark_chunk(chunk || !size ? chunk : old, true);
    bp_add(moves_under_way, -1);
    return chunk;
}

/* clang-format off */
#define ENTRY_POINTS(X)                                                                            \
    X(malloc, allocate) X(calloc, allocate) X(memalign, allocate) X(aligned_alloc, allocate)       \
    X(valloc, allocate) X(pvalloc, allocate) X(mallocx, allocate) X(posix_memalign, allocate_into) \
    X(realloc, move) X(rallocx, move)                                                              \
    X(free, release) X(dallocx, release) X(sdallocx, release) X(free_sized, release)               \
    X(free_aligned_sized, release)                                                                 \
    OPERATORS(X, _Znwm, _ZdlPv) OPERATORS(X, _Znam, _ZdaPv)
#define OPERATORS(X, new, delete)                                                                  \
    X(new, allocate) X(new##RKSt9nothrow_t, allocate) X(new##St11align_val_t, allocate)            \
    X(new##St11align_val_tRKSt9nothrow_t, allocate)                                                \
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

static void *map_sparse(size_t size)
{
    void *memory = BP_NEXT(mmap)(NULL, size, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

static struct region *make_region(uintptr_t address)
{
    struct region **place = &regions[address >> REGION_BITS], *winner = NULL;
    if (bp_load(*place))
        return *place;
    struct region *region = map_sparse(sizeof *region);
    if (!region)
        return NULL;
    if (bp_replace(*place, winner, region))
        return region;
    BP_NEXT(munmap)(region, sizeof *region);
    return winner;
}

static void mark_pages(uintptr_t start, size_t size, bool is_allocators)
{
    for (uintptr_t page = start; page < start + size && !(page >> BP_ADDRESS_BITS);
         page += BP_PAGE) {
        struct region *region = make_region(page);
        if (region)
            region->is_allocators[page % REGION / BP_PAGE] = is_allocators;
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
        bp_poke(is_incomplete, true);
    return memory;
}

BP_EXPORT int munmap(void *address, size_t size)
{
    if (bp_peek(allocator) && is_allocator_code(__builtin_return_address(0)))
        mark_pages((uintptr_t)address, size, false);
    return BP_NEXT(munmap)(address, size);
}

void bp_jemalloc_heap_prepare(void)
{
    const struct link_map *first = bp_definer_of("malloc", _r_debug.r_map);
    /* In the executable, the program's calls may have been inlined past the entry points. */
    if (is_incomplete || first == _r_debug.r_map || !bp_symbol_in(first, "mallctl").start)
        return;
    regions = map_sparse(REGION_COUNT * sizeof(struct region *));
    allocator = regions ? first : NULL;
}

void bp_jemalloc_heap_track(void)
{
    struct bp_loaded_module *module = bp_module_of(allocator);
    struct bp_detour detours[BP_LENGTH(trackers)];
    if (!module)
        return;
    for (size_t i = 0; i < BP_LENGTH(trackers); i++)
        detours[i] = (struct bp_detour){bp_symbol_in(allocator, trackers[i].name),
                                        (void (*)(void))trackers[i].handler, trackers[i].original};
    is_tracked = bp_code_detour(module, detours, BP_LENGTH(detours), bp_function_at).start;
    for (size_t i = 0; i < BP_LENGTH(detours); i++)
        is_tracked &= !detours[i].function.start || *detours[i].resume;
}

bool bp_jemalloc_heap_is_busy(void)
{
    return bp_peek(moves_under_way) != 0;
}

static void add_page(const struct region *region, uintptr_t page, size_t (*size_of)(uintptr_t))
{
    const uint64_t *words = &region->chunk_starts[page % REGION / GRAIN / WORD_BITS];
    for (size_t word = 0; word < BP_PAGE / GRAIN / WORD_BITS; word++) {
        for (uint64_t bits = words[word]; bits; bits &= bits - 1) {
            uintptr_t chunk = page + (word * WORD_BITS + (size_t)__builtin_ctzll(bits)) * GRAIN;
            bp_graph_add(chunk, size_of(chunk), BP_NODE_CHUNK);
        }
    }
}

static void add_mapping(struct bp_range range, size_t (*size_of)(uintptr_t))
{
    uintptr_t run = range.start;
    for (uintptr_t page = range.start; page <= range.end; page += BP_PAGE) {
        const struct region *region = page < range.end ? regions[page >> REGION_BITS] : NULL;
        if (region && region->is_allocators[page % REGION / BP_PAGE]) {
            add_page(region, page, size_of);
            continue;
        }
        if (run < page)
            bp_roots_exclude((struct bp_range){run, page});
        run = page + BP_PAGE;
    }
}

bool bp_jemalloc_heap_add_chunks(void)
{
    size_t (*size_of)(uintptr_t) =
        (size_t(*)(uintptr_t))bp_symbol_in(allocator, "malloc_usable_size").start;
    if (!is_tracked || !size_of || bp_jemalloc_heap_is_busy())
        return false;
    const struct bp_mapping *mappings = bp_roots_mappings()->items;
    for (size_t i = 0; i < bp_roots_mappings()->count; i++)
        if (mappings[i].is_anonymous)
            add_mapping(mappings[i].range, size_of);
    return true;
}
