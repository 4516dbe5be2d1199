#include "analyzer/gate/suppressions.h"

#include "analyzer/base/array.h"
#include "analyzer/base/text.h"
#include "analyzer/gate/text_file.h"

/* Text that was pasted from a web page or joined from several files brings these along. */
static bool is_blank(gunichar character)
{
    return g_unichar_isspace(character) || character == 0xfeff || character == 0x200b;
}

/* Trims valid UTF-8 in place. */
static char *trim(char *text)
{
    while (is_blank(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    char *end = strchr(text, '\0');
    while (end > text && is_blank(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    *end = '\0';
    return text;
}

/* A '#' within a word is no comment: the demangler names a lambda "{lambda()#1}". */
static void cut_comment(char *line)
{
    char *mark = strchrnul(line, '#');
    while (*mark && mark > line && !g_ascii_isspace(mark[-1]))
        mark = strchrnul(mark + 1, '#');
    *mark = '\0';
}

static bool parse_rule(char *line, struct bp_suppression *rule, struct bp_error *err)
{
    char *colon = strchr(line, ':');
    if (!colon) {
        bp_fail(err, "'%.80s' is not a suppression", line);
        return bp_error_mend(err, "write KIND:PATTERN, such as leak:cache_insert");
    }
    *colon = '\0';
    const char *name = trim(line), *pattern = trim(colon + 1);
    int kind = bp_kind_named(name);
    if (kind == BP_NONE) {
        bp_fail(err, "'%.80s' is not a kind of finding", name);
        return bp_offer_kinds("", err);
    }
    if (!*pattern) {
        bp_fail(err, "there is no pattern after '%s:'", name);
        return bp_error_mend(err, "name a function, file or module, or write * for all");
    }
    rule->kind = kind;
    rule->pattern = bp_printable(pattern, strlen(pattern));
    return true;
}

static bool parse_line(struct bp_suppressions *suppressions, struct bp_suppression rule,
                       const char *start, size_t length, struct bp_error *err)
{
    g_autofree char *copy = g_utf8_make_valid(start, (gssize)length);
    char *line = trim(copy);
    cut_comment(line);
    if (!*line)
        return true;
    if (suppressions->count == BP_MAX_SUPPRESSIONS)
        return bp_fail(err, "there are more than the limit of %s",
                       bp_counted(BP_MAX_SUPPRESSIONS, "suppression").text);
    if (!parse_rule(line, &rule, err))
        return false;
    *BP_APPEND(suppressions->items, suppressions->count) = rule;
    return true;
}

bool bp_suppressions_parse(struct bp_suppressions *suppressions, const char *path, const char *text,
                           struct bp_error *err)
{
    for (struct bp_suppression rule = {.file = path, .line = 1}; *text; rule.line++) {
        size_t length = strcspn(text, "\r\n");
        if (!parse_line(suppressions, rule, text, length, err))
            return bp_error_context(err, "%s:%zu", path, rule.line);
        text += length;
        text += *text == '\r';
        text += *text == '\n';
    }
    return true;
}

bool bp_suppressions_read(struct bp_suppressions *suppressions, const char *path,
                          struct bp_error *err)
{
    g_autofree char *text = bp_read_text_file(path, err);
    return text && bp_suppressions_parse(suppressions, path, text, err);
}

void bp_suppressions_clear(struct bp_suppressions *suppressions)
{
    for (size_t i = 0; i < suppressions->count; i++)
        g_free(suppressions->items[i].pattern);
    g_free(suppressions->items);
    *suppressions = (struct bp_suppressions){0};
}
