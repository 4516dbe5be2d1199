#include "preload/leaks/glibc_heap.h"
#include "preload/arch/readable.h"
#include "preload/host/modules.h"
#include "preload/host/symbols.h"
#include "preload/leaks/graph.h"
#include "preload/leaks/roots.h"

/* The layouts are those of malloc/malloc.c and arena.c. */
struct chunk {
    size_t previous_size, size_and_flags;
    uintptr_t link, back_link;
};

enum { FAST_BINS = 10, CACHE_BINS = 64 };

struct thread_cache {
    uint16_t counts[CACHE_BINS];
    uintptr_t firsts[CACHE_BINS];
};

struct arena {
    int lock, flags, has_fast_chunks;
    const struct chunk *fast_bins[FAST_BINS], *top, *last_remainder, *bins[254];
    unsigned bin_map[4];
    const struct arena *next, *next_free;
    size_t attached_threads, system_memory, most_system_memory;
};

struct heap {
    const struct arena *arena;
    const struct heap *previous;
    size_t size, mapped_size;
};

enum {
    PREVIOUS_IN_USE = 1,
    IS_MAPPED = 2,
    SIZE_FLAGS = 7,
    HEADER = offsetof(struct chunk, link),
    SMALLEST_CHUNK = sizeof(struct chunk),
    HEAP_ALIGNMENT = 64 << 20,
    MOST_ARENAS = 1 << 16,
    LINK_SHIFT = 12,
};

static const struct arena *main_arena;
static uintptr_t end_of_mapped_chunk;

static size_t size_of(const struct chunk *chunk)
{
    return chunk->size_and_flags & ~(size_t)SIZE_FLAGS;
}

static bool is_ring(const struct arena *first)
{
    const struct arena *arena = first;
    for (int count = 0; count < MOST_ARENAS && bp_is_readable((uintptr_t)arena, sizeof *arena);
         count++)
        if ((arena = arena->next) == first)
            return true;
    return false;
}

/* It has no symbol. It is the structure in libc's data whose top chunk lies in the brk area. */
static const struct arena *find_main_arena(void)
{
    const struct bp_loaded_module *libc = bp_module_of(bp_libc());
    const struct bp_mapping *mappings = bp_roots_mappings()->items;
    struct bp_range brk = {0};
    for (size_t i = 0; i < bp_roots_mappings()->count; i++)
        if (mappings[i].is_brk)
            brk = (struct bp_range){brk.start ? brk.start : mappings[i].range.start,
                                    mappings[i].range.end};
    for (size_t i = 0; libc && i < libc->segment_count; i++) {
        struct bp_range data = bp_segment_contents(libc, i, PF_R | PF_W);
        for (uintptr_t at = bp_round_up(data.start, sizeof at);
             at + sizeof(struct arena) <= data.end; at += sizeof at) {
            const struct arena *arena = (const void *)at;
            if (bp_within(&brk, (uintptr_t)arena->top) &&
                arena->system_memory <= brk.end - brk.start && is_ring(arena))
                return arena;
        }
    }
    return NULL;
}

static const struct arena *next_arena(const struct arena *arena)
{
    return arena->next == main_arena ? NULL : arena->next;
}

bool bp_glibc_heap_is_busy(void)
{
    main_arena = find_main_arena();
    for (const struct arena *arena = main_arena; arena; arena = next_arena(arena))
        if (arena->lock)
            return true;
    return false;
}

/* The chunks must lead exactly to `top`, or in a full heap to the small ones that fence its end. */
static bool add_heap(uintptr_t at, struct bp_range extent, const struct chunk *top)
{
    size_t nodes_before = bp_graph.nodes.count;
    bool is_sound = bp_is_readable(at, HEADER);
    for (const struct chunk *chunk; is_sound && (chunk = (const void *)at) != top;) {
        size_t size = size_of(chunk);
        if (!top && size < SMALLEST_CHUNK && extent.end - at <= (size_t)2 * SMALLEST_CHUNK)
            break;
        const struct chunk *next = (const void *)(at + size);
        is_sound = size >= SMALLEST_CHUNK && size % HEADER == 0 &&
                   size <= extent.end - at - HEADER &&
                   ((at + size) / BP_PAGE == at / BP_PAGE || bp_page_is_readable(at + size));
        if (is_sound && next->size_and_flags & PREVIOUS_IN_USE)
            bp_graph_add(at + HEADER, size - sizeof chunk->size_and_flags, BP_NODE_CHUNK);
        at += size;
    }
    if (is_sound)
        bp_roots_exclude(extent);
    else
        bp_graph.nodes.count = nodes_before;
    return is_sound;
}

