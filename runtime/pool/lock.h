/* runtime/pool/lock.h: the pool's one lock, which knows its owner.
 * A signal handler or a fork handler can enter the pool while its own thread holds the lock. It is
 * told so, and takes a path that needs no lock. That is cheaper than blocking signals. */
#pragma once

#include <stdbool.h>

/* Waits for any other thread. Returns false, without the lock, if this thread already holds it or
 * a fork that holds it is stuck. */
bool pool_lock(void);
void pool_unlock(void);
