/* Reads the input as a block's signature. */
#include "analyzer/symbols/signature.h"

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *encoded = g_strndup((const char *)data, size);
    g_autofree char *in_c = bp_signature_in_c(encoded);
    g_assert(!in_c || strstr(in_c, "(^)("));
    return 0;
}
