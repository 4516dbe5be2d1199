/* analyzer/image/outside_image.h: the image of a process other than ours, live or from a core file.
 * A source adds the regions, files and threads. What follows from those is worked out here. */
#pragma once
#include "analyzer/base/error.h"
#include "preload/graph/image.h"

/* Of readable address space. A sanitizer maps far more, and each page takes time. */
enum { BP_MOST_MAPPED_GIB = 1024 };

struct bp_mapped_file {
    struct bp_range range;
    uint64_t offset;
    char *path;     /* as the process knows it */
    char *own_path; /* by which we reach it, or NULL */
};

enum { BP_CODE_BEFORE_PC = 4 };

struct bp_outside_thread {
    const struct bp_thread_format *format;
    pid_t id;
    uint64_t registers[34]; /* as the kernel lists them */
    uintptr_t vectors[BP_MOST_VECTOR_WORDS], pointer;
    uint64_t code_around_pc; /* from BP_CODE_BEFORE_PC bytes before it */
};

struct bp_outside_image {
    struct bp_image image;
    pid_t pid, inner_pid, ppid; /* the second is as the process knows it */
    uintptr_t entry_point;
    unsigned caveats;
    bool has_runtime; /* some module defines or imports _Block_copy */
    bool is_core;
    bool is_too_large;
    size_t reserved;
    GArray *files, *threads;
    GPtrArray *copies;
};

struct bp_outside_image *bp_outside_image_new(void);
void bp_outside_image_free(struct bp_outside_image *outside);

typedef struct bp_outside_image bp_outside_image;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(bp_outside_image, bp_outside_image_free)

/* Our copy of a region, which its `source` points to. */
struct bp_region_copy {
    char *bytes;
    size_t size;
    uint8_t *has_data; /* for each page */
};

/* Starts as `file` has it, or else as zeros. `file` may be NULL. Returns NULL without memory. */
struct bp_region_copy *bp_outside_image_reserve(struct bp_outside_image *outside, size_t size,
                                                const struct bp_mapped_file *file);
void bp_outside_image_add_region(struct bp_outside_image *outside, struct bp_region region,
                                 struct bp_region_copy *copy);

/* Takes over the file's texts. */
const struct bp_mapped_file *bp_outside_image_add_file(struct bp_outside_image *outside,
                                                       struct bp_mapped_file file);

/* From an auxiliary vector; 0 if it is not there. */
uintptr_t bp_entry_point_in(const char *vector, size_t size);
