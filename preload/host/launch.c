#include "preload/host/launch.h"
#include "preload/host/files.h"
#include "preload/host/settings.h"
#include "preload/host/symbols.h"
#include <string.h>
#include <sys/auxv.h>

extern void *__libc_stack_end;

uintptr_t bp_launch_stack(void)
{
    return (uintptr_t)__libc_stack_end;
}

char **bp_launch_arguments(void)
{
    return (char **)__libc_stack_end + 1;
}

char **bp_launch_environment(void)
{
    return bp_launch_arguments() + bp_word_at(bp_launch_stack()) + 1;
}

static void complain(const char *variable, const char *problem)
{
    bp_notice("ignoring %.200s: %s", variable, problem);
}

/* Edits the list in place, keeping every other library in it. */
static void remove_from_preload_list(char *list)
{
    const char *own_name = basename(bp_own_link_map()->l_name);
    size_t name_size = strlen(own_name);
    for (char *entry = list; *entry;) {
        char *end = entry + strcspn(entry, ": "), *next = end + strspn(end, ": ");
        char *name = end - name_size;
        if (name >= entry && (name == entry || name[-1] == '/') &&
            !memcmp(name, own_name, name_size))
            memmove(entry, next, strlen(next) + 1);
        else
            entry = next;
    }
}

void bp_launch_read_settings(void)
{
    static const char preload[] = "LD_PRELOAD=";
    static char *const nothing[] = {NULL};
    if (bp_settings.output[0])
        return;
    bp_remember_stderr();
    /* Whoever starts a setuid program must not choose the files that it writes. */
    bp_settings_parse(&bp_settings, getauxval(AT_SECURE) ? nothing : bp_launch_environment(),
                      complain);
    for (char **variable = bp_launch_environment(); !bp_settings.children && *variable; variable++)
        if (strncmp(*variable, preload, strlen(preload)) == 0)
            remove_from_preload_list(*variable + strlen(preload));
}
