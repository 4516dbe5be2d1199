#include "tests/cases/case_wording.h"

#include "tests/support/support.h"

static void drop_regex(void *regex)
{
    g_regex_unref(regex);
}

/* A pattern that does not compile must not count as one that does not match. */
static const GRegex *regex(const char *pattern)
{
    GError *error = NULL;
    GRegex *compiled = g_regex_new(pattern, 0, 0, &error);
    cr_assert(compiled, "%s", error->message);
    return scratch_own(compiled, drop_regex);
}

static const char *replace(const char *text, const char *pattern, const char *replacement)
{
    return scratch_own(g_regex_replace_literal(regex(pattern), text, -1, 0, replacement, 0, NULL),
                       g_free);
}

/* The program's name and its quoted lines are left out: they hold the words that are asked for. */
static const char *report_prose(const char *profiles)
{
    const char *text = RUN_OK(PATH_BLOCKPROF, "report", "--format", "text", profiles).out;
    text = replace(text, "\\A.*\\n|(?m)^ *\\d+ \\|.*\\n", "");
    text = replace(text, "\\S+\\.(c|cpp|m|swift)\\b", "FILE");
    return replace(text, " *\\n *", " ");
}

void expect_case_wording(const char *label, const struct case_header *header, const char *profiles)
{
    if (!*header->says && !*header->never)
        return;
    const char *prose = report_prose(profiles);
    for (const char *const *pattern = header->says; *pattern; pattern++)
        cr_expect(g_regex_match(regex(*pattern), prose, 0, NULL),
                  "%s: the report does not say /%s/:\n%s", label, *pattern, prose);
    for (const char *const *pattern = header->never; *pattern; pattern++)
        cr_expect(!g_regex_match(regex(*pattern), prose, 0, NULL), "%s: the report says /%s/:\n%s",
                  label, *pattern, prose);
}
