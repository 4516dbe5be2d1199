#include "preload/leaks/probed_map.h"
#include "preload/arch/readable.h"
#include "preload/host/modules.h"
#include "preload/host/symbols.h"
#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LOWEST_ADDRESS = 1 << 16, MOST_PAGES = 1 << 24, PAGES_FOR_A_PROBE = 64 };

struct probing {
    void (*visit)(const struct bp_maps_line *, void *);
    void *argument;
    struct bp_maps_line run;
    size_t pages;
};

static size_t page_size(void)
{
    return (size_t)getpagesize();
}

/* Kernels differ in where addresses end, but the main stack is just below that. */
static bool touches_end_of_addresses(uintptr_t start, size_t size)
{
    uintptr_t last = UINTPTR_MAX >> __builtin_clzl(getauxval(AT_RANDOM));
    return last - start < size;
}

/* This kind of mmap fails if anything is in its way. */
static bool is_free(uintptr_t start, size_t size)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE;
    void *placed = BP_NEXT(mmap)((void *)start, size, PROT_NONE, flags, -1, 0);
    if (placed == MAP_FAILED) /* a limit on memory is looked at only after that */
        return errno == ENOMEM && !touches_end_of_addresses(start, size);
    return BP_NEXT(munmap)(placed, size) == 0 && placed == (void *)start;
}

static struct bp_region describe_page(uintptr_t page)
{
    const struct bp_loaded_module *module = bp_module_at(page);
    struct bp_region region = {
        {page, page + page_size()}, .is_writable = true, .is_anonymous = !module};
    for (size_t i = 0; module && i < module->segment_count; i++) {
        struct bp_range contents = bp_segment_contents(module, i, PF_R);
        if (contents.start < contents.end && contents.start < page + page_size() &&
            page < contents.end) {
            region.is_writable = module->segments[i].p_flags & PF_W;
            region.is_executable = module->segments[i].p_flags & PF_X;
        }
    }
    return region;
}

static void end_run(struct probing *probing)
{
    struct bp_region *run = &probing->run.region;
    run->is_brk = run->is_anonymous && bp_within(&run->range, (uintptr_t)sbrk(0) - 1);
    if (run->range.end)
        probing->visit(&probing->run, probing->argument);
}

static void add_page(struct probing *probing, uintptr_t page)
{
    struct bp_region *run = &probing->run.region, next = describe_page(page);
    if (page == run->range.end && next.is_anonymous == run->is_anonymous &&
        next.is_writable == run->is_writable && next.is_executable == run->is_executable) {
        run->range.end = next.range.end;
        return;
    }
    end_run(probing);
    *run = next;
}

static void probe(struct probing *probing, uintptr_t start, size_t size)
{
    if (probing->pages > MOST_PAGES || start + size <= LOWEST_ADDRESS)
        return;
    /* msync succeeds only if all of the range is mapped. */
    if (size == page_size() || msync((void *)start, size, MS_ASYNC) == 0) {
        probing->pages += size / page_size();
        for (uintptr_t page = start; page < start + size && probing->pages <= MOST_PAGES;
             page += page_size())
            if (bp_page_is_readable(page))
                add_page(probing, page);
    } else if (!is_free(start, size)) {
        probing->pages += PAGES_FOR_A_PROBE;
        probe(probing, start, size / 2);
        probe(probing, start + size / 2, size / 2);
    }
}

bool bp_each_probed_mapping(void (*visit)(const struct bp_maps_line *, void *), void *argument)
{
    struct probing probing = {visit, argument, {.path = ""}, 0};
    probe(&probing, 0, (size_t)1 << bp_own_machine.address_bits);
    end_run(&probing);
    return probing.pages <= MOST_PAGES;
}
