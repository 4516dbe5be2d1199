/* Diverts functions at their entry, to stubs that lie within a jump of them. */
#include "preload/arch/patching.h"
#include "preload/arch/x86_64/stub.h"
#include "preload/arch/x86_64/writer.h"
#include <sys/syscall.h>

enum { LONGEST_FILLER = 15 };

static uintptr_t end_of_padding(const struct bp_loaded_module *module, struct bp_range function,
                                bp_function_finder *function_at)
{
    uintptr_t furthest = function.end + BP_JUMP_SIZE + LONGEST_FILLER;
    if (function.end - function.start >= (size_t)2 * BP_JUMP_SIZE ||
        !bp_module_holds(module, furthest, PF_X))
        return function.end;
    for (uintptr_t at = function.end; at < function.end + BP_JUMP_SIZE; at++)
        if (function_at(at).start)
            return at;
    return furthest;
}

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
            bp_stub_write(&stubs[i], &detours[i],
                          end_of_padding(module, detours[i].function, function_at));
    if (!bp_patching_begin(module, memory))
        return (struct bp_range){0};
    for (size_t i = 0; i < count; i++) {
        const struct bp_stub *stub = &stubs[first_with_same_function(detours, i)];
        *detours[i].resume = stub->resume; /* before anyone can take the jump */
        if (stub->resume)
            bp_stub_connect(stub);
    }
    bp_patching_end(module);
    return memory;
}

/* The jump takes the place of one whole instruction, so other threads may be running. */
void bp_code_divert_exits(const struct bp_loaded_module *module, void (*replacement)(int status))
{
    static const uint8_t exit_call[] = {0xb8, SYS_exit_group,
                                        0,    0,
                                        0,           /* mov $number, %eax */
                                        0x0f, 0x05}; /* syscall */
    struct bp_range stub = {0};
    for (size_t i = 0; i < module->segment_count; i++) {
        struct bp_range code = bp_segment_contents(module, i, PF_R | PF_X);
        for (uint8_t *at = (uint8_t *)code.start;
             (at = memmem(at, code.end - (uintptr_t)at, exit_call, sizeof exit_call)); at++) {
            if (!stub.start && (stub = bp_stubs_map(module, sizeof(struct bp_stub))).start) {
                struct bp_code_writer writer = {(uint8_t *)stub.start, false};
                BP_PUT(&writer, 0x48, 0x83, 0xe4, 0xf0, 0x6a, 0); /* and $-16, %rsp; push $0 */
                bp_put_far_jump(&writer, (void (*)(void))replacement);
            }
            if (!bp_patching_begin(module, stub))
                return;
            bp_put_jump(&(struct bp_code_writer){at, false}, stub.start);
            bp_patching_end(module);
        }
    }
}
