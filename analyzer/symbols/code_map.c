#include "analyzer/symbols/code_map.h"

#include "analyzer/base/array.h"
#include "analyzer/symbols/range_index.h"
#include "analyzer/symbols/types.h"

enum { MAX_NESTING = 512 };

struct scope { /* a function, or one inlined call */
    Dwarf_Die die;
    int32_t caller;
};

struct unit {
    Dwarf_Die skeleton; /* has the line table */
    Dwarf_Die body;     /* has the functions; another entry only with split DWARF */
    Dwarf_Addr base;    /* of its range lists, if libdw does not know it */
    bool indexed;
    struct scope *scopes;
    size_t scope_count;
    struct bp_range_index index;
};

struct bp_code_map {
    struct bp_dwarf_package *package;
    struct unit *units;
    size_t unit_count;
    struct bp_range_index index;
    GHashTable *paths; /* from the address of libdw's name for a file to its full path */
};

static bool add_ranges(struct bp_range_index *index, Dwarf_Die *die, Dwarf_Addr unit_base,
                       size_t value)
{
    size_t before = index->count;
    Dwarf_Addr base = 0, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        Dwarf_Addr shift = unit_base && !base && dwarf_hasattr(die, DW_AT_ranges) ? unit_base : 0;
        if (start + shift > 1) /* linkers put 0 or 1 in place of code that they discard */
            bp_range_index_add(index, start + shift, end + shift, value);
    }
    return index->count > before;
}

struct bp_code_map *bp_code_map_new(Dwarf *dwarf, struct bp_dwarf_package *package)
{
    struct bp_code_map *map = g_new0(struct bp_code_map, 1);
    map->package = package;
    map->paths = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct unit unit = {0};
    for (Dwarf_CU *next = NULL;
         dwarf_get_units(dwarf, next, &next, NULL, NULL, &unit.skeleton, NULL) == 0;) {
        add_ranges(&map->index, &unit.skeleton, 0, map->unit_count);
        *BP_APPEND(map->units, map->unit_count) = unit;
    }
    bp_range_index_seal(&map->index);
    return map;
}

void bp_code_map_free(struct bp_code_map *map)
{
    if (!map)
        return;
    for (size_t i = 0; i < map->unit_count; i++) {
        g_free(map->units[i].scopes);
        g_free(map->units[i].index.ranges);
    }
    g_free(map->units);
    g_free(map->index.ranges);
    g_hash_table_unref(map->paths);
    g_free(map);
}

static void index_scopes(struct unit *unit, Dwarf_Die *parent, int32_t enclosing, int depth)
{
    Dwarf_Die child;
    BP_FOR_EACH_CHILD(child, parent)
    {
        int tag = dwarf_tag(&child);
        int32_t scope = enclosing;
        if ((tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && enclosing >= 0)) &&
            add_ranges(&unit->index, &child, unit->base, unit->scope_count)) {
            scope = (int32_t)unit->scope_count;
            *BP_APPEND(unit->scopes, unit->scope_count) =
                (struct scope){child, tag == DW_TAG_subprogram ? BP_NONE : enclosing};
        }
        if (depth < MAX_NESTING && dwarf_haschildren(&child) > 0)
            index_scopes(unit, &child, scope, depth + 1);
    }
}

static void find_body(struct bp_code_map *map, struct unit *unit)
{
    uint8_t type = 0;
    dwarf_cu_info(unit->skeleton.cu, NULL, &type, NULL, &unit->body, NULL, NULL, NULL);
    if (type == DW_UT_skeleton && unit->body.cu)
        return;
    if (type == DW_UT_skeleton && bp_dwarf_package_unit(map->package, &unit->skeleton, &unit->body))
        dwarf_lowpc(&unit->skeleton, &unit->base);
    else
        unit->body = unit->skeleton;
}

bool bp_code_map_unit(struct bp_code_map *map, size_t index, Dwarf_Die *body)
{
    if (!map || index >= map->unit_count)
        return false;
    if (!map->units[index].body.cu)
        find_body(map, &map->units[index]);
    *body = map->units[index].body;
    return true;
}

static struct unit *find_unit(struct bp_code_map *map, uint64_t address)
{
    int32_t found = bp_range_index_find(&map->index, address);
    struct unit *unit = found < 0 ? NULL : &map->units[found];
    if (!unit || unit->indexed)
        return unit;
    bp_code_map_unit(map, (size_t)found, &unit->body);
    index_scopes(unit, &unit->body, BP_NONE, 0);
    bp_range_index_seal(&unit->index);
    unit->indexed = true;
    return unit;
}

static const char *full_path(struct bp_code_map *map, struct unit *unit, const char *name)
{
    char *path = name ? g_hash_table_lookup(map->paths, name) : NULL;
    if (path || !name)
        return path;
    const char *folder = bp_die_text(&unit->skeleton, DW_AT_comp_dir);
    bool anchored = g_path_is_absolute(name) || (folder && g_path_is_absolute(folder));
    path = anchored ? g_canonicalize_filename(name, g_path_is_absolute(name) ? NULL : folder)
                    : g_strdup(name);
    g_hash_table_insert(map->paths, (char *)name, path);
    return path;
}

