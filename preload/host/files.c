#include "preload/host/files.h"
#include "preload/arch/cpu.h"
#include "preload/base/liberty.h"
#include "preload/base/memory.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { BUFFER_SIZE = 16 * 1024, SPARE_STACK = 384 * 1024 };

static struct stat first_stderr;

static bool has_free_descriptor(void)
{
    int probe = open("/", O_PATH | O_CLOEXEC);
    return probe < 0 ? errno != EMFILE : close(probe) == 0;
}

static int run_with_copied_descriptors(void *argument)
{
    const struct bp_job *job = argument;
    close(STDIN_FILENO);
    job->work(job->argument);
    return 0;
}

static void borrow_descriptor(struct bp_job *job)
{
    char *stack = bp_liberty.forbids_threads ? NULL : bp_memory_map(SPARE_STACK);
    if (!stack ||
        clone(run_with_copied_descriptors, stack + SPARE_STACK, BP_BORROWING_THREAD, job) < 0)
        job->work(job->argument);
    bp_memory_unmap(stack);
}

static void discard_if_new(int signal, const sigset_t *pending_before)
{
    uint64_t only = UINT64_C(1) << (signal - 1);
    if (!sigismember(pending_before, signal))
        bp_syscall(SYS_rt_sigtimedwait, (long)&only, 0, (long)&(struct timespec){0}, sizeof only);
}

void bp_with_files(void (*work)(void *), void *argument)
{
    sigset_t pending;
    if (!bp_may_do_anything())
        return;
    sigpending(&pending);
    if (has_free_descriptor())
        work(argument);
    else
        borrow_descriptor(&(struct bp_job){work, argument});
    discard_if_new(SIGPIPE, &pending);
    discard_if_new(SIGXFSZ, &pending);
}

struct reading {
    const char *path;
    bool is_folder, succeeded;
    struct bp_array pages;
    size_t size;
};

/* Leaves at least one zero byte after the contents. */
static void read_whole(void *argument)
{
    struct reading *reading = argument;
    int file = open(reading->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    ssize_t got = 1;
    while (got > 0) {
        if (reading->pages.count * 64 <= reading->size + BUFFER_SIZE) {
            got = bp_array_add(&reading->pages, 64) ? 1 : -1;
            continue;
        }
        char *end = (char *)reading->pages.items + reading->size;
        got =
            reading->is_folder ? getdents64(file, end, BUFFER_SIZE) : read(file, end, BUFFER_SIZE);
        reading->size += got > 0 ? (size_t)got : 0;
    }
    reading->succeeded = got == 0;
    close(file);
}

bool bp_each_line(const char *path, void (*visit)(char *line, void *), void *argument)
{
    struct reading reading = {.path = path};
    bp_with_files(read_whole, &reading);
    char *rest = reading.succeeded ? reading.pages.items : NULL;
    for (char *line; (line = strsep(&rest, "\n")) && *line;)
        visit(line, argument);
    bp_array_free(&reading.pages);
    return reading.succeeded;
}

bool bp_each_numbered_file(const char *folder, void (*visit)(int number, void *), void *argument)
{
    struct reading reading = {.path = folder, .is_folder = true};
    bp_with_files(read_whole, &reading);
    for (size_t at = 0; reading.succeeded && at < reading.size;) {
        const struct dirent64 *entry = (const void *)((char *)reading.pages.items + at);
        if (entry->d_name[0] != '.')
            visit((int)strtol(entry->d_name, NULL, 10), argument);
        at += entry->d_reclen;
    }
    bp_array_free(&reading.pages);
    return reading.succeeded;
}

bool bp_write_all(int descriptor, const void *bytes, size_t size)
{
    for (const char *next = bytes; size;) {
        ssize_t written = write(descriptor, next, size);
        if (written <= 0)
            return false;
        next += written;
        size -= (size_t)written;
    }
    return true;
}

void bp_remember_stderr(void)
{
    fstat(STDERR_FILENO, &first_stderr);
}

static void write_notice(void *line)
{
    struct stat now;
    if (fstat(STDERR_FILENO, &now) == 0 && now.st_dev == first_stderr.st_dev &&
        now.st_ino == first_stderr.st_ino)
        bp_write_all(STDERR_FILENO, line, strlen(line));
}

void bp_notice(const char *format, ...)
{
    char line[BUFFER_SIZE] = "blockprof: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line + length, sizeof line - length - 1, format, arguments);
    va_end(arguments);
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ')
            line[length] = '?';
    line[length] = '\n';
    bp_with_files(write_notice, line);
}
