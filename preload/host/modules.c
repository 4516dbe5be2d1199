#include "preload/host/modules.h"
#include "preload/base/liberty.h"
#include "preload/base/memory.h"
#include "preload/host/placement.h"
#include "preload/host/symbols.h"
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static struct bp_loaded_module *known, *spare;

/* Made absolute now, since the program may change folder. */
static void find_path(struct bp_loaded_module *module)
{
    const char *name = module->link_map->l_name;
    char *path = module->path;
    size_t size = sizeof module->path;
    if (!*name && getauxval(AT_BASE) && bp_may_do_anything() &&
        (readlink("/proc/self/exe", path, size - 1) > 0 ||
         readlink("/proc/thread-self/exe", path, size - 1) > 0)) /* the main thread has left */
        return;
    if (!*name)
        name = (const char *)getauxval(AT_EXECFN);
    bool relative = name[0] != '/' && module->extent.start != getauxval(AT_SYSINFO_EHDR);
    size_t used = relative && bp_may_do_anything() && getcwd(path, size) ? strlen(path) : 0;
    (void)snprintf(path + used, size - used, "%s%s", used ? "/" : "", name);
}

static void find_segments(struct bp_loaded_module *module)
{
    struct bp_placement placement = bp_placement_of((uintptr_t)module->link_map->l_ld);
    module->segments = bp_placement_segments(&placement, &module->segment_count);
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (!module->extent.start)
            module->extent.start = module->bias + segment->p_vaddr;
        module->extent.end = module->bias + segment->p_vaddr + segment->p_memsz;
    }
}

void bp_module_describe(const struct link_map *link_map, struct bp_loaded_module *module)
{
    *module = (struct bp_loaded_module){.link_map = link_map, .bias = link_map->l_addr};
    find_segments(module);
    find_path(module);
}

struct bp_loaded_module *bp_module_of(const struct link_map *link_map)
{
    if (!link_map)
        return NULL;
    for (struct bp_loaded_module *module = known; module; module = module->next)
        if (module->link_map == link_map && module->bias == link_map->l_addr)
            return module;
    struct bp_loaded_module *module = spare ? spare : bp_memory_keep(sizeof *module);
    if (!module)
        return NULL;
    spare = module->next;
    bp_module_describe(link_map, module);
    module->next = known;
    return known = module;
}

struct bp_loaded_module *bp_module_at(uintptr_t address)
{
    return bp_module_of(bp_link_map_at(address));
}

struct bp_loaded_module *bp_modules(void)
{
    return known;
}

bool bp_module_is_loaded(const struct bp_loaded_module *module)
{
    return bp_link_map_at(module->extent.start) == module->link_map;
}

void bp_module_forget(struct bp_loaded_module *module)
{
    struct bp_loaded_module **link = &known;
    while (*link != module)
        link = &(*link)->next;
    *link = module->next;
    module->next = spare;
    spare = module;
}
