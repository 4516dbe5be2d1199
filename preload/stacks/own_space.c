#include "preload/stacks/own_space.h"
#include "preload/arch/readable.h"
#include "preload/host/placement.h"

/* Each step starts by finding a table, and most of what it then reads is in the same module. */
static struct bp_range module_in_use;

static bool find_table(struct bp_address_space *space, uintptr_t pc, struct bp_range *code,
                       uintptr_t *table)
{
    (void)space;
    struct bp_placement module = bp_placement_of(pc);
    *code = module_in_use = module.extent;
    *table = bp_placement_unwind_table(&module);
    return *table;
}

static bool read_word(struct bp_address_space *space, uintptr_t address, bool is_in_table,
                      uintptr_t *word)
{
    (void)space;
    if (!is_in_table && !bp_within(&module_in_use, address) &&
        !bp_is_readable(address, sizeof *word))
        return false;
    *word = bp_word_at(address);
    return true;
}

struct bp_address_space bp_own_space = {find_table, read_word};
