#include "preload/host/roster.h"
#include "preload/arch/cpu.h"
#include "preload/base/liberty.h"
#include "preload/host/settings.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/uio.h>

enum { PATIENCE_S = 5 };

/* Raw calls: libc's would be cancellation points, and would set errno. Opened for reading too, the
 * pipe raises no SIGPIPE if the launcher has gone. */
__attribute__((noinline)) static void write_entry(struct bp_roster_entry entry, const char *program)
{
    char folder[PATH_MAX];
    long pipe = bp_syscall(SYS_openat, AT_FDCWD, (long)bp_settings.programs,
                           O_RDWR | O_APPEND | O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW, 0);
    if (pipe < 0)
        return;
    long got = *program != '/' ? bp_syscall(SYS_getcwd, (long)folder, sizeof folder, 0, 0) : 0;
    size_t folder_size = got > 0 ? (size_t)got : 0, name_size = strlen(program);
    if (folder_size)
        folder[folder_size - 1] = '/';
    if (folder_size + name_size > BP_ROSTER_LONGEST_PATH)
        folder_size = name_size = 0;
    entry.pid = entry.pid ? entry.pid : (pid_t)bp_syscall(SYS_getpid, 0, 0, 0, 0);
    entry.path_size = (uint16_t)(folder_size + name_size);
    struct iovec parts[] = {
        {&entry, sizeof entry}, {folder, folder_size}, {(void *)program, name_size}};
    while (bp_syscall(SYS_writev, pipe, (long)parts, BP_LENGTH(parts), 0) == -EAGAIN &&
           bp_may_do_anything() &&
           bp_syscall(SYS_ppoll, (long)&(struct pollfd){(int)pipe, POLLOUT, 0}, 1,
                      (long)&(struct timespec){.tv_sec = PATIENCE_S}, 0))
        continue;
    bp_syscall(SYS_close, pipe, 0, 0, 0);
}

static void tell(struct bp_roster_entry entry, const char *program)
{
    if (bp_settings.programs[0] && program && !bp_liberty.is_gagged)
        write_entry(entry, program);
}

void bp_roster_tell(enum bp_roster_news news, pid_t pid, const char *program)
{
    if (bp_settings.children)
        tell((struct bp_roster_entry){.pid = pid, .news = news}, program);
}

void bp_roster_tell_arrival(void)
{
    tell((struct bp_roster_entry){.news = BP_ROSTER_SETTLED}, (const char *)getauxval(AT_EXECFN));
}

void bp_roster_tell_use(enum bp_caveat if_unrecorded)
{
    tell((struct bp_roster_entry){.news = BP_ROSTER_USES_BLOCKS, .caveat = if_unrecorded},
         (const char *)getauxval(AT_EXECFN));
}
