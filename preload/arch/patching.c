#include "preload/arch/patching.h"
#include "preload/arch/code.h"
#include "preload/arch/cpu.h"
#include <sys/mman.h>
#include <unistd.h>

enum { NEAR_STEP = 64 << 10, NEAR_LIMIT = 1 << 30, LOWEST_MAPPING = 1 << 16 };

static bool map_at(uintptr_t wanted, size_t size)
{
    void *stubs = mmap((void *)wanted, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (stubs != (void *)wanted && stubs != MAP_FAILED) /* a system that takes it for a hint */
        munmap(stubs, size);
    return stubs == (void *)wanted;
}

static uintptr_t end_of_code(const struct bp_loaded_module *module)
{
    uintptr_t end = module->extent.start;
    for (size_t i = 0; i < module->segment_count; i++) {
        struct bp_range code = bp_segment_contents(module, i, PF_X);
        end = code.start < code.end && code.end > end ? code.end : end;
    }
    return end;
}

/* Below the module, where neither the heap nor a stack will want to grow. Where jumps are short and
 * all of that is taken, the module is among other mappings, and a gap above it does as well. */
struct bp_range bp_stubs_map(const struct bp_loaded_module *module, size_t size)
{
    uintptr_t page = (uintptr_t)getpagesize(), code_end = end_of_code(module);
    size = bp_round_up(size, page);
    for (uintptr_t gap = size;
         size && gap < NEAR_LIMIT && gap + LOWEST_MAPPING <= module->extent.start;
         gap += gap / 4 + NEAR_STEP) {
        uintptr_t start = (module->extent.start - gap) & -page;
        if (code_end - start < BP_JUMP_REACH && map_at(start, size))
            return (struct bp_range){start, start + size};
    }
    if (!size || (int)BP_JUMP_REACH >= NEAR_LIMIT || module->link_map == _r_debug.r_map)
        return (struct bp_range){0};
    for (uintptr_t start = bp_round_up(module->extent.end, page);
         start + size - module->extent.start < BP_JUMP_REACH; start += NEAR_STEP) {
        if (map_at(start, size))
            return (struct bp_range){start, start + size};
    }
    return (struct bp_range){0};
}

/* The pages that the loader left without write access. Code stays executable throughout, since
 * other functions in it may be running. */
static bool protect(const struct bp_loaded_module *module, int added)
{
    bool succeeded = true;
    uintptr_t page = (uintptr_t)getpagesize();
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        uintptr_t start = module->bias + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO)
            end -= end % page;
        else if (segment->p_type != PT_LOAD || segment->p_flags & PF_W)
            continue;
        start -= start % page;
        int access = (segment->p_flags & PF_R ? PROT_READ : 0) |
                     (segment->p_flags & PF_X ? bp_code_protection(module) : 0) | added;
        succeeded &= mprotect((void *)start, end - start, access) == 0;
    }
    return succeeded;
}

bool bp_patching_unprotect(const struct bp_loaded_module *module)
{
    if (protect(module, PROT_WRITE))
        return true;
    bp_patching_end(module);
    return false;
}

bool bp_patching_begin(const struct bp_loaded_module *module, struct bp_range stubs)
{
    if (!stubs.start)
        return false;
    __builtin___clear_cache((char *)stubs.start, (char *)stubs.end);
    if (mprotect((void *)stubs.start, stubs.end - stubs.start, PROT_READ | PROT_EXEC) == 0 &&
        bp_patching_unprotect(module))
        return true;
    munmap((void *)stubs.start, stubs.end - stubs.start);
    return false;
}

void bp_patching_end(const struct bp_loaded_module *module)
{
    protect(module, 0);
}
