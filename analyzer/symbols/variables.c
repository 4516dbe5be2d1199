#include "analyzer/symbols/variables.h"

#include "analyzer/base/array.h"
#include "analyzer/symbols/elf_file.h"
#include "analyzer/symbols/range_index.h"
#include "analyzer/symbols/types.h"
#include "preload/arch/machine.h"

enum { MAX_NESTING = 64 };

struct global {
    struct bp_variable variable;
    uint64_t start;
};

struct listing {
    struct global *items;
    size_t count;
    struct bp_range_index index;
};

struct bp_globals {
    const struct bp_binary *binary;
    struct bp_code_map *code;
    GHashTable *unplaced; /* by name: entries whose address cannot be read, as in a package */
    bool is_read;
    struct listing described, named; /* by DWARF, and by symbols */
};

struct bp_globals *bp_globals_new(const struct bp_binary *binary, struct bp_code_map *code)
{
    struct bp_globals *globals = g_new0(struct bp_globals, 1);
    globals->binary = binary;
    globals->code = code;
    globals->unplaced = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    return globals;
}

void bp_globals_free(struct bp_globals *globals)
{
    g_free(globals->described.items);
    g_free(globals->described.index.ranges);
    g_free(globals->named.items);
    g_free(globals->named.index.ranges);
    g_hash_table_unref(globals->unplaced);
    g_free(globals);
}

static void add_global(struct listing *listing, struct global global, uint64_t size)
{
    bp_range_index_add(&listing->index, global.start, global.start + size, listing->count);
    *BP_APPEND(listing->items, listing->count) = global;
}

static bool is_text(Dwarf_Die *variable, Dwarf_Die *declared)
{
    Dwarf_Die array, element;
    return !dwarf_hasattr(variable, DW_AT_alignment) && bp_type_peel(declared, &array) &&
           dwarf_tag(&array) == DW_TAG_array_type && bp_die_follow(&array, DW_AT_type, &element) &&
           dwarf_tag(&element) == DW_TAG_base_type && !g_strcmp0(dwarf_diename(&element), "char");
}

static bool describe(Dwarf_Die *die, struct bp_variable *variable)
{
    *variable = (struct bp_variable){.name = bp_die_text(die, DW_AT_name)};
    variable->has_type = bp_die_follow(die, DW_AT_type, &variable->type);
    variable->is_text = variable->has_type && is_text(die, &variable->type);
    return variable->name && variable->has_type;
}

/* NULL unless it is one operation at `pc`. */
static const Dwarf_Op *place_of(Dwarf_Die *die, unsigned name, uint64_t pc,
                                Dwarf_Attribute *attribute)
{
    Dwarf_Op *operations;
    size_t count;
    return dwarf_attr(die, name, attribute) &&
                   dwarf_getlocation_addr(attribute, pc, &operations, &count, 1) == 1 && count == 1
               ? operations
               : NULL;
}

static bool find_fixed_address(Dwarf_Die *die, Dwarf_Addr *address)
{
    Dwarf_Attribute location, indexed;
    const Dwarf_Op *place = place_of(die, DW_AT_location, 0, &location);
    if (place && place->atom == DW_OP_addr)
        *address = place->number;
    return place && (place->atom == DW_OP_addr ||
                     ((place->atom == DW_OP_addrx || place->atom == DW_OP_GNU_addr_index) &&
                      dwarf_getlocation_attr(&location, place, &indexed) == 0 &&
                      dwarf_formaddr(&indexed, address) == 0));
}

static void read_scope(struct bp_globals *globals, Dwarf_Die *scope, int depth)
{
    Dwarf_Die child;
    BP_FOR_EACH_CHILD(child, scope)
    {
        int tag = dwarf_tag(&child);
        struct global global;
        if (tag == DW_TAG_variable && find_fixed_address(&child, &global.start) &&
            global.start > 1 && describe(&child, &global.variable))
            add_global(&globals->described, global, (uint64_t)bp_type_size(&global.variable.type));
        else if (tag == DW_TAG_variable && !depth && dwarf_hasattr(&child, DW_AT_location) &&
                 describe(&child, &global.variable))
            g_hash_table_insert(globals->unplaced, (char *)global.variable.name,
                                g_memdup2(&global.variable, sizeof global.variable));
        else if (depth < MAX_NESTING && (tag == DW_TAG_namespace || tag == DW_TAG_subprogram ||
                                         tag == DW_TAG_lexical_block))
            read_scope(globals, &child, depth + 1);
    }
}

static void read_symbol(const char *name, const GElf_Sym *symbol, void *listing)
{
    if (GELF_ST_TYPE(symbol->st_info) == STT_OBJECT && symbol->st_shndx != SHN_UNDEF)
        add_global(listing, (struct global){{.name = name}, symbol->st_value}, symbol->st_size);
}

