#include "analyzer/symbols/module_symbols.h"

#include "analyzer/base/progress.h"
#include "analyzer/profile/limits.h"
#include "analyzer/profile/place.h"
#include "analyzer/symbols/captures.h"
#include "analyzer/symbols/code_map.h"
#include "analyzer/symbols/demangle.h"
#include "analyzer/symbols/symbol_table.h"

struct lookup {
    struct bp_profile *profile;
    int64_t built;
    struct bp_symbol_table symbols;
    struct bp_code_map *code; /* NULL without DWARF */
    GHashTable *functions;    /* demangled names, by the address of the symbol's text */
};

static void set_places(struct lookup *lookup, int32_t frame, struct bp_place *places, size_t count)
{
    bp_frame_clear_places(lookup->profile, frame);
    lookup->profile->frames[frame].built = lookup->built;
    for (struct bp_place *place = places; place < places + count; place++) {
        if (place->symbol && !g_hash_table_contains(lookup->functions, place->symbol))
            g_hash_table_insert(lookup->functions, (char *)place->symbol,
                                bp_demangle(place->symbol));
        place->function = g_hash_table_lookup(lookup->functions, place->symbol);
        bp_frame_add_place(lookup->profile, frame, place);
    }
}

static void look_up_frame(struct lookup *lookup, int32_t frame)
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
    set_places(lookup, frame, places, count);
}

static bool find_invoke(struct lookup *lookup, const struct bp_literal *literal,
                        Dwarf_Die *function, struct bp_place *declared)
{
    return lookup->code &&
           bp_code_map_function(lookup->code, lookup->profile->frames[literal->invoke].address,
                                function, declared);
}

/* The first instruction of an optimized block may belong to any line of its body, so the literal's
 * line comes from the declaration. */
static void look_up_literal(struct lookup *lookup, struct bp_literal *literal)
{
    Dwarf_Die function, layout;
    struct bp_place declared;
    if (!find_invoke(lookup, literal, &function, &declared))
        return;
    if (declared.line && declared.symbol)
        set_places(lookup, literal->invoke, &declared, 1);
    if (!literal->described && bp_find_block_layout(&function, literal, &layout))
        bp_describe_captures(lookup->profile, &layout, literal);
}

static void look_up_word(struct lookup *lookup, struct bp_misuse *misuse)
{
    const struct bp_literal *literal = &lookup->profile->literals[misuse->literal];
    Dwarf_Die function, layout;
    struct bp_place declared;
    if (find_invoke(lookup, literal, &function, &declared) &&
        bp_find_block_layout(&function, literal, &layout))
        bp_describe_word(lookup->profile, &layout, misuse);
}

/* Moves the frames of `stack` that lie inside `old_base` onto `new_base`. */
static int32_t rebase(struct bp_profile *profile, int32_t stack, int32_t old_base, int32_t new_base)
{
    if (stack == old_base)
        return new_base;
    struct bp_stack innermost = profile->stacks[stack];
    return bp_profile_add_stack(profile, rebase(profile, innermost.parent, old_base, new_base),
                                innermost.frame);
}

static void restore_tail_calls(struct lookup *lookup, struct bp_tail_finder *finder,
                               const struct bp_call *call)
{
    struct bp_profile *profile = lookup->profile;
    struct bp_frame caller = profile->frames[profile->stacks[call->caller].frame];
    struct bp_tail_calls calls = bp_find_tail_calls(finder, caller.address, call->destination);
    int32_t stack = call->caller;
    for (size_t i = 0; i < calls.count; i++) {
        int32_t frame = bp_profile_add_frame(profile, caller.module, calls.jumps[i]);
        if (!profile->frames[frame].place_count)
            look_up_frame(lookup, frame);
        /* A jump that several lines share has no line, and then its caller's says more. */
        if (lookup->code && !profile->frames[frame].places->line)
            return;
        stack = bp_profile_add_stack(profile, stack, frame);
    }
    if (calls.count)
        *call->stack = rebase(profile, *call->stack, call->caller, stack);
}

static void do_work(struct bp_profile *profile, const struct bp_binary *binary,
                    const struct bp_module_work *work)
{
    struct lookup lookup = {
        .profile = profile,
        .built = binary->dwarf ? binary->built : 0,
        .symbols = bp_symbol_table_read(binary),
        .code = binary->dwarf ? bp_code_map_new(binary->dwarf) : NULL,
        .functions = g_hash_table_new_full(NULL, NULL, NULL, g_free),
    };
    for (size_t i = 0; i < work->frames.count; i++) {
        bp_progress("reading symbols", i, work->frames.count);
        look_up_frame(&lookup, work->frames.items[i]);
    }
    for (size_t i = 0; i < work->literals.count; i++)
        look_up_literal(&lookup, &profile->literals[work->literals.items[i]]);
    for (size_t i = 0; i < work->misuses.count; i++)
        look_up_word(&lookup, &profile->misuses[work->misuses.items[i]]);
    struct bp_tail_finder *finder = bp_tail_finder_new(binary, &lookup.symbols);
    for (size_t i = 0; i < work->literals.count; i++)
        bp_tail_finder_add_block(
            finder, profile->frames[profile->literals[work->literals.items[i]].invoke].address);
    for (size_t i = 0; i < work->call_count; i++)
        restore_tail_calls(&lookup, finder, &work->calls[i]);
    bp_tail_finder_free(finder);
    g_hash_table_unref(lookup.functions);
    bp_code_map_free(lookup.code);
    bp_symbol_table_clear(&lookup.symbols);
}

void bp_read_module_symbols(struct bp_profile *profile, struct bp_module *module,
                            const struct bp_module_work *work,
                            const struct bp_symbol_options *options)
{
    /* Unpacking libc's line tables would take longer than all the rest, for lines no one reads. */
    bool wants_dwarf = !module->system || work->literals.count;
    struct bp_binary binary = bp_binary_open(module, options, wants_dwarf);
    if (binary.level >= BP_SYMBOLS_NAMES && (binary.dwarf || module->symbols <= binary.level))
        do_work(profile, &binary, work);
    module->symbols = MAX(module->symbols, binary.level);
    bp_binary_close(&binary);
}
