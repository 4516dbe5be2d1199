#include "analyzer/analysis/blame/statement.h"

#include <glib.h>

/* What follows a dot, as in `{.done = Block_copy(b)}`, is no variable of its own. */
#define VARIABLE "(?<![\\w.>])(?<variable>\\*?\\w++(?:(?:\\.|->)\\w++)*+)"
#define CAST "(?:\\([\\w *]+\\) *)?"
#define CONDITION "(?:[^(;]*\\? *)?"

enum pattern { SUBSCRIPT, COPY, RELEASE, PATTERN_COUNT };

/* Besides the runtime's own macros, these know a program's that have a like name. */
static const char *const patterns[PATTERN_COUNT] = {
    [SUBSCRIPT] = "\\[(?:[^][]++|(?R))*\\]",
    [COPY] =
        "(?:(?<return>\\breturn)|" VARIABLE " *=) *" CONDITION CAST "\\w*(?i:copy|retain)\\w*\\(",
    [RELEASE] = "(?i:release)\\w*\\(" CAST VARIABLE " *\\)",
};

static const GRegex *compiled(enum pattern pattern)
{
    static GRegex *regexes[PATTERN_COUNT];
    if (!regexes[pattern])
        regexes[pattern] = g_regex_new(patterns[pattern], G_REGEX_RAW, 0, NULL);
    return regexes[pattern];
}

static bool has_group(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return text && *text;
}

static struct bp_statement read_line(const char *line, enum pattern pattern)
{
    g_autofree char *plain = g_regex_replace_literal(compiled(SUBSCRIPT), line, -1, 0, "", 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!plain || !g_regex_match(compiled(pattern), plain, 0, &match))
        return (struct bp_statement){0};
    struct bp_statement statement = {.returns = has_group(match, "return")};
    g_autofree char *variable = g_match_info_fetch_named(match, "variable");
    g_strlcpy(statement.variable, variable ? variable : "", sizeof statement.variable);
    return statement;
}

/* One line may be on a hundred thousand stacks. */
static struct bp_statement read_line_once(const char *line, enum pattern pattern)
{
    static GHashTable *known[PATTERN_COUNT];
    if (!known[pattern])
        known[pattern] = g_hash_table_new(g_str_hash, g_str_equal);
    struct bp_statement *statement = g_hash_table_lookup(known[pattern], line);
    if (!statement) {
        statement = g_new(struct bp_statement, 1);
        *statement = read_line(line, pattern);
        g_hash_table_insert(known[pattern], g_strdup(line), statement);
    }
    return *statement;
}

struct bp_statement bp_read_copy(const char *line)
{
    return read_line_once(line, COPY);
}

struct bp_statement bp_read_release(const char *line)
{
    return read_line_once(line, RELEASE);
}
