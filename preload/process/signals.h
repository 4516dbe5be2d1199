/* preload/process/signals.h: sees the signals of a crash first, to explain it and save the profile.
 * The program reads back the dispositions that it set, and dies or recovers as it would have. */
#pragma once
#include <stdbool.h>

void bp_signals_watch(void);

/* Puts back what the program set. Returns whether we were watching. */
bool bp_signals_stop_watching(void);
