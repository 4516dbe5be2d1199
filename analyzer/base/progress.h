/* analyzer/base/progress.h: one line on stderr for work that has taken over a second.
 * It shows on a terminal only. Steps are cheap enough to report from a loop. */
#pragma once
#include <stddef.h>

/* The clock starts at the first step since the last bp_progress_end(). */
void bp_progress(const char *activity, size_t done, size_t total);

/* Erases the line. Call it before printing anything else. */
void bp_progress_end(void);
