/* analyzer/symbols/module_symbols.h: looks up what a profile needs from one binary. */
#pragma once
#include "analyzer/symbols/code_map.h"
#include "analyzer/symbols/module_work.h"
#include "analyzer/symbols/swift_closures.h"
#include "analyzer/symbols/variables.h"

struct bp_lookup {
    struct bp_profile *profile;
    int32_t module;
    struct bp_binary binary;
    struct bp_symbol_table symbols;
    struct bp_code_map *code; /* NULL without DWARF */
    struct bp_machine_code *machine_code;
    struct bp_globals *globals;
    struct bp_swift_closures *closures;
    struct bp_tail_finder *tail_finder;
    GHashTable *functions; /* demangled names, by the address of the symbol's text */
};

/* Opens the module's binary, and does the work's frames, literals, misuses and leaks. Returns NULL,
 * having changed only the module's `symbols`, if there is nothing to learn from what is found. */
struct bp_lookup *bp_look_up_module(struct bp_profile *profile, int32_t module,
                                    const struct bp_module_work *work,
                                    const struct bp_symbol_options *options);
void bp_lookup_free(struct bp_lookup *lookup);

/* The struct that describes the blocks of a literal in the module. */
bool bp_look_up_layout(struct bp_lookup *lookup, const struct bp_literal *literal,
                       Dwarf_Die *layout);

/* Replaces the places of a frame in the module. */
void bp_look_up_frame(struct bp_lookup *lookup, int32_t frame);
