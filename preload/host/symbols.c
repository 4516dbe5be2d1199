#include "preload/host/symbols.h"
#include "preload/host/placement.h"
#include <gnu/libc-version.h>
#include <string.h>
#include <sys/auxv.h>

extern BP_HIDDEN const char __ehdr_start[], __etext[];

enum { VERSION_HIDDEN = 0x8000 };

static const struct link_map *last_at_start;

struct tables {
    const ElfW(Sym) * symbols;
    const char *names;
    const ElfW(Half) * versions;
    const uint32_t *gnu_hash;
    uint32_t unhashed; /* how many symbols come before the GNU hash table's; imports are there */
    struct {
        const ElfW(Rela) * first;
        size_t bytes;
    } relocations[2]; /* of data, and of calls */
};

const struct link_map *bp_link_map_at(uintptr_t address)
{
    return bp_placement_of(address).link_map;
}

const struct link_map *bp_own_link_map(void)
{
    const struct link_map *module = _r_debug.r_map;
    while (module->l_ld != _DYNAMIC)
        module = module->l_next;
    return module;
}

bool bp_is_own_code(uintptr_t address)
{
    return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)__etext;
}

const struct link_map *bp_libc(void)
{
    return bp_link_map_at((uintptr_t)gnu_get_libc_version());
}

bool bp_is_in_libc(uintptr_t address)
{
    return bp_link_map_at(address) == bp_libc();
}

bool bp_comes_with_libc(const struct link_map *module)
{
    return module == bp_libc() || module == bp_link_map_at(_r_debug.r_brk) ||
           module == bp_link_map_at(getauxval(AT_SYSINFO_EHDR));
}

static const uint32_t *buckets_of(const struct tables *tables)
{
    uint32_t bloom_words = tables->gnu_hash[2];
    return (const void *)((const uintptr_t *)(tables->gnu_hash + 4) + bloom_words);
}

/* With nothing to hash, GNU ld writes a table that does not count the imports. */
static uint32_t end_of_imports(const struct tables *tables)
{
    uint32_t count = tables->unhashed;
    if (!count || !tables->gnu_hash || tables->gnu_hash[0] != 1 || *buckets_of(tables))
        return count;
    for (size_t table = 0; table < BP_LENGTH(tables->relocations); table++) {
        const ElfW(Rela) *all = tables->relocations[table].first;
        for (size_t i = 0; all && i < tables->relocations[table].bytes / sizeof *all; i++)
            if (ELF64_R_SYM(all[i].r_info) >= count)
                count = (uint32_t)ELF64_R_SYM(all[i].r_info) + 1;
    }
    return count;
}

static struct tables tables_of(const struct link_map *module)
{
    struct tables tables = {0};
    const uint32_t *old_hash = NULL;
    for (const ElfW(Dyn) *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        /* The loader relocates these in place, except where the section is read-only. */
        uintptr_t address = entry->d_un.d_ptr;
        const void *table =
            (const void *)(address < module->l_addr ? address + module->l_addr : address);
        if (entry->d_tag == DT_SYMTAB)
            tables.symbols = table;
        else if (entry->d_tag == DT_STRTAB)
            tables.names = table;
        else if (entry->d_tag == DT_VERSYM)
            tables.versions = table;
        else if (entry->d_tag == DT_GNU_HASH)
            tables.gnu_hash = table;
        else if (entry->d_tag == DT_HASH)
            old_hash = table;
        else if (entry->d_tag == DT_RELA || entry->d_tag == DT_JMPREL)
            tables.relocations[entry->d_tag == DT_JMPREL].first = table;
        else if (entry->d_tag == DT_RELASZ || entry->d_tag == DT_PLTRELSZ)
            tables.relocations[entry->d_tag == DT_PLTRELSZ].bytes = entry->d_un.d_val;
    }
    if (tables.symbols && tables.names)
        tables.unhashed = tables.gnu_hash ? tables.gnu_hash[1] : old_hash ? old_hash[1] : 0;
    return tables;
}

static bool matches(const struct tables *tables, uint32_t index, const char *name, bool defined)
{
    const ElfW(Sym) *symbol = &tables->symbols[index];
    if ((symbol->st_shndx != SHN_UNDEF) != defined ||
        (defined && tables->versions && tables->versions[index] & VERSION_HIDDEN))
        return false;
    return strcmp(tables->names + symbol->st_name, name) == 0;
}

