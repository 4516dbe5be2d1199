/* analyzer/symbols/elf_file.h: small questions about an ELF file. `elf` may be NULL in each. */
#pragma once
#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdbool.h>
#include <sys/stat.h>

/* NULL unless `path` is a regular ELF file. It keeps no descriptor; close it with elf_end(). */
Elf *bp_elf_open(const char *path, struct stat *status);

/* The same for dwarf_end(). libdw must open the file itself: the descriptor tells it the folder, in
 * which it looks for .dwo files and for what dwz moved out. */
Dwarf *bp_dwarf_open(const char *path);

/* In hexadecimal, and empty if it has none. Free it with g_free(). */
char *bp_elf_build_id(Elf *elf);

Elf_Scn *bp_elf_section_of_type(Elf *elf, GElf_Word type);
const Elf_Data *bp_elf_section_data(Elf *elf, const char *name); /* unpacked; or NULL */
bool bp_elf_has_dwarf(Elf *elf);
bool bp_elf_has_interpreter(Elf *elf);

/* Calls `visit` for each named symbol of the SHT_SYMTAB or SHT_DYNSYM table. */
typedef void bp_symbol_visitor(const char *name, const GElf_Sym *symbol, void *context);
void bp_elf_visit_symbols(Elf *elf, GElf_Word table, bp_symbol_visitor *visit, void *context);
