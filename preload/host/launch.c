#include "preload/host/launch.h"
#include "preload/host/files.h"
#include "preload/host/settings.h"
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

void bp_launch_read_settings(void)
{
    static char *const nothing[] = {NULL};
    if (bp_settings.output[0])
        return;
    bp_remember_stderr();
    /* Whoever starts a setuid program must not choose the files that it writes. */
    bp_settings_parse(&bp_settings, getauxval(AT_SECURE) ? nothing : bp_launch_environment(),
                      complain);
}
