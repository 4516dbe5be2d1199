/* The index is that of DWARF 5, section 7.3.5. GNU's for DWARF 4 agrees in all that is used here.
 */
#include "analyzer/symbols/dwarf_package.h"

#include "analyzer/symbols/die.h"
#include "analyzer/symbols/elf_file.h"

#include <glib.h>
#include <string.h>

struct index_header {
    uint32_t version, columns, units, slots;
};

struct bp_dwarf_package {
    Elf *elf;
    struct index_header header;
    const char *ids, *rows, *offsets, *sizes; /* the offsets start with a row of section kinds */
    GPtrArray *units;                         /* of struct cut_unit */
};

/* An ELF file in memory, whose sections are parts of other files'. */
struct cut_unit {
    Elf *elf;
    GString *names;
    Dwarf *dwarf;
};

static const char *const indexed_sections[] = {
    [DW_SECT_INFO] = ".debug_info.dwo",
    [DW_SECT_ABBREV] = ".debug_abbrev.dwo",
    [DW_SECT_STR_OFFSETS] = ".debug_str_offsets.dwo",
    [DW_SECT_RNGLISTS] = ".debug_rnglists.dwo",
};

static uint32_t word_at(const char *table, size_t index)
{
    uint32_t word;
    memcpy(&word, table + index * sizeof word, sizeof word);
    return word;
}

static bool read_index(struct bp_dwarf_package *package)
{
    const Elf_Data *index = bp_elf_section_data(package->elf, ".debug_cu_index");
    struct index_header *header = &package->header;
    if (!index || index->d_size < sizeof *header)
        return false;
    memcpy(header, index->d_buf, sizeof *header);
    size_t row_size = (size_t)header->columns * sizeof(uint32_t);
    size_t slots_size = header->slots * (sizeof(uint64_t) + sizeof(uint32_t));
    if (header->columns > UINT8_MAX ||
        index->d_size < sizeof *header + slots_size + row_size * (2 * (size_t)header->units + 1))
        return false;
    package->ids = (const char *)index->d_buf + sizeof *header;
    package->rows = package->ids + header->slots * sizeof(uint64_t);
    package->offsets = package->ids + slots_size;
    package->sizes = package->offsets + row_size * header->units;
    return true;
}

static void free_unit(void *item)
{
    struct cut_unit *unit = item;
    dwarf_end(unit->dwarf);
    elf_end(unit->elf);
    g_string_free(unit->names, TRUE);
    g_free(unit);
}

struct bp_dwarf_package *bp_dwarf_package_open(const char *path)
{
    g_autofree char *package_path = g_strconcat(path, ".dwp", NULL);
    struct bp_dwarf_package *package = g_new0(struct bp_dwarf_package, 1);
    package->elf = bp_elf_open(package_path, &(struct stat){0});
    package->units = g_ptr_array_new_with_free_func(free_unit);
    if (!read_index(package))
        g_clear_pointer(&package, bp_dwarf_package_close);
    return package;
}

void bp_dwarf_package_close(struct bp_dwarf_package *package)
{
    if (!package)
        return;
    g_ptr_array_unref(package->units);
    elf_end(package->elf);
    g_free(package);
}

/* Rows count from 1. Returns 0 if there is none. */
static size_t find_row(const struct bp_dwarf_package *package, uint64_t id)
{
    for (size_t slot = 0; slot < package->header.slots; slot++) {
        uint32_t row = word_at(package->rows, slot);
        if (row <= package->header.units &&
            !memcmp(package->ids + slot * sizeof id, &id, sizeof id))
            return row;
    }
    return 0;
}

static Elf_Scn *add_section(struct cut_unit *unit, const char *name, GElf_Word type)
{
    Elf_Scn *section = elf_newscn(unit->elf);
    gelf_update_shdr(section,
                     &(GElf_Shdr){.sh_name = (GElf_Word)unit->names->len, .sh_type = type});
    g_string_append_len(unit->names, name, (gssize)strlen(name) + 1);
    return section;
}

