/* preload/host/arguments.h: profiles are shared and attached to CI runs, so the command line in
 * them must not carry credentials. */
#pragma once
#include <stddef.h>

/* Copies `argument`, cut to fit, with *** for the value of an option or variable that is named like
 * a secret and for the password in a URL. `previous` is the argument before it, or NULL. */
void bp_mask_secrets(const char *previous, const char *argument, char *masked, size_t size);
