/* The layouts are those of malloc/malloc.c and arena.c. */
#include "preload/graph/heaps.h"
#include "preload/graph/roots.h"

struct chunk {
    size_t previous_size, size_and_flags;
};

/* An arena starts with its lock, and up to glibc 2.42 with fast bins. This is the rest. */
struct arena {
    uintptr_t top, last_remainder, bins[254];
    unsigned bin_map[4];
    uintptr_t next, next_free;
    size_t attached_threads, system_memory, most_system_memory;
};

struct heap {
    uintptr_t arena, previous;
    size_t size, mapped_size;
};

enum {
    PREVIOUS_IN_USE = 1,
    IS_MAPPED = 2,
    SIZE_FLAGS = 7,
    HEADER = sizeof(struct chunk),
    SMALLEST_CHUNK = 2 * HEADER,
    FAST_BINS = 10,
    FAST_BINS_OFFSET = 16,
    LONGEST_HEAD = FAST_BINS_OFFSET + FAST_BINS * sizeof(uintptr_t),
    MOST_ARENAS = 1 << 12,
    MOST_HEAPS = 1 << 16,
    LINK_SHIFT = 12,
};

struct walk {
    struct bp_graph *graph;
    const struct bp_image_module *libc; /* NULL if it is linked in */
    uintptr_t main_arena;
    size_t head_size;       /* of an arena, before struct arena */
    size_t main_unfound;    /* bytes of the main arena that are yet to be found */
    uintptr_t end_of_found; /* the last piece or mapped chunk */
};

static size_t size_of(const struct chunk *chunk)
{
    return chunk->size_and_flags & ~(size_t)SIZE_FLAGS;
}

static const struct arena *arena_at(const struct walk *walk, uintptr_t address)
{
    return BP_IMAGE_AT(walk->graph->image, address + walk->head_size, struct arena);
}

static uintptr_t next_arena(const struct walk *walk, uintptr_t arena)
{
    uintptr_t next = arena_at(walk, arena)->next;
    return next == walk->main_arena ? 0 : next;
}

static bool is_ring(const struct walk *walk)
{
    uintptr_t arena = walk->main_arena;
    for (int count = 0; count < MOST_ARENAS && arena_at(walk, arena); count++)
        if ((arena = arena_at(walk, arena)->next) == walk->main_arena)
            return true;
    return false;
}

/* The last bin is never used, and an empty bin points to itself, as if it were a chunk. */
static bool may_be_arena(const struct arena *arena, uintptr_t address)
{
    enum { LAST = BP_LENGTH(arena->bins) - 2 };
    uintptr_t bin = address + offsetof(struct arena, bins[LAST]) - HEADER;
    return arena->bins[LAST] == bin && arena->bins[LAST + 1] == bin && arena->next;
}

static bool find_main_arena_in(struct walk *walk, const struct bp_region *region)
{
    for (uintptr_t at = region->range.start; at + sizeof(struct arena) <= region->range.end;
         at += sizeof at) {
        const struct arena *arena = BP_IMAGE_AT(walk->graph->image, at, struct arena);
        for (walk->head_size = sizeof at;
             arena && may_be_arena(arena, at) && walk->head_size <= LONGEST_HEAD;
             walk->head_size += sizeof at) {
            walk->main_arena = at - walk->head_size;
            if (is_ring(walk))
                return true;
        }
    }
    return false;
}

static bool is_libc_data(const struct walk *walk, const struct bp_region *region)
{
    const struct bp_image_module *module = bp_image_module(walk->graph->image, region->range.start);
    return region->is_writable && module && (!walk->libc || module == walk->libc);
}

/* It has no symbol. */
static struct walk find_main_arena(struct bp_graph *graph)
{
    struct walk walk = {.graph = graph};
    BP_EACH (const struct bp_image_module, module, graph->image->modules)
        if (module->role == BP_MODULE_LIBC && module->defines_malloc)
            walk.libc = module;
    BP_EACH (const struct bp_region, region, graph->image->regions)
        if (is_libc_data(&walk, region) && !region->is_anonymous &&
            find_main_arena_in(&walk, region))
            return walk;
    walk.main_arena = 0;
    return walk;
}

/* Chunks must lead exactly to `top`, or to the small ones that fence the end of a full piece.
 * Returns where the piece ends, or 0, with nothing added, if they do neither. */
static uintptr_t add_piece(struct bp_graph *graph, uintptr_t at, uintptr_t top)
{
    size_t nodes_before = graph->nodes.count;
    for (const struct chunk *chunk = bp_image_at(graph->image, at, HEADER); chunk;) {
        size_t size = size_of(chunk);
        if (at == top)
            return at + size;
        uintptr_t page_end = bp_round_up(at + 1, BP_SMALLEST_PAGE);
        if (size < SMALLEST_CHUNK && page_end - at <= (size_t)2 * SMALLEST_CHUNK)
            return page_end;
        if (size < SMALLEST_CHUNK || size % HEADER || size >> BP_MOST_ADDRESS_BITS)
            break;
        chunk = size < BP_SMALLEST_PAGE ? bp_image_bytes(graph->image, at + size, HEADER)
                                        : bp_image_at(graph->image, at + size, HEADER);
        if (chunk && chunk->size_and_flags & PREVIOUS_IN_USE)
            bp_graph_add(graph, at + HEADER, size - sizeof size, BP_NODE_CHUNK);
        __builtin_prefetch((const char *)((uintptr_t)chunk + BP_LOOK_AHEAD * size));
        at += size;
    }
    graph->nodes.count = nodes_before;
    return 0;
}

