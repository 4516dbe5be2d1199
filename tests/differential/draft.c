#include "tests/differential/draft.h"

#include "tests/support/scratch.h"

const char *new_name(struct draft *draft, const char *stem)
{
    return scratch_printf("%s%d", stem, ++draft->names);
}

void write_line(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    text->open_braces -= g_str_has_prefix(line, "}");
    g_string_append_printf(text->lines, "%*s%s\n", 4 * text->open_braces, "", line);
    text->open_braces += g_str_has_suffix(line, "{");
}
