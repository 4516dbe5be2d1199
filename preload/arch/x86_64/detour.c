/* Places a module's stubs near it, and finds room in each function for the jump to its stub. */
#include "preload/arch/cpu.h"
#include "preload/arch/x86_64/stub.h"
#include <sys/mman.h>

enum {
    NEAR_STEP = 1 << 20,
    NEAR_LIMIT = 1 << 30,
    LOWEST_MAPPING = 1 << 16,
    LONGEST_FILLER = 15,
    SHORT_REACH = 112
};

struct work {
    const struct bp_module *module;
    const struct bp_detour *detours;
    size_t count;
    bp_function_finder *function_at;
    struct bp_stub *stubs; /* one for each detour, then those of lenders that have none */
    size_t stub_count;
    struct bp_stub *guard_entry;
};

/* Below the module, where neither the heap nor a stack will want to grow. */
static void *map_near(const struct bp_module *module, size_t size)
{
    for (uintptr_t gap = size; gap < NEAR_LIMIT && gap + LOWEST_MAPPING <= module->extent.start;
         gap += NEAR_STEP) {
        uintptr_t wanted = (module->extent.start - gap) & ~(uintptr_t)(BP_PAGE - 1);
        void *stubs = mmap((void *)wanted, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
        if (stubs != MAP_FAILED)
            return stubs;
    }
    return NULL;
}

static bool is_short(struct bp_range function)
{
    return function.end - function.start < (size_t)2 * BP_JUMP_SIZE;
}

static uintptr_t end_of_padding(const struct work *work, struct bp_range function)
{
    uintptr_t furthest = function.end + BP_JUMP_SIZE + LONGEST_FILLER;
    if (!is_short(function) || !bp_module_holds(work->module, furthest, PF_X))
        return function.end;
    for (uintptr_t at = function.end; at < function.end + BP_JUMP_SIZE; at++)
        if (work->function_at(at).start)
            return at;
    return furthest;
}

static bool write_stub(const struct work *work, struct bp_stub *stub,
                       const struct bp_detour *detour, size_t size)
{
    uintptr_t room_end =
        size == BP_JUMP_SIZE ? end_of_padding(work, detour->function) : detour->function.end;
    return bp_stub_write(stub, detour, size, room_end, work->guard_entry);
}

/* Displaces enough of a neighbour's start for a second jump. Returns its place, or 0. */
static uintptr_t borrow_room(struct work *work, struct bp_range neighbour)
{
    const size_t two_jumps = (size_t)2 * BP_JUMP_SIZE;
    size_t index = 0;
    while (index < work->stub_count &&
           !(index < work->count ? work->detours[index].function.start == neighbour.start
                                 : bp_within(&neighbour, work->stubs[index].patch.start)))
        index++;
    struct bp_stub *stub = &work->stubs[index];
    const struct bp_detour *detour =
        index < work->count ? &work->detours[index] : &(struct bp_detour){.function = neighbour};
    if (stub->relay || stub->patch.end - stub->patch.start == two_jumps)
        return 0;
    if (write_stub(work, stub, detour, two_jumps)) {
        work->stub_count += index == work->stub_count;
        return stub->patch.start + BP_JUMP_SIZE;
    }
    if (index < work->count)
        write_stub(work, stub, detour, BP_JUMP_SIZE);
    return 0;
}

/* `^{ return x; }` is four bytes, and -Os leaves no padding. A short jump fits, and reaches a long
 * one in a function nearby. */
static void relay_through_neighbour(struct work *work, struct bp_stub *stub,
                                    const struct bp_detour *detour)
{
    if (!write_stub(work, stub, detour, BP_SHORT_JUMP_SIZE))
        return;
    uintptr_t place = stub->patch.start;
    for (uintptr_t at = place - SHORT_REACH; !stub->relay && at < place + SHORT_REACH;) {
        struct bp_range neighbour =
            bp_module_holds(work->module, at, PF_X) ? work->function_at(at) : (struct bp_range){0};
        if (neighbour.start >= place - SHORT_REACH && !is_short(neighbour))
            stub->relay = borrow_room(work, neighbour);
        at = neighbour.start ? neighbour.end : at + 1;
    }
    if (!stub->relay)
        stub->patch = (struct bp_range){0};
}

/* The code stays executable throughout, since other functions in it may be running. */
static void patch(const struct work *work, struct bp_range code)
{
    void *pages = (void *)(code.start & ~(uintptr_t)(BP_PAGE - 1));
    size_t size = code.end - (uintptr_t)pages;
    if (code.start == code.end || mprotect(pages, size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return;
    for (size_t i = 0; i < work->stub_count; i++) {
        const struct bp_stub *stub = &work->stubs[i];
        if (!bp_within(&code, stub->patch.start))
            continue;
        if (i < work->count)
            *work->detours[i].resume = stub->resume; /* before anyone can take the jump */
        bp_stub_connect(stub);
    }
    mprotect(pages, size, PROT_READ | PROT_EXEC);
}

struct bp_range bp_code_detour(const struct bp_module *module, const struct bp_detour *detours,
                               size_t count, bp_function_finder *function_at)
{
    size_t size = bp_round_up((2 * count + 1) * sizeof(struct bp_stub), BP_PAGE);
    struct bp_stub *memory = count ? map_near(module, size) : NULL;
    if (!memory)
        return (struct bp_range){0};
    struct work work = {module, detours, count, function_at, memory + 1, count, memory};
    bp_stub_write_guard_entry(work.guard_entry);
    for (size_t i = 0; i < count; i++)
        write_stub(&work, &work.stubs[i], &detours[i], BP_JUMP_SIZE);
    for (size_t i = 0; i < count; i++)
        if (!work.stubs[i].patch.start && is_short(detours[i].function))
            relay_through_neighbour(&work, &work.stubs[i], &detours[i]);
    bool executable = mprotect(memory, size, PROT_READ | PROT_EXEC) == 0;
    for (size_t i = 0; executable && i < module->segment_count; i++)
        if (!(module->segments[i].p_flags & PF_W))
            patch(&work, bp_segment_contents(module, i, PF_R | PF_X));
    return (struct bp_range){(uintptr_t)memory, (uintptr_t)memory + size};
}
