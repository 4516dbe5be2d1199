/* analyzer/symbols/symbol_table.h: function names by address, from a binary's ELF symbols. */
#pragma once
#include "analyzer/symbols/binary.h"
#include "analyzer/symbols/range_index.h"

struct bp_function_symbol {
    const char *name;
    uint64_t start, size;
    int obscurity; /* among aliases, the least obscure is the name that people know */
};

struct bp_symbol_table { /* the names belong to the binary */
    struct bp_function_symbol *symbols;
    size_t count, first_exported;
    struct bp_range_index index;
    GHashTable *exported; /* by name; filled when it is first needed */
};

struct bp_symbol_table bp_symbol_table_read(const struct bp_binary *binary);
void bp_symbol_table_clear(struct bp_symbol_table *table);

/* NULL unless a symbol covers the address: the nearest one before it would be a wrong name. */
const struct bp_function_symbol *bp_symbol_table_find(const struct bp_symbol_table *table,
                                                      uint64_t address);

/* Finds exported functions only. */
const struct bp_function_symbol *bp_symbol_table_find_name(const struct bp_symbol_table *table,
                                                           const char *name);
