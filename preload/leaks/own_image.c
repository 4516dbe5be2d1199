#include "preload/leaks/own_image.h"
#include "preload/arch/guard_stub.h"
#include "preload/arch/readable.h"
#include "preload/graph/dispatch.h"
#include "preload/graph/kernel.h"
#include "preload/graph/proc_files.h"
#include "preload/guards/guards.h"
#include "preload/host/symbols.h"
#include "preload/leaks/probed_map.h"
#include "preload/leaks/tracker.h"
#include "preload/leaks/world.h"
#include "preload/objects/note.h"
#include "preload/stacks/unwinder.h"
#include "preload/tallies/catalog.h"
#include <unistd.h>

enum { DESCRIPTOR_SIZE = 2048 }; /* glibc's is larger, and holds a thread's result within this */

static struct bp_image image;
static struct bp_page_map page_map = {.file = -1};

__attribute__((used)) static struct bp_signpost signpost = {
    .mark = BP_SIGNPOST_MARK,
    .header = &bp_header,
    .chunks = bp_chunks,
    .mappings = &bp_own_mappings,
    .threads = &bp_thread_list,
    .guards = &bp_guards,
    .host_notes = &bp_host_notes,
    .tracker = &bp_tracker,
    .host_makes_objects = &bp_host_makes_objects,
    .guard_scratch_size = SCRATCH_SIZE,
};

__attribute__((constructor)) static void complete_signpost(void)
{
    signpost.guard_scratch = bp_guard_scratch_offset();
}

static struct bp_state_header *header(struct bp_records *records)
{
    (void)records;
    return bp_header;
}

static bp_ref add_record(struct bp_records *records, enum bp_record_type type, const void *contents,
                         size_t size, const char *text)
{
    (void)records;
    return bp_record_add(type, contents, size, text);
}

static void *find_record(struct bp_records *records, bp_ref ref, enum bp_record_type type)
{
    (void)records;
    return bp_record_is_a(ref, type) ? bp_record_at(ref) : NULL;
}

static bp_ref add_module_record(struct bp_records *records, const struct bp_image_module *module)
{
    (void)records;
    return bp_catalog_module(module->source);
}

struct bp_records bp_own_records = {header, add_record, find_record, add_module_record};

static bool has_data(struct bp_image *unused, const struct bp_region *region, uintptr_t address)
{
    (void)unused;
    return !bp_page_is_untouched(&page_map, region, address) && bp_page_is_readable(address);
}

static bool is_readable(uintptr_t address)
{
    return bp_page_is_readable(address);
}

static void add_module_at(struct bp_image *into, uintptr_t address)
{
    struct bp_loaded_module *module = bp_image_module(into, address) ? NULL : bp_module_at(address);
    if (!module || !bp_within(&module->extent, address))
        return;
    bp_image_add_module(
        into, (struct bp_image_module){
                  .extent = {module->extent.start & ~(uintptr_t)(BP_SMALLEST_PAGE - 1),
                             module->extent.end},
                  .bias = module->bias,
                  .path = module->path,
                  .defines_malloc = module->link_map == bp_definer_of("malloc", _r_debug.r_map),
                  .source = module});
    bp_array_sort_by_address(&into->modules, sizeof(struct bp_image_module));
}

static void add_region(const struct bp_maps_line *line, void *unused)
{
    (void)unused;
    BP_IMAGE_ADD(&image, regions, line->region);
    if (line->region.is_anonymous && !line->region.is_executable)
        return;
    /* Either end may lie outside every segment, the more so where pages are large. */
    add_module_at(&image, line->region.range.start);
    add_module_at(&image, line->region.range.end - BP_SMALLEST_PAGE);
}

static bool step_to_caller(void *unused, struct bp_registers *registers)
{
    (void)unused;
    return bp_unwinder_step_to_caller(registers);
}

/* Swift gives no unwind table to the async function from which Swift Testing exits, and runs it on
 * no coroutine's stack. */
static bool ends_in_swift(const struct bp_image *from, const struct bp_image_thread *thread)
{
    const struct bp_registers *last = bp_image_frames(from, thread) + thread->frame_count - 1;
    return bp_image_is_in(from, BP_MODULE_FOUNDATION, last->value[BP_REGISTER_PC]);
}