/* dwarf_decl_file() takes file 0 for none, but in DWARF 5 that is the unit's main file. */
static void read_position(struct bp_code_map *map, struct unit *unit, Dwarf_Die *die,
                          unsigned file_attribute, unsigned line_attribute, struct bp_place *place)
{
    Dwarf_Attribute attribute;
    Dwarf_Die owner;
    Dwarf_Files *files;
    Dwarf_Word file, line = 0;
    if (dwarf_formudata(dwarf_attr_integrate(die, file_attribute, &attribute), &file) != 0 ||
        !dwarf_cu_die(attribute.cu, &owner, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(owner.cu == unit->body.cu ? &unit->skeleton : &owner, &files, NULL) != 0)
        return;
    bp_die_number(die, line_attribute, &line);
    place->file = full_path(map, unit, dwarf_filesrc(files, file, NULL, NULL));
    place->line = (int32_t)MIN(line, INT32_MAX);
}

static const char *symbol_of(Dwarf_Die *function)
{
    const char *linkage_name = bp_die_text(function, DW_AT_linkage_name);
    return linkage_name ? linkage_name : bp_die_text(function, DW_AT_name);
}

static bool may_be_pointer(Dwarf_Die *typed)
{
    Dwarf_Die type;
    return bp_die_follow(typed, DW_AT_type, &type) &&
           bp_type_size(&type) >= (int64_t)sizeof(void *);
}

/* Only optimised code has its calls described. Once a function is inlined, what it stores through a
 * parameter need not reach memory either. */
static unsigned traits_of(Dwarf_Die *scope, Dwarf_Die *function)
{
    if (!dwarf_hasattr(function, DW_AT_frame_base))
        return 0;
    bool gives_pointer = may_be_pointer(scope);
    Dwarf_Die origin, child;
    if (scope != function && bp_die_follow(scope, DW_AT_abstract_origin, &origin)) {
        BP_FOR_EACH_CHILD(child, &origin)
        {
            gives_pointer |= dwarf_tag(&child) == DW_TAG_formal_parameter && may_be_pointer(&child);
        }
    }
    static const unsigned of_optimised[] = {DW_AT_call_all_calls, DW_AT_call_all_tail_calls,
                                            DW_AT_GNU_all_call_sites,
                                            DW_AT_GNU_all_tail_call_sites};
    bool is_optimised = false;
    for (size_t i = 0; i < G_N_ELEMENTS(of_optimised); i++)
        is_optimised |= dwarf_hasattr(function, of_optimised[i]);
    return (gives_pointer ? 0 : BP_GIVES_NO_POINTER) | (is_optimised ? 0 : BP_KEEPS_VARIABLES);
}

static struct scope *function_around(const struct unit *unit, struct scope *scope)
{
    while (scope->caller != BP_NONE)
        scope = &unit->scopes[scope->caller];
    return scope;
}

/* Swift gives no line to the code that prepares an argument, such as a closure. The next line in
 * the function is that of the call. */
static Dwarf_Line *row_for(struct unit *unit, uint64_t address)
{
    enum { REACH = 256 };
    int32_t scope = bp_range_index_find(&unit->index, address);
    bool may_look_on = scope != BP_NONE && dwarf_srclang(&unit->body) == DW_LANG_Swift &&
                       dwarf_hasattr_integrate(&unit->scopes[scope].die, DW_AT_decl_line);
    for (uint64_t at = address; may_look_on && at < address + REACH; at++) {
        Dwarf_Line *row = bp_range_index_find(&unit->index, at) == scope
                              ? dwarf_getsrc_die(&unit->skeleton, at)
                              : NULL;
        int line = 0;
        if (dwarf_lineno(row, &line) == 0 && line)
            return row;
    }
    return dwarf_getsrc_die(&unit->skeleton, address);
}

size_t bp_code_map_places(struct bp_code_map *map, uint64_t address, struct bp_place *places,
                          size_t room)
{
    struct unit *unit = find_unit(map, address);
    if (!unit)
        return 0;
    Dwarf_Line *row = row_for(unit, address);
    struct bp_place place = {.file = full_path(map, unit, dwarf_linesrc(row, NULL, NULL))};
    dwarf_lineno(row, &place.line);
    size_t count = 0;
    for (int32_t next = bp_range_index_find(&unit->index, address); next != BP_NONE;) {
        struct scope *scope = &unit->scopes[next];
        place.symbol = symbol_of(&scope->die);
        place.traits = traits_of(&scope->die, &function_around(unit, scope)->die);
        next = scope->caller;
        if (next == BP_NONE)
            break;
        if (count + 1 < room)
            places[count++] = place;
        place = (struct bp_place){0};
        read_position(map, unit, &scope->die, DW_AT_call_file, DW_AT_call_line, &place);
    }
    places[count] = place;
    return count + 1;
}

bool bp_code_map_function(struct bp_code_map *map, uint64_t address, Dwarf_Die *function,
                          struct bp_place *declared)
{
    struct unit *unit = find_unit(map, address);
    int32_t scope = unit ? bp_range_index_find(&unit->index, address) : BP_NONE;
    if (scope == BP_NONE)
        return false;
    *function = function_around(unit, &unit->scopes[scope])->die;
    *declared =
        (struct bp_place){.symbol = symbol_of(function), .traits = traits_of(function, function)};
    read_position(map, unit, function, DW_AT_decl_file, DW_AT_decl_line, declared);
    return true;
}

void bp_code_map_declaration(struct bp_code_map *map, uint64_t address, Dwarf_Die *entry,
                             struct bp_place *place)
{
    struct unit *unit = find_unit(map, address);
    if (unit)
        read_position(map, unit, entry, DW_AT_decl_file, DW_AT_decl_line, place);
}

bool bp_code_map_unit_at(struct bp_code_map *map, uint64_t address, Dwarf_Die *body)
{
    const struct unit *unit = find_unit(map, address);
    if (unit)
        *body = unit->body;
    return unit;
}
