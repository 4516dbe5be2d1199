/* Parses the input as a suppressions file, and matches each pattern against the input itself. */
#include "analyzer/base/pattern.h"
#include "analyzer/gate/suppressions.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = g_strndup((const char *)data, size);
    struct bp_suppressions suppressions = {0};
    struct bp_error err = {0};
    bool parsed = bp_suppressions_parse(&suppressions, "input", text, &err);
    g_assert(parsed == !err.cause[0]);
    for (size_t i = 0; i < suppressions.count; i++) {
        const char *pattern = suppressions.items[i].pattern;
        g_assert(*pattern && g_utf8_validate(pattern, -1, NULL));
        bp_pattern_matches(pattern, text);
    }
    bp_suppressions_clear(&suppressions);
    return 0;
}
