#include "analyzer/launch/program_file.h"

#include "analyzer/symbols/elf_file.h"
#include "preload/format/block_signature.h"

#include <sys/xattr.h>
#include <unistd.h>

static void note_symbol(const char *name, const GElf_Sym *symbol, void *uses_blocks)
{
    (void)symbol;
    *(bool *)uses_blocks |= !strcmp(name, "_Block_copy") ||
                            !strcmp(name, "_NSConcreteStackBlock") ||
                            !strcmp(name, "_NSConcreteGlobalBlock");
}

static bool holds_signature(const Elf_Data *data)
{
    const char *start = data->d_buf, *end = start + data->d_size;
    for (const char *at = start;
         (at = memmem(at, (size_t)(end - at), BP_BLOCK_ARGUMENT, strlen(BP_BLOCK_ARGUMENT)));
         at++) {
        const char *before = memrchr(start, '\0', (size_t)(at - start));
        const char *text = before ? before + 1 : start;
        if (bp_is_block_signature(text, (size_t)(at - text) + strlen(BP_BLOCK_ARGUMENT)))
            return true;
        start = at;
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

struct bp_program_file bp_inspect_program(const char *path)
{
    struct bp_program_file file = {0};
    struct stat status;
    Elf *elf = bp_elf_open(path, &status);
    if (!elf)
        return file;
    file.is_static = !bp_elf_has_interpreter(elf);
    file.is_privileged = (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                         (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
                         (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
    bp_elf_visit_symbols(elf, SHT_DYNSYM, note_symbol, &file.uses_blocks);
    bp_elf_visit_symbols(elf, SHT_SYMTAB, note_symbol, &file.uses_blocks);
    if (!file.uses_blocks && !bp_elf_section_of_type(elf, SHT_SYMTAB))
        file.uses_blocks = has_literals(elf);
    elf_end(elf);
    return file;
}
