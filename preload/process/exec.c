/* Completes the profile before the process becomes another program. libc's forms of exec call one
 * another directly, so each is wrapped. */
#include "preload/base/liberty.h"
#include "preload/host/symbols.h"
#include "preload/process/finish.h"
#include "preload/process/roster.h"
#include "preload/process/start.h"
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool can_run(int folder, const char *path, int flags)
{
    int host_errno = errno;
    bool can = faccessat(folder, path, X_OK, AT_EACCESS | flags) == 0;
    errno = host_errno;
    return can;
}

static bool is_on_path(const char *name)
{
    const char *folders = getenv("PATH");
    if (strchr(name, '/') || !folders)
        return !folders || can_run(AT_FDCWD, name, 0);
    for (const char *folder = folders, *end;; folder = end + 1) {
        end = strchrnul(folder, ':');
        size_t folder_size = (size_t)(end - folder), name_size = strlen(name) + 1;
        if (folder_size + name_size < PATH_MAX) {
            char path[folder_size + name_size + 1];
            memcpy(path, folder, folder_size);
            path[folder_size] = '/';
            memcpy(path + folder_size + (folder_size != 0), name, name_size); /* empty means here */
            if (can_run(AT_FDCWD, path, 0))
                return true;
        }
        if (!*end)
            return false;
    }
}

/* An exec that is sure to fail, as when a program tries each folder in turn, finishes nothing. */
#define EXEC(may_succeed, call)                                                                    \
    bool finished = bp_process_is_recording() && (!bp_may_do_anything() || (may_succeed)) &&       \
                    bp_finish(BP_ENDING_EXEC, 0);                                                  \
    int result = (call);                                                                           \
    if (finished)                                                                                  \
        bp_finish_undo();                                                                          \
    return result

BP_EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    bp_roster_add(path);
    EXEC(can_run(AT_FDCWD, path, 0), BP_NEXT(execve)(path, arguments, environment));
}

BP_EXPORT int execvpe(const char *name, char *const arguments[], char *const environment[])
{
    bp_roster_add(name);
    EXEC(is_on_path(name), BP_NEXT(execvpe)(name, arguments, environment));
}

BP_EXPORT int fexecve(int file, char *const arguments[], char *const environment[])
{
    EXEC(true, BP_NEXT(fexecve)(file, arguments, environment));
}

BP_EXPORT int execveat(int folder, const char *path, char *const arguments[],
                       char *const environment[], int flags)
{
    EXEC(!*path || can_run(folder, path, flags),
         BP_NEXT(execveat)(folder, path, arguments, environment, flags));
}

BP_EXPORT int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

BP_EXPORT int execvp(const char *name, char *const arguments[])
{
    return execvpe(name, arguments, environ);
}

static int exec_list(__typeof__(execve) *exec, const char *target, const char *first, va_list rest,
                     bool has_environment)
{
    size_t count = 1;
    va_list counting;
    va_copy(counting, rest);
    for (const char *argument = first; argument; count++)
        argument = va_arg(counting, const char *);
    va_end(counting);
    char *arguments[count];
    arguments[0] = (char *)first;
    for (size_t i = 1; i < count; i++)
        arguments[i] = va_arg(rest, char *);
    return exec(target, arguments, has_environment ? va_arg(rest, char **) : environ);
}

#define LIST_FORM(name, exec, has_environment)                                                     \
    BP_EXPORT int name(const char *target, const char *first, ...)                                 \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(exec, target, first, rest, has_environment);                        \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

LIST_FORM(execl, execve, false)
LIST_FORM(execle, execve, true)
LIST_FORM(execlp, execvpe, false)

#define SPAWN_FORM(name)                                                                           \
    BP_EXPORT int name(                                                                            \
        pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,              \
        const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[])   \
    {                                                                                              \
        bp_roster_add(program);                                                                    \
        return BP_NEXT(name)(child, program, actions, attributes, arguments, environment);         \
    }

SPAWN_FORM(posix_spawn)
SPAWN_FORM(posix_spawnp)
