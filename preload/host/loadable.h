/* preload/host/loadable.h: whether a program would take the preload without a word of complaint.
 * Safe in a vfork child and in a signal handler; leaves errno alone. */
#pragma once
#include <stdbool.h>

/* It must be for our own loader, gain no privilege, and be able to reach us and the launcher. */
bool bp_can_follow_into(const char *program);
