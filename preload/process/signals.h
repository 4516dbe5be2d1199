/* preload/process/signals.h: sees the signals of a crash first, to explain it and save the profile.
 * The program reads back the dispositions that it set, and dies or recovers as it would have. */
#pragma once

void bp_signals_watch(void);
