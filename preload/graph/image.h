/* preload/graph/image.h: a program's memory and threads at one instant, wherever they come from:
 * this process, another one, or a core file. Addresses are the program's.
 * Trust: none. Any word of the memory may be damaged, so it is read only through these calls. */
#pragma once
#include "preload/arch/cpu.h"
#include "preload/base/memory.h"
#include "preload/format/state_layout.h"
#include <sys/types.h>

/* A readable mapping. */
struct bp_region {
    struct bp_range range;
    uintptr_t shift; /* added to an address, it gives where those bytes are for us */
    bool is_writable, is_executable, is_shared, is_anonymous, is_brk;
    void *source; /* for whoever made the image */
};

enum bp_module_role {
    BP_MODULE_PROGRAM,
    BP_MODULE_LIBC, /* with the loader and the vDSO */
    BP_MODULE_DISPATCH,
    BP_MODULE_FOUNDATION, /* with the rest of Swift's toolchain, gnustep-base and ObjFW */
    BP_MODULE_OBJC,       /* the language's runtime */
    BP_MODULE_PROFILER,
};

struct bp_image_module {
    struct bp_range extent;
    uintptr_t bias;
    const char *path;
    bool defines_malloc;
    enum bp_module_role role;
    bp_ref record; /* once it has one */
    void *source;
};

struct bp_image_thread {
    pid_t id;
    uintptr_t pointer;     /* the thread pointer, or 0 */
    bool is_asleep;        /* in a system call */
    bool is_calling;       /* its registers are those of a caller, with nothing live below them */
    struct bp_range stack; /* empty unless its frames lead unbroken to that stack's base */
    uintptr_t vectors[BP_MOST_VECTOR_WORDS];
    size_t first_frame, frame_count; /* at least one */
};

/* A pointer that something outside the program's memory keeps for it. */
struct bp_kept_word {
    uintptr_t word;
    enum bp_step_kind keeper;
};

enum { BP_IMAGE_KNOWN_PAGES = 512 };

struct bp_image {
    const struct bp_machine *machine;
    struct bp_array regions, modules; /* each in address order */
    struct bp_array threads;
    /* The registers of each frame, innermost first. A caller's program counter is inside its call,
     * and it has only the registers that a call preserves. */
    struct bp_array frames;
    struct bp_array dead;       /* ranges that hold only stale pointers */
    struct bp_array kept_words; /* struct bp_kept_word */
    uint64_t hidden_pointers;   /* how many more the kernel may be keeping */
    bool failed;                /* for lack of memory */

    /* False for a page that cannot be read, or that the process has never written. */
    bool (*has_data)(struct bp_image *image, const struct bp_region *region, uintptr_t address);
    /* These two are NULL unless the scan shares the program's address space. */
    bool (*is_readable)(uintptr_t address);
    void (*each_own_mapping)(void (*visit)(struct bp_range, void *), void *argument);

    const struct bp_region *last_region;
    uintptr_t readable_pages[BP_IMAGE_KNOWN_PAGES];
};

/* Appends a copy of `item` to one of the image's arrays, or sets `failed`. */
#define BP_IMAGE_ADD(image, array, ...)                                                            \
    (void)BP_ARRAY_ADD((image)->array, (image)->failed, __VA_ARGS__)

/* Replaces the registers with the caller's. False if there is none that can be found. */
typedef bool bp_frame_stepper(void *argument, struct bp_registers *registers);

/* Unwinds from `registers`, and gives the thread those frames. False without memory. */
bool bp_image_add_frames(struct bp_image *image, bp_frame_stepper *step, void *argument,
                         struct bp_registers registers, struct bp_image_thread *thread);

/* From our own memory, where they are saved. */
void bp_thread_set_vectors(struct bp_image_thread *thread, struct bp_range saved);

enum bp_module_role bp_role_of_file(const char *path);

/* Sets the module's role. */
void bp_image_add_module(struct bp_image *image, struct bp_image_module module);
void bp_image_free(struct bp_image *image);

const struct bp_region *bp_image_find_region(struct bp_image *image, uintptr_t address);

/* NULL if there is none. */
BP_INLINE const struct bp_region *bp_image_region(struct bp_image *image, uintptr_t address)
{
    const struct bp_region *last = image->last_region;
    return last && bp_within(&last->range, address) ? last : bp_image_find_region(image, address);
}

/* For memory that is known to be in use. NULL unless it lies in one region. */
BP_INLINE const void *bp_image_bytes(struct bp_image *image, uintptr_t address, size_t size)
{
    const struct bp_region *region = bp_image_region(image, address);
    return region && size <= region->range.end - address ? (const void *)(address + region->shift)
                                                         : NULL;
}

/* The same for an address that may be anything, and at most a page. */
const void *bp_image_at(struct bp_image *image, uintptr_t address, size_t size);
/* NULL also if the address does not suit the type. */
#define BP_IMAGE_AT(image, address, type)                                                          \
    ((uintptr_t)(address) % _Alignof(type)                                                         \
         ? NULL                                                                                    \
         : (const type *)bp_image_at(image, (uintptr_t)(address), sizeof(type)))

/* A bool of the program's may hold any byte. */
BP_INLINE bool bp_flag_at(const bool *flag)
{
    return *(const uint8_t *)flag != 0;
}

/* 0 if it cannot be read. */
uintptr_t bp_image_word(struct bp_image *image, uintptr_t address);

/* Text that a module's file supplies, such as a type's name. NULL for any other. */
const char *bp_image_constant_text(struct bp_image *image, uintptr_t address);

struct bp_image_module *bp_image_module(const struct bp_image *image, uintptr_t address);

BP_INLINE bool bp_image_is_in(const struct bp_image *image, enum bp_module_role role,
                              uintptr_t address)
{
    const struct bp_image_module *module = bp_image_module(image, address);
    return module && module->role == role;
}

BP_INLINE bool bp_image_is_code(struct bp_image *image, uintptr_t address)
{
    const struct bp_region *region = bp_image_region(image, address);
    return region && region->is_executable;
}

BP_INLINE const struct bp_registers *bp_image_frames(const struct bp_image *image,
                                                     const struct bp_image_thread *thread)
{
    return (const struct bp_registers *)image->frames.items + thread->first_frame;
}