static bool add_main_heap(void)
{
    uintptr_t end = (uintptr_t)main_arena->top + size_of(main_arena->top);
    uintptr_t start = end - main_arena->system_memory;
    /* Its bins point at free chunks, whose first word also ends the live chunk before. */
    bp_roots_exclude((struct bp_range){(uintptr_t)main_arena, (uintptr_t)(main_arena + 1)});
    return add_heap(bp_round_up(start, HEADER), (struct bp_range){start, end}, main_arena->top);
}

static bool add_thread_heaps(const struct arena *arena)
{
    size_t heap_header = (uintptr_t)arena % HEAP_ALIGNMENT;
    const struct heap *heap =
        (const void *)((uintptr_t)arena->top & ~(uintptr_t)(HEAP_ALIGNMENT - 1));
    bool is_sound = true;
    for (const struct chunk *top = arena->top; heap; heap = heap->previous, top = NULL) {
        if (!bp_is_readable((uintptr_t)heap, sizeof *heap) || heap->arena != arena ||
            heap->size > HEAP_ALIGNMENT)
            return false;
        uintptr_t first = heap->previous ? (uintptr_t)heap + heap_header : (uintptr_t)(arena + 1);
        is_sound &= add_heap(bp_round_up(first, HEADER),
                             (struct bp_range){(uintptr_t)heap, (uintptr_t)heap + heap->size}, top);
    }
    return is_sound;
}

/* A large chunk has a mapping to itself. The node includes the header, in case this is really the
 * program's own mapping, which it would know by its start. */
static void add_if_mapped_chunk(struct bp_range page, const struct bp_mapping *mapping)
{
    const struct chunk *chunk = (const void *)page.start;
    if (!mapping->is_anonymous || !mapping->is_writable || mapping->is_brk ||
        page.start % BP_PAGE || page.start < end_of_mapped_chunk || chunk->previous_size ||
        chunk->size_and_flags % BP_PAGE != IS_MAPPED || !size_of(chunk) ||
        size_of(chunk) > mapping->range.end - page.start)
        return;
    end_of_mapped_chunk = page.start + size_of(chunk);
    bp_graph_add(page.start, size_of(chunk), BP_NODE_CHUNK);
    bp_roots_exclude((struct bp_range){page.start, end_of_mapped_chunk});
}

bool bp_glibc_heap_add_chunks(void)
{
    bool is_sound = (main_arena = find_main_arena()) != NULL;
    for (const struct arena *arena = main_arena; arena; arena = next_arena(arena))
        is_sound &=
            !arena->lock && (arena == main_arena ? add_main_heap() : add_thread_heaps(arena));
    end_of_mapped_chunk = 0;
    return bp_roots_each(add_if_mapped_chunk) && is_sound;
}

static struct bp_node *chunk_at(uintptr_t start, size_t bin)
{
    uint32_t index = bp_graph_find(start);
    struct bp_node *node = index == BP_NO_NODE ? NULL : bp_node(index);
    bool fits = node && node->kind == BP_NODE_CHUNK && node->start == start &&
                node->size + sizeof(size_t) == SMALLEST_CHUNK + bin * HEADER;
    return fits ? node : NULL;
}

static uintptr_t follow(uintptr_t link)
{
    return bp_word_at(link) ^ link >> LINK_SHIFT;
}

/* A thread's cache is known only by its looks, so its list must be right to the very end. */
static void drop_cache_bin(const struct thread_cache *cache, size_t bin)
{
    uintptr_t chunk = cache->firsts[bin];
    for (size_t count = 0; count <= cache->counts[bin] && chunk_at(chunk, bin); count++)
        chunk = follow(chunk);
    if (chunk)
        return;
    for (struct bp_node *node = chunk_at(cache->firsts[bin], bin); node;
         node = chunk_at(follow(node->start), bin))
        node->kind = BP_NODE_FREED;
}

static void drop_fast_bin(const struct arena *arena, size_t bin)
{
    for (struct bp_node *node = chunk_at((uintptr_t)arena->fast_bins[bin] + HEADER, bin); node;
         node = chunk_at(follow(node->start) + HEADER, bin))
        node->kind = BP_NODE_FREED;
}

void bp_glibc_heap_drop_cached_chunks(void)
{
    for (const struct arena *arena = main_arena; arena; arena = next_arena(arena))
        for (size_t bin = 0; !arena->lock && bin < FAST_BINS; bin++)
            drop_fast_bin(arena, bin);
    for (uint32_t index = 0; main_arena && index < bp_graph.nodes.count; index++) {
        const struct bp_node *node = bp_node(index);
        bool may_be_cache = node->kind == BP_NODE_CHUNK &&
                            node->size == sizeof(struct thread_cache) + sizeof(size_t);
        for (size_t bin = 0; may_be_cache && bin < CACHE_BINS; bin++)
            drop_cache_bin((const void *)node->start, bin);
    }
}
