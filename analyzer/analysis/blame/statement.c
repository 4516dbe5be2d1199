#include "analyzer/analysis/blame/statement.h"

#include <glib.h>
#include <string.h>

static bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

static const char *back_over_spaces(const char *line, const char *end)
{
    while (end > line && g_ascii_isspace(end[-1]))
        end--;
    return end;
}

static const char *back_over_subscripts(const char *line, const char *end)
{
    for (int depth = 0; end > line && (depth || end[-1] == ']'); end--)
        depth += (end[-1] == ']') - (end[-1] == '[');
    return end;
}

/* Copies the name that ends at `end`, and returns its start. */
static const char *copy_name_before(const char *line, const char *end, char *name)
{
    const char *start = end;
    while (start > line && is_name_character(start[-1]))
        start--;
    g_strlcpy(name, start, MIN((size_t)(end - start) + 1, BP_NAME_SIZE));
    return start;
}

static void read_variable(const char *line, const char *end, struct bp_variable *variable)
{
    end = back_over_spaces(line, end);
    const char *name_end = back_over_subscripts(line, end);
    const char *start = copy_name_before(line, name_end, variable->name);
    variable->is_field = name_end != end || (start > line && strchr(".>", start[-1]));
}

/* The opening parenthesis of the line's first call, whose name is copied; or NULL. */
static const char *find_call(const char *line, char *name)
{
    static const char *const keywords[] = {"",       "if",     "for",    "while",
                                           "switch", "return", "sizeof", NULL};
    for (const char *open = line; (open = strchr(open, '(')); open++) {
        copy_name_before(line, open, name);
        if (!g_strv_contains(keywords, name))
            return open;
    }
    *name = '\0';
    return NULL;
}

static const char *find_closing(const char *open)
{
    for (int depth = 0; *open; open++) {
        depth += (*open == '(') - (*open == ')');
        if (depth == 0)
            break;
    }
    return open;
}

static const char *start_of_statement(const char *line, const char *at)
{
    while (at > line && !strchr(";{", at[-1]))
        at--;
    return at;
}

static void read_operand(const char *line, const char *call, struct bp_variable *operand)
{
    const char *open = strchr(call, '(');
    if (open && open[1] != '^')
        read_variable(line, find_closing(open), operand);
}

struct bp_statement bp_read_acquisition(const char *line)
{
    struct bp_statement statement = {0};
    if (!line)
        return statement;
    const char *call = strstr(line, "Block_copy");
    if (call)
        read_operand(line, call, &statement.operand);
    else
        call = find_call(line, statement.callee);
    if (!call)
        return statement;
    const char *start = start_of_statement(line, call);
    const char *equals = memrchr(start, '=', (size_t)(call - start));
    statement.returns = g_strstr_len(start, call - start, "return ");
    if (equals)
        read_variable(line, equals, &statement.target);
    return statement;
}

struct bp_statement bp_read_release(const char *line)
{
    struct bp_statement statement = {0};
    if (!line)
        return statement;
    const char *call = strstr(line, "Block_release");
    if (call)
        read_operand(line, call, &statement.operand);
    else
        find_call(line, statement.callee);
    return statement;
}
