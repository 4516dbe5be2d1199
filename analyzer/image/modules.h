/* analyzer/image/modules.h: the executable and libraries in an image, from their own headers. */
#pragma once
#include "analyzer/image/outside_image.h"

#include <elf.h>

/* Call once the regions and files are all there. A module's `source` is its struct bp_mapped_file,
 * or NULL for the vDSO. */
void bp_find_modules(struct bp_outside_image *outside);

/* NULL if it has no segment of that type. */
const Elf64_Phdr *bp_module_segment(struct bp_image *image, const struct bp_image_module *module,
                                    unsigned type);

/* Fills in the build ID, and what is known of the file. */
void bp_describe_module(struct bp_image *image, const struct bp_image_module *module,
                        struct bp_module_record *record);
