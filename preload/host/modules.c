#include "preload/host/modules.h"
#include "preload/base/liberty.h"
#include "preload/base/memory.h"
#include "preload/host/symbols.h"
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static struct bp_module *known, *spare;

/* Made absolute now, since the program may change folder. */
static void find_path(struct bp_module *module)
{
    const char *name = module->link_map->l_name;
    char *path = module->path;
    size_t size = sizeof module->path;
    if (!*name && getauxval(AT_BASE) && bp_may_do_anything() &&
        readlink("/proc/thread-self/exe", path, size - 1) > 0)
        return;
    if (!*name)
        name = (const char *)getauxval(AT_EXECFN);
    bool relative = name[0] != '/' && module->extent.start != getauxval(AT_SYSINFO_EHDR);
    size_t used = relative && bp_may_do_anything() && getcwd(path, size) ? strlen(path) : 0;
    (void)snprintf(path + used, size - used, "%s%s", used ? "/" : "", name);
}

static void find_segments(struct bp_module *module)
{
    struct dl_find_object found;
    if (module->link_map == _r_debug.r_map) {
        module->segments = (const void *)getauxval(AT_PHDR);
        module->segment_count = getauxval(AT_PHNUM);
    } else if (_dl_find_object(module->link_map->l_ld, &found) == 0) {
        const ElfW(Ehdr) *header = found.dlfo_map_start;
        if (memcmp(header->e_ident, ELFMAG, SELFMAG) == 0) {
            module->segments = (const void *)((const char *)header + header->e_phoff);
            module->segment_count = header->e_phnum;
        }
    }
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (!module->extent.start)
            module->extent.start = module->bias + segment->p_vaddr;
        module->extent.end = module->bias + segment->p_vaddr + segment->p_memsz;
    }
}

void bp_module_describe(const struct link_map *link_map, struct bp_module *module)
{
    *module = (struct bp_module){.link_map = link_map, .bias = link_map->l_addr};
    find_segments(module);
    find_path(module);
}

struct bp_module *bp_module_of(const struct link_map *link_map)
{
    if (!link_map)
        return NULL;
    for (struct bp_module *module = known; module; module = module->next)
        if (module->link_map == link_map && module->bias == link_map->l_addr)
            return module;
    struct bp_module *module = spare ? spare : bp_memory_keep(sizeof *module);
    if (!module)
        return NULL;
    spare = module->next;
    bp_module_describe(link_map, module);
    module->next = known;
    return known = module;
}

struct bp_module *bp_module_at(uintptr_t address)
{
    return bp_module_of(bp_link_map_at(address));
}

struct bp_module *bp_modules(void)
{
    return known;
}

bool bp_module_is_loaded(const struct bp_module *module)
{
    return bp_link_map_at(module->extent.start) == module->link_map;
}

void bp_module_forget(struct bp_module *module)
{
    struct bp_module **link = &known;
    while (*link != module)
        link = &(*link)->next;
    *link = module->next;
    module->next = spare;
    spare = module;
}

struct bp_range bp_segment_contents(const struct bp_module *module, size_t index, unsigned flags)
{
    const ElfW(Phdr) *segment = &module->segments[index];
    uintptr_t start = module->bias + segment->p_vaddr;
    bool wanted = segment->p_type == PT_LOAD && (segment->p_flags & flags) == flags;
    return (struct bp_range){start, start + (wanted ? segment->p_filesz : 0)};
}

/* Only where addresses are fixed can one be stored without a relocation, in read-only data. That
 * has a segment to itself, unless an old linker put it with the code. */
struct bp_range bp_segment_addresses(const struct bp_module *module, size_t index)
{
    const ElfW(Phdr) *segment = &module->segments[index];
    bool is_only_code = segment->p_flags & PF_X && segment->p_offset;
    return bp_segment_contents(module, index, module->bias || is_only_code ? PF_R | PF_W : PF_R);
}

struct bp_range bp_segment_around(const struct bp_module *module, uintptr_t address, unsigned flags)
{
    for (size_t i = 0; module && i < module->segment_count; i++) {
        struct bp_range contents = bp_segment_contents(module, i, flags);
        if (bp_within(&contents, address))
            return contents;
    }
    return (struct bp_range){0};
}

bool bp_module_holds(const struct bp_module *module, uintptr_t address, unsigned flags)
{
    return bp_segment_around(module, address, flags).start != 0;
}

struct bp_range bp_module_build_id(const struct bp_module *module)
{
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        uintptr_t at = module->bias + segment->p_vaddr, end = at + segment->p_filesz;
        size_t alignment = segment->p_align == 8 ? 8 : 4;
        if (segment->p_type != PT_NOTE || !bp_module_holds(module, at, PF_R))
            continue;
        while (at + sizeof(ElfW(Nhdr)) <= end) {
            const ElfW(Nhdr) *note = (const void *)at;
            uintptr_t text = bp_round_up(at + sizeof *note + note->n_namesz, alignment);
            if (note->n_type == NT_GNU_BUILD_ID && text + note->n_descsz <= end &&
                note->n_namesz == sizeof ELF_NOTE_GNU &&
                !strcmp((const char *)(note + 1), ELF_NOTE_GNU))
                return (struct bp_range){text, text + note->n_descsz};
            at = bp_round_up(text + note->n_descsz, alignment);
        }
    }
    return (struct bp_range){0};
}
