/* Diverts functions at their entry, to stubs that lie within a jump of them. */
#include "preload/arch/detour_stub.h"
#include "preload/arch/patching.h"

/* Names that share a function share the first one's stub. */
static size_t first_with_same_function(const struct bp_detour *detours, size_t index)
{
    size_t first = 0;
    while (detours[first].function.start != detours[index].function.start)
        first++;
    return first;
}

struct bp_range bp_code_detour(const struct bp_loaded_module *module,
                               const struct bp_detour *detours, size_t count,
                               bp_function_finder *function_at)
{
    struct bp_range memory = bp_stubs_map(module, count * sizeof(struct bp_stub));
    struct bp_stub *stubs = (struct bp_stub *)memory.start;
    if (!stubs)
        return (struct bp_range){0};
    for (size_t i = 0; i < count; i++)
        if (bp_module_holds(module, detours[i].function.start, PF_X))
            bp_stub_write(&stubs[i], &detours[i], module, function_at);
    if (!bp_patching_begin(module, memory))
        return (struct bp_range){0};
    for (size_t i = 0; i < count; i++) {
        const struct bp_stub *stub = &stubs[first_with_same_function(detours, i)];
        *detours[i].resume = stub->resume;
        __atomic_thread_fence(__ATOMIC_RELEASE); /* before anyone can take the jump */
        if (stub->resume)
            bp_stub_connect(stub, stub->patch);
    }
    bp_patching_end(module);
    return memory;
}

/* Empty if the module may not be patched. */
static struct bp_range begin_exit_stub(const struct bp_loaded_module *module,
                                       void (*replacement)(int status))
{
    struct bp_range stub = bp_stubs_map(module, sizeof(struct bp_stub));
    if (stub.start)
        bp_exit_stub_write((struct bp_stub *)stub.start, replacement);
    return bp_patching_begin(module, stub) ? stub : (struct bp_range){0};
}

/* The jump takes the place of one whole instruction, so other threads may be running. */
void bp_code_divert_exits(const struct bp_loaded_module *module, void (*replacement)(int status))
{
    struct bp_range stub = {0};
    for (size_t i = 0; i < module->segment_count; i++) {
        struct bp_range code = bp_segment_contents(module, i, PF_R | PF_X);
        for (; (code.start = bp_find_exit_call(code)); code.start++) {
            if (!stub.start && !(stub = begin_exit_stub(module, replacement)).start)
                return;
            bp_stub_connect((struct bp_stub *)stub.start, code.start);
        }
    }
    if (stub.start)
        bp_patching_end(module);
}
