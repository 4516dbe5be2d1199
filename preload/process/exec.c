/* Starts other programs: completes the profile first, tells the launcher, and keeps the preload in
 * their environment. libc's forms of exec call one another directly, so each is wrapped. */
#include "preload/arch/readable.h"
#include "preload/base/liberty.h"
#include "preload/host/child_environment.h"
#include "preload/host/roster.h"
#include "preload/host/symbols.h"
#include "preload/process/finish.h"
#include <fcntl.h>
#include <paths.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <unistd.h>

struct start {
    const char *name; /* as the program gave it */
    char *const *arguments;
    const char *file; /* that it stands for, or NULL if that is unknown */
    int (*call)(const struct start *, char *const *environment);
    bool searches_path, is_sure_to_fail;
    int folder, flags;
    pid_t *child; /* only for posix_spawn, like the next two */
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static bool can_run(const char *path)
{
    int host_errno = errno;
    bool can = !bp_may_do_anything() || faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) == 0;
    errno = host_errno;
    return can;
}

/* `path` has room for the folders and the name. */
static bool search(const char *folders, const char *name, char *path)
{
    for (const char *folder = folders, *end;; folder = end + 1) {
        end = strchrnul(folder, ':');
        char *slash = mempcpy(path, folder, (size_t)(end - folder));
        *slash = '/';
        stpcpy(slash + (end != folder), name); /* an empty folder means here */
        if (can_run(path))
            return true;
        if (!*end)
            return false;
    }
}

/* An exec that is sure to fail, as when a program tries each folder in turn, finishes nothing. */
static int replace_process(char *const *environment, void *argument)
{
    const struct start *start = argument;
    if (start->is_sure_to_fail)
        return start->call(start, environment);
    bool finished = bp_finish(BP_ENDING_EXEC, 0);
    bp_roster_tell(BP_ROSTER_LAUNCHED, 0, start->file);
    int result = start->call(start, environment);
    bp_roster_tell(BP_ROSTER_SETTLED, 0, start->file);
    if (finished)
        bp_finish_undo();
    return result;
}

static int add_process(char *const *environment, void *argument)
{
    const struct start *start = argument;
    int error = start->call(start, environment);
    if (!error)
        bp_roster_tell(BP_ROSTER_LAUNCHED, *start->child, start->file);
    return error;
}

static int start_program(struct start *start, char *const *environment)
{
    const char *name = start->name, *folders = getenv("PATH");
    if (!name || (bp_may_do_anything() && !bp_is_readable((uintptr_t)name, 1)))
        return start->call(start, environment);
    folders = folders ? folders : "/bin:/usr/bin";
    bool must_search = start->searches_path && !strchr(name, '/');
    char found[must_search ? strlen(folders) + strlen(name) + 2 : 1];
    if (must_search)
        start->is_sure_to_fail = !search(folders, name, found);
    else
        start->is_sure_to_fail = !can_run(name);
    start->file = must_search ? found : name;
    return bp_with_child_environment(start->file, environment,
                                     start->child ? add_process : replace_process, start);
}

static int call_exec(const struct start *start, char *const *environment)
{
    return (start->searches_path ? BP_NEXT(execvpe)
                                 : BP_NEXT(execve))(start->name, start->arguments, environment);
}

BP_EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    return start_program(&(struct start){path, arguments, .call = call_exec}, environment);
}

BP_EXPORT int execvpe(const char *name, char *const arguments[], char *const environment[])
{
    return start_program(&(struct start){name, arguments, .call = call_exec, .searches_path = true},
                         environment);
}

static int call_exec_at(const struct start *start, char *const *environment)
{
    return start->name ? BP_NEXT(execveat)(start->folder, start->name, start->arguments,
                                           environment, start->flags)
                       : BP_NEXT(fexecve)(start->folder, start->arguments, environment);
}

BP_EXPORT int execveat(int folder, const char *path, char *const arguments[],
                       char *const environment[], int flags)
{
    struct start start = {path, arguments, .call = call_exec_at, .folder = folder, .flags = flags};
    if (folder == AT_FDCWD)
        return start_program(&start, environment);
    return bp_with_child_environment(NULL, environment, replace_process, &start);
}

BP_EXPORT int fexecve(int file, char *const arguments[], char *const environment[])
{
    struct start start = {NULL, arguments, .call = call_exec_at, .folder = file};
    return bp_with_child_environment(NULL, environment, replace_process, &start);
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

static int call_spawn(const struct start *start, char *const *environment)
{
    return (start->searches_path ? BP_NEXT(posix_spawnp) : BP_NEXT(posix_spawn))(
        start->child, start->name, start->actions, start->attributes, start->arguments,
        environment);
}

#define SPAWN_FORM(form, searches)                                                                 \
    BP_EXPORT int form(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,  \
                       const posix_spawnattr_t *attributes, char *const arguments[],               \
                       char *const environment[])                                                  \
    {                                                                                              \
        struct start start = {name,                                                                \
                              arguments,                                                           \
                              .call = call_spawn,                                                  \
                              .searches_path = (searches),                                         \
                              .child = child ? child : &(pid_t){0},                                \
                              .actions = actions,                                                  \
                              .attributes = attributes};                                           \
        return start_program(&start, environment);                                                 \
    }

SPAWN_FORM(posix_spawn, false)
SPAWN_FORM(posix_spawnp, true)

struct shell {
    const char *command, *mode; /* no mode for system */
    FILE *stream;
};

/* These two take no environment, so the process's own stands in, while nobody else can see it. */
static int start_shell(char *const *environment, void *argument)
{
    struct shell *shell = argument;
    char **own = environ;
    bool stands_in = environment != own && __libc_single_threaded;
    int status = 0;
    if (stands_in)
        environ = (char **)environment;
    if (shell->mode)
        shell->stream = BP_NEXT(popen)(shell->command, shell->mode);
    else
        status = BP_NEXT(system)(shell->command);
    if (stands_in)
        environ = own;
    return status;
}

BP_EXPORT int system(const char *command)
{
    return bp_with_child_environment(_PATH_BSHELL, environ, start_shell,
                                     &(struct shell){.command = command});
}

BP_EXPORT FILE *popen(const char *command, const char *mode)
{
    struct shell shell = {command, mode, NULL};
    bp_with_child_environment(_PATH_BSHELL, environ, start_shell, &shell);
    return shell.stream;
}
