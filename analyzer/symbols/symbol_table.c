#include "analyzer/symbols/symbol_table.h"

#include "analyzer/base/array.h"
#include "analyzer/base/order.h"
#include "analyzer/symbols/elf_file.h"

static void collect(const char *name, const GElf_Sym *symbol, void *context)
{
    struct bp_symbol_table *table = context;
    int type = GELF_ST_TYPE(symbol->st_info);
    if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol->st_shndx == SHN_UNDEF)
        return;
    int obscurity = (int)strspn(name, "_") + 4 * (GELF_ST_BIND(symbol->st_info) == STB_LOCAL);
    *BP_APPEND(table->symbols, table->count) =
        (struct bp_function_symbol){name, symbol->st_value, symbol->st_size, obscurity};
}

/* The most obscure go first, so that the least is the innermost. */
static void index_by_address(struct bp_symbol_table *table)
{
    g_autofree int32_t *ranks = g_new(int32_t, table->count);
    for (size_t i = 0; i < table->count; i++)
        ranks[i] = -table->symbols[i].obscurity;
    g_autofree int32_t *order = bp_order_by_key(ranks, table->count);
    for (size_t i = 0; i < table->count; i++) {
        const struct bp_function_symbol *symbol = &table->symbols[order[i]];
        bp_range_index_add(&table->index, symbol->start, symbol->start + symbol->size,
                           (size_t)order[i]);
    }
    bp_range_index_seal(&table->index);
}

struct bp_symbol_table bp_symbol_table_read(const struct bp_binary *binary)
{
    struct bp_symbol_table table = {.exported = g_hash_table_new(g_str_hash, g_str_equal)};
    bp_elf_visit_symbols(binary->program, SHT_SYMTAB, collect, &table);
    if (!table.count)
        bp_elf_visit_symbols(binary->debug, SHT_SYMTAB, collect, &table);
    table.first_exported = table.count;
    bp_elf_visit_symbols(binary->program, SHT_DYNSYM, collect, &table);
    index_by_address(&table);
    return table;
}

void bp_symbol_table_clear(struct bp_symbol_table *table)
{
    g_hash_table_unref(table->exported);
    g_free(table->symbols);
    g_free(table->index.ranges);
}

const struct bp_function_symbol *bp_symbol_table_find(const struct bp_symbol_table *table,
                                                      uint64_t address)
{
    int32_t found = bp_range_index_find(&table->index, address);
    return found < 0 ? NULL : &table->symbols[found];
}

const struct bp_function_symbol *bp_symbol_table_find_name(const struct bp_symbol_table *table,
                                                           const char *name)
{
    if (!g_hash_table_size(table->exported)) {
        for (size_t i = table->first_exported; i < table->count; i++)
            g_hash_table_insert(table->exported, (char *)table->symbols[i].name,
                                GSIZE_TO_POINTER(table->symbols[i].start));
    }
    gpointer address;
    if (!g_hash_table_lookup_extended(table->exported, name, NULL, &address))
        return NULL;
    return bp_symbol_table_find(table, GPOINTER_TO_SIZE(address));
}
