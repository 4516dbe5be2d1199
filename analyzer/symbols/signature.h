/* analyzer/symbols/signature.h: a block's Objective-C type encoding, in C syntax. */
#pragma once

/* "i12@?0i8" gives "int (^)(int)". Returns NULL for what is not a signature; any text is safe.
 * Free the result with g_free(). */
char *bp_signature_in_c(const char *encoded);
