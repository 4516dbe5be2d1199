#include "preload/host/placement.h"
#include "preload/arch/readable.h"
#include "preload/base/liberty.h"
#include "preload/host/symbols.h"
#include <string.h>
#include <sys/auxv.h>
#include <sys/single_threaded.h>

extern BP_HIDDEN const char __ehdr_start[];

enum { MOST_MODULES = 1 << 16, MOST_PASSES = 64, LINK_MAP_WORDS = 160, LARGEST_PRELOAD = 1 << 30 };

/* glibc's struct dl_find_object, which the headers of 2.34 lack. */
struct found_object {
    unsigned long long flags;
    struct bp_range extent;
    const struct link_map *link_map;
    uintptr_t unwind_table;
    unsigned long long reserved[7];
};
typedef int object_finder(uintptr_t address, struct found_object *found);

/* A link map's private part has the module's extent. Ours, which we know, shows where. */
static size_t extent_offset(void)
{
    static size_t offset;
    if (bp_peek(offset))
        return bp_peek(offset);
    const uintptr_t *word = (const void *)bp_own_link_map();
    for (size_t i = sizeof(struct link_map) / sizeof *word; i < LINK_MAP_WORDS; i++) {
        if (word[i] == (uintptr_t)__ehdr_start &&
            word[i + 1] - (uintptr_t)_DYNAMIC < LARGEST_PRELOAD) {
            bp_poke(offset, i * sizeof *word);
            break;
        }
    }
    return bp_peek(offset);
}

/* Another thread's dlclose may free a link map just as we reach it. What it holds is then anything,
 * so its memory is probed first, and it is believed only if it agrees with itself. */
static bool read_link_map(const struct link_map *module, bool may_vanish, struct bp_range *extent,
                          const struct link_map **next)
{
    size_t offset = extent_offset();
    if (may_vanish && ((uintptr_t)module % sizeof(uintptr_t) ||
                       !bp_is_readable((uintptr_t)module, offset + sizeof *extent)))
        return false;
    const struct bp_range *place = (const void *)((const char *)module + offset);
    *next = bp_load(module->l_next);
    *extent = (struct bp_range){bp_load(place->start), bp_load(place->end)};
    return extent->start < extent->end && bp_within(extent, (uintptr_t)bp_load(module->l_ld));
}

/* Gives a hash of the way that it took, or 0 if that led astray. */
static uintptr_t pass_over_modules(uintptr_t address, struct bp_placement *found)
{
    bool can_probe = !__libc_single_threaded && bp_may_count(), is_later = false;
    uintptr_t way = 0;
    const struct link_map *module = _r_debug.r_map, *next;
    for (int count = 0; module && count < MOST_MODULES; count++, module = next) {
        struct bp_range extent;
        if (!read_link_map(module, is_later && can_probe, &extent, &next))
            return 0;
        way = way * 33 + (uintptr_t)module;
        if (bp_within(&extent, address)) {
            *found = (struct bp_placement){.link_map = module, .extent = extent};
            break;
        }
        is_later = is_later || !bp_next_first_module(module);
    }
    return way | 1;
}

/* A pass that met a freed link map may have skipped modules, so it takes two alike. */
struct bp_placement bp_placement_search(uintptr_t address)
{
    uintptr_t earlier = 0;
    for (int pass = 0; pass < MOST_PASSES; pass++) {
        struct bp_placement found = {0};
        uintptr_t way = pass_over_modules(address, &found);
        if (way && way == earlier)
            return found;
        earlier = way;
    }
    return (struct bp_placement){0};
}

static int find_by_search(uintptr_t address, struct found_object *found)
{
    struct bp_placement placement = bp_placement_search(address);
    *found = (struct found_object){.extent = placement.extent, .link_map = placement.link_map};
    return placement.link_map ? 0 : -1;
}

/* Even a weak reference would make the loader insist on glibc 2.35. */
static object_finder *choose_finder(void)
{
    static const char name[] = "_dl_find_object";
    uintptr_t function = bp_symbol_in(bp_definer_of(name, _r_debug.r_map), name).start;
    return function ? (object_finder *)function : find_by_search;
}

struct bp_placement bp_placement_of(uintptr_t address)
{
    static object_finder *finder;
    if (bp_unlikely(!bp_peek(finder)))
        bp_poke(finder, choose_finder());
    struct found_object found;
    if (bp_peek(finder)(address, &found) != 0)
        return (struct bp_placement){0};
    return (struct bp_placement){found.link_map, found.extent, found.unwind_table};
}

const ElfW(Phdr) * bp_placement_segments(const struct bp_placement *placement, size_t *count)
{
    const ElfW(Ehdr) *header = (const void *)placement->extent.start;
    *count = 0;
    if (placement->link_map == _r_debug.r_map) {
        *count = getauxval(AT_PHNUM);
        return (const void *)getauxval(AT_PHDR);
    }
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
        return NULL;
    *count = header->e_phnum;
    return (const void *)((const char *)header + header->e_phoff);
}

uintptr_t bp_placement_unwind_table(const struct bp_placement *placement)
{
    if (placement->unwind_table)
        return placement->unwind_table;
    size_t count;
    const ElfW(Phdr) *segments = bp_placement_segments(placement, &count);
    for (size_t i = 0; i < count; i++)
        if (segments[i].p_type == PT_GNU_EH_FRAME)
            return placement->link_map->l_addr + segments[i].p_vaddr;
    return 0;
}
