#include "analyzer/gate/blocks_use.h"

#include "analyzer/symbols/elf_file.h"

#include <glib.h>
#include <string.h>

static void note_symbol(const char *name, const GElf_Sym *symbol, void *context)
{
    enum bp_blocks_use *use = context;
    /* A copy relocation defines a class in the program, so only functions show a runtime. */
    bool is_function = !strcmp(name, "_Block_copy") || !strcmp(name, "_Block_object_assign");
    if (is_function && symbol->st_shndx != SHN_UNDEF)
        *use = BP_BLOCKS_LINKED_IN;
    else if (is_function || !strcmp(name, "_NSConcreteStackBlock") ||
             !strcmp(name, "_NSConcreteGlobalBlock"))
        *use = MAX(*use, BP_BLOCKS_IMPORTED);
}

/* Clang gives each literal a signature: a return type, a size, then "@?0" for the block itself. */
static bool holds_signature(const Elf_Data *data)
{
    static const char self[] = "@?0";
    const char *start = data->d_buf, *end = start + data->d_size;
    for (const char *at = start; (at = memmem(at, (size_t)(end - at), self, strlen(self))); at++) {
        const char *size = at;
        while (size > start && g_ascii_isdigit(size[-1]))
            size--;
        if (size < at && size - start >= 2 && !size[-2] && size[-1] &&
            strchr("vcCsSiIlLqQfdB*", size[-1]))
            return true;
    }
    return false;
}

static bool has_literals(Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_PROGBITS ||
            (header.sh_flags & (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR)) != SHF_ALLOC)
            continue;
        const Elf_Data *data = elf_rawdata(section, NULL);
        if (data && data->d_buf && holds_signature(data))
            return true;
    }
    return false;
}

enum bp_blocks_use bp_blocks_use_of(const char *path)
{
    struct stat status;
    Elf *elf = bp_elf_open(path, &status);
    enum bp_blocks_use use = BP_BLOCKS_UNUSED;
    bp_elf_visit_symbols(elf, SHT_DYNSYM, note_symbol, &use);
    bp_elf_visit_symbols(elf, SHT_SYMTAB, note_symbol, &use);
    bool stripped = elf && !bp_elf_section_of_type(elf, SHT_SYMTAB);
    if (use == BP_BLOCKS_UNUSED && stripped && has_literals(elf))
        use = BP_BLOCKS_LINKED_IN;
    elf_end(elf);
    return use;
}
