#include "tests/cases/case_header.h"

#include "tests/support/support.h"

static const char *field(const char *text, const char *name, const char *absent)
{
    const char *label = scratch_printf("\n// %s: ", name);
    const char *value = strstr(text, label);
    if (!value)
        return absent;
    value += strlen(label);
    return scratch_printf("%.*s", (int)strcspn(value, "\n"), value);
}

struct case_header case_header_read(const char *path)
{
    const char *text = scratch_read(path);
    return (struct case_header){
        .text = text,
        .expect = field(text, "expect", ""),
        .flags = field(text, "flags", ""),
        .copies = g_ascii_strtoll(field(text, "copies", "-1"), NULL, 10),
        .needs_dispatch = strcmp(field(text, "needs", ""), "dispatch") == 0,
        .has_plugin = field(text, "plugin", NULL) != NULL,
    };
}

bool case_marks_line(const struct case_header *header, long line)
{
    g_auto(GStrv) lines = g_strsplit(header->text, "\n", -1);
    return line >= 1 && line <= g_strv_length(lines) && strstr(lines[line - 1], "// here");
}
