#include "analyzer/symbols/swift_closures.h"

#include "analyzer/profile/limits.h"
#include "analyzer/profile/system_code.h"
#include "analyzer/symbols/die.h"

enum { MAX_NESTING = 64 };

struct bp_swift_closures {
    struct bp_code_map *code;
    const struct bp_machine_code *machine_code;
    GHashTable *units;   /* those that have been read */
    GHashTable *by_stem; /* Dwarf_Die */
    GStringChunk *texts;
};

struct bp_swift_closures *bp_swift_closures_new(struct bp_code_map *code,
                                                const struct bp_machine_code *machine_code)
{
    struct bp_swift_closures *closures = g_new(struct bp_swift_closures, 1);
    *closures = (struct bp_swift_closures){code, machine_code, g_hash_table_new(NULL, NULL),
                                           g_hash_table_new_full(NULL, NULL, NULL, g_free),
                                           g_string_chunk_new(1 << 12)};
    return closures;
}

void bp_swift_closures_free(struct bp_swift_closures *closures)
{
    g_hash_table_unref(closures->units);
    g_hash_table_unref(closures->by_stem);
    g_string_chunk_free(closures->texts);
    g_free(closures);
}

/* A closure's name ends in fU, or fu if it is implicit, a number and an underscore. Its forwarders
 * and specialised copies add letters that start with T or another underscore. */
static const char *stem_of(struct bp_swift_closures *closures, const char *symbol)
{
    size_t length = strcspn(symbol, ".");
    for (const char *at = symbol + length; at-- > symbol;) {
        bool is_mark = at[0] == 'f' && (at[1] == 'U' || at[1] == 'u');
        const char *end = is_mark ? at + 2 + strspn(at + 2, "0123456789") : NULL;
        if (end && *end == '_') {
            length = (size_t)(end + 1 - symbol);
            break;
        }
    }
    if (length > 2 && strncmp(symbol + length - 2, "TA", 2) == 0)
        length -= 2;
    g_autofree char *stem = g_strndup(symbol, length);
    return g_string_chunk_insert_const(closures->texts, stem);
}

static void read_functions(struct bp_swift_closures *closures, Dwarf_Die *scope, int depth)
{
    Dwarf_Die child;
    BP_FOR_EACH_CHILD(child, scope)
    {
        Dwarf_Word line;
        const char *symbol =
            dwarf_tag(&child) == DW_TAG_subprogram ? bp_die_text(&child, DW_AT_linkage_name) : NULL;
        if (symbol && bp_is_swift_symbol(symbol) && bp_die_number(&child, DW_AT_decl_line, &line) &&
            line)
            g_hash_table_insert(closures->by_stem, (char *)stem_of(closures, symbol),
                                g_memdup2(&child, sizeof child));
        if (depth < MAX_NESTING)
            read_functions(closures, &child, depth + 1);
    }
}

static bool find_declaration(struct bp_swift_closures *closures, uint64_t address, const char *stem,
                             struct bp_place *place)
{
    Dwarf_Die unit;
    if (!bp_code_map_unit_at(closures->code, address, &unit))
        return false;
    if (g_hash_table_add(closures->units, unit.cu))
        read_functions(closures, &unit, 0);
    Dwarf_Die *written = g_hash_table_lookup(closures->by_stem, stem);
    if (written)
        bp_code_map_declaration(closures->code, address, written, place);
    return written;
}

/* Its name starts with that of the function in which it is written. */
static void find_parent(struct bp_swift_closures *closures, uint64_t address,
                        struct bp_place *place)
{
    g_autofree char *start = g_strdup(place->symbol);
    for (size_t length = strlen(start); length-- && !place->line;) {
        start[length] = '\0';
        find_declaration(closures, address, g_string_chunk_insert_const(closures->texts, start),
                         place);
    }
}

/* A closure that only calls one function leaves no entry of its own. It is written where its
 * address is taken. */
static void find_mention(struct bp_swift_closures *closures, uint64_t address,
                         struct bp_place *place)
{
    uint64_t mention = bp_find_mention(closures->machine_code, address);
    struct bp_place places[BP_MAX_PLACES_PER_FRAME];
    size_t count =
        mention ? bp_code_map_places(closures->code, mention, places, G_N_ELEMENTS(places)) : 0;
    for (size_t i = 0; i < count && !place->line; i++) {
        place->file = places[i].line ? places[i].file : NULL;
        place->line = places[i].line;
    }
    if (mention)
        find_parent(closures, mention, place);
}

void bp_find_swift_closure(struct bp_swift_closures *closures, uint64_t address, const char *symbol,
                           struct bp_place *place)
{
    *place = (struct bp_place){.symbol = stem_of(closures, symbol)};
    if (closures->code && !bp_is_swift_thunk(place->symbol) &&
        !find_declaration(closures, address, place->symbol, place))
        find_mention(closures, address, place);
}
