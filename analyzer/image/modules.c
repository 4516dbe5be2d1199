#include "analyzer/image/modules.h"

#include "analyzer/symbols/elf_file.h"
#include "preload/common/module.h"

#include <string.h>

struct segments {
    const Elf64_Phdr *items;
    size_t count;
};

static struct segments segments_at(struct bp_image *image, uintptr_t start)
{
    const Elf64_Ehdr *header = BP_IMAGE_AT(image, start, Elf64_Ehdr);
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff % _Alignof(Elf64_Phdr))
        return (struct segments){0};
    const Elf64_Phdr *items =
        bp_image_bytes(image, start + header->e_phoff, header->e_phnum * sizeof *items);
    return (struct segments){items, items ? header->e_phnum : 0};
}

const Elf64_Phdr *bp_module_segment(struct bp_image *image, const struct bp_image_module *module,
                                    unsigned type)
{
    struct segments segments = segments_at(image, module->extent.start);
    for (size_t i = 0; i < segments.count; i++) {
        if (segments.items[i].p_type == type)
            return &segments.items[i];
    }
    return NULL;
}

struct symbol_search {
    struct bp_outside_image *outside;
    bool defines_malloc, has_glibc_malloc;
};

static void note_symbol(const char *name, const GElf_Sym *symbol, void *context)
{
    struct symbol_search *search = context;
    search->outside->has_runtime |= strcmp(name, "_Block_copy") == 0;
    search->defines_malloc |= symbol->st_shndx != SHN_UNDEF && strcmp(name, "malloc") == 0 &&
                              GELF_ST_BIND(symbol->st_info) != STB_LOCAL;
    search->has_glibc_malloc |= strcmp(name, "_int_malloc") == 0;
}

/* A static program has no dynamic symbols. */
static bool defines_malloc(struct bp_outside_image *outside, const struct bp_mapped_file *file,
                           bool is_program)
{
    struct stat status;
    Elf *elf = file && file->own_path ? bp_elf_open(file->own_path, &status) : NULL;
    struct symbol_search search = {.outside = outside};
    if (elf)
        bp_elf_visit_symbols(elf, SHT_DYNSYM, note_symbol, &search);
    if (elf && is_program)
        bp_elf_visit_symbols(elf, SHT_SYMTAB, note_symbol, &search);
    elf_end(elf);
    return search.defines_malloc && !search.has_glibc_malloc;
}

/* A core file may have left the code out, and with it the knowledge that it is code. A library that
 * a program has mapped only to read it has no writable part. */
static bool place_module(struct bp_image *image, uintptr_t start, struct bp_image_module *module)
{
    struct segments segments = segments_at(image, start);
    for (const Elf64_Phdr *at = segments.items; at && at < segments.items + segments.count; at++) {
        if (at->p_type != PT_LOAD || !at->p_memsz)
            continue;
        if (!module->extent.end)
            module->bias = start - (at->p_vaddr - at->p_offset);
        module->extent = (struct bp_range){start, module->bias + at->p_vaddr + at->p_memsz};
        struct bp_region *region =
            (struct bp_region *)bp_image_region(image, module->extent.end - 1);
        if (!region || module->extent.end <= start)
            return false;
        region->is_executable |= (at->p_flags & PF_X) != 0;
    }
    const struct bp_region *last = bp_image_region(image, module->extent.end - 1);
    return last && (last->is_writable || last->is_anonymous || last->range.start != start);
}

static void add_module(struct bp_outside_image *outside, uintptr_t start,
                       const struct bp_mapped_file *file)
{
    struct bp_image_module module = {.path = file ? file->path : "linux-vdso.so.1",
                                     .source = (void *)file};
    if (bp_image_module(&outside->image, start) || !place_module(&outside->image, start, &module))
        return;
    module.defines_malloc =
        defines_malloc(outside, file, bp_within(&module.extent, outside->entry_point));
    bp_image_add_module(&outside->image, module);
    bp_array_sort_by_address(&outside->image.modules, sizeof module);
}

void bp_find_modules(struct bp_outside_image *outside)
{
    for (guint i = 0; i < outside->files->len; i++) {
        const struct bp_mapped_file *file =
            &g_array_index(outside->files, struct bp_mapped_file, i);
        if (!file->offset)
            add_module(outside, file->range.start, file);
    }
    BP_EACH (const struct bp_region, region, outside->image.regions) {
        if (region->is_anonymous && region->is_executable && !region->is_writable)
            add_module(outside, region->range.start, NULL);
    }
}

void bp_describe_module(struct bp_image *image, const struct bp_image_module *module,
                        struct bp_module_record *record)
{
    const struct bp_mapped_file *file = module->source;
    struct stat status;
    if (file && file->own_path && stat(file->own_path, &status) == 0) {
        record->size = (uint64_t)status.st_size;
        record->mtime = (uint64_t)status.st_mtime;
    }
    struct segments segments = segments_at(image, module->extent.start);
    for (size_t i = 0; i < segments.count && !record->build_id_size; i++) {
        const Elf64_Phdr *segment = &segments.items[i];
        uintptr_t start = module->bias + segment->p_vaddr;
        const void *notes = segment->p_type == PT_NOTE && start % sizeof(Elf64_Word) == 0
                                ? bp_image_bytes(image, start, segment->p_filesz)
                                : NULL;
        struct bp_range id = notes ? bp_build_id_among(notes, segment) : (struct bp_range){0};
        if (id.start && id.end - id.start <= sizeof record->build_id) {
            record->build_id_size = (uint32_t)(id.end - id.start);
            memcpy(record->build_id, (const void *)id.start, record->build_id_size);
        }
    }
}
