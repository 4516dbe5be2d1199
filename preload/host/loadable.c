#include "preload/host/loadable.h"
#include "preload/arch/cpu.h"
#include "preload/host/settings.h"
#include "preload/host/symbols.h"
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FIRST_BYTES = 1024, MOST_INTERPRETERS = 4 };

union beginning {
    char text[FIRST_BYTES + 1];
    ElfW(Ehdr) header;
};

static bool read_beginning(const char *path, union beginning *beginning)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_mode & (S_ISUID | S_ISGID))
        return false;
    long file = bp_syscall(SYS_openat, AT_FDCWD, (long)path, O_RDONLY | O_CLOEXEC, 0);
    if (file < 0)
        return false;
    memset(beginning, 0, sizeof *beginning);
    long size = bp_syscall(SYS_read, file, (long)beginning, FIRST_BYTES, 0);
    bp_syscall(SYS_close, file, 0, 0, 0);
    return size > 0;
}

static bool names_our_loader(const union beginning *file)
{
    const ElfW(Ehdr) *header = &file->header;
    const struct link_map *loader = bp_link_map_at(_r_debug.r_brk);
    if (!loader || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_phoff != sizeof *header)
        return false;
    const ElfW(Phdr) *segment = (const void *)(header + 1);
    for (size_t left = header->e_phnum;
         left && (const char *)(segment + 1) <= file->text + FIRST_BYTES; left--, segment++)
        if (segment->p_type == PT_INTERP)
            return segment->p_offset < FIRST_BYTES &&
                   strcmp(file->text + segment->p_offset, loader->l_name) == 0;
    return false;
}

static bool runs_on_our_loader(const char *path)
{
    union beginning file;
    for (int level = 0; level <= MOST_INTERPRETERS && read_beginning(path, &file); level++) {
        if (memcmp(file.text, "#!", 2) != 0)
            return names_our_loader(&file);
        char *interpreter = file.text + 2 + strspn(file.text + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        path = interpreter;
    }
    return false;
}

bool bp_can_follow_into(const char *program)
{
    int host_errno = errno;
    bool can = program && runs_on_our_loader(program) &&
               faccessat(AT_FDCWD, bp_own_link_map()->l_name, R_OK, AT_EACCESS) == 0 &&
               faccessat(AT_FDCWD, bp_settings.programs, W_OK, AT_EACCESS) == 0;
    errno = host_errno;
    return can;
}
