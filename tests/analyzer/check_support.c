#include "tests/analyzer/check_support.h"

const char *check_gives(int status, int line, const char *const *argv)
{
    struct outcome outcome = command_run((struct command){.argv = argv});
    const char *printed = scratch_printf("%s%s", outcome.out, outcome.err);
    cr_expect_eq(outcome.status, status, "line %d: status %d, not %d:\n%s", line, outcome.status,
                 status, printed);
    return printed;
}

void build_subject(void)
{
    program_build((struct program){SUBJECT_SOURCE, "-O0 -g", .name = "subject"});
}

const char *with_replaced(const char *text, const char *part, const char *replacement)
{
    GString *result = g_string_new(text);
    cr_assert(g_string_replace(result, part, replacement, 0), "no %s in:\n%s", part, text);
    return scratch_own(g_string_free(result, FALSE), g_free);
}
