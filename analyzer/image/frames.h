/* analyzer/image/frames.h: unwinds the stacks of an image, by the tables that are in it.
 * libdw reads those, since libunwind knows only the processor that it was built for. */
#pragma once
#include "preload/graph/image.h"

/* The image must have its modules, and outlive the result. */
struct bp_frame_reader *bp_frame_reader_new(struct bp_image *image);
void bp_frame_reader_free(struct bp_frame_reader *reader);

/* A bp_frame_stepper, whose argument is the reader. */
bool bp_frame_reader_step(void *reader, struct bp_registers *registers);
