#include "analyzer/image/outside_image.h"

#include "analyzer/base/file.h"
#include "preload/base/exclusive.h"
#include "preload/base/liberty.h"

#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

/* The scan's memory and files ask these two of the preload. We are in nobody's sandbox, and run one
 * scan at a time. */
struct bp_liberty bp_liberty;

void bp_exclusively(void (*work)(void *), void *argument)
{
    work(argument);
}

static bool has_data(G_GNUC_UNUSED struct bp_image *image, const struct bp_region *region,
                     uintptr_t address)
{
    const struct bp_region_copy *copy = region->source;
    return copy->has_data[(address - region->range.start) / BP_SMALLEST_PAGE];
}

static void clear_file(void *file)
{
    g_free(((struct bp_mapped_file *)file)->path);
    g_free(((struct bp_mapped_file *)file)->own_path);
}

static size_t whole_pages(size_t size)
{
    return bp_round_up(size, (size_t)getpagesize());
}

static void free_copy(void *argument)
{
    struct bp_region_copy *copy = argument;
    munmap(copy->bytes, whole_pages(copy->size) + copy->size / BP_SMALLEST_PAGE);
    g_free(copy);
}

struct bp_outside_image *bp_outside_image_new(void)
{
    struct bp_outside_image *outside = g_new0(struct bp_outside_image, 1);
    outside->image.machine = &bp_own_machine;
    outside->image.has_data = has_data;
    outside->files = g_array_new(FALSE, FALSE, sizeof(struct bp_mapped_file));
    g_array_set_clear_func(outside->files, clear_file);
    outside->threads = g_array_new(FALSE, TRUE, sizeof(struct bp_outside_thread));
    outside->copies = g_ptr_array_new_with_free_func(free_copy);
    return outside;
}

void bp_outside_image_free(struct bp_outside_image *outside)
{
    bp_image_free(&outside->image);
    g_array_unref(outside->files);
    g_array_unref(outside->threads);
    g_ptr_array_unref(outside->copies);
    g_free(outside);
}

static void lay_file_under(struct bp_region_copy *copy, const struct bp_mapped_file *file)
{
    struct stat status;
    int descriptor =
        file->offset % BP_SMALLEST_PAGE ? -1 : bp_open_regular_file(file->own_path, &status);
    if (descriptor < 0)
        return;
    uint64_t file_size = (uint64_t)status.st_size;
    size_t size = MIN(copy->size, file_size - MIN(file_size, file->offset));
    /* The process may have had smaller pages than we have. */
    if (file->offset % (size_t)getpagesize())
        (void)!pread(descriptor, copy->bytes, size, (off_t)file->offset);
    else if (size)
        (void)mmap(copy->bytes, size, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, descriptor, (off_t)file->offset);
    close(descriptor);
}

struct bp_region_copy *bp_outside_image_reserve(struct bp_outside_image *outside, size_t size,
                                                const struct bp_mapped_file *file)
{
    outside->is_too_large |= (outside->reserved += size) > (size_t)BP_MOST_MAPPED_GIB << 30;
    char *bytes = outside->is_too_large ? MAP_FAILED
                                        : mmap(NULL, whole_pages(size) + size / BP_SMALLEST_PAGE,
                                               PROT_READ | PROT_WRITE,
                                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED) {
        outside->image.failed = true;
        return NULL;
    }
    madvise(bytes, size, MADV_DONTDUMP);
    struct bp_region_copy *copy = g_new(struct bp_region_copy, 1);
    *copy = (struct bp_region_copy){bytes, size, (uint8_t *)bytes + whole_pages(size)};
    g_ptr_array_add(outside->copies, copy);
    if (file && file->own_path)
        lay_file_under(copy, file);
    return copy;
}

void bp_outside_image_add_region(struct bp_outside_image *outside, struct bp_region region,
                                 struct bp_region_copy *copy)
{
    region.source = copy;
    region.shift = (uintptr_t)copy->bytes - region.range.start;
    BP_IMAGE_ADD(&outside->image, regions, region);
    outside->image.last_region = NULL;
}

const struct bp_mapped_file *bp_outside_image_add_file(struct bp_outside_image *outside,
                                                       struct bp_mapped_file file)
{
    g_array_append_val(outside->files, file);
    return &g_array_index(outside->files, struct bp_mapped_file, outside->files->len - 1);
}

uintptr_t bp_entry_point_in(const char *vector, size_t size)
{
    for (size_t at = 0; at + sizeof(Elf64_auxv_t) <= size; at += sizeof(Elf64_auxv_t)) {
        if (bp_word_at((uintptr_t)vector + at) == AT_ENTRY)
            return bp_word_at((uintptr_t)vector + at + sizeof(uint64_t));
    }
    return 0;
}