static bool add_heap(struct bp_graph *graph, uintptr_t first, struct bp_range extent, uintptr_t top)
{
    size_t nodes_before = graph->nodes.count;
    bool is_sound = add_piece(graph, bp_round_up(first, HEADER), top) == extent.end;
    if (is_sound)
        bp_roots_exclude(graph, extent);
    else
        graph->nodes.count = nodes_before;
    return is_sound;
}

/* It is one piece, unless brk was refused or huge pages were asked for. */
static void add_main_heap(struct walk *walk)
{
    const struct arena *arena = arena_at(walk, walk->main_arena);
    const struct chunk *top = BP_IMAGE_AT(walk->graph->image, arena->top, struct chunk);
    uintptr_t end = top ? arena->top + size_of(top) : 0, start = end - arena->system_memory;
    bool is_whole = top && add_heap(walk->graph, start, (struct bp_range){start, end}, arena->top);
    walk->main_unfound = is_whole ? 0 : arena->system_memory;
    /* Its bins point at free chunks, whose first word also ends the live chunk before. */
    bp_roots_exclude(
        walk->graph,
        (struct bp_range){walk->main_arena, walk->main_arena + walk->head_size + sizeof *arena});
}

/* Heaps are aligned to their greatest size, which depends on the size of a huge page. */
static uintptr_t heap_holding(struct bp_image *image, uintptr_t top, uintptr_t arena)
{
    for (uintptr_t alignment = 1 << 20; alignment <= (uintptr_t)1 << 32; alignment *= 2) {
        uintptr_t start = top & ~(alignment - 1);
        const struct heap *heap = BP_IMAGE_AT(image, start, struct heap);
        if (heap && heap->arena == arena && heap->size <= heap->mapped_size &&
            top - start < heap->size)
            return start;
    }
    return 0;
}

static bool add_thread_heaps(struct walk *walk, uintptr_t arena)
{
    struct bp_image *image = walk->graph->image;
    uintptr_t top = arena_at(walk, arena)->top, start = heap_holding(image, top, arena);
    size_t unfound = arena_at(walk, arena)->system_memory;
    for (int count = 0; start && count < MOST_HEAPS; count++, top = 0) {
        const struct heap *heap = BP_IMAGE_AT(image, start, struct heap);
        if (!heap || heap->arena != arena || heap->size > unfound)
            return false;
        uintptr_t first = heap->previous ? start + arena % BP_SMALLEST_PAGE
                                         : arena + walk->head_size + sizeof(struct arena);
        if (!add_heap(walk->graph, first, (struct bp_range){start, start + heap->size}, top))
            return false;
        unfound -= heap->size;
        start = heap->previous;
    }
    return !unfound;
}

/* A large chunk has a mapping to itself. Its node includes the header, in case this is really the
 * program's own mapping, which it would know by its start. */
static void add_if_mapped(struct bp_part page, const struct bp_region *region, void *argument)
{
    struct walk *walk = argument;
    uintptr_t start = page.range.start, end = 0;
    const struct chunk *chunk = (const void *)(start + page.shift);
    if (!region->is_anonymous || !region->is_writable || start % BP_SMALLEST_PAGE ||
        start < walk->end_of_found || page.range.end - start < HEADER ||
        chunk->previous_size >= HEADER || !size_of(chunk) ||
        size_of(chunk) > region->range.end - start)
        return;
    size_t flags = chunk->size_and_flags & SIZE_FLAGS,
           size = bp_round_up(size_of(chunk), BP_SMALLEST_PAGE);
    if (flags == IS_MAPPED && !region->is_brk && size - size_of(chunk) <= HEADER) {
        end = start + size;
        bp_graph_add(walk->graph, start, size, BP_NODE_CHUNK);
    } else if (flags == PREVIOUS_IN_USE && walk->main_unfound) {
        end = add_piece(walk->graph, start, arena_at(walk, walk->main_arena)->top);
        walk->main_unfound -= end ? end - start : 0;
    }
    if (end)
        bp_roots_exclude(walk->graph, (struct bp_range){start, walk->end_of_found = end});
}

static bool has_locked_arena(const struct walk *walk)
{
    for (uintptr_t arena = walk->main_arena; arena; arena = next_arena(walk, arena))
        if ((uint32_t)bp_image_word(walk->graph->image, arena))
            return true;
    return false;
}

