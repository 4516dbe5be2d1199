#include "tests/cases/case_header.h"

#include "tests/support/support.h"

static char **every_field(const char *text, const char *name)
{
    const char *label = scratch_printf("// %s: ", name);
    g_autoptr(GStrvBuilder) values = g_strv_builder_new();
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, label))
            g_strv_builder_add(values, *line + strlen(label));
    return scratch_own(g_strv_builder_end(values), (GDestroyNotify)g_strfreev);
}

static const char *field(const char *text, const char *name)
{
    return scratch_own(g_strjoinv(" ", every_field(text, name)), g_free);
}

struct case_header case_header_read(const char *path)
{
    const char *text = scratch_read(path);
    const char *copies = field(text, "copies");
    return (struct case_header){
        .text = text,
        .expect = field(text, "expect"),
        .flags = field(text, "flags"),
        .copies = *copies ? g_ascii_strtoll(copies, NULL, 10) : -1,
        .says = (const char *const *)every_field(text, "says"),
        .never = (const char *const *)every_field(text, "never"),
        .needs_dispatch = strcmp(field(text, "needs"), "dispatch") == 0,
        .has_plugin = strcmp(field(text, "plugin"), "yes") == 0,
        .is_unharmed = strcmp(field(text, "unharmed"), "yes") == 0,
        .allows_warnings = strcmp(field(text, "warnings"), "allowed") == 0,
        .needs_types = strcmp(field(text, "needs-types"), "yes") == 0,
        .runs_on_our_runtime = !*field(text, "not-alone"),
    };
}

bool case_only_leaks(const struct case_header *header)
{
    return g_regex_match_simple("^((leak|retain-cycle|abandoned)(=\\d+)? ?)+$", header->expect, 0,
                                0);
}

bool case_marks_line(const struct case_header *header, long line)
{
    g_auto(GStrv) lines = g_strsplit(header->text, "\n", -1);
    return line >= 1 && line <= g_strv_length(lines) && strstr(lines[line - 1], "// here");
}
