/* tests/support/scratch.h: a folder and memory that last as long as one test.
 * Criterion gives each test a process of its own, so both are that process's.
 * Set KEEP_SCRATCH=1 to have the folder named on stderr and left in place. */
#pragma once
#include <glib.h>

/* Returns `object`, and calls `destroy` on it when the test ends. */
void *scratch_own(void *object, GDestroyNotify destroy);
const char *scratch_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The test's folder, made on first use. Commands run in it. */
const char *scratch_folder(void);
/* Below, a relative `name` is taken from the test's folder and an absolute one as it is. */
const char *scratch_path(const char *name);
/* These two make any missing parent folders, and return the full path. */
const char *scratch_mkdir(const char *name);
const char *scratch_write(const char *name, const char *text);
const char *scratch_read(const char *name);
/* The full paths of a folder's entries, sorted, ending in NULL. */
const char *const *scratch_list(const char *name);
