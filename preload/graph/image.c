#include "preload/graph/image.h"
#include <string.h>

bool bp_image_add_frames(struct bp_image *image, bp_frame_stepper *step, void *argument,
                         struct bp_registers registers, struct bp_image_thread *thread)
{
    enum { MOST_FRAMES = 4096 };
    thread->first_frame = image->frames.count;
    do
        BP_IMAGE_ADD(image, frames, registers);
    while ((thread->frame_count = image->frames.count - thread->first_frame) < MOST_FRAMES &&
           !image->failed && step(argument, &registers));
    return !image->failed;
}

void bp_thread_set_vectors(struct bp_image_thread *thread, struct bp_range saved)
{
    if (saved.start && saved.end - saved.start <= sizeof thread->vectors)
        memcpy(thread->vectors, (const void *)saved.start, saved.end - saved.start);
}

enum bp_module_role bp_role_of_file(const char *path)
{
    static const struct {
        const char *prefix;
        enum bp_module_role role;
    } known[] = {
        {"libc.so", BP_MODULE_LIBC},
        {"libc-2.", BP_MODULE_LIBC},
        {"ld-linux", BP_MODULE_LIBC},
        {"linux-vdso", BP_MODULE_LIBC},
        {"libdispatch.so", BP_MODULE_DISPATCH},
        {"libFoundation", BP_MODULE_FOUNDATION},
        {"lib_Foundation", BP_MODULE_FOUNDATION},
        {"libswift", BP_MODULE_FOUNDATION},
        {"libXCTest", BP_MODULE_FOUNDATION},
        {"libTesting", BP_MODULE_FOUNDATION},
        {"libgnustep-", BP_MODULE_FOUNDATION},
        {"libobjfw.so", BP_MODULE_FOUNDATION},
        {"libobjfwrt.so", BP_MODULE_OBJC},
        {"libobjc.so", BP_MODULE_OBJC},
    };
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    for (size_t i = 0; i < BP_LENGTH(known); i++)
        if (strncmp(name, known[i].prefix, strlen(known[i].prefix)) == 0)
            return known[i].role;
    return BP_MODULE_PROGRAM;
}

void bp_image_add_module(struct bp_image *image, struct bp_image_module module)
{
    module.role = bp_role_of_file(module.path);
    BP_IMAGE_ADD(image, modules, module);
}

void bp_image_free(struct bp_image *image)
{
    bp_array_free(&image->regions);
    bp_array_free(&image->modules);
    bp_array_free(&image->threads);
    bp_array_free(&image->frames);
    bp_array_free(&image->dead);
    bp_array_free(&image->kept_words);
    image->last_region = NULL;
}

const struct bp_region *bp_image_find_region(struct bp_image *image, uintptr_t address)
{
    const struct bp_region *region = bp_array_find(&image->regions, sizeof *region, address);
    return region ? image->last_region = region : NULL;
}

struct bp_image_module *bp_image_module(const struct bp_image *image, uintptr_t address)
{
    return bp_array_find(&image->modules, sizeof(struct bp_image_module), address);
}

static bool is_readable(struct bp_image *image, uintptr_t address)
{
    uintptr_t page = address / BP_SMALLEST_PAGE,
              *known = &image->readable_pages[page % BP_IMAGE_KNOWN_PAGES];
    if (image->is_readable && *known != page && !image->is_readable(address))
        return false;
    *known = page;
    return true;
}

const void *bp_image_at(struct bp_image *image, uintptr_t address, size_t size)
{
    const void *bytes = bp_image_bytes(image, address, size);
    return bytes && is_readable(image, address) && is_readable(image, address + size - 1) ? bytes
                                                                                          : NULL;
}

uintptr_t bp_image_word(struct bp_image *image, uintptr_t address)
{
    const void *word = bp_image_at(image, address, sizeof address);
    return word ? bp_word_at((uintptr_t)word) : 0;
}

const char *bp_image_constant_text(struct bp_image *image, uintptr_t address)
{
    const struct bp_region *region = bp_image_region(image, address);
    if (!region || region->is_anonymous || !bp_image_module(image, address))
        return NULL;
    size_t room = region->range.end - address < BP_SMALLEST_PAGE ? region->range.end - address
                                                                 : BP_SMALLEST_PAGE;
    const char *text = bp_image_at(image, address, room);
    return text && memchr(text, '\0', room) ? text : NULL;
}
