#include "analyzer/launch/program_file.h"

#include "analyzer/symbols/elf_file.h"

#include <sys/xattr.h>
#include <unistd.h>

struct bp_program_file bp_inspect_program(const char *path)
{
    struct bp_program_file file = {0};
    struct stat status;
    Elf *elf = bp_elf_open(path, &status);
    if (!elf)
        return file;
    file.is_static = !bp_elf_has_interpreter(elf);
    file.is_privileged = (status.st_mode & S_ISUID && status.st_uid != getuid()) ||
                         (status.st_mode & S_ISGID && status.st_gid != getgid()) ||
                         (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
    elf_end(elf);
    return file;
}
