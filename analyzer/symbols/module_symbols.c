#include "analyzer/symbols/module_symbols.h"

#include "analyzer/base/progress.h"
#include "analyzer/profile/limits.h"
#include "analyzer/profile/place.h"
#include "analyzer/profile/system_code.h"
#include "analyzer/symbols/captures.h"
#include "analyzer/symbols/demangle.h"
#include "analyzer/symbols/step_names.h"

static void set_places(struct bp_lookup *lookup, int32_t frame, struct bp_place *places,
                       size_t count)
{
    bp_frame_clear_places(lookup->profile, frame);
    lookup->profile->frames[frame].built = lookup->code ? lookup->binary.built : 0;
    for (struct bp_place *place = places; place < places + count; place++) {
        if (place->symbol && !g_hash_table_contains(lookup->functions, place->symbol))
            g_hash_table_insert(lookup->functions, (char *)place->symbol,
                                bp_demangle(place->symbol));
        place->function = g_hash_table_lookup(lookup->functions, place->symbol);
        bp_frame_add_place(lookup->profile, frame, place);
    }
}

void bp_look_up_frame(struct bp_lookup *lookup, int32_t frame)
{
    uint64_t address = lookup->profile->frames[frame].address;
    struct bp_place places[BP_MAX_PLACES_PER_FRAME];
    size_t count =
        lookup->code ? bp_code_map_places(lookup->code, address, places, G_N_ELEMENTS(places)) : 0;
    if (!count)
        places[count++] = (struct bp_place){0};
    /* Line tables alone, as from -gline-tables-only, name a C++ function without its class. */
    struct bp_place *outermost = &places[count - 1];
    const struct bp_function_symbol *function = bp_symbol_table_find(&lookup->symbols, address);
    const char *symbol = function ? function->name : NULL;
    if (!outermost->symbol ||
        (symbol && g_str_has_prefix(symbol, "_Z") && outermost->symbol[0] != '_'))
        outermost->symbol = symbol;
    /* A call's address is never a function's first, so this frame stands for a closure. */
    if (function && function->start == address && bp_is_swift_symbol(symbol)) {
        bp_find_swift_closure(lookup->closures, address, symbol, places);
        count = 1;
    }
    set_places(lookup, frame, places, count);
}

static bool find_invoke(struct bp_lookup *lookup, const struct bp_literal *literal,
                        Dwarf_Die *function, struct bp_place *declared)
{
    return lookup->code &&
           bp_code_map_function(lookup->code, lookup->profile->frames[literal->invoke].address,
                                function, declared);
}

/* The first instruction of an optimized block may belong to any line of its body, so the literal's
 * line comes from the declaration. */
static void look_up_literal(struct bp_lookup *lookup, struct bp_literal *literal)
{
    Dwarf_Die function, layout;
    struct bp_place declared;
    if (!find_invoke(lookup, literal, &function, &declared) || bp_is_swift_symbol(declared.symbol))
        return;
    if (declared.line && declared.symbol)
        set_places(lookup, literal->invoke, &declared, 1);
    if (!literal->described && bp_find_block_layout(&function, literal, &layout))
        bp_describe_captures(lookup->profile, &layout, literal);
}

bool bp_look_up_layout(struct bp_lookup *lookup, const struct bp_literal *literal,
                       Dwarf_Die *layout)
{
    Dwarf_Die function;
    struct bp_place declared;
    return find_invoke(lookup, literal, &function, &declared) &&
           bp_find_block_layout(&function, literal, layout);
}

static void look_up_word(struct bp_lookup *lookup, struct bp_misuse *misuse)
{
    Dwarf_Die layout;
    if (bp_look_up_layout(lookup, &lookup->profile->literals[misuse->literal], &layout))
        bp_describe_word(lookup->profile, &layout, misuse);
}

static void do_work(struct bp_lookup *lookup, const struct bp_module_work *work)
{
    struct bp_profile *profile = lookup->profile;
    for (size_t i = 0; i < work->frames.count; i++) {
        bp_progress("reading symbols", i, work->frames.count);
        bp_look_up_frame(lookup, work->frames.items[i]);
    }
    for (size_t i = 0; i < work->literals.count; i++) {
        struct bp_literal *literal = &profile->literals[work->literals.items[i]];
        look_up_literal(lookup, literal);
        if (!profile->modules[lookup->module].system) /* their tail calls are not restored */
            bp_tail_finder_add_block(lookup->tail_finder, profile->frames[literal->invoke].address);
    }
    for (size_t i = 0; i < work->misuses.count; i++)
        look_up_word(lookup, &profile->misuses[work->misuses.items[i]]);
    for (size_t i = 0; i < work->leaks.count; i++) {
        struct bp_leak *leak = &profile->leaks[work->leaks.items[i]];
        bp_name_steps(lookup, leak->cycle, leak->cycle_length);
        bp_name_steps(lookup, leak->path, leak->path_length);
    }
}

struct bp_lookup *bp_look_up_module(struct bp_profile *profile, int32_t module,
                                    const struct bp_module_work *work,
                                    const struct bp_symbol_options *options)
{
    struct bp_module *recorded = &profile->modules[module];
    bool is_needed = !options->unneeded || !options->unneeded[module];
    /* Unpacking libc's line tables would take longer than all the rest, for lines no one reads. */
    bool wants_dwarf = !recorded->system || (work->literals.count && is_needed);
    struct bp_binary binary = bp_binary_open(recorded, options, wants_dwarf);
    recorded->symbols = MAX(recorded->symbols, binary.level);
    if (!is_needed || binary.level < MAX(recorded->symbols, BP_SYMBOLS_NAMES)) {
        bp_binary_close(&binary);
        return NULL;
    }
    struct bp_lookup *lookup = g_new(struct bp_lookup, 1);
    *lookup = (struct bp_lookup){
        .profile = profile,
        .module = module,
        .binary = binary,
        .symbols = bp_symbol_table_read(&binary),
        .code = binary.dwarf ? bp_code_map_new(binary.dwarf, binary.package) : NULL,
        .machine_code = bp_machine_code_new(binary.program),
        .functions = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    lookup->globals = bp_globals_new(&lookup->binary, lookup->code);
    lookup->closures = bp_swift_closures_new(lookup->code, lookup->machine_code);
    lookup->tail_finder = bp_tail_finder_new(lookup->machine_code, &lookup->symbols);
    do_work(lookup, work);
    return lookup;
}

void bp_lookup_free(struct bp_lookup *lookup)
{
    g_hash_table_unref(lookup->functions);
    bp_tail_finder_free(lookup->tail_finder);
    bp_swift_closures_free(lookup->closures);
    bp_globals_free(lookup->globals);
    bp_machine_code_free(lookup->machine_code);
    bp_code_map_free(lookup->code);
    bp_symbol_table_clear(&lookup->symbols);
    bp_binary_close(&lookup->binary);
    g_free(lookup);
}
