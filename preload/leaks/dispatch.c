#include "preload/leaks/dispatch.h"
#include "preload/host/symbols.h"
#include "preload/objects/ledger.h"
#include "preload/tallies/catalog.h"

struct continuation {
    uintptr_t flags, priority, next, voucher, function, context;
};
enum { CONSUMES_BLOCK = 0x004 | 0x010, FLAG_LIMIT = 0x1000 };

struct account {
    uint64_t taken, given_back;
    bool is_incomplete;
};

static struct bp_range code;
static bp_ref module_record;

void bp_dispatch_find(void)
{
    struct bp_module *module = bp_module_of(bp_definer_of("dispatch_async", _r_debug.r_map));
    /* Linked into the program, its calls cannot be told from the program's own. */
    bool is_apart = module && module->link_map != _r_debug.r_map;
    code = is_apart ? module->extent : (struct bp_range){0};
    module_record = is_apart ? bp_catalog_module(module) : 0;
}

static bool is_call_from_dispatch(const struct bp_site_record *site)
{
    const struct bp_stack_record *innermost = bp_record_at(site->stack);
    return !site->parent &&
           ((const struct bp_frame_record *)bp_record_at(innermost->frame))->module ==
               module_record;
}

static void add_line(bp_ref site, uint64_t count, void *argument)
{
    struct account *account = argument;
    const struct bp_site_record *record =
        bp_record_is_a(site, BP_RECORD_SITE) ? bp_record_at(site) : NULL;
    if (!record)
        account->is_incomplete = true;
    else if (is_call_from_dispatch(record))
        *(record->kind == BP_SITE_RELEASE ? &account->given_back : &account->taken) += count;
}

bool bp_dispatch_has_let_go(const struct bp_node *target)
{
    bp_ref origin = target->kind == BP_NODE_BLOCK ? bp_note_site(bp_node_note(target)) : 0;
    if (!origin)
        return target->kind == BP_NODE_CELL;
    struct account account = {0};
    bp_ledger_each(bp_node_note(target), add_line, &account);
    /* If libdispatch made the block and it outlived a release, that first reference was handed to
     * the program, as dispatch_block_create does. */
    account.taken += !account.given_back && is_call_from_dispatch(bp_record_at(origin));
    return !account.is_incomplete && account.taken <= account.given_back;
}

bool bp_dispatch_is_spent(uintptr_t start, uintptr_t place, const struct bp_node *target)
{
    if (!bp_node_is_object(target) || place - start < offsetof(struct continuation, context) ||
        place % BP_PAGE < offsetof(struct continuation, context))
        return false;
    const struct continuation *holder =
        (const void *)(place - offsetof(struct continuation, context));
    return holder->flags < FLAG_LIMIT && (holder->flags & CONSUMES_BLOCK) == CONSUMES_BLOCK &&
           bp_within(&code, holder->function) && bp_dispatch_has_let_go(target);
}

bool bp_dispatch_is_idle_worker(const struct bp_position *position,
                                const struct bp_stack_bounds *stack)
{
    struct bp_walk walk;
    bool is_worker = false;
    bp_walk_start(&walk, position, &stack->range);
    do {
        if (bp_within(&code, walk.pc))
            is_worker = true;
        else if (!bp_is_in_libc(walk.pc) && !bp_is_own_code(walk.pc))
            return false;
    } while (bp_walk_step(&walk));
    return is_worker;
}