static void add_thread(struct bp_image *into, struct bp_image_thread thread,
                       struct bp_registers registers)
{
    const struct bp_thread *known = bp_thread_holding(registers.value[BP_REGISTER_SP]);
    if (!bp_image_add_frames(into, step_to_caller, NULL, registers, &thread))
        return;
    struct bp_frame_walk walk;
    struct bp_position position = bp_position_of(bp_image_frames(into, &thread));
    if (known && bp_thread_state(known) == BP_THREAD_ALIVE) {
        bp_walk_start(&walk, &position, &known->stack.range);
        if (bp_walk_reaches(&walk, known->stack.base) || ends_in_swift(into, &thread))
            thread.stack = (struct bp_range){known->stack.range.start, known->stack.base};
    }
    BP_IMAGE_ADD(into, threads, thread);
}

static void add_stopped_thread(const struct bp_stopped_thread *stopped)
{
    struct bp_image_thread thread = {
        .id = stopped->id, .pointer = stopped->pointer, .is_asleep = stopped->is_asleep};
    bp_thread_set_vectors(&thread, stopped->vector_registers);
    add_thread(&image, thread, stopped->registers);
}

static void add_ended_threads(void)
{
    for (const struct bp_thread *thread = bp_threads(); thread; thread = thread->next) {
        enum bp_thread_state state = bp_thread_state(thread);
        struct bp_range dead = thread->stack.range;
        uintptr_t pointer =
            thread->handle + ((uintptr_t)__builtin_thread_pointer() - pthread_self());
        dead.end += state == BP_THREAD_JOINED ? DESCRIPTOR_SIZE : 0;
        if (thread->is_main && state != BP_THREAD_ALIVE) {
            uintptr_t leftovers = pointer + (uintptr_t)signpost.guard_scratch;
            BP_IMAGE_ADD(&image, dead, (struct bp_range){leftovers, leftovers + SCRATCH_SIZE});
        } else if (thread->id && state != BP_THREAD_ALIVE && state != BP_THREAD_GONE) {
            BP_IMAGE_ADD(&image, dead, dead);
            if (bp_own_machine.has_locals_above_pointer && pointer < thread->block_end)
                BP_IMAGE_ADD(&image, dead, (struct bp_range){pointer, thread->block_end});
        }
    }
}

/* The process's folder is empty once its main thread has left. But under qemu-user only that one
 * describes the program, and not the emulator. */
static const char *own_folder(void)
{
    return access("/proc/self/exe", F_OK) == 0 ? "/proc/self" : "/proc/thread-self";
}

struct bp_image *bp_own_image_open(struct bp_image_thread own, const struct bp_registers *registers)
{
    image = (struct bp_image){.machine = &bp_own_machine,
                              .has_data = has_data,
                              .is_readable = is_readable,
                              .each_own_mapping = bp_memory_each_mapping};
    const char *folder = own_folder();
    complete_signpost();
    if (!bp_each_mapping(folder, add_region, NULL) &&
        (access(folder, F_OK) == 0 || !bp_each_probed_mapping(add_region, NULL)))
        return NULL;
    bp_image_add_kernel_words(&image, folder, -1);
    bp_page_map_open(&page_map, folder);
    add_thread(&image, own, *registers);
    bp_world_each(add_stopped_thread);
    add_ended_threads();
    return &image;
}

void bp_own_image_close(void)
{
    bp_page_map_close(&page_map);
    bp_image_free(&image);
}

bool bp_is_worker_alone(const struct bp_registers *registers)
{
    struct bp_image sketch = {.machine = &bp_own_machine};
    add_thread(&sketch, (struct bp_image_thread){0}, *registers);
    BP_EACH (const struct bp_registers, frame, sketch.frames)
        add_module_at(&sketch, frame->value[BP_REGISTER_PC]);
    BP_EACH (struct bp_image_module, module, sketch.modules)
        if (bp_is_own_code(module->extent.start))
            module->role = BP_MODULE_PROFILER;
    bool is_alone = !sketch.failed && bp_dispatch_is_worker_alone(&sketch, sketch.threads.items);
    bp_image_free(&sketch);
    return is_alone;
}
