/* preload/graph/kernel.h: the pointers that a stopped process has given the kernel to keep: in
 * epoll entries, timers, pipes, local sockets and io_uring requests. Nothing is consumed. */
#pragma once
#include "preload/graph/image.h"

/* `folder` is as in proc_files.h. `process` is a pidfd, or -1 for this process. */
void bp_image_add_kernel_words(struct bp_image *image, const char *folder, int process);
