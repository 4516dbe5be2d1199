#include "preload/process/roster.h"
#include "preload/base/liberty.h"
#include "preload/base/readable.h"
#include "preload/host/settings.h"
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/uio.h>

/* Raw calls: libc's would be cancellation points, and would set errno. */
__attribute__((noinline)) static void append(const char *program, bool is_relative)
{
    char folder[PATH_MAX];
    long folder_size = is_relative ? bp_syscall(SYS_getcwd, (long)folder, sizeof folder, 0, 0) : 0;
    long file = bp_syscall(SYS_openat, AT_FDCWD, (long)bp_settings.programs,
                           O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0);
    if (file < 0)
        return;
    if (folder_size > 0)
        folder[folder_size - 1] = '/';
    struct iovec parts[] = {{folder, folder_size > 0 ? (size_t)folder_size : 0},
                            {(void *)program, strlen(program) + 1}};
    bp_syscall(SYS_writev, file, (long)parts, BP_LENGTH(parts), 0);
    bp_syscall(SYS_close, file, 0, 0, 0);
}

void bp_roster_add(const char *program)
{
    if (bp_settings.programs[0] && bp_may_do_anything() && bp_is_readable((uintptr_t)program, 1))
        append(program, program[0] != '/' && strchr(program, '/'));
}

void bp_roster_add_self(void)
{
    const char *program = (const char *)getauxval(AT_EXECFN);
    if (bp_settings.programs[0] && program)
        append(program, program[0] != '/');
}
