/* preload/host/seccomp_filter.h: what a seccomp filter would leave the profiler free to do. */
#pragma once
#include "preload/base/liberty.h"
#include <linux/filter.h>

/* A call that merely fails does no harm. One that kills, traps or alerts a supervisor does. */
struct bp_liberty bp_liberty_under(const struct sock_fprog *filter);