static uint32_t find_hashed(const struct tables *tables, const char *name, bool defined)
{
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    uint32_t bucket_count = tables->gnu_hash[0];
    const uint32_t *buckets = buckets_of(tables), *chains = buckets + bucket_count;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        uint32_t chained = chains[index - tables->unhashed];
        if ((chained | 1) == (hash | 1) && matches(tables, index, name, defined))
            return index;
        if (chained & 1)
            break;
    }
    return 0;
}

static const ElfW(Sym) * find(const struct link_map *module, const char *name, bool defined)
{
    struct tables tables = tables_of(module);
    if (!tables.symbols || !tables.names)
        return NULL;
    uint32_t index = tables.gnu_hash && tables.unhashed ? find_hashed(&tables, name, defined) : 0;
    if (!defined || !tables.gnu_hash)
        for (uint32_t other = 1, end = end_of_imports(&tables); !index && other < end; other++)
            index = matches(&tables, other, name, defined) ? other : 0;
    return index ? &tables.symbols[index] : NULL;
}

struct bp_range bp_symbol_in(const struct link_map *module, const char *name)
{
    const ElfW(Sym) *symbol = module ? find(module, name, true) : NULL;
    uintptr_t start = symbol ? module->l_addr + symbol->st_value : 0;
    return (struct bp_range){start, symbol ? start + symbol->st_size : 0};
}

bool bp_module_imports(const struct link_map *module, const char *name)
{
    return find(module, name, false) != NULL;
}

void bp_each_import_slot(const struct link_map *module, const char *name,
                         void (*visit)(uintptr_t *slot, void *), void *argument)
{
    struct tables tables = tables_of(module);
    const ElfW(Sym) *symbol = find(module, name, false);
    for (size_t table = 0; symbol && table < BP_LENGTH(tables.relocations); table++) {
        const ElfW(Rela) *all = tables.relocations[table].first;
        for (size_t i = 0; all && i < tables.relocations[table].bytes / sizeof *all; i++)
            if (&tables.symbols[ELF64_R_SYM(all[i].r_info)] == symbol && !all[i].r_addend)
                visit((uintptr_t *)(module->l_addr + all[i].r_offset), argument);
    }
}

/* The symbols end with the chain that starts last. */
static uint32_t count_symbols(const struct tables *tables)
{
    if (!tables->gnu_hash || !tables->unhashed)
        return tables->unhashed;
    const uint32_t *buckets = buckets_of(tables), *chains = buckets + tables->gnu_hash[0];
    uint32_t last = 0;
    for (const uint32_t *bucket = buckets; bucket < chains; bucket++)
        last = *bucket > last ? *bucket : last;
    while (last && !(chains[last - tables->unhashed] & 1))
        last++;
    return last ? last + 1 : tables->unhashed;
}

void bp_each_export(const struct link_map *module, void (*visit)(uintptr_t address, void *),
                    void *argument)
{
    struct tables tables = tables_of(module);
    for (uint32_t index = count_symbols(&tables); tables.symbols && index--;)
        if (tables.symbols[index].st_shndx != SHN_UNDEF)
            visit(module->l_addr + tables.symbols[index].st_value, argument);
}

void bp_note_first_modules(void)
{
    for (last_at_start = _r_debug.r_map; last_at_start->l_next;)
        last_at_start = last_at_start->l_next;
}

const struct link_map *bp_next_first_module(const struct link_map *module)
{
    return module == last_at_start ? NULL : module->l_next;
}

bool bp_is_first_module(const struct link_map *module)
{
    const struct link_map *first = _r_debug.r_map;
    while (first && first != module)
        first = bp_next_first_module(first);
    return first != NULL;
}

const struct link_map *bp_definer_of(const char *name, const struct link_map *first)
{
    while (first && !find(first, name, true))
        first = bp_next_first_module(first);
    return first;
}

bool bp_has_sanitizer(void)
{
    static const char *const marks[] = {"__asan_init", "__lsan_do_leak_check", "__msan_init",
                                        "__tsan_init"};
    for (size_t i = 0; i < BP_LENGTH(marks); i++)
        if (bp_definer_of(marks[i], _r_debug.r_map))
            return true;
    return false;
}

void *bp_next_symbol(const char *name)
{
    return (void *)bp_symbol_in(bp_definer_of(name, bp_own_link_map()->l_next), name).start;
}