static void set_contents(Elf_Scn *section, char *bytes, size_t size)
{
    GElf_Shdr header;
    Elf_Data *data = elf_newdata(section);
    if (!data || !gelf_getshdr(section, &header))
        return;
    data->d_buf = bytes;
    data->d_size = header.sh_size = size;
    gelf_update_shdr(section, &header);
}

/* Takes at most `size` bytes of `whole`, which may be NULL. */
static void add_part(struct cut_unit *unit, const char *name, const Elf_Data *whole, size_t offset,
                     size_t size)
{
    if (whole && offset < whole->d_size)
        set_contents(add_section(unit, name, SHT_PROGBITS), (char *)whole->d_buf + offset,
                     MIN(size, whole->d_size - offset));
}

static void add_package_parts(struct cut_unit *unit, const struct bp_dwarf_package *package,
                              size_t row)
{
    for (size_t column = 0; column < package->header.columns; column++) {
        uint32_t kind = word_at(package->offsets, column);
        const char *name = kind < G_N_ELEMENTS(indexed_sections) ? indexed_sections[kind] : NULL;
        size_t cell = row * package->header.columns + column;
        if (name)
            add_part(unit, name, bp_elf_section_data(package->elf, name),
                     word_at(package->offsets, cell), word_at(package->sizes, cell));
    }
    add_part(unit, ".debug_str.dwo", bp_elf_section_data(package->elf, ".debug_str.dwo"), 0,
             SIZE_MAX);
}

/* Addresses need the linker, so they stay in the program. */
static void add_program_parts(struct cut_unit *unit, Dwarf_Die *skeleton)
{
    Elf *program = dwarf_getelf(dwarf_cu_getdwarf(skeleton->cu));
    Dwarf_Word addresses = 0, ranges = 0;
    if (!bp_die_number(skeleton, DW_AT_addr_base, &addresses))
        bp_die_number(skeleton, DW_AT_GNU_addr_base, &addresses);
    bp_die_number(skeleton, DW_AT_GNU_ranges_base, &ranges);
    add_part(unit, ".debug_addr.dwo", bp_elf_section_data(program, ".debug_addr"), addresses,
             SIZE_MAX);
    add_part(unit, ".debug_ranges.dwo", bp_elf_section_data(program, ".debug_ranges"), ranges,
             SIZE_MAX);
}

static Dwarf *cut_out(struct bp_dwarf_package *package, size_t row, Dwarf_Die *skeleton)
{
    struct cut_unit *unit = g_new0(struct cut_unit, 1);
    g_ptr_array_add(package->units, unit);
    unit->names = g_string_new_len("", 1);
    unit->elf = elf_clone(package->elf, ELF_C_EMPTY);
    GElf_Ehdr header;
    if (!gelf_getehdr(package->elf, &header) ||
        !gelf_newehdr(unit->elf, gelf_getclass(package->elf)))
        return NULL;
    add_package_parts(unit, package, row);
    add_program_parts(unit, skeleton);
    Elf_Scn *names = add_section(unit, ".shstrtab", SHT_STRTAB);
    set_contents(names, unit->names->str, unit->names->len);
    header.e_shstrndx = (GElf_Half)elf_ndxscn(names);
    gelf_update_ehdr(unit->elf, &header);
    return unit->dwarf = dwarf_begin_elf(unit->elf, DWARF_C_READ, NULL);
}

bool bp_dwarf_package_unit(struct bp_dwarf_package *package, Dwarf_Die *skeleton, Dwarf_Die *unit)
{
    uint64_t id = 0;
    dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL);
    size_t row = package ? find_row(package, id) : 0;
    Dwarf *dwarf = row ? cut_out(package, row, skeleton) : NULL;
    Dwarf_CU *first;
    return dwarf && dwarf_get_units(dwarf, NULL, &first, NULL, NULL, unit, NULL) == 0;
}
