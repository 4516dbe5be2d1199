/* analyzer/symbols/variables.h: which variable lies at an address, or in a frame. */
#pragma once
#include "analyzer/symbols/binary.h"
#include "analyzer/symbols/code_map.h"

struct bp_variable {
    const char *name;
    int64_t offset; /* of the address that was asked about */
    bool has_type;
    Dwarf_Die type;
    bool is_text; /* a plain array of char */
};

struct bp_globals;

/* Reads symbols and DWARF when it is first asked. It borrows both; `code` may be NULL. */
struct bp_globals *bp_globals_new(const struct bp_binary *binary, struct bp_code_map *code);
void bp_globals_free(struct bp_globals *globals);
bool bp_find_global(struct bp_globals *globals, uint64_t address, struct bp_variable *variable);

/* `offset` is from the stack pointer of a frame of `size` bytes that is making a call at `pc`. */
bool bp_find_local(const struct bp_globals *globals, uint64_t pc, int64_t offset, int64_t size,
                   struct bp_variable *variable);
