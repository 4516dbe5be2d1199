#include "preload/leaks/dispatch.h"
#include "preload/arch/readable.h"
#include "preload/host/modules.h"
#include "preload/host/symbols.h"
#include "preload/leaks/roots.h"
#include "preload/leaks/world.h"
#include "preload/objects/ledger.h"
#include <sys/auxv.h>

/* The layouts are those of src/queue_internal.h and src/shims/tsd.h. */
struct continuation {
    uintptr_t flags;
    int cached_count; /* in a cache: itself and those after it */
    const struct continuation *next;
    uintptr_t voucher, function, context, data, other;
};

struct thread_data {
    pid_t id;
    uintptr_t queue, frame;
    const struct continuation *cache;
};

enum {
    IS_ALLOCATED = 0x100,
    FLAG_LIMIT = 0x1000,
    LARGEST_CACHE = 4096,
    VDSO_SIZE = 2 * BP_PAGE,
    STATIC_TLS_SEARCH = 64 * 1024
};

struct account {
    uint64_t taken, given_back;
    bool is_incomplete;
};

static struct bp_range code;
static bp_ref module_record;
static bool is_loaded;

static bool is_cache(const struct continuation *entry)
{
    for (int expected = 0; bp_is_readable((uintptr_t)entry, sizeof *entry); entry = entry->next) {
        if (entry->flags >= FLAG_LIMIT || !(entry->flags & IS_ALLOCATED) ||
            entry->cached_count < 1 || entry->cached_count > LARGEST_CACHE ||
            (expected && entry->cached_count != expected))
            return false;
        if (!(expected = entry->cached_count - 1))
            return !entry->next;
    }
    return false;
}

/* It has no symbol. It is the thread-local structure that starts with the thread's id. */
static const struct continuation *find_cache(const struct bp_thread *thread)
{
    uintptr_t lowest = thread->is_main ? thread->handle - STATIC_TLS_SEARCH : thread->stack.base;
    for (uintptr_t at = thread->handle - sizeof(struct thread_data); at >= lowest;
         at -= sizeof at) {
        const struct thread_data *data = (const void *)at;
        if ((at + sizeof at) % BP_PAGE == 0 && !bp_page_is_readable(at))
            break;
        if (data->id == thread->id && is_cache(data->cache))
            return data->cache;
    }
    return NULL;
}

/* A continuation goes into the cache just before it is run, so a busy thread may yet read that one.
 */
static void drop_cache(pid_t id, bool is_busy)
{
    const struct bp_thread *thread = bp_threads();
    while (thread && (thread->id != id || bp_thread_state(thread) != BP_THREAD_ALIVE))
        thread = thread->next;
    const struct continuation *entry = thread ? find_cache(thread) : NULL;
    for (entry = entry && is_busy ? entry->next : entry; entry; entry = entry->next) {
        uint32_t index = bp_graph_find((uintptr_t)entry);
        if (index != BP_NO_NODE && bp_node(index)->start == (uintptr_t)entry &&
            bp_node(index)->kind == BP_NODE_CHUNK)
            bp_node(index)->kind = BP_NODE_FREED;
        bp_roots_exclude((struct bp_range){(uintptr_t)entry, (uintptr_t)(entry + 1)});
    }
}

static void drop_stopped_cache(const struct bp_stopped_thread *thread)
{
    drop_cache(thread->id, !thread->is_asleep);
}

void bp_dispatch_find(void)
{
    const struct bp_loaded_module *module = bp_modules();
    while (module && !module->has_dispatch)
        module = module->next;
    /* Linked into the program, its calls cannot be told from the program's own. */
    bool is_apart = module && module->link_map != _r_debug.r_map;
    is_loaded = module != NULL;
    code = is_apart ? module->extent : (struct bp_range){0};
    module_record = is_apart ? module->record : 0;
}

void bp_dispatch_drop_caches(void)
{
    if (!is_loaded)
        return;
    for (const struct bp_thread *thread = bp_threads(); thread; thread = thread->next)
        if (thread->handle == pthread_self())
            drop_cache(thread->id, false);
    bp_world_each(drop_stopped_cache);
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

bool bp_dispatch_is_idle_worker(const struct bp_position *position,
                                const struct bp_stack_bounds *stack)
{
    struct bp_frame_walk walk;
    bool is_worker = false;
    bp_walk_start(&walk, position, &stack->range);
    do {
        if (bp_within(&code, walk.pc))
            is_worker = true;
        else if (!bp_is_in_libc(walk.pc) && !bp_is_own_code(walk.pc) &&
                 walk.pc - getauxval(AT_SYSINFO_EHDR) > VDSO_SIZE)
            return false;
    } while (bp_walk_step(&walk));
    return is_worker;
}
