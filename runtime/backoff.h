/* runtime/backoff.h: waiting for another thread to finish a short job.
 * Safe in a signal handler, not a cancellation point, and leaves errno alone. */
#pragma once

/* Waits a little; longer as `attempt`, counted from zero, grows. */
void blocks_back_off(unsigned attempt);
