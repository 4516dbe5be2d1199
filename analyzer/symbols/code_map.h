/* analyzer/symbols/code_map.h: from an address to its functions and lines, by DWARF.
 * clang writes no .debug_aranges, so the map indexes the units itself, and each unit's functions
 * when it is first asked about. Its answers belong to the Dwarf or to the map. */
#pragma once
#include "analyzer/profile/profile.h"
#include "analyzer/symbols/dwarf_package.h"

#include <elfutils/libdw.h>

struct bp_code_map;

struct bp_code_map *bp_code_map_new(Dwarf *dwarf, struct bp_dwarf_package *package);
void bp_code_map_free(struct bp_code_map *map);

/* Fills in `symbol`, `file`, `line` and `traits`, innermost first, and returns how many places
 * there are. The last is always the function that was not inlined. */
size_t bp_code_map_places(struct bp_code_map *map, uint64_t address, struct bp_place *places,
                          size_t room);

/* The function around the address, never an inlined one, and the place that declares it. */
bool bp_code_map_function(struct bp_code_map *map, uint64_t address, Dwarf_Die *function,
                          struct bp_place *declared);

/* The entry that holds a unit's declarations. False past the last unit, or without a map. */
bool bp_code_map_unit(struct bp_code_map *map, size_t index, Dwarf_Die *body);

/* Sets `file` and `line` to where an entry is declared, in the unit around the address. */
void bp_code_map_declaration(struct bp_code_map *map, uint64_t address, Dwarf_Die *entry,
                             struct bp_place *place);
bool bp_code_map_unit_at(struct bp_code_map *map, uint64_t address, Dwarf_Die *body);
