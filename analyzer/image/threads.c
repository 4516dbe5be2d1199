#include "analyzer/image/threads.h"

#include "analyzer/image/arch/registers.h"
#include "analyzer/image/modules.h"
#include "analyzer/launch/preload_path.h"
#include "preload/common/libraries.h"
#include "preload/graph/dispatch.h"

enum {
    DESCRIPTOR_ALIGNMENT = 64,
    DESCRIPTOR_SEARCH = 2304,
    MOST_ABOVE_DESCRIPTOR = 2 * BP_SMALLEST_PAGE
};

struct image_space {
    struct bp_address_space space;
    struct bp_image *image;
};

static bool find_table(struct bp_address_space *space, uintptr_t pc, struct bp_range *code,
                       uintptr_t *table)
{
    struct bp_image *image = ((struct image_space *)space)->image;
    const struct bp_image_module *module = bp_image_module(image, pc);
    const Elf64_Phdr *segment = module ? bp_module_segment(image, module, PT_GNU_EH_FRAME) : NULL;
    if (segment) {
        *code = module->extent;
        *table = module->bias + segment->p_vaddr;
    }
    return segment;
}

static bool read_word(struct bp_address_space *space, uintptr_t address,
                      G_GNUC_UNUSED bool is_in_table, uintptr_t *word)
{
    struct bp_image *image = ((struct image_space *)space)->image;
    *word = bp_image_word(image, address);
    return bp_image_bytes(image, address, sizeof *word);
}

/* glibc's descriptor lies at the top of its thread's stack, and holds that stack's start and size.
 */
static uintptr_t stack_start(struct bp_image *image, uintptr_t descriptor)
{
    for (uintptr_t at = descriptor; at < descriptor + DESCRIPTOR_SEARCH; at += sizeof at) {
        uintptr_t start = bp_image_word(image, at), size = bp_image_word(image, at + sizeof at);
        if (start && start < descriptor && size > BP_SMALLEST_PAGE && size < (uintptr_t)1 << 40 &&
            start + size - descriptor - 1 < MOST_ABOVE_DESCRIPTOR)
            return start;
    }
    return 0;
}

/* A thread's outermost two frames are libc's. The main thread's are libc's and then the program's
 * entry point. A coroutine has neither pair. */
static struct bp_range whole_stack(struct bp_outside_image *outside,
                                   const struct bp_image_thread *thread)
{
    struct bp_image *image = &outside->image;
    const struct bp_registers *frames = bp_image_frames(image, thread);
    const struct bp_registers *last = &frames[thread->frame_count - 1];
    const struct bp_region *region = bp_image_region(image, frames->value[BP_REGISTER_SP]);
    if (thread->frame_count < 2 || !region ||
        !bp_within(&region->range, last->value[BP_REGISTER_SP]))
        return (struct bp_range){0};
    enum { ENTRY_POINT_SIZE = 64 };
    uintptr_t start = 0;
    if (last->value[BP_REGISTER_PC] - outside->entry_point < ENTRY_POINT_SIZE)
        start = region->range.start;
    else if (bp_image_is_in(image, BP_MODULE_LIBC, last->value[BP_REGISTER_PC]) &&
             bp_image_is_in(image, BP_MODULE_LIBC, last[-1].value[BP_REGISTER_PC]) &&
             bp_within(&region->range, thread->pointer))
        start = stack_start(image, thread->pointer);
    return start && start <= frames->value[BP_REGISTER_SP]
               ? (struct bp_range){start, last->value[BP_REGISTER_SP]}
               : (struct bp_range){0};
}

static bool is_running(const struct bp_image *image, uintptr_t descriptor)
{
    BP_EACH (const struct bp_image_thread, thread, image->threads) {
        if (thread->pointer == descriptor)
            return true;
    }
    return false;
}

/* glibc keeps an ended thread's stack for the next. A descriptor has its own address in its first
 * and third words, and lies in the last page of its mapping. */
static void find_ended_threads(struct bp_image *image, const struct bp_region *region)
{
    uintptr_t page = region->range.end - BP_SMALLEST_PAGE;
    if (!region->is_anonymous || !region->is_writable || !image->has_data(image, region, page))
        return;
    for (uintptr_t at = page; at < region->range.end; at += DESCRIPTOR_ALIGNMENT) {
        if (bp_image_word(image, at) != at || bp_image_word(image, at + 2 * sizeof at) != at ||
            is_running(image, at))
            continue;
        uintptr_t start = stack_start(image, at);
        if (start)
            BP_IMAGE_ADD(image, dead, (struct bp_range){start, at});
    }
}

static bool load_unwinder(void)
{
    g_autofree char *preload = bp_find_preload(&(struct bp_error){0});
    if (preload)
        bp_libraries_locate(preload);
    return bp_unwinder_load(NULL);
}

void bp_unwind_threads(struct bp_outside_image *outside)
{
    struct bp_image *image = &outside->image;
    struct image_space space = {{find_table, read_word}, image};
    if (!bp_unwinder_is_loaded() && !load_unwinder())
        outside->caveats |= 1U << BP_CAVEAT_NO_UNWINDER;
    for (guint i = 0; i < outside->threads->len; i++) {
        const struct bp_outside_thread *stopped =
            &g_array_index(outside->threads, struct bp_outside_thread, i);
        struct bp_image_thread thread = bp_thread_of(stopped);
        if (!bp_image_add_frames(image, &space.space, bp_registers_of(stopped), &thread))
            return;
        thread.stack = whole_stack(outside, &thread);
        BP_IMAGE_ADD(image, threads, thread);
        /* A core file has nothing of what the kernel kept for an event loop. */
        if (outside->is_core && bp_waits_for_events(stopped) &&
            !bp_dispatch_is_worker_alone(image, &thread))
            image->hidden_pointers = UINT32_MAX;
    }
    BP_EACH (const struct bp_region, region, image->regions) {
        if (!(outside->caveats & 1U << BP_CAVEAT_UNSTOPPED_THREAD))
            find_ended_threads(image, region);
    }
}
