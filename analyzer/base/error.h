/* analyzer/base/error.h: why something failed, and what would mend it.
 * A function that can fail takes an error last and returns false or NULL. Only main() prints it. */
#pragma once
#include <glib.h>
#include <stdbool.h>

enum { BP_EXIT_ERROR = 2 };

struct bp_error { /* all zero is no error */
    char cause[1024];
    char mend[512];
};

/* Each returns false, so that `return bp_fail(...)` reads well. Clauses have no full stop. */
bool bp_fail(struct bp_error *err, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool bp_error_mend(struct bp_error *err, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Puts "CONTEXT: " before the cause. */
bool bp_error_context(struct bp_error *err, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The cause and the mend, as one printable line without its end. Free it with g_free(). */
char *bp_error_text(const struct bp_error *err);

/* One line on stderr, or nothing if there is no cause. */
void bp_error_print(const struct bp_error *err);
