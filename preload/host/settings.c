#include "preload/host/settings.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "BLOCKPROF_"

struct bp_settings bp_settings;

static bool parse_path(const char *value, void *place)
{
    size_t length = strlen(value);
    if (length >= PATH_MAX)
        return false;
    memcpy(place, value, length + 1);
    return true;
}

static bool parse_output(const char *value, void *place)
{
    for (const char *mark = value; (mark = strchr(mark, '%')); mark += 2)
        if (!mark[1] || !strchr("ep%", mark[1]))
            return false;
    return parse_path(value, place);
}

static bool parse_word(const char *value, const char *const *words, int *place)
{
    for (int i = 0; words[i]; i++) {
        if (strcmp(value, words[i]) == 0) {
            *place = i;
            return true;
        }
    }
    return false;
}

static bool parse_switch(const char *value, void *place)
{
    return parse_word(value, (const char *const[]){"0", "1", NULL}, place);
}

static bool parse_runtime(const char *value, void *place)
{
    return parse_word(value, (const char *const[]){"auto", "own", "host", NULL}, place);
}

static bool parse_times(const char *value, void *place)
{
    return parse_word(value, (const char *const[]){"0", "1", "always", NULL}, place);
}

static bool parse_status(const char *value, void *place)
{
    char *end;
    long status = strtol(value, &end, 10);
    if (*end || status < 0 || status > UCHAR_MAX)
        return false;
    *(int *)place = (int)status;
    return true;
}

#define SETTING(name, member, parse, standard, expected)                                           \
    {                                                                                              \
        PREFIX name "=", offsetof(struct bp_settings, member), parse, standard,                    \
            "expected " expected                                                                   \
    }

static const struct setting {
    const char *assignment;
    size_t offset;
    bool (*parse)(const char *value, void *place);
    const char *standard, *expected;
} table[] = {
    SETTING("OUTPUT", output, parse_output, BP_DEFAULT_OUTPUT,
            "a path, in which % starts %e, %p or %%"),
    SETTING("PROGRAMS", programs, parse_path, "", "a path"),
    SETTING("ARGUMENTS", arguments, parse_switch, "0", "0 or 1"),
    SETTING("JSON", json, parse_switch, "1", "0 or 1"),
    SETTING("CHILDREN", children, parse_switch, "1", "0 or 1"),
    SETTING("GUARDS", guards, parse_switch, "1", "0 or 1"),
    SETTING("TIMES", times, parse_times, "1", "0, 1 or always"),
    SETTING("RUNTIME", runtime, parse_runtime, "auto", "auto, own or host"),
    SETTING("EXITCODE", exit_code, parse_status, "0", "a number from 0 to 255"),
};
static const struct setting *const table_end = table + sizeof table / sizeof *table;

/* Returns NULL, or what is wrong. An empty value means the default. */
static const char *apply(struct bp_settings *settings, const char *variable)
{
    for (const struct setting *setting = table; setting < table_end; setting++) {
        size_t length = strlen(setting->assignment);
        if (strncmp(variable, setting->assignment, length) != 0)
            continue;
        const char *value = variable + length;
        bool accepted = !*value || setting->parse(value, (char *)settings + setting->offset);
        return accepted ? NULL : setting->expected;
    }
    return "the settings are " PREFIX "OUTPUT, _ARGUMENTS, _JSON, _CHILDREN, _GUARDS, _TIMES, "
           "_RUNTIME, _EXITCODE and _PROGRAMS";
}

void bp_settings_parse(struct bp_settings *settings, char *const *environment,
                       void (*complain)(const char *variable, const char *problem))
{
    for (const struct setting *setting = table; setting < table_end; setting++)
        setting->parse(setting->standard, (char *)settings + setting->offset);
    for (; *environment; environment++) {
        if (strncmp(*environment, PREFIX, strlen(PREFIX)) != 0)
            continue;
        const char *problem = apply(settings, *environment);
        if (problem)
            complain(*environment, problem);
    }
}

bool bp_expand_output(const char *pattern, const char *program, int pid, char *path, size_t size)
{
    size_t length = 0;
    for (const char *next = pattern; *next && length < size; next++) {
        bool marked = *next == '%';
        next += marked;
        if (marked && *next == 'e')
            length += (size_t)snprintf(path + length, size - length, "%s", program);
        else if (marked && *next == 'p')
            length += (size_t)snprintf(path + length, size - length, "%d", pid);
        else
            length += (size_t)snprintf(path + length, size - length, "%c", *next);
    }
    return length < size;
}
