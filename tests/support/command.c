#include "tests/support/command.h"

#include "tests/support/scratch.h"

#include <criterion/criterion.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_LIMIT_S = 60, EXIT_POLL_US = 500 };

static char **environment_with(const char *const *changes)
{
    char **env = g_environ_unsetenv(g_get_environ(), "LD_PRELOAD");
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "BLOCKPROF_"))
            env = g_environ_unsetenv(env, *name);
    for (; changes && *changes; changes++) {
        g_auto(GStrv) pair = g_strsplit(*changes, "=", 2);
        env = pair[1] ? g_environ_setenv(env, pair[0], pair[1], TRUE)
                      : g_environ_unsetenv(env, pair[0]);
    }
    return env;
}

static void isolate_child(G_GNUC_UNUSED void *unused)
{
    setsid();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static int open_input(const char *text)
{
    int fd = memfd_create("stdin", MFD_CLOEXEC);
    size_t size = strlen(text);
    cr_assert(pwrite(fd, text, size, 0) == (ssize_t)size, "cannot store the command's input");
    return fd;
}

struct running command_start(struct command command)
{
    struct running running = {.command = command};
    g_auto(GStrv) env = environment_with(command.env);
    int input = open_input(command.input ? command.input : "");
    GError *error = NULL;
    gboolean started = g_spawn_async_with_pipes_and_fds(
        command.folder ? command.folder : scratch_folder(), command.argv, (const char **)env,
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_CLOEXEC_PIPES, isolate_child,
        NULL, input, -1, -1, NULL, NULL, 0, &running.pid, NULL, &running.out_fd, &running.err_fd,
        &error);
    close(input);
    cr_assert(started, "%s", error->message);
    return running;
}

static void read_some(struct pollfd *stream, GString *text)
{
    char buffer[16384];
    ssize_t size = read(stream->fd, buffer, sizeof buffer);
    if (size > 0) {
        g_string_append_len(text, buffer, size);
    } else {
        close(stream->fd);
        stream->fd = -1;
    }
}

static bool read_to_end(const struct running *running, GString *out, GString *err, gint64 deadline)
{
    struct pollfd streams[] = {{running->out_fd, POLLIN, 0}, {running->err_fd, POLLIN, 0}};
    while (streams[0].fd >= 0 || streams[1].fd >= 0) {
        gint64 left_ms = (deadline - g_get_monotonic_time()) / 1000;
        if (left_ms <= 0)
            return false;
        if (poll(streams, 2, (int)left_ms) <= 0)
            continue;
        if (streams[0].revents)
            read_some(&streams[0], out);
        if (streams[1].revents)
            read_some(&streams[1], err);
    }
    return true;
}

static bool wait_for_exit(pid_t pid, int *status, struct rusage *usage, gint64 deadline)
{
    while (wait4(pid, status, WNOHANG, usage) != pid) {
        if (g_get_monotonic_time() > deadline)
            return false;
        g_usleep(EXIT_POLL_US);
    }
    return true;
}

static const char *describe(const struct command *command)
{
    return scratch_own(g_strjoinv(" ", (char **)command->argv), g_free);
}

struct outcome command_finish(struct running running)
{
    int limit_s = running.command.limit_s ? running.command.limit_s : DEFAULT_LIMIT_S;
    gint64 deadline = g_get_monotonic_time() + limit_s * G_TIME_SPAN_SECOND;
    GString *out = g_string_new(""), *err = g_string_new("");
    int status = 0;
    struct rusage usage = {0};
    if (!read_to_end(&running, out, err, deadline) ||
        !wait_for_exit(running.pid, &status, &usage, deadline)) {
        kill(-running.pid, SIGKILL);
        cr_assert_fail("%s: no end after %d s\n%s", describe(&running.command), limit_s, err->str);
    }
    struct outcome outcome = {.out_size = out->len, .peak_kib = usage.ru_maxrss};
    outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    outcome.status = outcome.signal ? 128 + outcome.signal : WEXITSTATUS(status);
    outcome.out = scratch_own(g_string_free(out, FALSE), g_free);
    outcome.err = scratch_own(g_string_free(err, FALSE), g_free);
    return outcome;
}

struct outcome command_run(struct command command)
{
    return command_finish(command_start(command));
}

struct outcome command_succeed(struct command command)
{
    struct outcome outcome = command_run(command);
    cr_assert(outcome.status == 0, "%s: status %d\n%s", describe(&command), outcome.status,
              outcome.err);
    return outcome;
}
