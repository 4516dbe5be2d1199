#include "preload/host/child_environment.h"
#include "preload/base/liberty.h"
#include "preload/host/launch.h"
#include "preload/host/loadable.h"
#include "preload/host/settings.h"
#include "preload/host/symbols.h"
#include <string.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="
#define SETTING "BLOCKPROF_"

/* The first ends the variables that were added. The second does too, and says that we were added to
 * the program's own LD_PRELOAD. */
static char end_of_added[] = "_" SETTING "ADDED=1", end_of_added_and_list[] = "_" SETTING "ADDED=2";

/* Copied, since programs overwrite their environment to change their title. */
static char settings_text[3 * PATH_MAX], *settings[16];
static size_t setting_count;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The loader takes the last. */
static char *find(char *const *environment, const char *assignment)
{
    char *found = NULL;
    for (; *environment; environment++)
        found = starts_with(*environment, assignment) ? *environment : found;
    return found;
}

/* Returns this library's entry in a list of them, or NULL, and sets `next` to what follows. */
static char *find_own_entry(char *list, char **next)
{
    const char *own_name = basename(bp_own_link_map()->l_name);
    size_t name_size = strlen(own_name);
    for (char *entry = list; *entry; entry = *next) {
        char *end = entry + strcspn(entry, ": "), *name = end - name_size;
        *next = end + strspn(end, ": ");
        if (name >= entry && (name == entry || name[-1] == '/') &&
            !memcmp(name, own_name, name_size))
            return entry;
    }
    return NULL;
}

static void remove_own_entries(char *assignment)
{
    for (char *entry, *next;
         assignment && (entry = find_own_entry(assignment + strlen(PRELOAD), &next));)
        memmove(entry, next, strlen(next) + 1);
}

static void keep_settings(char *const *environment)
{
    for (char *text = settings_text; *environment; environment++) {
        size_t room = sizeof settings_text - (size_t)(text - settings_text);
        if (starts_with(*environment, SETTING) && strlen(*environment) < room &&
            setting_count < BP_LENGTH(settings))
            text = stpcpy(settings[setting_count++] = text, *environment) + 1;
    }
}

/* The array stays whole, because the auxiliary vector is found by walking past its end. */
void bp_environment_inherit(void)
{
    char **first = bp_launch_environment(), **mark = first;
    if (!setting_count && bp_settings.programs[0])
        keep_settings(first);
    while (*mark && (starts_with(*mark, SETTING) || starts_with(*mark, PRELOAD)))
        mark++;
    bool is_in_list = *mark && strcmp(*mark, end_of_added_and_list) == 0;
    if (is_in_list || !bp_settings.children)
        remove_own_entries(find(first, PRELOAD));
    if (environ == first && (is_in_list || (*mark && strcmp(*mark, end_of_added) == 0)))
        environ = mark + 1;
}

static bool has_same_name(char *const *environment, const char *variable)
{
    for (; *environment; environment++)
        if (strncmp(*environment, variable, strcspn(variable, "=") + 1) == 0)
            return true;
    return false;
}

/* Copies `given` with `list` for `old_list`. */
static void copy_replacing(char **copy, char *const *given, const char *old_list, char *list)
{
    do
        *copy++ = *given && *given == old_list ? list : *given;
    while (*given++);
}

int bp_with_child_environment(const char *program, char *const *given,
                              int (*start)(char *const *environment, void *), void *argument)
{
    char *const *present = given ? given : (char *const[]){NULL};
    char *old_list = find(present, PRELOAD), *unused;
    bool has_us = old_list && find_own_entry(old_list + strlen(PRELOAD), &unused);
    /* A child inherits a seccomp filter, but cannot learn what it forbids. */
    bool must_leave = has_us && bp_liberty.is_filtered;
    bool must_follow = !(has_us && find(present, SETTING "OUTPUT=")) && setting_count &&
                       bp_settings.children && bp_may_do_anything() && bp_can_follow_into(program);
    if (!must_leave && !must_follow)
        return start(given, argument);

    const char *own_path = bp_own_link_map()->l_name;
    size_t count = 0;
    while (present[count])
        count++;
    char *environment[setting_count + count + 3], **next = environment;
    char list[sizeof PRELOAD + strlen(own_path) + (old_list ? strlen(old_list) : 0) + 1];
    char *end = stpcpy(list, PRELOAD);
    if (!has_us)
        end = stpcpy(stpcpy(end, own_path), ":");
    stpcpy(end, old_list ? old_list + strlen(PRELOAD) : "");
    if (must_leave) {
        remove_own_entries(list);
    } else {
        for (size_t i = 0; i < setting_count; i++)
            if (!has_same_name(present, settings[i]))
                *next++ = settings[i];
        if (!old_list)
            *next++ = list;
        *next++ = old_list && !has_us ? end_of_added_and_list : end_of_added;
    }
    copy_replacing(next, present, old_list, list);
    return start(environment, argument);
}