static void read_globals(struct bp_globals *globals)
{
    const struct bp_binary *binary = globals->binary;
    Dwarf_Die unit;
    for (size_t i = 0; bp_code_map_unit(globals->code, i, &unit); i++)
        read_scope(globals, &unit, 0);
    bp_elf_visit_symbols(binary->program, SHT_DYNSYM, read_symbol, &globals->named);
    bp_elf_visit_symbols(binary->program, SHT_SYMTAB, read_symbol, &globals->named);
    bp_elf_visit_symbols(binary->debug, SHT_SYMTAB, read_symbol, &globals->named);
    bp_range_index_seal(&globals->described.index);
    bp_range_index_seal(&globals->named.index);
    globals->is_read = true;
}

static bool find_in(const struct listing *listing, uint64_t address, struct bp_variable *variable)
{
    int32_t found = bp_range_index_find(&listing->index, address);
    if (found >= 0) {
        *variable = listing->items[found].variable;
        variable->offset = (int64_t)(address - listing->items[found].start);
    }
    return found >= 0;
}

bool bp_find_global(struct bp_globals *globals, uint64_t address, struct bp_variable *variable)
{
    if (!globals->is_read)
        read_globals(globals);
    if (find_in(&globals->described, address, variable))
        return true;
    if (!find_in(&globals->named, address, variable))
        return false;
    const struct bp_variable *described = g_hash_table_lookup(globals->unplaced, variable->name);
    if (described) {
        variable->has_type = true;
        variable->type = described->type;
    }
    return true;
}

struct local_search {
    uint64_t pc;
    int64_t from_base, from_sp;
    unsigned sp_operation; /* Clang counts from whichever is nearer to the variable */
    struct bp_variable *variable;
};

/* Variables of scopes that are not running may share their bytes with those that are. */
static bool find_in_scope(const struct local_search *search, Dwarf_Die *scope, int depth)
{
    Dwarf_Die child;
    BP_FOR_EACH_CHILD(child, scope)
    {
        int tag = dwarf_tag(&child);
        Dwarf_Attribute location;
        const Dwarf_Op *place = place_of(&child, DW_AT_location, search->pc, &location);
        bool is_from_sp = place && place->atom == search->sp_operation;
        int64_t offset = is_from_sp ? search->from_sp : search->from_base;
        int64_t inside = place ? (int64_t)((uint64_t)offset - place->number) : -1;
        if (place && (place->atom == DW_OP_fbreg || is_from_sp) && inside >= 0 &&
            describe(&child, search->variable) && inside < bp_type_size(&search->variable->type)) {
            search->variable->offset = inside;
            return true;
        }
        if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
            depth < MAX_NESTING && dwarf_haspc(&child, search->pc) == 1 &&
            find_in_scope(search, &child, depth + 1))
            return true;
    }
    return false;
}

/* The return address and the old frame pointer, and on some processors other saved registers. */
static int64_t above_frame_pointer(const struct bp_binary *binary, uint64_t pc)
{
    Dwarf_CFI *table = dwarf_getcfi_elf(binary->program);
    Dwarf_Frame *rules = NULL;
    Dwarf_Op *end;
    size_t count;
    int64_t size = 2 * sizeof(uintptr_t);
    if (dwarf_cfi_addrframe(table, pc, &rules) == 0 && dwarf_frame_cfa(rules, &end, &count) == 0 &&
        count == 1 && end->atom == DW_OP_bregx)
        size = (int32_t)end->number2;
    free(rules);
    if (table)
        dwarf_cfi_end(table);
    return size;
}

bool bp_find_local(const struct bp_globals *globals, uint64_t pc, int64_t offset, int64_t size,
                   struct bp_variable *variable)
{
    const struct bp_binary *binary = globals->binary;
    struct bp_code_map *code = globals->code;
    GElf_Ehdr header;
    const struct bp_machine *machine =
        gelf_getehdr(binary->program, &header) ? bp_machine_of(header.e_machine) : NULL;
    Dwarf_Die function;
    Dwarf_Attribute attribute;
    struct bp_place declared;
    const Dwarf_Op *base = code && bp_code_map_function(code, pc, &function, &declared)
                               ? place_of(&function, DW_AT_frame_base, pc, &attribute)
                               : NULL;
    if (!base || !machine)
        return false;
    struct local_search search = {pc, offset, offset, DW_OP_breg0 + machine->stack_pointer,
                                  variable};
    if (base->atom == DW_OP_call_frame_cfa)
        search.from_base -= size;
    else if (base->atom == DW_OP_reg0 + machine->frame_pointer)
        search.from_base -= size - above_frame_pointer(binary, pc);
    else if (base->atom != DW_OP_reg0 + machine->stack_pointer)
        return false;
    return find_in_scope(&search, &function, 0);
}
