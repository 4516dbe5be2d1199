#include "preload/arch/patching.h"
#include "preload/arch/cpu.h"
#include <sys/mman.h>

enum { NEAR_STEP = 64 << 10, NEAR_LIMIT = 1 << 30, LOWEST_MAPPING = 1 << 16 };

/* Below the module, where neither the heap nor a stack will want to grow. */
struct bp_range bp_stubs_map(const struct bp_loaded_module *module, size_t size)
{
    size = bp_round_up(size, BP_PAGE);
    for (uintptr_t gap = size;
         size && gap < NEAR_LIMIT && gap + LOWEST_MAPPING <= module->extent.start;
         gap += gap / 4 + NEAR_STEP) {
        uintptr_t wanted = (module->extent.start - gap) & ~(uintptr_t)(BP_PAGE - 1);
        void *stubs = mmap((void *)wanted, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
        if (stubs == (void *)wanted)
            return (struct bp_range){wanted, wanted + size};
        if (stubs != MAP_FAILED) /* a system that takes the address for a hint */
            munmap(stubs, size);
    }
    return (struct bp_range){0};
}

/* The pages that the loader left without write access. Code stays executable throughout, since
 * other functions in it may be running. */
static bool protect(const struct bp_loaded_module *module, int added)
{
    bool succeeded = true;
    for (size_t i = 0; i < module->segment_count; i++) {
        const ElfW(Phdr) *segment = &module->segments[i];
        uintptr_t start = module->bias + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO)
            end -= end % BP_PAGE;
        else if (segment->p_type != PT_LOAD || segment->p_flags & PF_W)
            continue;
        start -= start % BP_PAGE;
        int access = (segment->p_flags & PF_R ? PROT_READ : 0) |
                     (segment->p_flags & PF_X ? PROT_EXEC : 0) | added;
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
