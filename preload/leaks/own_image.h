/* preload/leaks/own_image.h: this process as an image, and its state as the scan's records.
 * Call exclusively, with files, and with the other threads stopped. */
#pragma once
#include "preload/graph/scan.h"

extern BP_HIDDEN struct bp_records bp_own_records;

/* `own` is the calling thread, whose `frame_count` and `stack` are not read, and `registers` are
 * its innermost frame's. Returns NULL if the memory map cannot be had. There is one at a time. */
struct bp_image *bp_own_image_open(struct bp_image_thread own,
                                   const struct bp_registers *registers);
void bp_own_image_close(void);

/* Whether the thread is a libdispatch worker with none of the program's code on its stack. */
bool bp_is_worker_alone(const struct bp_registers *registers);
