#include "preload/graph/signpost.h"
#include <string.h>

enum { MARK_SIZE = sizeof((struct bp_signpost){0}).mark };

/* A signpost holds addresses, so the loader has written to its page. */
void bp_each_signpost(struct bp_image *image, const char *mark,
                      void (*visit)(uintptr_t address, void *), void *argument)
{
    BP_EACH (const struct bp_region, region, image->regions) {
        if (!region->is_writable || region->is_anonymous ||
            !bp_image_module(image, region->range.start))
            continue;
        for (uintptr_t page = region->range.start; page < region->range.end;
             page += BP_SMALLEST_PAGE) {
            uintptr_t end = image->has_data(image, region, page) ? page + BP_SMALLEST_PAGE : page;
            for (uintptr_t at = page; at < end; at += MARK_SIZE)
                if (memcmp((const void *)(at + region->shift), mark, MARK_SIZE) == 0)
                    visit(at, argument);
        }
    }
}

static void keep_first(uintptr_t address, void *first)
{
    if (!*(uintptr_t *)first)
        *(uintptr_t *)first = address;
}

const struct bp_signpost *bp_find_profiler(struct bp_image *image)
{
    uintptr_t address = 0;
    bp_each_signpost(image, BP_SIGNPOST_MARK, keep_first, &address);
    struct bp_image_module *module = bp_image_module(image, address);
    if (!module)
        return NULL;
    module->role = BP_MODULE_PROFILER;
    return BP_IMAGE_AT(image, address, struct bp_signpost);
}

uint64_t bp_image_map_get(struct bp_image *image, const struct bp_map *map, uint64_t key)
{
    const struct bp_map *table = BP_IMAGE_AT(image, map, struct bp_map);
    for (uint64_t i = 0; table && table->mask && i <= table->mask; i++) {
        size_t index = (bp_map_home(key) + i) & table->mask;
        const struct bp_map_entry *entry = BP_IMAGE_AT(
            image, (uintptr_t)table->entries + index * sizeof *entry, struct bp_map_entry);
        if (!entry || !entry->key || entry->key == key)
            return entry && entry->key ? entry->value : 0;
    }
    return 0;
}