/* realloc may know the chunk that it has just filled only by its header. */
static void keep_chunks_in_hand(struct bp_image *image, const struct bp_image_thread *thread)
{
    const struct bp_registers *frames = bp_image_frames(image, thread), *frame = frames;
    for (; frame < frames + thread->frame_count - 1 &&
           bp_image_is_in(image, BP_MODULE_LIBC, frame->value[BP_REGISTER_PC]);
         frame++)
        for (unsigned i = 0; i < BP_REGISTER_COUNT; i++)
            BP_IMAGE_ADD(image, kept_words,
                         (struct bp_kept_word){frame->value[i] + HEADER, BP_STEP_REGISTER});
    uintptr_t start = frames->value[BP_REGISTER_SP];
    for (uintptr_t at = start; at < frame->value[BP_REGISTER_SP] && at - start < BP_SMALLEST_PAGE;
         at += sizeof at)
        BP_IMAGE_ADD(image, kept_words,
                     (struct bp_kept_word){bp_image_word(image, at) + HEADER, BP_STEP_REGISTER});
}

enum bp_heap_state bp_add_glibc_heap(struct bp_graph *graph, bool may_wait)
{
    struct walk walk = find_main_arena(graph);
    if (!walk.main_arena)
        return BP_HEAP_UNKNOWN;
    bool is_busy = has_locked_arena(&walk);
    if (is_busy && may_wait)
        return BP_HEAP_BUSY;
    BP_EACH (const struct bp_image_thread, thread, graph->image->threads)
        if (is_busy && !thread->is_asleep)
            keep_chunks_in_hand(graph->image, thread);
    bool is_sound = true;
    add_main_heap(&walk);
    for (uintptr_t arena = walk.main_arena; (arena = next_arena(&walk, arena));)
        is_sound &= add_thread_heaps(&walk, arena);
    bp_roots_each(graph, add_if_mapped, &walk);
    return is_sound && !walk.main_unfound ? BP_HEAP_READ : BP_HEAP_UNKNOWN;
}

static struct bp_node *chunk_at(const struct bp_graph *graph, uintptr_t start)
{
    struct bp_node *node = bp_graph_node_at(graph, start);
    return node && node->kind == BP_NODE_CHUNK ? node : NULL;
}

static uintptr_t follow(const struct bp_graph *graph, const struct bp_node *node)
{
    return bp_node_word(graph, node, 0) ^ node->start >> LINK_SHIFT;
}

static bool has_bin_size(const struct bp_node *node, size_t bin)
{
    return node->size + sizeof(size_t) == SMALLEST_CHUNK + bin * HEADER;
}

static void drop_fast_bin(struct bp_graph *graph, uintptr_t arena, size_t bin)
{
    uintptr_t first = bp_image_word(graph->image, arena + FAST_BINS_OFFSET + bin * sizeof first);
    for (struct bp_node *node = chunk_at(graph, first + HEADER); node && has_bin_size(node, bin);
         node = chunk_at(graph, follow(graph, node) + HEADER))
        node->kind = BP_NODE_FREED;
}

/* A thread's cache is known only by its looks, so a list must be right to the very end. Each chunk
 * in one has the same random key. Large bins, from glibc 2.42 on, mix sizes. */
static void drop_cache_bin(struct bp_graph *graph, uintptr_t first, size_t bin)
{
    enum { SMALL_BINS = 64 };
    struct bp_node *node = chunk_at(graph, first);
    uintptr_t key = node ? bp_node_word(graph, node, sizeof key) : 0, next = first;
    for (size_t count = 0; node && count <= UINT16_MAX; count++, node = chunk_at(graph, next)) {
        if ((bin < SMALL_BINS && !has_bin_size(node, bin)) ||
            bp_node_word(graph, node, sizeof key) != key)
            return;
        next = follow(graph, node);
    }
    for (node = next || !key ? NULL : chunk_at(graph, first); node;
         node = chunk_at(graph, follow(graph, node)))
        node->kind = BP_NODE_FREED;
}

/* A cache has a 16-bit count for each bin, and then each bin's first chunk. */
static void drop_if_cache(struct bp_graph *graph, const struct bp_node *node, size_t bins)
{
    size_t firsts = bins * sizeof(uint16_t), size = firsts + bins * sizeof(uintptr_t);
    for (size_t bin = 0; node->size - size <= HEADER && bin < bins; bin++)
        drop_cache_bin(graph, bp_node_word(graph, node, firsts + bin * sizeof(uintptr_t)), bin);
}

void bp_drop_glibc_caches(struct bp_graph *graph)
{
    enum { BINS_BEFORE_2_42 = 64, BINS = 76 };
    struct walk walk = find_main_arena(graph);
    for (uintptr_t arena = walk.main_arena; arena; arena = next_arena(&walk, arena))
        for (size_t bin = 0; walk.head_size == LONGEST_HEAD && bin < FAST_BINS; bin++)
            drop_fast_bin(graph, arena, bin);
    BP_EACH (const struct bp_node, node, graph->nodes) {
        if (node->kind == BP_NODE_CHUNK) {
            drop_if_cache(graph, node, BINS_BEFORE_2_42);
            drop_if_cache(graph, node, BINS);
        }
    }
}
