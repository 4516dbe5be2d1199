/* Takes each line of the input as an environment variable. */
#include "preload/host/settings.h"

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void complain(const char *variable, const char *problem)
{
    g_assert(g_str_has_prefix(variable, "BLOCKPROF_") && *problem);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    struct bp_settings settings;
    char result[64];
    bp_settings_parse(&settings, lines, complain);
    g_assert(settings.output[0] && settings.exit_code >= 0 && settings.exit_code <= UCHAR_MAX);
    if (bp_expand_output(settings.output, "program", 1234, result, sizeof result))
        g_assert(strlen(result) < sizeof result);
    return 0;
}
