#include "analyzer/symbols/elf_file.h"
#include "analyzer/base/file.h"

#include <elfutils/libdwelf.h>
#include <glib.h>
#include <unistd.h>

Elf *bp_elf_open(const char *path, struct stat *status)
{
    int descriptor = bp_open_regular_file(path, status);
    if (descriptor < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0)
        g_clear_pointer(&elf, elf_end);
    close(descriptor);
    return elf;
}

Dwarf *bp_dwarf_open(const char *path)
{
    int descriptor = bp_open_regular_file(path, &(struct stat){0});
    if (descriptor < 0)
        return NULL;
    Dwarf *dwarf = dwarf_begin(descriptor, DWARF_C_READ);
    if (dwarf && elf_cntl(dwarf_getelf(dwarf), ELF_C_FDREAD) != 0)
        g_clear_pointer(&dwarf, dwarf_end);
    close(descriptor);
    return dwarf;
}

char *bp_elf_build_id(Elf *elf)
{
    const void *bytes = NULL;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    GString *digits = g_string_new(NULL);
    for (ssize_t i = 0; i < size; i++)
        g_string_append_printf(digits, "%02x", ((const unsigned char *)bytes)[i]);
    return g_string_free(digits, FALSE);
}

Elf_Scn *bp_elf_section_of_type(Elf *elf, GElf_Word type)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            return section;
    }
    return NULL;
}

/* Goes by the end of the name, since old compressed sections start with ".z". */
static Elf_Scn *section_named(Elf *elf, const char *wanted, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, header) ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (name && g_str_has_suffix(name, wanted + 1) && header->sh_type != SHT_NOBITS)
            return section;
    }
    return NULL;
}

const Elf_Data *bp_elf_section_data(Elf *elf, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = section_named(elf, name, &header);
    if (!section || (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
        return NULL;
    return elf_getdata(section, NULL);
}

bool bp_elf_has_dwarf(Elf *elf)
{
    return section_named(elf, ".debug_info", &(GElf_Shdr){0});
}

bool bp_elf_has_interpreter(Elf *elf)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
        if (header.p_type == PT_INTERP)
            return true;
    }
    return false;
}

void bp_elf_visit_symbols(Elf *elf, GElf_Word table, bp_symbol_visitor *visit, void *context)
{
    Elf_Scn *section = bp_elf_section_of_type(elf, table);
    GElf_Shdr header;
    GElf_Sym symbol;
    if (!gelf_getshdr(section, &header))
        return;
    Elf_Data *data = elf_getdata(section, NULL);
    for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
        if (name && name[0])
            visit(name, &symbol, context);
    }
}
