/* analyzer/symbols/tail_calls.h: finds the frames that tail calls left off a stack.
 * An optimized function that ends in Block_release jumps there, so its caller would get the blame.
 * The function that was called is read from the code, and its jumps are followed. A frame is
 * restored only when one path alone leads to the event; a guess could name a wrong line. */
#pragma once
#include "analyzer/symbols/arch/branches.h"
#include "analyzer/symbols/symbol_table.h"

enum bp_destination {
    BP_TO_COPY,
    BP_TO_RELEASE,
    BP_TO_INVOKE,
    BP_TO_DISPATCH,
    BP_DESTINATION_COUNT
};
enum { BP_MOST_TAIL_CALLS = 4 };

struct bp_tail_calls {
    uint64_t jumps[BP_MOST_TAIL_CALLS]; /* their addresses, outermost first */
    size_t count;
    bool ends_in_block; /* the last jump invokes a block, which must have done the rest */
    bool is_ambiguous;  /* there are no jumps here, since there may be several paths */
};

struct bp_tail_finder;

/* Borrows both. */
struct bp_tail_finder *bp_tail_finder_new(const struct bp_machine_code *code,
                                          const struct bp_symbol_table *symbols);
void bp_tail_finder_free(struct bp_tail_finder *finder);

/* Name the function of every block that ran, first: a jump into a block may lead to any of them. */
void bp_tail_finder_add_block(struct bp_tail_finder *finder, uint64_t invoke);

/* What the call at a frame's address calls. All zero if that cannot be told. */
struct bp_callee {
    const struct bp_function_symbol *function; /* if it is in this binary */
    const char *import;                        /* its name, if the loader finds it */
    bool is_block;
};
struct bp_callee bp_find_callee(const struct bp_tail_finder *finder, uint64_t frame_address);

/* The jumps by which the function at this address comes to the destination; often none. */
struct bp_tail_calls bp_find_tail_calls(struct bp_tail_finder *finder, uint64_t function,
                                        enum bp_destination destination);
