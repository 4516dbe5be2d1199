#include "preload/host/sleep.h"
#include "preload/host/files.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The line has the call's number, its arguments, sp and pc; or -1, sp and pc; or says "running". */
static void parse_sleep(char *line, void *sleep)
{
    char *pc = strrchr(line, ' ');
    const char *sp = pc ? memrchr(line, ' ', (size_t)(pc - line)) : NULL;
    if (!sp || line[0] == '-')
        return;
    long call = strtol(line, &line, 10);
    *(struct bp_sleep *)sleep = (struct bp_sleep){call, (long)strtoul(line, NULL, 16),
                                                  strtoul(sp, NULL, 16), strtoul(pc, NULL, 16)};
}

struct bp_sleep bp_thread_sleep(const char *process, pid_t id)
{
    char path[64];
    struct bp_sleep sleep = {0};
    (void)snprintf(path, sizeof path, "/proc/%s/task/%d/syscall", process, id);
    bp_each_line(path, parse_sleep, &sleep);
    return sleep;
}
