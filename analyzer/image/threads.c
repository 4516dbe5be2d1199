#include "analyzer/image/threads.h"

#include "analyzer/image/arch/registers.h"
#include "analyzer/image/frames.h"
#include "preload/graph/dispatch.h"

enum { DESCRIPTOR_ALIGNMENT = 64, DESCRIPTOR_SEARCH = 2304 };

/* Of a stack's memory: the descriptor, and on some processors the thread's variables. */
static size_t most_from_descriptor(const struct bp_image *image)
{
    return image->machine->has_locals_above_pointer ? 64 * 1024 : 2 * BP_SMALLEST_PAGE;
}

/* glibc's descriptor lies at the top of its thread's stack, and holds the start and size of the
 * memory that they share. `descriptor` may be a little too low. */
static struct bp_range stack_memory(struct bp_image *image, uintptr_t descriptor)
{
    for (uintptr_t at = descriptor; at < descriptor + DESCRIPTOR_SEARCH; at += sizeof at) {
        uintptr_t start = bp_image_word(image, at), size = bp_image_word(image, at + sizeof at);
        if (start && start < descriptor && size > BP_SMALLEST_PAGE && size < (uintptr_t)1 << 40 &&
            start + size - descriptor - 1 < most_from_descriptor(image))
            return (struct bp_range){start, start + size};
    }
    return (struct bp_range){0};
}

static uintptr_t descriptor_near(const struct bp_image *image, uintptr_t thread_pointer)
{
    return thread_pointer - (image->machine->has_locals_above_pointer ? DESCRIPTOR_SEARCH : 0);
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
        start = stack_memory(image, descriptor_near(image, thread->pointer)).start;
    return start && start <= frames->value[BP_REGISTER_SP]
               ? (struct bp_range){start, last->value[BP_REGISTER_SP]}
               : (struct bp_range){0};
}

static bool is_running(const struct bp_image *image, uintptr_t descriptor)
{
    BP_EACH (const struct bp_image_thread, thread, image->threads) {
        if (descriptor - descriptor_near(image, thread->pointer) < DESCRIPTOR_SEARCH)
            return true;
    }
    return false;
}

/* glibc keeps an ended thread's stack for the next. */
static void find_ended_threads(struct bp_image *image, const struct bp_region *region)
{
    const struct bp_machine *machine = image->machine;
    size_t reach = MIN(most_from_descriptor(image), region->range.end - region->range.start);
    if (!region->is_anonymous || !region->is_writable)
        return;
    for (uintptr_t at = region->range.end - reach; at < region->range.end;
         at += DESCRIPTOR_ALIGNMENT) {
        if (bp_image_word(image, at + machine->descriptor_mark.place) !=
                at + machine->descriptor_mark.target ||
            is_running(image, at))
            continue;
        struct bp_range memory = stack_memory(image, at);
        if (!memory.start)
            continue;
        BP_IMAGE_ADD(image, dead, (struct bp_range){memory.start, at});
        if (machine->has_locals_above_pointer && at + DESCRIPTOR_SEARCH < memory.end)
            BP_IMAGE_ADD(image, dead, (struct bp_range){at + DESCRIPTOR_SEARCH, memory.end});
    }
}

void bp_unwind_threads(struct bp_outside_image *outside)
{
    struct bp_image *image = &outside->image;
    struct bp_frame_reader *reader = bp_frame_reader_new(image);
    for (guint i = 0; i < outside->threads->len; i++) {
        struct bp_outside_thread *stopped =
            &g_array_index(outside->threads, struct bp_outside_thread, i);
        struct bp_registers registers = stopped->format->registers(stopped);
        stopped->code_around_pc =
            bp_image_word(image, registers.value[BP_REGISTER_PC] - BP_CODE_BEFORE_PC);
        struct bp_image_thread thread = bp_thread_of(stopped);
        if (!bp_image_add_frames(image, bp_frame_reader_step, reader, registers, &thread))
            break;
        thread.stack = whole_stack(outside, &thread);
        BP_IMAGE_ADD(image, threads, thread);
        /* A core file has nothing of what the kernel kept for an event loop. */
        if (outside->is_core && bp_waits_for_events(stopped) &&
            !bp_dispatch_is_worker_alone(image, &thread))
            image->hidden_pointers = UINT32_MAX;
    }
    bp_frame_reader_free(reader);
    BP_EACH (const struct bp_region, region, image->regions) {
        if (!(outside->caveats & 1U << BP_CAVEAT_UNSTOPPED_THREAD))
            find_ended_threads(image, region);
    }
}
