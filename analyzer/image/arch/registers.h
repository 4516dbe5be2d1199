/* analyzer/image/arch/registers.h: a stopped thread's registers, as ptrace and core files have
 * them. Each processor has a file that implements this. */
#pragma once
#include "analyzer/image/outside_image.h"

struct bp_registers bp_registers_of(const struct bp_outside_thread *thread);

/* All but its frames and its stack. */
struct bp_image_thread bp_thread_of(const struct bp_outside_thread *thread);

/* In epoll or io_uring, whose events carry pointers. */
bool bp_waits_for_events(const struct bp_outside_thread *thread);

/* A stop makes a few system calls fail, where it restarts the others: see signal(7). This changes
 * the registers so that such a call is restarted too, and returns whether it did. */
bool bp_restart_failed_call(struct bp_outside_thread *thread);
