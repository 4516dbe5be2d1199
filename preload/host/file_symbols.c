#include "preload/host/file_symbols.h"
#include "preload/arch/cpu.h"
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

struct file {
    const char *bytes;
    size_t size;
};

static struct file map_file(const char *path)
{
    struct stat status;
    void *bytes = MAP_FAILED;
    long file = bp_syscall(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC | O_NONBLOCK, 0);
    if (file < 0)
        return (struct file){0};
    if (fstat((int)file, &status) == 0 && S_ISREG(status.st_mode))
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, (int)file, 0);
    bp_syscall(SYS_close, file, 0, 0, 0);
    return bytes == MAP_FAILED ? (struct file){0} : (struct file){bytes, (size_t)status.st_size};
}

/* NULL unless all of it is in the file. */
static const void *part(const struct file *file, size_t offset, size_t size)
{
    return offset <= file->size && size <= file->size - offset ? file->bytes + offset : NULL;
}

static bool file_has(const struct file *file, size_t offset, const void *loaded, size_t size)
{
    const void *stored = part(file, offset, size);
    return stored && memcmp(stored, loaded, size) == 0;
}

/* The notes hold the build ID. */
static bool is_file_of(const struct file *file, const ElfW(Ehdr) * header,
                       const struct bp_loaded_module *module)
{
    const ElfW(Phdr) *segments = module->segments;
    bool is_same =
        file_has(file, header->e_phoff, segments, module->segment_count * sizeof *segments);
    for (size_t i = 0; is_same && i < module->segment_count; i++) {
        uintptr_t start = module->bias + segments[i].p_vaddr;
        if (segments[i].p_type == PT_NOTE && bp_module_holds(module, start, PF_R))
            is_same =
                file_has(file, segments[i].p_offset, (const void *)start, segments[i].p_filesz);
    }
    return is_same;
}

struct table {
    const ElfW(Sym) * symbols;
    size_t count;
    const char *names;
    size_t names_size;
};

static struct table find_table(const struct file *file, const struct bp_loaded_module *module)
{
    const ElfW(Ehdr) *header = part(file, 0, sizeof *header);
    const ElfW(Shdr) *sections =
        header ? part(file, header->e_shoff, header->e_shnum * sizeof *sections) : NULL;
    for (size_t i = 0; sections && i < header->e_shnum; i++) {
        if (sections[i].sh_type != SHT_SYMTAB || sections[i].sh_link >= header->e_shnum)
            continue;
        const ElfW(Shdr) *names = &sections[sections[i].sh_link];
        struct table table = {part(file, sections[i].sh_offset, sections[i].sh_size),
                              sections[i].sh_size / sizeof *table.symbols,
                              part(file, names->sh_offset, names->sh_size), names->sh_size};
        if (table.symbols && table.names && table.names_size &&
            !table.names[table.names_size - 1] && is_file_of(file, header, module))
            return table;
    }
    return (struct table){0};
}

bool bp_each_file_symbol(const struct bp_loaded_module *module,
                         void (*visit)(const char *name, struct bp_range extent, void *),
                         void *argument)
{
    struct file file = map_file(module->path);
    if (!file.bytes)
        return false;
    struct table table = find_table(&file, module);
    for (size_t i = 0; i < table.count; i++) {
        const ElfW(Sym) *symbol = &table.symbols[i];
        uintptr_t start = module->bias + symbol->st_value;
        if (symbol->st_shndx != SHN_UNDEF && symbol->st_name < table.names_size)
            visit(table.names + symbol->st_name, (struct bp_range){start, start + symbol->st_size},
                  argument);
    }
    munmap((void *)file.bytes, file.size);
    return table.count != 0;
}
